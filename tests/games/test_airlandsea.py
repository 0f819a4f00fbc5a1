import json
import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decision_arcade import catalog
from decision_arcade.game import CONTROLS
from decision_arcade.rules import airlandsea as rules
from decision_arcade.rules.airlandsea_text import CARD_IDS, CARDS, KEYS, THEATER_NAMES
from tests.games.playing import after
from tests.games.two_seats import duel

GAME = catalog.game("airlandsea")


def battle(hands, points=(0, 0), first=0, middle="land", deck="", **piles):
    """Seat 0 is to play. `hands` and each theater read "seat 0's / seat 1's"; "-" is face down."""
    table = rules.deal(range(18), first, THEATER_NAMES.index(middle))
    for name in [*deck.split(), *(name for name in CARD_IDS if name not in deck.split())]:
        rules.put(table, CARD_IDS.index(name), rules.DECK)
    places = {(6, 7): hands}
    places |= {(at, at + 3): piles.get(name, "/") for at, name in enumerate(THEATER_NAMES)}
    for pair, cards in places.items():
        for place, names in zip(pair, cards.split("/"), strict=True):
            for name in names.split():
                card = CARD_IDS.index(name.lstrip("-"))
                rules.put(table, card, place)
                table[rules.DOWN + card] = int(name.startswith("-"))
    table[rules.TURN], table[rules.TASKS] = 1, 0
    found = [0] * rules.MOST_MOVES
    total = rules.advance(table, found)
    keys = tuple(KEYS[move] for move in found[:total])
    return GAME.reset(0)._replace(table=tuple(table), keys=keys, points=points)


def play(state, keys):
    for key in keys.split():
        assert key in state.keys
        state = GAME.step(state, key)
    return state


def totals(state):
    return {theater["name"]: theater["totals"] for theater in GAME.public(state)["theaters"]}


def face_up_plays(state):
    return [key for key in state.keys if key != "withdraw" and not key.endswith("-down")]


def texts(state, control="hinted"):
    return GAME.observe(state, control).criteria


def test_a_turn_offers_each_card_face_up_at_home_or_face_down_anywhere():
    assert battle("sea6 / air6").keys == (
        *("sea6-air-down", "sea6-land-down", "sea6-sea", "sea6-sea-down", "withdraw"),
    )
    assert len(GAME.reset(0).keys) == 25


@pytest.mark.parametrize(("card", "theater"), [("air6", "air"), ("land6", "land"), ("sea6", "sea")])
def test_a_six_has_only_its_strength(card, theater):
    start = battle(f"{card} / air1")
    state = play(start, f"{card}-{theater}")
    assert (totals(state)[theater], GAME.to_move(state)) == ([6, 0], 1)
    assert totals(play(start, f"{card}-{theater}-down"))[theater] == [2, 0]


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        ("air", {"air": [1, 0], "land": [3, 0], "sea": [3, 0]}),
        ("sea", {"air": [1, 0], "land": [0, 0], "sea": [3, 0]}),
    ],
)
def test_support_adds_three_next_door(middle, expected):
    assert totals(play(battle("air1 / air6", middle=middle), "air1-air")) == expected


def test_air_drop_frees_the_next_card_only():
    state = play(battle("air2 land6 sea6 / air6 sea2 air4"), "air2-air")
    assert face_up_plays(state) == ["air4-air", "air6-air", "sea2-sea"]
    state = play(state, "air6-air land6-sea sea2-sea")
    assert totals(state)["sea"] == [6, 2]
    assert face_up_plays(state) == ["sea6-sea"]


def test_air_drop_outlasts_being_flipped():
    state = play(battle("air2 land6 / land2 air6"), "air2-air land2-land flip-rival-air")
    assert face_up_plays(state) == ["land6-air", "land6-land", "land6-sea"]


@pytest.mark.parametrize(("card", "theater"), [("air3", "air"), ("sea3", "sea")])
def test_maneuver_at_the_side_reaches_the_middle(card, theater):
    start = battle(f"{card} / air1", air="air6 /", land="land4 / -land2 land6", sea="/ sea6")
    state = play(start, f"{card}-{theater}")
    assert state.keys == ("flip-own-land", "flip-rival-land")
    assert totals(play(state, "flip-rival-land"))["land"] == [4, 4]


def test_maneuver_in_the_middle_reaches_both_sides():
    state = play(battle("land3 / air1", air="air6 /", land="/ land6", sea="/ sea6"), "land3-land")
    assert state.keys == ("flip-own-air", "flip-rival-sea")


def test_an_impossible_ability_is_skipped():
    state = play(battle("air3 / air1", sea="/ sea6"), "air3-air")
    assert (GAME.to_move(state), GAME.public(state)["task"]) == (1, "turn")


def test_aerodrome_frees_its_owners_cards_up_to_three():
    state = battle("sea3 land4 / sea2 air6", air="air4 /")
    assert face_up_plays(state) == ["land4-land", "sea3-air", "sea3-land", "sea3-sea"]
    assert face_up_plays(play(state, "land4-land")) == ["air6-air", "sea2-sea"]


def test_containment_destroys_face_down_plays_of_both_sides():
    state = play(battle("sea6 air1 / land6 sea2", air="air5 /"), "sea6-sea-down land6-land-down")
    assert totals(state) == {"air": [5, 0], "land": [0, 0], "sea": [0, 0]}
    assert [CARD_IDS[card] for card in rules.pile(state.table, rules.DECK)[-2:]] == [
        *("sea6", "land6")
    ]
    assert GAME.public(state)["last"] == {
        "seat": 1,
        "verb": "play face down",
        "theater": "land",
        "side": 1,
        "card": None,
        "destroyed": True,
    }


def test_containment_spares_flipped_cards():
    state = play(battle("land2 / air1", air="air5 /", sea="/ sea6"), "land2-land flip-rival-sea")
    assert totals(state)["sea"] == [0, 2]


def test_reinforce_plays_the_decks_top_card_next_door():
    state = play(battle("land1 / air1", deck="sea6"), "land1-land")
    assert state.keys == ("sea6-air-down", "sea6-sea-down")
    assert "drawing Super Battleship 6" in GAME.observe(state, "raw").state
    state = play(state, "sea6-air-down")
    assert (totals(state)["air"], GAME.public(state)["hands"]) == ([2, 0], [0, 1])


def test_containment_destroys_a_reinforcement():
    state = play(battle("land1 / air1", deck="sea6", air="/ air5"), "land1-land sea6-sea-down")
    assert totals(state)["sea"] == [0, 0]


def test_ambush_flips_any_top_card_even_itself():
    state = play(battle("land2 / air1", air="-air6 /", sea="/ sea2 sea6"), "land2-land")
    assert state.keys == ("flip-own-air", "flip-own-land", "flip-rival-sea")
    assert totals(play(state, "flip-own-air"))["air"] == [6, 0]


def test_a_card_flipped_up_acts_for_its_owner_who_then_takes_the_next_turn():
    state = play(battle("land2 / air1", sea="/ -air3"), "land2-land flip-rival-sea")
    assert (GAME.to_move(state), state.keys) == (1, ("flip-rival-land",))
    state = play(state, "flip-rival-land")
    assert (GAME.to_move(state), GAME.public(state)["task"]) == (1, "turn")


def test_cover_fire_makes_only_the_cards_under_it_fours():
    state = play(battle("land4 air6 / air1 land2", land="land1 -sea6 land6 / land5"), "land4-land")
    assert totals(state)["land"] == [16, 5]
    assert totals(play(state, "air1-sea-down air6-land-down"))["land"] == [18, 5]
    assert totals(play(state, "land2-land flip-rival-land"))["land"] == [11, 7]


def test_disrupt_has_both_flip_before_what_they_turn_up_acts():
    state = play(battle("land5 / air1", air="-sea1 / -land2", sea="/ sea6"), "land5-land")
    assert (GAME.to_move(state), state.keys) == (0, ("flip-own-air", "flip-own-land"))
    state = play(state, "flip-own-air")
    assert (GAME.to_move(state), state.keys) == (1, ("flip-own-air", "flip-own-sea"))
    assert "Then rival's Transport from air." in GAME.observe(state, "raw").state
    state = play(state, "flip-own-air")
    assert (GAME.to_move(state), GAME.public(state)["task"]) == (0, "transport")
    state = play(state, "pass")
    assert (GAME.to_move(state), GAME.public(state)["task"]) == (1, "ambush")


def test_disrupt_goes_on_after_flipping_itself():
    state = play(battle("land5 / air1", sea="/ sea6"), "land5-land flip-own-land flip-own-sea")
    assert totals(state) == {"air": [0, 0], "land": [2, 0], "sea": [0, 2]}


def test_transport_moves_even_a_covered_card_to_the_top_and_is_no_play():
    start = battle("sea1 / air1", air="-air6 air4 /", land="land6 / land4 land2", sea="/ sea5")
    state = play(start, "sea1-sea")
    assert len(state.keys) == 9
    assert totals(play(state, "pass"))["land"] == [6, 6]
    state = play(state, "move-air6-land")
    assert (totals(state)["air"], totals(state)["land"]) == ([4, 0], [8, 6])
    assert [CARD_IDS[card] for card in rules.pile(state.table, 1)] == ["land6", "air6"]


def test_escalation_raises_only_its_owners_face_down_cards():
    state = play(battle("sea2 / land2", air="-air6 -sea1 / -air1"), "sea2-sea")
    assert totals(state)["air"] == [8, 2]
    assert totals(battle("land6 / land2", air="-air6 /", sea="-sea2 /"))["air"] == [2, 0]


def test_redeploy_takes_back_a_face_down_card_and_plays_without_withdrawing():
    state = play(battle("sea4 land6 / air1 air2", land="-air6 land2 / -sea6"), "sea4-sea")
    assert state.keys == ("return-air6-land", "pass")
    assert GAME.to_move(play(state, "pass")) == 1
    state = play(state, "return-air6-land")
    assert (face_up_plays(state), "withdraw" in state.keys) == (["air6-air", "land6-land"], False)
    state = play(state, "air6-air")
    assert totals(state) == {"air": [6, 0], "land": [2, 2], "sea": [4, 0]}
    assert GAME.to_move(state) == 1


def test_blockade_destroys_a_fourth_card_next_door_before_it_acts():
    crowded = {"air": "air6 / air4 -sea1", "land": "land6 / land1 -sea6", "sea": "/ sea5"}
    state = battle("land2 air2 / air1 sea2", **crowded)
    assert totals(play(state, "air2-air"))["air"] == [8, 6]
    state = play(state, "land2-land")
    assert (totals(state)["land"], GAME.to_move(state)) == ([6, 3], 1)
    assert totals(play(state, "air1-land-down"))["land"] == [6, 3]
    roomy = battle("land4 / air1", land="/ land6 land1", sea="/ sea5")
    assert totals(play(roomy, "land4-land"))["land"] == [4, 7]


def test_all_eighteen_cards_are_there():
    assert len(CARDS) == len(CARD_IDS) == 18
    assert [CARD_IDS[card] for card in range(18) if CARDS[card].ongoing] == [
        *("air1", "air4", "air5", "land4", "sea2", "sea5")
    ]


@pytest.mark.parametrize(("first", "points"), [(0, [4, 3, 3, 2, 2, 2]), (1, [6, 4, 3, 3, 2, 2])])
def test_withdrawing_costs_more_with_fewer_cards_left(first, points):
    hands = (" ".join(CARD_IDS[:size]) + " / sea6" for size in range(1, 7))
    assert [play(battle(hand, first=first), "withdraw").points[1] for hand in hands] == points


@pytest.mark.parametrize(("first", "points"), [(0, (6, 0)), (1, (0, 6))])
def test_the_first_player_takes_tied_and_empty_theaters(first, points):
    assert play(battle("air6 /", first=first, sea="/ sea6"), "air6-air").points == points


def test_the_next_battle_swaps_the_first_player_and_turns_the_theaters():
    before, later = (GAME.public(after(GAME, GAME.reset(3), keys)) for keys in ("", "withdraw"))
    left, middle, right = (theater["name"] for theater in before["theaters"])
    assert [theater["name"] for theater in later["theaters"]] == [right, left, middle]
    assert (later["first"], later["seat"], later["hands"], later["battle"]) == (1, 1, [6, 6], 2)
    assert (
        f"{left.title()} is adjacent" in GAME.observe(play(GAME.reset(3), "withdraw"), "raw").state
    )


def test_twelve_points_end_the_game_and_the_share_is_kept():
    state = play(battle("air6 / sea6", points=(4, 8)), "withdraw")
    assert GAME.outcome(state) == ((0, 1), True, "12 victory points", False)
    assert GAME.stats(state)["point_share"] == [0.25, 0.75]
    assert GAME.stats(state)["withdrawals"] == [1, 0]


def test_hints_give_consequences_and_raw_gives_none():
    state = battle("air1 / sea6", points=(0, 8), air="/ air5", land="/ -sea1")
    assert texts(state)["air1-air"] == "Support 1 to air, behind 4, land ahead 1"
    assert texts(state)["air1-sea-down"] == "Support 1 face down to sea, destroyed"
    assert texts(state)["withdraw"] == "withdraw from this battle, rival scores 4, loses the game"
    assert texts(state, "raw")["air1-air"] == "Support 1 to air"
    flips = texts(play(battle("land2 / air1", air="-sea1 / -air6"), "land2-land"))
    assert flips["flip-rival-air"] == "flip rival's hidden card in air face up"
    assert flips["flip-own-air"].endswith("face up, behind 1, then: may move an own card")


def test_the_guard_drops_wasted_cards_and_senseless_withdrawals():
    behind = {"air": "/ air5", "land": "/ land6"}
    assert GAME.offered(battle("sea6 / air1", **behind), "assisted") == ("sea6-sea", "withdraw")
    assert GAME.offered(battle("sea6 / air1", (0, 8), **behind), "assisted") == ("sea6-sea",)
    assert "withdraw" not in GAME.offered(battle("sea6 / air1"), "assisted")


def test_the_oracle_sees_through_an_ability_to_a_win():
    state = battle("land2 /", first=1, air="-air6 / air5", land="/ land6", sea="sea1 /")
    values = GAME.values(state, state.keys)
    assert max(values, key=values.get) == "land2-land"
    assert values["land2-land"] > 0.5 > values["land2-air-down"] == values["withdraw"]


def test_the_oracle_withdraws_from_a_lost_battle():
    state = battle("air1 sea2 / air2 air4", air="/ air5 air6", land="/ land5 land6", sea="/ sea6")
    values = GAME.values(state, state.keys)
    assert max(values, key=values.get) == "withdraw"


def test_the_oracles_values_are_the_same_on_every_machine():
    state = GAME.reset(0)
    assert GAME.values(state, state.keys[:2]) == {
        "air6-air": 0.6808499387262288,
        "air6-air-down": 0.6258086530269418,
    }


@pytest.mark.parametrize(("opponent", "least"), [("random", 0.9), ("greedy", 0.65)])
def test_the_oracle_wins(opponent, least):
    assert duel(GAME, "oracle", opponent, seeds=8) >= least


def wandered(seed, steps):
    chance, state = random.Random(seed), GAME.reset(seed)
    for _ in range(steps):
        # Face-up plays are favoured, to reach the abilities.
        keys = face_up_plays(state) if chance.random() < 0.5 else ()
        following = GAME.step(state, chance.choice(keys or state.keys))
        if not following.keys:
            break
        state = following
    return state


def redealt(table, cards, chance):
    changed = list(table)
    for card, source in zip(cards, chance.sample(cards, len(cards)), strict=True):
        for field in (0, rules.DEPTH, rules.DOWN):
            changed[field + card] = table[field + source]
    return tuple(changed)


def concealed(table):
    """The cards that are not face up in a theater, worked out without the engine's help."""
    return [card for card in range(18) if table[card] >= 6 or table[rules.DOWN + card]]


@given(st.integers(0, 10**6), st.integers(0, 40))
def test_what_a_seat_cannot_see_changes_nothing_that_it_is_given(seed, steps):
    def given_to_mover(state):
        told = [(GAME.offered(state, each), GAME.observe(state, each)) for each in CONTROLS]
        chosen = GAME.greedy(state, state.keys), GAME.values(state, state.keys)
        return told, chosen, GAME.phase(state)

    for state in (wandered(seed, steps + more) for more in range(3)):
        table, seat = state.table, GAME.to_move(state)
        own = {6 + seat, 3 * seat, 3 * seat + 1, 3 * seat + 2}
        drawn = rules.pile(table, rules.DECK)[: GAME.public(state)["task"] == "reinforce"]
        secrets = [card for card in concealed(table) if table[card] not in own and [card] != drawn]
        other = list(redealt(table, secrets, random.Random(seed)))
        found = [0] * rules.MOST_MOVES
        total = rules.moves(other, found)
        keys = tuple(KEYS[move] for move in found[:total])
        # The seed fixes every deal, and earlier moves name cards: both are hidden too.
        twin = state._replace(table=tuple(other), keys=keys, seed=seed + 1, last=None, battles=())
        assert given_to_mover(twin) == given_to_mover(state)


@given(st.integers(0, 10**6), st.integers(1, 40))
def test_the_public_view_shows_no_hand_and_no_face_down_card(seed, steps):
    state, chance = wandered(seed, steps), random.Random(seed)
    seat, move, destroyed = state.last
    verb, _, theater = rules.parts(move)
    if verb in (rules.PLAY_DOWN, rules.MOVE, rules.RETURN):
        move = rules.move_of(verb, chance.randrange(18), theater)
    twin = state._replace(
        table=redealt(state.table, concealed(state.table), chance),
        keys=("pass",),
        last=(seat, move, destroyed),
        battles=tuple(
            done._replace(table=redealt(done.table, concealed(done.table), chance))
            for done in state.battles
        ),
    )
    assert json.dumps(GAME.public(twin)) == json.dumps(GAME.public(state))


@given(st.integers(0, 10**6), st.integers(0, 60))
def test_piles_stay_whole_and_states_pickle(seed, steps):
    state = wandered(seed, steps)
    for place in (*range(6), rules.DECK):
        depths = [state.table[rules.DEPTH + card] for card in rules.pile(state.table, place)]
        assert depths == list(range(len(depths)))
    assert pickle.loads(pickle.dumps(state)) == state
