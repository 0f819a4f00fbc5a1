"""Carries the top-level files inside the wheel, so that it installs one importable name."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class TopLevelHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for path in [*root.glob("*.py"), root / "static"]:
            build_data["force_include"][str(path)] = f"decision_arcade/toplevel/{path.name}"
