"""One battle of Air, Land & Sea, in the subset of Python that Numba also compiles for the oracle.

A table is a flat list of integers, changed in place. A move is one integer: see `move_of`.
Card number `6 * theater + strength - 1` belongs to that theater.
"""

from collections.abc import MutableSequence, Sequence

Table = MutableSequence[int]
View = Sequence[int]

CARDS, HAND_SIZE, THEATERS = 18, 6, 3
SUPPORT, AIR_DROP, AIR_MANEUVER, AERODROME, CONTAINMENT, HEAVY_BOMBERS = range(6)
REINFORCE, AMBUSH, LAND_MANEUVER, COVER_FIRE, DISRUPT, HEAVY_TANKS = range(6, 12)
TRANSPORT, ESCALATION, SEA_MANEUVER, REDEPLOY, BLOCKADE, SUPER_BATTLESHIP = range(12, 18)

# Places: a seat's pile in a theater is `3 * seat + theater`, and its hand is `HAND + seat`.
HAND, DECK = 6, 8

# A table starts with each card's place, then the number of cards that came there before it (0 in
# a hand), then whether it lies face down in a theater.
DEPTH, DOWN = CARDS, 2 * CARDS
FIRST, TURN, MIDDLE, TASKS, AIR_DROPS = range(3 * CARDS, 3 * CARDS + 5)
TABLE_SIZE = AIR_DROPS + 2

# Tasks are the choices that are owed, seven bits each and the next one lowest. An ability's task is
# named by its card; every Maneuver's by the first.
TAKE_TURN, PLAY_AGAIN, MANEUVER = 18, 19, AIR_MANEUVER
_TASK_BITS = 7

PLAY_UP, PLAY_DOWN, FLIP, MOVE, RETURN, PASS, WITHDRAW = range(7)
MOST_MOVES = 2 * THEATERS * (HAND_SIZE + 1) + 1
FULL_POINTS, WINNING_POINTS = 6, 12


def move_of(verb: int, subject: int, theater: int) -> int:
    """The subject is a card. For a flip it is 0 for the mover's pile and 1 for the rival's."""
    return (verb * CARDS + subject) * THEATERS + theater


def parts(move: int) -> tuple[int, int, int]:
    return move // (CARDS * THEATERS), move // THEATERS % CARDS, move % THEATERS


def task_of(kind: int, seat: int, theater: int) -> int:
    return (kind * 2 + seat) * THEATERS + theater


def task(table: View) -> tuple[int, int, int]:
    """The next choice: its kind, who makes it, and the theater of the card that asks for it."""
    code = table[TASKS] % (1 << _TASK_BITS)
    return code // (2 * THEATERS), code // THEATERS % 2, code % THEATERS


def owe(table: Table, kind: int, seat: int, theater: int) -> None:
    """Queues a choice: abilities resolve in the order that they were set off."""
    shift = 0
    while table[TASKS] >> shift:
        shift += _TASK_BITS
    table[TASKS] |= task_of(kind, seat, theater) << shift


def drop_task(table: Table) -> bool:
    """Takes the next choice off the queue, and says whether another waits."""
    table[TASKS] >>= _TASK_BITS
    return table[TASKS] > 0


def adjacent(table: View, one: int, other: int) -> bool:
    return (one == table[MIDDLE]) != (other == table[MIDDLE])


def holder(table: View, card: int) -> int:
    """The seat that has this card face up in a theater, or -1."""
    return table[card] // THEATERS if table[card] < HAND and not table[DOWN + card] else -1


def count(table: View, place: int) -> int:
    total = 0
    for card in range(CARDS):
        total += table[card] == place
    return total


def top(table: View, place: int) -> int:
    """A pile's uncovered card or the deck's next one, or -1."""
    depth = 0 if place == DECK else count(table, place) - 1
    for card in range(CARDS):
        if table[card] == place and table[DEPTH + card] == depth:
            return card
    return -1


def put(table: Table, card: int, place: int) -> None:
    """Moves a card to a hand, onto a pile or under the deck."""
    if not HAND <= table[card] < DECK:
        for other in range(CARDS):
            if table[other] == table[card] and table[DEPTH + other] > table[DEPTH + card]:
                table[DEPTH + other] -= 1
    table[card] = -1
    table[DEPTH + card] = 0 if HAND <= place < DECK else count(table, place)
    table[card] = place


def strength(table: View, card: int) -> int:
    """What a card in a theater counts for."""
    covered = table[card] == table[COVER_FIRE] and table[DEPTH + card] < table[DEPTH + COVER_FIRE]
    if covered and not table[DOWN + COVER_FIRE]:
        return 4
    if table[DOWN + card]:
        return 4 if holder(table, ESCALATION) == table[card] // THEATERS else 2
    return card % 6 + 1


def totals(table: View) -> tuple[int, int, int, int, int, int]:
    """The strength of each pile, Support included."""
    packed = 0  # A byte for each pile: Numba would have to allocate a list.
    for card in range(CARDS):
        if table[card] < HAND:
            packed += strength(table, card) << 8 * table[card]
    seat = holder(table, SUPPORT)
    for theater in range(THEATERS):
        if seat >= 0 and adjacent(table, theater, table[SUPPORT] % THEATERS):
            packed += 3 << 8 * (THEATERS * seat + theater)
    first, second = packed % (1 << 24), packed >> 24
    return first & 255, first >> 8 & 255, first >> 16, second & 255, second >> 8 & 255, second >> 16


def leads(table: View, seat: int) -> tuple[int, int, int]:
    """A seat's strength less its rival's, by theater."""
    piles, sign = totals(table), 1 - 2 * seat
    return sign * (piles[0] - piles[3]), sign * (piles[1] - piles[4]), sign * (piles[2] - piles[5])


def holds(table: View, seat: int, lead: int) -> bool:
    """Whether this lead gives a seat a theater. Ties go to the battle's first player."""
    return lead > 0 or (lead == 0 and seat == table[FIRST])


def ahead(table: View, seat: int) -> bool:
    """Whether a seat would win the battle if it ended now."""
    air, land, sea = leads(table, seat)
    return holds(table, seat, air) + holds(table, seat, land) + holds(table, seat, sea) >= 2


def standing(table: View, seat: int) -> int:
    """A plain measure of a seat's position: theaters held, and leads while they are close."""
    total = 0
    for lead in leads(table, seat):
        total += 3 * holds(table, seat, lead) + max(-5, min(lead, 5))
    return total


def withdrawal_points(table: View, seat: int) -> int:
    """What the rival scores if this seat withdraws. The second player needs one card more."""
    left = count(table, HAND + seat) - (seat != table[FIRST])
    return 2 if left >= 4 else 3 if left >= 2 else 4 if left == 1 else FULL_POINTS


def destroys(table: View, theater: int, face_down: bool) -> bool:
    """Whether Containment or Blockade would destroy a card played here."""
    if face_down and holder(table, CONTAINMENT) >= 0:
        return True
    if holder(table, BLOCKADE) < 0 or not adjacent(table, theater, table[BLOCKADE] % THEATERS):
        return False
    return count(table, theater) + count(table, THEATERS + theater) >= 3


def plays(table: View, seat: int, found: Table) -> int:
    total, aerodrome = 0, holder(table, AERODROME) == seat
    for card in range(CARDS):
        if table[card] == HAND + seat:
            anywhere = table[AIR_DROPS + seat] > 0 or (aerodrome and card % 6 < 3)
            for theater in range(THEATERS):
                if anywhere or theater == card // 6:
                    found[total] = move_of(PLAY_UP, card, theater)
                    total += 1
                found[total] = move_of(PLAY_DOWN, card, theater)
                total += 1
    return total


def moves(table: View, found: Table) -> int:
    """Writes the legal moves of the next task to `found`, and returns how many."""
    kind, seat, source = task(table)
    total = 0
    if kind >= TAKE_TURN:
        total = plays(table, seat, found)
        found[total] = move_of(WITHDRAW, 0, 0)
        return total + (kind == TAKE_TURN and total > 0)
    if kind in (TRANSPORT, REDEPLOY):
        for card in range(CARDS):
            for theater in range(THEATERS if table[card] // THEATERS == seat else 0):
                here = theater == table[card] % THEATERS
                if not here if kind == TRANSPORT else here and table[DOWN + card] > 0:
                    found[total] = move_of(MOVE if kind == TRANSPORT else RETURN, card, theater)
                    total += 1
        found[total] = move_of(PASS, 0, 0)
        return total + (total > 0)
    for theater in range(THEATERS):
        if kind in (MANEUVER, REINFORCE) and not adjacent(table, theater, source):
            continue
        if kind == REINFORCE:
            found[total] = move_of(PLAY_DOWN, top(table, DECK), theater)
            total += count(table, DECK) > 0
            continue
        for side in range(1 if kind == DISRUPT else 2):
            found[total] = move_of(FLIP, side, theater)
            total += count(table, THEATERS * (seat ^ side) + theater) > 0
    return total


def set_off(table: Table, card: int) -> None:
    """Starts the instant ability, if any, of a card that has just turned face up."""
    seat, theater = table[card] // THEATERS, table[card] % THEATERS
    if card == AIR_DROP:
        table[AIR_DROPS + seat] = 1
    elif card in (AIR_MANEUVER, LAND_MANEUVER, SEA_MANEUVER):
        owe(table, MANEUVER, seat, theater)
    elif card in (REINFORCE, AMBUSH, DISRUPT, TRANSPORT, REDEPLOY):
        owe(table, card, seat, theater)
        if card == DISRUPT:
            owe(table, card, 1 - seat, theater)


def apply(table: Table, move: int) -> None:
    """Carries out any move but a withdrawal. `advance` must follow before the next."""
    seat = task(table)[1]
    verb, card, theater = parts(move)
    drop_task(table)
    if verb in (PLAY_UP, PLAY_DOWN):
        table[AIR_DROPS + seat] = 0
        if destroys(table, theater, verb == PLAY_DOWN):
            put(table, card, DECK)
            return
        put(table, card, THEATERS * seat + theater)
        table[DOWN + card] = int(verb == PLAY_DOWN)
        if verb == PLAY_UP:
            set_off(table, card)
    elif verb == FLIP:
        card = top(table, THEATERS * (seat ^ card) + theater)
        table[DOWN + card] ^= 1
        if not table[DOWN + card]:
            set_off(table, card)
    elif verb == MOVE:
        put(table, card, THEATERS * seat + theater)
    elif verb == RETURN:
        put(table, card, HAND + seat)
        table[DOWN + card] = 0
        table[TASKS] = table[TASKS] << _TASK_BITS | task_of(PLAY_AGAIN, seat, 0)


def advance(table: Table, found: Table) -> int:
    """Skips impossible abilities and passes the turn. Returns `moves`: 0 after the last card."""
    while table[TASKS]:
        total = moves(table, found)
        if total:
            return total
        drop_task(table)
    table[TURN] ^= 1
    owe(table, TAKE_TURN, table[TURN], 0)
    return moves(table, found)


def deal(cards: Sequence[int], first: int, middle: int) -> list[int]:
    """A battle's table: six cards for each seat and the rest, in order, as the deck."""
    table = [0] * TABLE_SIZE
    for index, card in enumerate(cards):
        table[card] = HAND + index // HAND_SIZE
        table[DEPTH + card] = max(0, index - 2 * HAND_SIZE)
    table[FIRST] = table[TURN] = first
    table[MIDDLE] = middle
    owe(table, TAKE_TURN, first, 0)
    return table


def pile(table: View, place: int) -> list[int]:
    """The cards in a place: a pile's from the bottom, a hand's by number."""
    return sorted(
        (card for card in range(CARDS) if table[card] == place), key=table[DEPTH:].__getitem__
    )


def unseen(table: View) -> list[int]:
    """The cards that the seat to move cannot see. It sees the one that Reinforce has it draw."""
    kind, seat, _ = task(table)
    drawn = top(table, DECK) if kind == REINFORCE else -1
    own = (HAND + seat, *range(THEATERS * seat, THEATERS * (seat + 1)))
    return [
        card
        for card in range(CARDS)
        if table[card] not in own and holder(table, card) < 0 and card != drawn
    ]


def masked(table: View) -> list[int]:
    """The table with its unseen cards in a fixed order, so that it tells nothing about them."""
    cards, known = unseen(table), list(table)
    spots = sorted((table[card], table[DEPTH + card], table[DOWN + card]) for card in cards)
    for card, spot in zip(cards, spots, strict=True):
        known[card], known[DEPTH + card], known[DOWN + card] = spot
    return known
