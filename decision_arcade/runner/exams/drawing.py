"""Draws exam positions from weak, middling and strong play, the same way on every machine."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, count, islice

import numpy as np

from decision_arcade.episode import Conditions
from decision_arcade.errors import InputError
from decision_arcade.game import AnyGame, Control, Question
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline
from decision_arcade.runner.exams.positions import EXAM_SEEDS, Position, is_reserved, position_id
from decision_arcade.turn import Turn

PER_GAME = 4
"""More would make suites cheaper to build, and comparisons of close players longer."""
FRUITLESS_GAMES = 100
"""After this many games in a row without a new position, a game has no more to give."""

_LONGEST_GAME = 2000
_TURNS_PER_RIVAL, _FEWEST_RIVALS, _MOST_RIVALS = 3, 2, 24
_LEAST_SPAN_IN_BLUNDERS = 0.1
_PROBE_TURNS, _SMALL_GAME_REPEATS = 600, 0.2
_CENSUS_GAMES, _CENSUS_POSITIONS = 1000, 10_000
_FIXED_KEY_EARNS, _LEAST_WEIGHT, _BALANCING_ROUNDS = 0.1, 0.1, 100

_RANDOM, _FIXED, _GREEDY, _ORACLE = (
    baseline(spec).choose for spec in ("random", "fixed", "greedy", "oracle")
)

Style = tuple[Callable[[Turn], str], float]
"""A guide, and how often it is followed rather than a random key."""


def styles_of(game: AnyGame, expert: Callable[[Turn], str] = _ORACLE) -> list[Style]:
    """Weak, middling and strong."""
    middling = (_GREEDY, 0.85) if game.defines("greedy") else (expert, 0.5)
    return [(_RANDOM, 0.0), middling, (expert, 0.95)]


_HABITUAL: Style = (_FIXED, 0.9)
"""Weak models often repeat one key, and that leads to positions that no other play reaches."""


def _anything_safe(turn: Turn) -> str:
    """Survives as the oracle does, but leaves things late, and so meets the tight spots."""
    values = turn.values()
    safe = [key for key in turn.keys if values[key] > max(values.values()) - turn.game.blunder]
    return safe[turn.luck.below(len(safe), "suite:safe", turn.step)] if safe else _ORACLE(turn)


def _play(
    game: AnyGame, control: Control, index: int, styles: Sequence[Style] = ()
) -> tuple[list[Turn], tuple[str, ...]]:
    """The turns with a choice, and all the moves, of one game. Each seat draws its style."""
    match = Match(game, Conditions.of(game, control), EXAM_SEEDS[index])
    luck, styles = game.luck(match.seed), styles or [*styles_of(game), _HABITUAL]
    seats = [styles[luck.below(len(styles), "suite:style", seat)] for seat in range(game.seats)]
    turns = []
    while not match.over and len(match.actions) < _LONGEST_GAME:
        turn = match.turn()
        if len(turn.keys) == 1:
            match.play(turn.keys[0])
            continue
        turns.append(turn)
        guide, share = seats[turn.seat]
        # These purposes are no baseline's, so no examined player shares the draws.
        follows = luck.unit("suite:follow", turn.step) < share
        stray = turn.keys[luck.below(len(turn.keys), "suite:pick", turn.step)]
        match.play(guide(turn) if follows else stray)
    return turns, tuple(match.actions)


def _stretches(turns: Sequence[Turn]) -> Iterator[Iterator[Turn]]:
    """A game cut into `PER_GAME` parts, each giving its reserved turns in a drawn order."""
    for part in range(PER_GAME):
        stretch = turns[part * len(turns) // PER_GAME : (part + 1) * len(turns) // PER_GAME]
        drawn = stretch[0].luck.shuffled(stretch, "suite:turns", part) if stretch else []
        yield (turn for turn in drawn if is_reserved(turn.game, turn.state))


def has_stake(game: AnyGame, position: Position) -> bool:
    return position.span > 0 and position.span >= _LEAST_SPAN_IN_BLUNDERS * game.blunder


def _at_stake(turns: Iterable[Turn], moves: Sequence[str]) -> Iterator[Position]:
    for turn in turns:
        game, state, values = turn.game, turn.state, turn.values()
        phase = game.phase(state) or ("opening", "middle", "late")[3 * turn.step // len(moves)]
        identity = position_id(game, state)
        position = Position(identity, state, turn.seed, turn.step, values, phase, moves=moves)
        if has_stake(game, position):
            yield position


def written(position: Position, text: str) -> Position:
    """The position as `ask --position` meets it: at step 0, so with a seed of its own."""
    seed = EXAM_SEEDS[position.id % len(EXAM_SEEDS)]
    return position._replace(seed=seed, step=0, text=text, moves=())


def _shortened(game: AnyGame, control: Control, position: Position) -> Position:
    """Swaps the moves for the game's own notation, where that gives the very same question."""
    if (text := game.position(position.state)) is None:
        return position
    short = written(position, text)
    try:
        question = game.observe(game.from_position(text, short.seed), control)
    except InputError:
        return position
    return short if question == game.observe(position.state, control) else position


def sample(
    game: AnyGame,
    control: Control,
    index: int,
    styles: Sequence[Style] = (),
    most_rivals: int = _MOST_RIVALS,
) -> list[Position]:
    """From each stretch of one game, the highest stake of a few: it says most for a decision."""
    turns, moves = _play(game, control, index, styles)
    tried = min(max(len(turns) // PER_GAME // _TURNS_PER_RIVAL, _FEWEST_RIVALS), most_rivals)
    rivals = (list(islice(_at_stake(part, moves), tried)) for part in _stretches(turns))
    winners = (max(some, key=lambda position: position.stake) for some in rivals if some)
    return [_shortened(game, control, position) for position in winners]


def is_small(game: AnyGame, control: Control) -> bool:
    """Whether play keeps meeting the same positions. It does not call the oracle."""
    styles = [style for style in styles_of(game) if style[0] is not _ORACLE]
    games = (_play(game, control, index, styles)[0] for index in range(_PROBE_TURNS))
    turns = islice(chain.from_iterable(games), _PROBE_TURNS)
    met = [position_id(game, turn.state) for turn in turns]
    return len(set(met)) <= (1 - _SMALL_GAME_REPEATS) * len(met)


def census(game: AnyGame, control: Control) -> list[Position]:
    """Every reserved position with a stake that play reaches in a small game.

    A game with so few state texts that none is reserved gives all its positions.
    """
    found = _reached(game, control, lambda turn: is_reserved(game, turn.state))
    return _balanced(found or _reached(game, control, lambda turn: True))


def _reached(game: AnyGame, control: Control, wanted: Callable[[Turn], bool]) -> list[Position]:
    met: set[Question] = set()
    found: list[Position] = []
    last_fruitful = 0
    for index in count():
        spent = index == _CENSUS_GAMES or index - last_fruitful > FRUITLESS_GAMES
        if spent or len(found) >= _CENSUS_POSITIONS:
            break
        turns, moves = _play(game, control, index, [*styles_of(game), (_anything_safe, 1.0)])
        # By the whole question, as some games say what matters only in their options.
        asked = {game.observe(turn.state, control): turn for turn in reversed(turns)}
        new = [turn for question, turn in asked.items() if question not in met]
        met.update(asked)
        for position in _at_stake(filter(wanted, new), moves):
            found.append(_shortened(game, control, position))
            last_fruitful = index
    return found


def _balanced(positions: Sequence[Position]) -> list[Position]:
    """Weighs positions so that no fixed key earns much.

    Most of Dino's positions punish a jump, so unweighted, a player that never jumps would show a
    skill of 80 and die at the first cactus.
    """
    keys = sorted({key for position in positions for key in position.values})
    gains = np.zeros((len(keys), len(positions)))
    for column, position in enumerate(positions):
        mean = position.graded(None).mean
        for key, value in position.values.items():
            gains[bisect_left(keys, key), column] = value - mean
    stakes = np.array([position.stake for position in positions])
    weights = np.ones(len(positions))
    for _ in range(_BALANCING_ROUNDS if positions else 0):
        earned = np.round(gains @ weights / (stakes @ weights), 6)
        if earned.max() <= _FIXED_KEY_EARNS:
            break
        weights[gains[earned.argmax()] > 1e-9] *= 0.9
        weights = np.maximum(weights / weights.max(), _LEAST_WEIGHT)
    return [
        position._replace(weight=round(float(weight), 3))
        for position, weight in zip(positions, weights, strict=True)
    ]
