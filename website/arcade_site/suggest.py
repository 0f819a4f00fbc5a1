"""The suggestion form. What was typed goes back only to its sender, and only after an error."""

import ipaddress
import logging
import math
import sqlite3
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from flask_wtf import FlaskForm  # type: ignore[import-untyped]
from wtforms import RadioField, SelectChoice, StringField, TextAreaField
from wtforms.validators import URL, DataRequired, Length, Regexp

from .formats import count
from .settings import Network
from .suggestions import PER_HOUR, Queue, TooManyError

MAX_REQUEST_BYTES = 2**17
"""Room for every field at its longest, in four-byte characters."""


def _tidy(text: str | None) -> str:
    return (text or "").replace("\r\n", "\n").strip()


def _text(label: str, hint: str, longest: int, *more: Any, lines: bool = False) -> StringField:
    plain = r"(?:[^\x00-\x1f\x7f-\x9f]|[\t\n])*\Z" if lines else r"[^\x00-\x1f\x7f-\x9f]*\Z"
    checks = [
        DataRequired("Please fill this in."),
        Length(max=longest, message=f"Please keep this to {longest:,} characters."),
        Regexp(plain, message="Please use plain text" + ("." if lines else ", on one line.")),
        *more,
    ]
    kind = TextAreaField if lines else StringField
    return kind(label, checks, filters=[_tidy], description=hint)


_NOT_A_URL = "Please give a full web address, such as https://example.org/model."


class SuggestionForm(FlaskForm):  # type: ignore[misc]
    kind = RadioField(
        "Kind",
        [DataRequired("Please pick one.")],
        choices=[SelectChoice("model", "a model"), SelectChoice("game", "a game")],
        default="model",
    )
    name = _text("Name", "What the model or game is called.", 120)
    author = _text("Author", "Who made it.", 120)
    source_url = _text(
        "Source URL",
        "Its weights, code or rules.",
        500,
        URL(message=_NOT_A_URL),
        Regexp(r"\S*\Z", message=_NOT_A_URL),
    )
    description = _text("Description", "What it is, and what it would show.", 4000, lines=True)
    how_to_run = _text("How to run it", "Packages, commands and hardware.", 4000, lines=True)
    licence = _text("Licence", "Such as Apache-2.0, or “unknown”.", 120)


def sender_address(peer: str, forwarded: str, proxies: Sequence[Network]) -> str:
    """Who the limit counts. Only the last forwarded address is the proxy's own word."""
    address = _address(peer)
    if address and any(address in proxy for proxy in proxies):
        address = _address(forwarded.rpartition(",")[2]) or address
    if address and address.version == 6:
        # One household has a whole /64.
        return str(ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def blueprint(queue: Queue, key: bytes, proxies: Sequence[Network]) -> Blueprint:
    pages = Blueprint("suggest", __name__)

    @pages.route("/suggest", methods=["GET", "POST"])
    def suggest() -> ResponseReturnValue:
        # Only a posted form counts: left alone, Flask-WTF would also take JSON of any shape.
        form = SuggestionForm(request.form if request.method == "POST" else None)

        def page(problem: str | None = None) -> str:
            return render_template("suggest.html", form=form, problem=problem)

        if request.method != "POST":
            return page()
        if not form.validate():
            if form.csrf_token.errors:
                return page("The form had expired, or cookies are off. Please send it again."), 400
            return page("Nothing was sent yet: please mend the fields marked below."), 400
        forwarded = request.headers.get("X-Forwarded-For", "")
        address = sender_address(request.remote_addr or "", forwarded, proxies)
        try:
            reference = queue.add(form.data, address, key)
        except TooManyError as error:
            wait = count(math.ceil(error.seconds_left / 60), "minute")
            problem = f"An address can send {PER_HOUR} suggestions an hour. Try again in {wait}."
            return page(problem), 429, {"Retry-After": str(error.seconds_left)}
        except sqlite3.Error:
            logging.getLogger(__name__).exception("A suggestion could not be saved")
            return page("We could not save it just now. Please try again later."), 503
        return redirect(f"/suggest/{reference}", 303)

    @pages.get("/suggest/<reference>")
    def receipt(reference: str) -> str:
        found = queue.find(reference) or abort(404, "No suggestion has this reference.")
        return render_template("receipt.html", reference=found["reference"])

    return pages
