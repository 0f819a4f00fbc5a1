"""The keys and wording of Air, Land & Sea. Every table here has been through `rules.masked`."""

from collections.abc import Iterable
from typing import NamedTuple

from decision_arcade.rules import airlandsea as rules
from decision_arcade.rules.airlandsea import DECK, DOWN, HAND, THEATERS, View

THEATER_NAMES = ("air", "land", "sea")


class Card(NamedTuple):
    name: str
    ability: str = ""
    ongoing: bool = False


_MANEUVER = Card("Maneuver", "flip a top card in an adjacent theater")
CARDS = (
    Card("Support", "+3 in adjacent theaters", True),
    Card("Air Drop", "next card may go to any theater"),
    _MANEUVER,
    Card("Aerodrome", "own cards up to 3 may go to any theater", True),
    Card("Containment", "destroys any card played face down", True),
    Card("Heavy Bombers"),
    Card("Reinforce", "draw a card, play it face down in an adjacent theater"),
    Card("Ambush", "flip any top card"),
    _MANEUVER,
    Card("Cover Fire", "cards under it count 4", True),
    Card("Disrupt", "each side flips a top card of its own"),
    Card("Heavy Tanks"),
    Card("Transport", "may move an own card"),
    Card("Escalation", "own face-down cards count 4", True),
    _MANEUVER,
    Card("Redeploy", "may take back a face-down card and play again"),
    Card("Blockade", "destroys plays to an adjacent theater holding 3 cards", True),
    Card("Super Battleship"),
)
CARD_IDS = tuple(f"{theater}{strength}" for theater in THEATER_NAMES for strength in range(1, 7))

_GOAL = "Be stronger in two of the three theaters when the cards run out."
INSTRUCTIONS = {
    rules.TAKE_TURN: f"Play a card face up, or face down as a 2, or withdraw. {_GOAL}",
    rules.PLAY_AGAIN: f"Redeploy: play a card face up, or face down as a 2. {_GOAL}",
    rules.MANEUVER: f"Maneuver: flip a card. Face down it is a plain 2. {_GOAL}",
    rules.AMBUSH: f"Ambush: flip a card. Face down it is a plain 2. {_GOAL}",
    rules.DISRUPT: f"Disrupt: flip one of your cards. Face down it is a plain 2. {_GOAL}",
    rules.REINFORCE: f"Reinforce: play the drawn card face down. {_GOAL}",
    rules.TRANSPORT: f"Transport: move one of your cards, or pass. {_GOAL}",
    rules.REDEPLOY: f"Redeploy: take back a face-down card and play again, or pass. {_GOAL}",
}


def _key(verb: int, subject: int, theater: int) -> str:
    card, where = CARD_IDS[subject], THEATER_NAMES[theater]
    return {
        rules.PLAY_UP: f"{card}-{where}",
        rules.PLAY_DOWN: f"{card}-{where}-down",
        rules.FLIP: f"flip-{'rival' if subject else 'own'}-{where}",
        rules.MOVE: f"move-{card}-{where}",
        rules.RETURN: f"return-{card}-{where}",
        rules.PASS: "pass",
        rules.WITHDRAW: "withdraw",
    }[verb]


KEYS = tuple(_key(*rules.parts(move)) for move in range(rules.move_of(rules.WITHDRAW, 0, 1)))
MOVES = {key: move for move, key in reversed(list(enumerate(KEYS)))}


def task_name(kind: int) -> str:
    if kind >= rules.TAKE_TURN:
        return "turn" if kind == rules.TAKE_TURN else "play again"
    return CARDS[kind].name.lower()


def label(card: int) -> str:
    """A card's name and printed strength, with the theater that tells Maneuvers apart."""
    theater = f"{THEATER_NAMES[card // 6]} " if CARDS[card] is _MANEUVER else ""
    return f"{theater}{CARDS[card].name} {card % 6 + 1}"


def flipped(table: View, move: int) -> int:
    """The card that a flip would turn, or -1 if it is one that the mover cannot see."""
    _, side, theater = rules.parts(move)
    card = rules.top(table, THEATERS * (rules.task(table)[1] ^ side) + theater)
    return -1 if side and table[DOWN + card] else card


def action_text(table: View, move: int) -> str:
    verb, card, theater = rules.parts(move)
    where = THEATER_NAMES[theater]
    if verb == rules.FLIP:
        turned = flipped(table, move)
        if turned < 0:
            return f"flip rival's hidden card in {where} face up"
        face = "up" if table[DOWN + turned] else "down"
        return f"flip {'rival' if card else 'own'} {label(turned)} in {where} face {face}"
    return {
        rules.PLAY_UP: f"{label(card)} to {where}",
        rules.PLAY_DOWN: f"{label(card)} face down to {where}",
        rules.MOVE: f"move {label(card)} to {where}",
        rules.RETURN: f"take back {label(card)} from {where}",
        rules.PASS: "leave the cards as they are",
        rules.WITHDRAW: "withdraw from this battle",
    }[verb]


def lead_text(table: View, seat: int, lead: int) -> str:
    if lead == 0:
        return "wins the tie" if rules.holds(table, seat, lead) else "loses the tie"
    return f"{'ahead' if lead > 0 else 'behind'} {abs(lead)}"


def _explained(card: int, explain: bool) -> str:
    return (
        f"{label(card)} ({CARDS[card].ability})" if explain and CARDS[card].ability else label(card)
    )


def _pile_text(table: View, place: int, own: bool) -> str:
    def card_text(card: int) -> str:
        if table[DOWN + card]:
            return f"face-down {label(card)}" if own else "hidden card"
        return _explained(card, CARDS[card].ongoing)

    cards = ", ".join(map(card_text, rules.pile(table, place)))
    return f"{'you' if own else 'rival'} {rules.totals(table)[place]}{': ' * bool(cards)}{cards}"


def _under_way(table: View, seat: int) -> Iterable[str]:
    """The abilities under way, which nothing on the table shows."""
    kind, _, theater = rules.task(table)
    if kind == rules.PLAY_AGAIN:
        yield "Now you play again."
    elif kind != rules.TAKE_TURN:
        drawn = f", drawing {label(rules.top(table, DECK))}" if kind == rules.REINFORCE else ""
        yield f"Now your {CARDS[kind].name} from {THEATER_NAMES[theater]}{drawn}."
    later = list(table)
    while rules.drop_task(later):
        kind, chooser, theater = rules.task(later)
        whose = "your" if chooser == seat else "rival's"
        yield f"Then {whose} {CARDS[kind].name} from {THEATER_NAMES[theater]}."
    if table[rules.TURN] != seat:
        yield "It is the rival's turn."
    for side, whose in ((seat, "Your"), (1 - seat, "Rival's")):
        if table[rules.AIR_DROPS + side]:
            yield f"{whose} next card may go to any theater."


def state_text(table: View, points: tuple[int, int]) -> str:
    kind, seat, _ = rules.task(table)
    lines = [
        f"Victory points: you {points[seat]}, rival {points[1 - seat]}; "
        f"{rules.WINNING_POINTS} wins, a full battle gives {rules.FULL_POINTS}.",
        f"{'You win' if table[rules.FIRST] == seat else 'Rival wins'} ties.",
        f"{THEATER_NAMES[table[rules.MIDDLE]].title()} is adjacent to both other theaters.",
        "Strength and cards, top card last:",
    ]
    for theater, name in enumerate(THEATER_NAMES):
        own, rival = (THEATERS * side + theater for side in (seat, 1 - seat))
        lines.append(
            f"{name.title()}: {_pile_text(table, own, True)}; {_pile_text(table, rival, False)}."
        )
    hand = (_explained(card, kind >= rules.TAKE_TURN) for card in rules.pile(table, HAND + seat))
    lines.append(f"Your hand: {', '.join(hand) or 'empty'}.")
    lines.append(f"Cards in rival's hand: {rules.count(table, HAND + 1 - seat)}.")
    return "\n".join([*lines, *_under_way(table, seat)])
