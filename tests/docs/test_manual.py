"""The manual names only pages, files, commands, flags and settings that exist."""

import re
from contextlib import suppress
from pathlib import Path

import pytest

from decision_arcade.commands import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "website/README.md"])
FENCED = re.compile(r"^```.*?^```", re.S | re.M)
FLAG = re.compile(r"(?<![\w-])--[a-z][a-z-]*")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return FENCED.sub("", page.read_text(encoding="utf-8"))


def code(page):
    """Each line of a code block, less its comment, and each piece of inline code."""
    blocks = "\n".join(FENCED.findall(page.read_text(encoding="utf-8"))).replace("\\\n", " ")
    inline = (" ".join(each.split()) for each in re.findall(r"`([^`]+)`", prose(page)))
    return [*(line.partition(" # ")[0] for line in blocks.splitlines()), *inline]


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@every_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@every_page
def test_commands_take_the_flags_that_are_shown(page, capsys):
    for line in code(page):
        line = re.sub(r"\./benchmark\b", "arcade benchmark", line)
        if shown := re.search(r"(?:^|[ /])arcade (runs [a-z]+|[a-z][a-z-]*)(.*)", line):
            words = shown[1].split()
            assert words[0] in COMMANDS, line
            with suppress(SystemExit):
                main([*words, "--help"])
            known = FLAG.findall(capsys.readouterr().out)
            assert "--help" in known and set(FLAG.findall(shown[2])) <= set(known), line


@every_page
def test_scripts_exist_and_know_the_flags_that_are_shown(page):
    for line in code(page):
        if shown := re.search(r"\b((?:benchmarks|scripts)/\w+\.py)(.*)", line):
            source = (ROOT / shown[1]).read_text(encoding="utf-8")
            assert all(f'"{flag}"' in source for flag in FLAG.findall(shown[2])), line


def test_the_example_settings_are_all_that_the_code_reads():
    files = [*ROOT.glob("*.py"), *ROOT.glob("decision_arcade/**/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    read = set(re.findall(r'(?:settings\.\w+\(|\btext\(|(?i:setting) = )"([A-Z_]+)"', source))
    for prefix in re.findall(r'from_settings\("(\w+)"', source):
        read |= {f"{prefix}_{name}" for name in ("URL", "API_KEY", "MODEL", "CONCURRENCY")}
    example = (ROOT / ".env.example").read_text(encoding="utf-8")
    assert set(re.findall(r"^(\w+)=", example, re.M)) == read
