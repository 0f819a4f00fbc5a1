"""Finds what a user's Python file is made of, without running it."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

# Only these count, or a log that the function writes would make it a new model on every run.
_WEIGHT_SUFFIXES = {
    *(".bin", ".ckpt", ".gguf", ".h5", ".joblib", ".keras", ".npy"),
    *(".npz", ".onnx", ".pkl", ".pt", ".pth", ".safetensors"),
}


def _nodes(file: Path) -> Iterator[ast.AST]:
    with suppress(SyntaxError, ValueError):
        yield from ast.walk(ast.parse(file.read_bytes()))


def sources(path: Path) -> set[Path]:
    """The file and the neighbours that it imports."""
    found, waiting = set(), [path]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported_files(file, path.parent)
    return found


def _imported_files(file: Path, root: Path) -> list[Path]:
    stems: list[Path] = []
    for node in _nodes(file):
        if isinstance(node, ast.Import):
            stems += [root.joinpath(*alias.name.split(".")) for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(file.parents):
            base = file.parents[node.level - 1] if node.level else root
            module = base.joinpath(*(node.module or "").split("."))
            stems += [module, *(module / alias.name for alias in node.names)]
    candidates = (each for stem in stems for each in (Path(f"{stem}.py"), stem / "__init__.py"))
    return [each for each in candidates if each.is_relative_to(root) and each.is_file()]


def named_weights(files: Iterable[Path], root: Path) -> set[Path]:
    """Weight files that a string in `files` names, or whose folder it names.

    A relative name is looked for from `root` and from the current folder.
    """
    names = {
        node.value
        for file in files
        for node in _nodes(file)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.strip("./")
    }
    found: set[Path] = set()
    for name in names:
        for folder in (root, Path.cwd()):
            # Most strings are no path at all, and some cannot be one.
            with suppress(OSError, ValueError, RuntimeError):
                path = folder / Path(name).expanduser()
                found.update(
                    file.resolve()
                    for file in (path.iterdir() if path.is_dir() else [path])
                    if file.suffix in _WEIGHT_SUFFIXES and file.is_file()
                )
    return found
