"""Settings, and what every response carries."""

import socket

import pytest

from website.arcade_site.settings import InputError


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "eighty"),
        ("PORT", "70000"),
        ("PUBLIC_URL", "example.org"),
        ("PUBLIC_URL", "https://example.org/arcade"),
        ("REPOSITORY_URL", "javascript:alert(1)"),
        ("REPOSITORY_URL", "https://token@example.org/arcade"),
        ("TRUSTED_PROXY", "nginx"),
        ("BENCHMARK_DIR", "/dev/null/runs"),
        ("DATA_DIR", "/dev/null/data"),
    ],
)
def test_a_bad_setting_is_named(bare_site, name, value):
    with pytest.raises(InputError, match=name):
        bare_site.restart(**{name: value})


def test_a_busy_port_is_refused_in_one_line(bare_site):
    with socket.create_server(("127.0.0.1", 0)) as held:
        ran = bare_site.command(PORT=str(held.getsockname()[1]))
    assert ran.exit_code == 2
    assert ran.output.startswith("Error: cannot listen on 127.0.0.1:")


def test_it_answers_only_under_its_own_names(bare_site):
    def visit(host):
        return bare_site.client.get("/method", headers={"Host": host})

    assert visit("127.0.0.1:28481").status_code == 200
    assert "PUBLIC_URL sets its domain" in visit("example.org").text
    bare_site.restart(PUBLIC_URL="https://Example.org/")
    assert '<link rel="canonical" href="https://example.org/method"' in visit("example.org").text
    assert [visit(host).status_code for host in ("localhost", "example.com")] == [200, 400]


def test_the_repository_is_linked_only_once_it_is_set(bare_site):
    assert "http" not in bare_site.page("/contribute")
    bare_site.restart(REPOSITORY_URL="https://example.org/arcade.git")
    assert '"https://example.org/arcade/blob/HEAD/CONTRIBUTING.md"' in bare_site.page("/contribute")


def test_only_the_look_is_served_from_the_arcade(bare_site):
    assert "--orange" in bare_site.page("/arcade/style.css")
    missing = bare_site.client.get("/arcade/app.js")
    assert missing.status_code == 404
    assert missing.headers["Content-Security-Policy"].startswith("default-src 'none'")
