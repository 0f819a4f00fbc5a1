"""Heats: options that do not fit a model together are asked in groups, and the winners meet."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

from decision_arcade.errors import BackendError
from decision_arcade.game import Json, Question
from decision_arcade.turn import Answer

Misfit = Callable[[Question], str | None]
Ask = Callable[[Question], Answer]


class MisfitError(BackendError):
    """The model cannot read this question whole, however its options are grouped."""


def _group_counts(options: int) -> Iterator[int]:
    """From two groups to pairs, in steps that grow to keep a long list's search short."""
    count, pairs = 2, math.ceil(options / 2)
    while count <= pairs:
        yield count
        count = count + 1 if count == pairs else min(count + 1 + count // 16, pairs)


def split(question: Question, misfit: Misfit) -> list[Question]:
    """The question itself if it fits, else a few groups of even size that all do."""
    options = question.options
    if not misfit(question):
        return [question]
    limit = misfit(question._replace(options=options[:2]))
    for count in _group_counts(len(options)) if not limit else ():
        cuts = [math.ceil(len(options) * index / count) for index in range(count + 1)]
        groups = [question._replace(options=options[start:end]) for start, end in pairwise(cuts)]
        limit = next(filter(None, map(misfit, groups)), None)
        if not limit:
            return groups
    raise MisfitError(f"the question does not fit, even with two options: {limit}")


def decide(question: Question, misfit: Misfit, ask: Ask) -> Answer:
    """One answer to the whole question. If it took several calls, `detail["heats"]` lists them.

    The choice is the final's winner. An option's probability is its share of its group times its
    group's share of the final, so the choice need not be the most probable option.
    """
    groups = split(question, misfit)
    if len(groups) == 1:
        return ask(question)
    heats: list[Json] = []

    def run(group: Question, stage: int) -> Answer:
        if len(group.options) == 1:
            return Answer(group.keys[0], {group.keys[0]: 1.0})
        answer = ask(group)
        result = {"choice": answer.choice, "probabilities": answer.probabilities}
        heats.append({"round": stage, "keys": list(group.keys), **result, **answer.detail})
        return answer

    def play(groups: list[Question], stage: int) -> Answer:
        answers = []
        for group in groups:
            answer = run(group, stage)
            if answer.choice is None or len(groups) == 1:
                return answer
            answers.append(answer)
        winners = {answer.choice for answer in answers}
        finalists = tuple(option for option in question.options if option.key in winners)
        final = play(split(question._replace(options=finalists), misfit), stage + 1)
        return final._replace(probabilities=_combined(answers, final))

    answer = play(groups, 1)
    return answer._replace(detail={**answer.detail, "heats": heats})


def _combined(answers: list[Answer], final: Answer) -> dict[str, float] | None:
    shares = {}
    for answer in answers:
        if not (answer.probabilities and final.probabilities and answer.choice is not None):
            return None
        weight = final.probabilities[answer.choice]
        shares.update({key: share * weight for key, share in answer.probabilities.items()})
    return shares
