"""Laya, Bev and GLiNER through their real packages, on random weights; nli and lm on real ones."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from decision_arcade import catalog
from decision_arcade.backends.nli import HYPOTHESIS, premise
from decision_arcade.episode import Conditions
from decision_arcade.errors import BackendError
from decision_arcade.game import CONTROLS, Option
from decision_arcade.match import Match
from decision_arcade.players.specs import player, players
from decision_arcade.players.wrap import wrap
from tests.models.support import FIRE, game_question, many, question_of

FAMILIES = ["laya", "bev", "gliner"]
GAMES = [game.id for game in catalog.games()]


@cache
def own_model(family, folder):
    import bev_decider
    import gliner2
    import laya

    if family == "gliner":
        return gliner2.AutoExtractor.from_pretrained(str(folder))
    return {"laya": laya, "bev": bev_decider}[family].load(str(folder), device="cpu")


def own_call(family, folder, question):
    """The probabilities by the package's documented call, with nothing of ours in between."""
    model, (state, instructions, _), criteria = (
        own_model(family, folder),
        question,
        question.criteria,
    )
    asked = {"q": {"type": "choice", "instructions": instructions, "criteria": criteria}}
    if family == "laya":
        return model.system_one(state, asked)["answers"]["q"]["probabilities"]
    if family == "bev":
        return model.decide(state, asked)["q"]["probabilities"]
    labels = criteria if any(criteria.values()) else list(criteria)
    task = {"labels": labels, "prompt": instructions, "multi_label": True, "cls_threshold": 0.0}
    tasks = {"choice": {**task, "class_act": "softmax"}}
    scores = model.classify_text(state, tasks, include_confidence=True)["choice"]
    return {score["label"]: score["confidence"] for score in scores}


def calls(question, answer):
    """Each question that the model was really sent, with the probabilities that came of it."""
    whole = {"keys": question.keys, "probabilities": answer.probabilities}
    for heat in answer.detail.get("heats", [whole]):
        options = tuple(Option(key, question.criteria[key]) for key in heat["keys"])
        yield question._replace(options=options), heat["probabilities"]


def laya_reads_it_whole(model, question):
    from laya.common import build_sequence

    asked = {"t": "choice", "ins": question.instructions, "crit": question.criteria}
    budgets = model.cfg["max_len"], model.cfg["head_max_len"]
    tokens, _ = build_sequence(model.tok, question.state, asked, *budgets)
    lines = (f"[MASK] {key}: {text}" if text else f"[MASK] {key}" for key, text in question.options)
    meant = f"[CLS]choice question: {question.instructions}[SEP]{''.join(lines)}[SEP]"
    return model.tok.decode(tokens) == f"{meant}{question.state}[SEP]"


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("family", FAMILIES)
def test_every_game_matches_the_packages_own_call(tiny, family, game):
    model = player(f"{family}:{tiny(family)}")
    for control in CONTROLS:
        question = game_question(game, control)
        answer = model.ask(question)
        assert tuple(answer.probabilities) == question.keys
        for sent, probabilities in calls(question, answer):
            assert probabilities == pytest.approx(own_call(family, tiny(family), sent), abs=2e-4)
            assert family != "laya" or laya_reads_it_whole(own_model(family, tiny(family)), sent)


@pytest.mark.parametrize("family", FAMILIES)
def test_awkward_keys_come_back_unchanged(tiny, family):
    question = question_of(["O-O", "e8=Q+", "[a] (b)", "(", "♞", "bxc3", "Bxc3"], "a move")
    answer = player(f"{family}:{tiny(family)}").ask(question)
    assert tuple(answer.probabilities) == question.keys
    assert all(answer.probabilities.values())


@pytest.mark.parametrize("family", FAMILIES)
def test_a_loaded_model_plays_as_its_folder_does(tiny, family):
    loaded = wrap(own_model(family, tiny(family)))
    expected = player(f"{family}:{tiny(family)}").ask(many(30))
    assert loaded.label == family
    assert loaded.ask(many(30)).probabilities == pytest.approx(expected.probabilities, abs=2e-4)
    assert loaded.fingerprint() == wrap(own_model(family, tiny(family))).fingerprint()


def test_laya_gets_every_description_of_a_long_list_through_heats(tiny):
    model, question = own_model("laya", tiny("laya")), many(36)
    assert not laya_reads_it_whole(model, question)
    sent = [each for each, _ in calls(question, player(f"laya:{tiny('laya')}").ask(question))]
    assert [len(each.options) for each in sent] == [12, 12, 12, 3]
    assert all(laya_reads_it_whole(model, each) for each in sent)


def test_layas_fit_check_is_exact_at_each_of_its_cuts(tiny):
    model = own_model("laya", tiny("laya"))
    backend = wrap(model).backend
    sweeps = [
        [FIRE._replace(state="a" + " a" * count) for count in range(470, 500)],
        [FIRE._replace(instructions="a" + " a" * count) for count in range(160, 190)],
        [question_of("xy", "a" + " a" * count) for count in range(40, 55)],
        [many(count, "a move") for count in range(20, 40)],
    ]
    for questions in sweeps:
        fits = [backend.misfit(question) is None for question in questions]
        assert fits == [laya_reads_it_whole(model, question) for question in questions]
        assert fits[0] and not fits[-1]


def test_laya_uses_its_checkpoints_own_budgets(tiny):
    roomy = player(f"laya:{tiny('laya', max_len=1024, head_max_len=768)}")
    assert roomy.ask(many(36)._replace(state="a " * 450)).detail == {}


@pytest.mark.parametrize(
    ("family", "question", "limit"),
    [
        ("laya", FIRE._replace(state="a " * 600), "state, instructions and options: .* is 512"),
        ("laya", FIRE._replace(instructions="a " * 200), "instructions and options: .* is 192"),
        ("laya", question_of("xyz", "a " * 60), "option 'x': .* is 48"),
        ("laya", FIRE._replace(state="a [MASK]"), "Laya's own marker"),
        ("bev", FIRE._replace(state="a " * 2100), "the state: .* is 2,048"),
        ("bev", question_of("xy", "a " * 70), "option 'x': .* is 64"),
        ("gliner", FIRE._replace(state="a " * 5000), "is 4,096"),
        ("gliner", question_of(["x", "[SEP_TEXT]"]), "GLiNER's own markers"),
        ("nli", FIRE._replace(state="a " * 600), "one option: .* is 512"),
        ("lm", FIRE._replace(state="a " * 9000), "is 8,192"),
    ],
)
def test_what_cannot_fit_is_an_error_that_names_the_limit(tiny, family, question, limit):
    model = player(f"{family}:{tiny(family)}" if family in FAMILIES else family)
    with pytest.raises(BackendError, match=limit):
        model.ask(question)


def test_nli_on_real_weights_matches_the_zero_shot_pipeline():
    import transformers

    model = player("nli")
    answer = model.ask(FIRE)
    assert answer.choice == "extinguish" and answer.probabilities["extinguish"] > 0.9
    assert len(model.describe()["revision"]) == 40
    loaded = model.backend.model
    classify = transformers.pipeline(
        "zero-shot-classification", model=loaded.network, tokenizer=loaded.tokenizer, device="cpu"
    )
    question = many(9, "a move")
    labels = [f"{key}: a move" for key in question.keys]
    theirs = classify(premise(question), labels, hypothesis_template=HYPOTHESIS)
    expected = dict(zip(theirs["labels"], theirs["scores"], strict=True))
    ours = wrap(classify).ask(question).probabilities
    assert list(ours.values()) == pytest.approx([expected[label] for label in labels], abs=1e-4)


def test_lm_on_real_weights_matches_scoring_each_reply_alone():
    import torch

    model = player("lm")
    question = question_of(
        ["Berlin", "Port Moresby", "Paris", "Ouagadougou"], "", "", "What is the capital of France?"
    )
    answer = model.ask(question)
    assert answer.choice == "Paris"
    prompt, replies = model.backend.encode(question)
    totals = []
    with torch.inference_mode():
        for reply in replies:
            labels = torch.tensor([[-100] * len(prompt) + reply])
            loss = model.backend.network(torch.tensor([prompt + reply]), labels=labels).loss
            totals.append(-loss * len(reply))
    expected = torch.stack(totals).softmax(0).tolist()
    assert list(answer.probabilities.values()) == pytest.approx(expected, rel=1e-3)


def test_a_checkpoint_without_the_familys_head_is_refused_not_filled_at_random():
    with pytest.raises(BackendError, match=r"not of this family: it lacks score\.weight"):
        player("nli:HuggingFaceTB/SmolLM2-135M-Instruct").load()


def test_fourteen_games_at_once_across_seven_players(tiny, stub, function_file):
    seven = players(
        [
            *(f"{family}:{tiny(family)}" for family in FAMILIES),
            f"other=laya:{tiny('laya', seed=1)}",
            f"{stub.url}?max_options=8",
            f"py:{function_file}:longest",
            f"again=laya:{tiny('laya')}",
        ]
    )

    def play(index):
        game = catalog.game(GAMES[(index + index // 7 * 3) % len(GAMES)])
        match = Match(game, Conditions.of(game)._replace(max_steps=12), seed=index)
        match.run([seven[index % 7]] * game.seats)
        return match

    with ThreadPoolExecutor(14) as pool:
        together = list(pool.map(play, range(14)))
    assert [match.error for match in together] == [None] * 14
    assert all(match.calls and not any(c.invalid for c in match.calls) for match in together)
    assert [match.checksum for match in together] == [play(index).checksum for index in range(14)]
