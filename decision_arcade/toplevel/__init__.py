"""The checkout's top level (engines, roster, pages), reached without claiming its bare names.

A wheel carries those files in this folder; in a checkout they lie two folders up.
"""

from pathlib import Path

_HERE = Path(__file__).resolve().parent
ROOT = _HERE if (_HERE / "static").is_dir() else _HERE.parent.parent
__path__ = [str(ROOT)]
