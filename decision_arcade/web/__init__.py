"""The web app: pages and their JSON routes."""
