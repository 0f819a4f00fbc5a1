"""Times writing traces, and each filter of `/api/traces` over a store of real questions."""

import argparse
import secrets
import statistics
import tempfile
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import count, cycle, islice
from pathlib import Path
from time import perf_counter, process_time
from urllib.parse import urlencode

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import AnyGame, Question
from decision_arcade.match import Match, Move
from decision_arcade.players.base import Model
from decision_arcade.players.baselines import baseline
from decision_arcade.store import traces
from decision_arcade.store.database import FILE_NAME, Store
from decision_arcade.store.traces import Trace, TraceWriter
from decision_arcade.turn import Answer
from decision_arcade.web.app import running

GAMES = ("2048", "dino", "chess", "flappy", "sudoku")
# Far more than an index block holds, so that using them again does not flatter the index.
QUESTIONS_A_GAME = 4000
RUN_SIZE = 10_000


class Instant(Model):
    """Takes no time, so that all that is timed is ours."""

    def fingerprint(self, game: AnyGame | None = None) -> str:
        return "instant"

    def ask(self, question: Question) -> Answer:
        keys = question.keys
        return Answer(keys[0], dict.fromkeys(keys, 1 / len(keys)), ms=0.0)


def moves(game: AnyGame) -> Iterator[tuple[str, Move]]:
    model = Instant("instant", "")
    for seed in count():
        match = Match(game, Conditions.of(game), seed)
        while not match.over:
            if (move := match.step(model)).question:
                yield match.id, move


def cost_of_tracing(store: Store, game: AnyGame, decisions: int = 3000) -> None:
    started = process_time()
    played = list(islice(moves(game), decisions))
    playing = process_time() - started
    with TraceWriter(store) as writer:
        for episode, move in played:
            writer.add(Trace.of(episode, move))
            if move.turn.step == 0:
                writer.flush()
    both, bare = (1e6 * at / decisions for at in (process_time() - started, playing))
    print(f"{game.id:<7} CPU a decision: {both:4.0f} µs, of which the trace {both - bare:.0f}")


def real_traces(game: AnyGame) -> Iterator[Trace]:
    """Positions from `greedy`'s games, which last longer and so differ more than chance's."""
    for seed in count():
        match = Match(game, Conditions.of(game), seed)
        while not match.over:
            turn = match.turn()
            question = turn.question()
            answer = Instant("", "").ask(question)
            yield Trace.of(match.id, Move(turn, "", answer.choice, question, answer))
            match.step(baseline("greedy"))


def fill(store: Store, rows: int) -> None:
    """Runs of one game, in which four models' traces are interleaved as an arena's are."""
    pools = [cycle(islice(real_traces(catalog.game(game)), QUESTIONS_A_GAME)) for game in GAMES]
    rare = next(pools[0])._replace(game_id="0123456789abcdef", model="rare", answer=None)
    traces.add(store, [rare._replace(error='HTTP 529: "overloaded" (50%)')])
    for _, pool in zip(range(rows // RUN_SIZE), cycle(pools), strict=False):
        ids, batch = [secrets.token_hex(8) for _ in range(RUN_SIZE // 25)], []
        for at, trace in enumerate(islice(pool, RUN_SIZE)):
            game_id, model = ids[at // 100 * 4 + at % 4], f"model{at % 4}"
            batch.append(trace._replace(game_id=game_id, model=model, blunder=at % 11 == 0))
        traces.add(store, batch, secrets.token_hex(5))


QUERIES: tuple[dict[str, str], ...] = (
    {},
    {"before": "2000"},
    {"game": "chess"},
    {"game": "drop7"},
    {"model": "rare"},
    {"game_id": "3456789a"},
    {"game_id": "ab"},
    {"errors": "1"},
    {"blunders": "1"},
    {"game": "dino", "model": "model1", "errors": "1"},
    {"errors": "1", "blunders": "1"},
    {"q": "cactus in 3"},
    {"q": '"Overloaded" (50%)'},
    {"q": "Row 1: 256 128 64 32"},
    {"q": "nowhere to be found"},
    {"q": "1 1 1 1 1 1 1 2"},
    {"q": "e", "errors": "1"},
    {"q": "nowhere to be found", "blunders": "1"},
)


def time_filters(store: Store) -> None:
    with running(store, []) as url:
        connection = HTTPConnection(url.removeprefix("http://"))
        for path in ("/summary", *(f"?{urlencode(query)}" for query in QUERIES)):
            wall, cpu = [], []
            for _ in range(3):
                started = perf_counter(), process_time()
                connection.request("GET", f"/api/traces{path}")
                response = connection.getresponse()
                found = response.read().count(b'"game_id"')
                assert response.status == 200
                wall.append(1000 * (perf_counter() - started[0]))
                cpu.append(1000 * (process_time() - started[1]))
            median = statistics.median
            print(f"{median(wall):5.0f} ms, CPU {median(cpu):4.0f} ms, {found:2} rows  {path}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="about 1.2 GB a million")
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        for game_id in GAMES:
            cost_of_tracing(Store(Path(folder, "writes.sqlite3")), catalog.game(game_id))
        store, began = Store(Path(folder, FILE_NAME)), process_time()
        fill(store, rows)
        size = store.path.stat().st_size / 2**20
        print(f"{rows:,} traces: {size:,.0f} MB, made in {process_time() - began:.0f} CPU seconds")
        time_filters(store)
