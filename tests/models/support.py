"""Questions, and the servers that these tests start on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

from decision_arcade import catalog
from decision_arcade.episode import Conditions
from decision_arcade.game import Option, Question
from decision_arcade.match import Match
from decision_arcade.players.baselines import baseline

FIRE = Question(
    "The stove is on fire.",
    "What should I do?",
    (Option("sleep", "go to bed"), Option("extinguish", "put the fire out")),
)


def question_of(keys, text="", state="A state.", instructions="Pick one."):
    return Question(state, instructions, tuple(Option(key, text) for key in keys))


def many(count, text="takes a pawn and attacks the queen"):
    return question_of([f"k{index}" for index in range(count)], text)


def game_question(game_id, control="hinted", steps=6):
    """A real question with a choice in it, a few moves into a game."""
    game = catalog.game(game_id)
    match = Match(game, Conditions.of(game, control), seed=1)
    found = None
    while not match.over and (found is None or len(match.actions) <= steps):
        found = match.turn().question() if len(match.keys) > 1 else found
        match.step(baseline("greedy"))
    return found


class Response(NamedTuple):
    body: object
    status: int = 200
    headers: tuple = ()
    delay: float = 0


DROP = Response(None)


class Request(NamedTuple):
    path: str
    headers: dict
    body: object
    port: int


def first_option(request, model="stub-1"):
    keys = list(request.body["questions"]["q"]["criteria"])
    answer = {"choice": keys[0], "probabilities": {key: float(key == keys[0]) for key in keys}}
    return Response({"model": model, "answers": {"q": answer}})


class Stub(ThreadingHTTPServer):
    """Plays `script`, one response to each POST, and then answers with `respond`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.posts, self.gets = [], [], []
        self.respond = first_option
        self.probe = Response({"detail": "no such route"}, 404)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients that time out hang up on purpose."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        self.server.gets.append(self.path)
        self._send(self.server.probe)

    def do_POST(self):
        stub = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body, self.client_address[1])
        stub.posts.append(request)
        self._send(stub.script.pop(0) if stub.script else stub.respond(request))

    def _send(self, response):
        if response is DROP:
            self.close_connection = True
            return
        time.sleep(response.delay)
        body = response.body
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(response.status)
        for name, value in (*response.headers, ("Content-Length", len(content))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def serving(command, log, **environment):
    """Runs a program of this environment on a free port, which `{port}` stands for."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    program, *words = (str(word).replace("{port}", str(port)) for word in command)
    own = {name: value.replace("{port}", str(port)) for name, value in environment.items()}
    with log.open("w") as output:
        process = subprocess.Popen(
            [Path(sys.executable).parent / program, *words],
            env={**os.environ, "HF_HUB_OFFLINE": "1", "OMP_NUM_THREADS": "1", **own},
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 180
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
