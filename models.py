"""The roster: each named model, and the adapter behind each `family:X`.

A `models.py` in a folder of ARCADE_PLUGINS adds to both tables in the same way.
"""

from decision_arcade.backends.function import FileFunction
from decision_arcade.backends.laya import Laya
from decision_arcade.backends.nli import Nli
from decision_arcade.players.roster import Entry, Family

FAMILIES: dict[str, Family] = {"laya": Laya, "nli": Nli, "py": FileFunction}

MODELS = {
    "laya": Entry("laya:convaiinnovations/laya", title="Laya", size="421M", licence="Apache-2.0"),
    "nli": Entry(
        "nli:MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
        title="DeBERTa-v3 zero-shot",
        size="184M",
        licence="MIT",
    ),
}
