import json
import socket
import time
from contextlib import ExitStack

import httpx
import pytest

from decision_arcade.errors import InputError
from decision_arcade.web.access import Gate
from decision_arcade.web.http import Limits, Server
from decision_arcade.web.messages import Routes

POST = b"POST /echo HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"


def routes():
    made = Routes()
    made.post("/echo", lambda request: request.json())
    made.get("/hello/<name>", lambda _, name: {"hello": name})
    made.get("/crash", lambda _: {}["a secret"])
    return made


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def start(**options):
            url = stack.enter_context(Server(routes(), **options).in_background())
            return stack.enter_context(httpx.Client(base_url=url, trust_env=False))

        yield start


def connect(client):
    return socket.create_connection(("127.0.0.1", client.base_url.port), timeout=10)


def send_raw(client, data, half_close=True):
    with connect(client) as connection:
        connection.sendall(data)
        if half_close:
            connection.shutdown(socket.SHUT_WR)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)


def with_body(body):
    return POST + b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def test_one_connection_serves_many_requests_and_outlives_an_error(serve):
    with connect(serve()) as connection:
        connection.sendall(with_body(b"[]") + with_body(b'{"a": 1}'))
        connection.shutdown(socket.SHUT_WR)
        replies = connection.makefile("rb").read()
    assert replies.startswith(b"HTTP/1.1 400") and b"HTTP/1.1 200" in replies
    assert replies.endswith(b'{"a":1}')


def test_path_parts_are_decoded_and_head_has_no_body(serve):
    client = serve()
    assert client.head("/hello/x").content == b""
    assert client.get("/hello/a%2Fb%20%C3%A9").json() == {"hello": "a/b é"}


def test_a_byte_order_mark_changes_nothing(serve):
    assert send_raw(serve(), with_body(b'\xef\xbb\xbf{"a": 1}\r\n')) == (200, {"a": 1})


MALFORMED = {
    "no request line": (b"\x00\x01 garbage\r\n\r\n", 400),
    "unknown method": (b"BREW / HTTP/1.1\r\nHost: localhost\r\n\r\n", 405),
    "wrong method": (b"GET /echo HTTP/1.1\r\nHost: localhost\r\n\r\n", 405),
    "later version": (b"GET / HTTP/3.0\r\nHost: localhost\r\n\r\n", 400),
    "no host": (b"GET /hello/x HTTP/1.1\r\n\r\n", 400),
    "two hosts": (b"GET /hello/x HTTP/1.1\r\nHost: a\r\nHost: localhost\r\n\r\n", 400),
    "no route": (b"GET /%ff%00 HTTP/1.1\r\nHost: localhost\r\n\r\n", 404),
    "long URL": (b"GET /" + b"a" * 70_000 + b" HTTP/1.1\r\n\r\n", 414),
    "many headers": (b"GET / HTTP/1.1\r\n" + b"A: b\r\n" * 200 + b"\r\n", 431),
    "negative length": (POST + b"Content-Length: -1\r\n\r\n", 400),
    "endless length": (POST + b"Content-Length: " + b"9" * 5000 + b"\r\n\r\n", 413),
    "short body": (POST + b"Content-Length: 10\r\n\r\n{}", 400),
    "chunks": (POST + b"Transfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n", 411),
    "large body": (with_body(b" " * 3_000_000), 413),
    "not JSON": (with_body(b"{"), 400),
    "not UTF-8": (with_body(b'{"a": "\xff"}'), 400),
    "NaN": (with_body(b'{"a": NaN}'), 400),
    "half a surrogate pair": (with_body(b'{"a": "\\ud800"}'), 400),
    "deep nesting": (with_body(b"[" * 30_000), 400),
}


@pytest.mark.parametrize("case", MALFORMED)
def test_a_malformed_request_gets_a_4xx_and_a_reason(serve, case):
    data, expected = MALFORMED[case]
    status, body = send_raw(serve(), data)
    assert (status, list(body)) == (expected, ["error"])


def test_a_body_that_never_comes_times_out(serve):
    client = serve(limits=Limits(idle_seconds=0.2))
    assert send_raw(client, POST + b"Content-Length: 2\r\n\r\n", half_close=False)[0] == 408


@pytest.mark.parametrize("media_type", ["text/plain", "application/x-www-form-urlencoded", ""])
def test_a_post_must_be_json(serve, media_type):
    reply = serve().post("/echo", content="{}", headers={"Content-Type": media_type})
    assert reply.status_code == 415


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
        ({"Host": "arcade.example"}, 403),
        ({"Host": "127.0.0.1.example"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:10"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}, 403),
    ],
)
def test_only_this_site_may_use_the_server(serve, headers, status):
    assert serve().get("/hello/x", headers=headers).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "arcade.example"])
def test_any_host_but_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="ARCADE_TOKEN"):
        Gate(host, "")


def test_a_token_comes_as_a_header_or_is_traded_for_a_cookie(serve):
    client = serve(token="s3cret;+")
    assert client.get("/hello/x").status_code == 401
    assert client.get("/hello/x", headers={"Authorization": "Bearer s3cret"}).status_code == 401
    assert client.get("/hello/x", params={"token": "é"}).status_code == 401
    proxied = {"Authorization": "Bearer s3cret;+", "Host": "arcade.example"}
    assert client.get("/hello/x", headers=proxied).status_code == 200

    traded = client.get("/hello/x", params={"token": "s3cret;+", "seed": 3})
    assert traded.headers["location"] == "/hello/x?seed=3"
    assert "s3cret" not in traded.headers["set-cookie"]
    assert client.get("/hello/x").status_code == 200
    foreign = client.post("/echo", json={}, headers={"Origin": "http://other.example"})
    assert foreign.status_code == 403


def test_connections_past_the_limit_are_refused_until_one_closes(serve):
    client = serve(limits=Limits(connections=2))
    with connect(client), connect(client):
        status, body = send_raw(client, with_body(b" " * 3_000_000))
        assert (status, "2 connections" in body["error"]) == (503, True)
    deadline = time.monotonic() + 10
    while client.get("/hello/x").status_code != 200:
        assert time.monotonic() < deadline


def test_a_crash_is_logged_and_not_told_to_the_client(serve, capsys):
    reply = serve().get("/crash")
    assert (reply.status_code, "secret" in reply.text) == (500, False)
    assert "a secret" in capsys.readouterr().err


def test_a_busy_port_gets_one_line(serve, arcade):
    port = serve().base_url.port
    ran = arcade("serve", "--port", port, "--players", "greedy")
    assert (ran.code, ran.err) == (2, f"error: port {port} is in use: choose another with --port\n")
