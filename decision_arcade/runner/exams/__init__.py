"""Exams and comparisons: single decisions, graded on fixed positions."""
