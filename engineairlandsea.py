"""Air, Land & Sea: battles of six hidden cards a side, until one has 12 victory points."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from decision_arcade.game import Control, Game, Json, Option, Outcome, Question
from decision_arcade.rules import airlandsea as rules
from decision_arcade.rules import airlandsea_text as text
from decision_arcade.rules.airlandsea import DOWN, HAND, THEATERS, WINNING_POINTS, View
from decision_arcade.rules.airlandsea_text import CARD_IDS, CARDS, KEYS, MOVES, THEATER_NAMES

VERBS = ("play", "play face down", "flip", "move", "return", "pass", "withdraw")


class Battle(NamedTuple):
    """A finished battle."""

    table: tuple[int, ...]
    winner: int
    points: int
    withdrawn: bool


class State(NamedTuple):
    seed: int
    table: tuple[int, ...]
    keys: tuple[str, ...]
    points: tuple[int, int] = (0, 0)
    battles: tuple[Battle, ...] = ()
    last: tuple[int, int, bool] | None = None
    """The latest move's seat, the move, and whether its card was destroyed."""


def _keys(found: Sequence[int], total: int) -> tuple[str, ...]:
    return tuple([KEYS[move] for move in found[:total]])


def _destroyed(table: View, move: int) -> bool:
    verb, _, theater = rules.parts(move)
    return verb <= rules.PLAY_DOWN and rules.destroys(table, theater, verb == rules.PLAY_DOWN)


def _foreseen(known: View, move: int) -> View:
    """The table straight after a move, as far as the mover can know it."""
    verb = rules.parts(move)[0]
    if verb == rules.WITHDRAW or (verb == rules.FLIP and text.flipped(known, move) < 0):
        return known
    table = list(known)
    rules.apply(table, move)
    return table


def _concedes(state: State, seat: int) -> bool:
    """Whether withdrawing would end the game."""
    return state.points[1 - seat] + rules.withdrawal_points(state.table, seat) >= WINNING_POINTS


def _hints(state: State, known: View, move: int) -> Iterable[str]:
    seat, (verb, _, theater) = rules.task(known)[1], rules.parts(move)
    if verb == rules.WITHDRAW:
        yield f"rival scores {rules.withdrawal_points(known, seat)}"
        if _concedes(state, seat):
            yield "loses the game"
    elif _destroyed(known, move):
        yield "destroyed"
    else:
        table = _foreseen(known, move)
        leads = zip(rules.leads(known, seat), rules.leads(table, seat), strict=True)
        for index, (before, after) in enumerate(leads):
            if after != before:
                named = "" if index == theater else f"{THEATER_NAMES[index]} "
                yield named + text.lead_text(table, seat, after)
        turned = text.flipped(known, move) if verb == rules.FLIP else -1
        if turned >= 0 and known[DOWN + turned] and CARDS[turned].ability:
            yield f"then: {CARDS[turned].ability}"


def _card_json(card: int) -> Json:
    theater, strength = THEATER_NAMES[card // 6], card % 6 + 1
    return {"theater": theater, "strength": strength, **CARDS[card]._asdict()}


def _theaters_json(table: View, order: Sequence[int]) -> list[Json]:
    def laid(card: int) -> Json:
        face = None if table[DOWN + card] else CARD_IDS[card]
        return {"card": face, "strength": rules.strength(table, card)}

    totals, leads = rules.totals(table), rules.leads(table, 0)
    return [
        {
            "name": THEATER_NAMES[theater],
            "piles": [
                list(map(laid, rules.pile(table, at))) for at in (theater, THEATERS + theater)
            ],
            "totals": list(totals[theater::THEATERS]),
            "holder": 0 if rules.holds(table, 0, leads[theater]) else 1,
        }
        for theater in order
    ]


def _last_json(seat: int, move: int, destroyed: bool) -> Json:
    verb, subject, theater = rules.parts(move)
    return {
        "seat": seat,
        "verb": VERBS[verb],
        "theater": THEATER_NAMES[theater] if verb < rules.PASS else None,
        "side": seat ^ subject if verb == rules.FLIP else seat,
        "card": CARD_IDS[subject] if verb == rules.PLAY_UP else None,
        "destroyed": destroyed,
    }


class AirLandSea(Game[State]):
    """A card is named by its theater and strength: `land2` is Ambush.

    Keys are `land2-land` (play it face up there), `land2-sea-down`, `withdraw`, and inside
    abilities `flip-own-air`, `flip-rival-air`, `move-land2-sea`, `return-land2-sea` and `pass`.
    The seed fixes the order of the theaters and every deal. The first seat starts the first battle.

    The oracle's value is the mover's chance of winning the game, from playouts of the battle over
    deals of the cards that the question does not show. Losing 0.15 of it is a blunder.
    """

    id = "airlandsea"
    title = "Air, Land & Sea"
    menu_order = 8
    seats = 2
    seat_names = ("blue", "red")
    max_steps = 1000
    hidden_hands = True
    columns = MappingProxyType(
        {
            "point_share": "point share",
            "victory_points": "victory points",
            "withdrawals": "withdrawals",
            "battles": "battles",
        }
    )
    blunder = 0.15

    def _order(self, seed: int, battle: int) -> list[int]:
        """The theaters from left to right. After each battle the last becomes the first."""
        order = self.luck(seed).shuffled(range(THEATERS), "theaters")
        return [order[(index - battle) % THEATERS] for index in range(THEATERS)]

    def _deal(self, seed: int, battle: int) -> tuple[tuple[int, ...], tuple[str, ...]]:
        cards = self.luck(seed).shuffled(range(rules.CARDS), "deal", battle)
        table = rules.deal(cards, first=battle % 2, middle=self._order(seed, battle)[1])
        found = [0] * rules.MOST_MOVES
        return tuple(table), _keys(found, rules.moves(table, found))

    def reset(self, seed: int) -> State:
        return State(seed, *self._deal(seed, 0))

    def step(self, state: State, action: str) -> State:
        table, move, seat = list(state.table), MOVES[action], self.to_move(state)
        last = (seat, move, _destroyed(table, move))
        if action == "withdraw":
            battle = Battle(state.table, 1 - seat, rules.withdrawal_points(table, seat), True)
        else:
            rules.apply(table, move)
            found = [0] * rules.MOST_MOVES
            if total := rules.advance(table, found):
                keys = _keys(found, total)
                return State(state.seed, tuple(table), keys, state.points, state.battles, last)
            battle = Battle(tuple(table), int(rules.ahead(table, 1)), rules.FULL_POINTS, False)
        first, second = state.points
        points = (
            (first, second + battle.points) if battle.winner else (first + battle.points, second)
        )
        battles = (*state.battles, battle)
        if max(points) >= WINNING_POINTS:
            return State(state.seed, battle.table, (), points, battles, last)
        return State(state.seed, *self._deal(state.seed, len(battles)), points, battles, last)

    def to_move(self, state: State) -> int:
        return rules.task(state.table)[1]

    def outcome(self, state: State) -> Outcome:
        if state.keys:
            return Outcome((0.5, 0.5))
        winner = float(state.battles[-1].winner)
        return Outcome((1 - winner, winner), True, f"{WINNING_POINTS} victory points")

    def all_keys(self, control: Control) -> tuple[str, ...]:
        return tuple(MOVES)

    def offered(self, state: State, control: Control) -> tuple[str, ...]:
        if control != "assisted":
            return state.keys
        seat = self.to_move(state)
        plays = tuple(key for key in state.keys if key != "withdraw")
        kept = tuple(key for key in plays if not _destroyed(state.table, MOVES[key])) or plays
        if plays == state.keys or _concedes(state, seat) or rules.ahead(state.table, seat):
            return kept
        return (*kept, "withdraw")

    def observe(self, state: State, control: Control) -> Question:
        known = rules.masked(state.table)

        def option(key: str) -> Option:
            hints = () if control == "raw" else _hints(state, known, MOVES[key])
            return Option(key, ", ".join([text.action_text(known, MOVES[key]), *hints]))

        return Question(
            text.state_text(known, state.points),
            text.INSTRUCTIONS[rules.task(known)[0]],
            tuple(map(option, self.offered(state, control))),
        )

    def greedy(self, state: State, keys: Sequence[str]) -> str:
        known, seat = rules.masked(state.table), self.to_move(state)

        def rank(key: str) -> tuple[bool, int]:
            return key != "withdraw", rules.standing(_foreseen(known, MOVES[key]), seat)

        return max(keys, key=rank)

    def values(self, state: State, keys: Sequence[str]) -> Mapping[str, float]:
        from decision_arcade.oracles.airlandsea_search import chances

        moves = [MOVES[key] for key in keys]
        return dict(zip(keys, chances(state.table, moves, state.points), strict=True))

    def phase(self, state: State) -> str:
        kind, seat, _ = rules.task(state.table)
        if kind < rules.TAKE_TURN:
            return "ability"
        return "early battle" if rules.count(state.table, HAND + seat) > 3 else "late battle"

    def stats(self, state: State) -> Mapping[str, float | Sequence[float]]:
        total = sum(state.points)
        withdrawn = [1 - battle.winner for battle in state.battles if battle.withdrawn]
        return {
            "point_share": [points / total if total else 0.5 for points in state.points],
            "victory_points": list(state.points),
            "withdrawals": [withdrawn.count(seat) for seat in range(2)],
            "battles": len(state.battles),
        }

    def identity(self, state: State) -> str:
        table = state.table
        cards = bytes(table[: rules.FIRST]).hex()
        return f"{state.seed} {len(state.battles)} {state.points} {cards} {table[rules.FIRST :]}"

    def public(self, state: State) -> Json:
        """What both seats can see. Pairs are by seat, and theaters run from left to right.

        `{battle: from 1, points: pair, goal: 12, first: the seat that wins ties, seat: to move,
        task: "turn" | "play again" | an ability's name | null when over, hands: pair of sizes,
        air_drop: pair of flags, theaters, last, previous, cards}`

        - `theaters`: `[{name, piles: pair of [{card: id | null if face down, strength}] from the
          bottom, totals: pair, holder: seat}]`
        - `last`, the latest move or null: `{seat, verb: one of VERBS, theater | null, side: whose
          pile, card: its id if played face up, destroyed}`
        - `previous`, the latest finished battle or null: `{winner, points, withdrawn, theaters}`
        - `cards`: all 18, as `{id: {name, theater, strength, ability, ongoing}}`
        """
        table, finished = state.table, len(state.battles)
        battle = finished - (not state.keys)
        previous = None
        if state.battles:
            previous = state.battles[-1]._asdict()
            order = self._order(state.seed, finished - 1)
            previous["theaters"] = _theaters_json(previous.pop("table"), order)
        return {
            "battle": battle + 1,
            "points": list(state.points),
            "goal": WINNING_POINTS,
            "first": table[rules.FIRST],
            "seat": self.to_move(state),
            "task": text.task_name(rules.task(table)[0]) if state.keys else None,
            "hands": [rules.count(table, HAND + seat) for seat in range(2)],
            "air_drop": [bool(table[rules.AIR_DROPS + seat]) for seat in range(2)],
            "theaters": _theaters_json(table, self._order(state.seed, battle)),
            "last": _last_json(*state.last) if state.last else None,
            "previous": previous,
            "cards": {name: _card_json(card) for card, name in enumerate(CARD_IDS)},
        }
