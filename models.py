"""The roster: each named model, and the adapter behind each `family:X`.

A `models.py` in a folder of ARCADE_PLUGINS adds to both tables in the same way.
"""

from importlib.resources import files

from decision_arcade import settings
from decision_arcade.backends.base import Backend
from decision_arcade.backends.bev import Bev
from decision_arcade.backends.chat import Chat
from decision_arcade.backends.dm import DecisionMaster
from decision_arcade.backends.endpoint import Endpoint
from decision_arcade.backends.function import FileFunction
from decision_arcade.backends.gliner import Gliner
from decision_arcade.backends.jev import Jev
from decision_arcade.backends.laya import Laya
from decision_arcade.backends.lm import Lm
from decision_arcade.backends.nli import Nli
from decision_arcade.backends.systemone import SystemOne
from decision_arcade.players.roster import Entry, Family


def drex() -> Backend:
    endpoint = Endpoint.from_settings("DREX", "https://console.nace.ai", "drex-latest", 2)
    other_name = "NACE_API_KEY" if settings.text("NACE_API_KEY") else "DREX_API_KEY"
    return SystemOne(endpoint._replace(key_env=endpoint.key_env or other_name), paid=True)


def kev() -> Backend:
    start = (
        "set KEV_URL, or in a clone of github.com/jaredpalmer/kev run "
        "uv run --extra serve python -m kev.serve --run jaredpalmer/kev-0.8b --port 8009"
    )
    endpoint = Endpoint.from_settings("KEV", "http://127.0.0.1:8009", "kev-latest")
    return SystemOne(endpoint, start=start)


def decision_master() -> Backend:
    if url := settings.text("DECISION_MASTER_URL"):
        endpoint = Endpoint.parse(url, "DECISION_MASTER_URL")
        return SystemOne(
            endpoint, start="run `arcade host dm` on that port, in its own environment"
        )
    return DecisionMaster(settings.text("DECISION_MASTER_MODEL", "base"))


FAMILIES: dict[str, Family] = {
    "laya": Laya,
    "jev": Jev,
    "gliner": Gliner,
    "bev": Bev,
    "dm": DecisionMaster,
    "nli": Nli,
    "lm": Lm,
    "py": FileFunction,
    "chat": Chat,
}

MODELS = {
    "house": Entry(
        f"laya:{files('decision_arcade') / 'data' / 'house'}",
        title="House",
        size="0.6M",
        licence="GPL-3.0-or-later",
        badges=("trained on these games",),
    ),
    "laya": Entry("laya:convaiinnovations/laya", title="Laya", size="421M", licence="Apache-2.0"),
    "jev": Entry(
        "jev:leobitz/jev-berta-base-zeroshot-classifier",
        title="Jev-BERTa",
        size="198M",
        licence="MIT (code)",
    ),
    "drex": Entry(drex, title="Drex", size="hosted", licence="paid service"),
    "kev": Entry(kev, title="Kev", size="0.8B", licence="Apache-2.0"),
    "gliner": Entry(
        "gliner:fastino/GLiNER2.5-Decide",
        title="GLiNER2.5-Decide",
        size="486M",
        licence="Apache-2.0",
    ),
    "bev": Entry(
        "bev:avbiswas/bev-decider-0.4B",
        title="Bev",
        size="478M",
        licence="CC-BY-NC-4.0 (non-commercial)",
    ),
    "dm": Entry(
        decision_master, title="DecisionMaster", size="0.6B", licence="gated: see its terms"
    ),
    "nli": Entry(
        "nli:MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
        title="DeBERTa-v3 zero-shot",
        size="184M",
        licence="MIT",
    ),
    "lm": Entry(
        "lm:HuggingFaceTB/SmolLM2-135M-Instruct",
        title="SmolLM2",
        size="135M",
        licence="Apache-2.0",
    ),
}
