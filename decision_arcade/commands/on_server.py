"""`arcade benchmark --server URL`: the run is played and saved by a running arcade."""

import time
from argparse import Namespace
from typing import Any

import httpx

from decision_arcade import settings
from decision_arcade.commands import output
from decision_arcade.commands.progress import Display, describe_game, display
from decision_arcade.errors import ArcadeError, InputError
from decision_arcade.game import Json
from decision_arcade.players import specs

_POLL_SECONDS = 0.2
_TIMEOUT_SECONDS = 120
_LOCAL_FLAGS = ("no_save", "ray")


def _client(url: str) -> httpx.Client:
    token = settings.text(settings.TOKEN_SETTING)
    try:
        return httpx.Client(
            base_url=url if "://" in url else f"http://{url}",
            headers={"Authorization": f"Bearer {token}"} if token else {},
            timeout=_TIMEOUT_SECONDS,
            trust_env=False,
        )
    except (httpx.InvalidURL, ValueError) as error:
        raise InputError(f"--server needs a URL such as http://127.0.0.1:8048: {error}") from None


def _call(client: httpx.Client, path: str, body: Json | None = None) -> Any:
    try:
        response = client.request("GET" if body is None else "POST", f"/api/{path}", json=body)
        reply = response.json()
        if response.is_success:
            return reply
        kind = InputError if response.status_code in (400, 404, 422) else ArcadeError
        raise kind(f"the server says: {output.printable(str(reply['error']))}")
    except httpx.HTTPError as error:
        raise ArcadeError(f"no arcade answers at {client.base_url}: {error}") from None
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise ArcadeError(f"what answers at {client.base_url} is not an arcade") from None


def _follow(client: httpx.Client, run_id: str, shown: Display) -> None:
    stage, done = None, 0
    while (live := _call(client, f"benchmarks/{run_id}/live"))["status"] == "running":
        if live["stage"] != stage:
            stage, done = live["stage"], 0
            shown.stage(stage, live["total"])
        shown.advanced(live["done"] - done)
        done = live["done"]
        for card in live["cards"][-1:]:
            fields = ("game", "players", "seed", "step", "scores")
            shown.playing = describe_game(*(card[name] for name in fields))
        for skip in live["skipped"]:
            shown.skipped(skip["player"], skip["game"], skip["reason"])
        time.sleep(_POLL_SECONDS)
    if live["error"]:
        raise ArcadeError(f"run {run_id} failed on the server: {output.printable(live['error'])}")


def play_on_server(args: Namespace, choices: Json) -> Json:
    """Returns the run's document. Ctrl+C stops the run on the server too."""
    clashes = [name for name in _LOCAL_FLAGS if getattr(args, name)] + ["jobs"] * (args.jobs > 1)
    if clashes:
        flag = clashes[0].replace("_", "-")
        raise InputError(f"with --server, the server plays and saves the run: leave out --{flag}")
    what = {"games": args.game.replace(",", " ").split(), **choices}
    request = {
        **({"suite": args.suite} if args.suite else what),
        "players": [name for text in args.players for name in specs.names_in(text)],
        "minutes": args.minutes,
        "fail_fast": args.fail_fast,
        "exact": args.exact,
        "no_cache": args.no_cache,
    }
    with _client(args.server) as client, display(args.plain) as shown:
        run_id = _call(client, "benchmarks", request)["run_id"]
        output.note(f"the server plays and saves this as run {run_id}")
        try:
            _follow(client, run_id, shown)
        except KeyboardInterrupt:
            _call(client, f"benchmarks/{run_id}/stop", {})
            _follow(client, run_id, shown)
        document: Json = _call(client, f"benchmarks/{run_id}")
    return document
