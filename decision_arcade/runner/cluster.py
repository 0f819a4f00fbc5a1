"""Workers on a Ray cluster. Every node needs this package, and any checkpoint at the same path."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from decision_arcade import catalog
from decision_arcade.errors import InputError
from decision_arcade.runner.workers import Mapper, Workers, work_a_while

_CONNECT_SECONDS = 5


def _check_reachable(address: str) -> None:
    """Ray itself goes on trying a dead address for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not parts.hostname or not parts.port:
            raise ValueError("expected HOST:PORT or auto")
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, ValueError) as error:
        raise InputError(f"no Ray cluster at {address}: {error}") from error


@contextmanager
def cluster(address: str) -> Iterator[Mapper]:
    """One worker for each of the cluster's CPUs. Ray reuses them, so each loads a model once."""
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs the extra `ray`: pip install 'ray>=2.40'") from None
    if address != "auto":
        _check_reachable(address)
    plugins = os.pathsep.join(map(str, catalog.plugin_folders()))
    try:
        ray.init(
            address,
            logging_level=logging.ERROR,
            log_to_driver=False,
            runtime_env={"env_vars": {"ARCADE_PLUGINS": plugins}} if plugins else None,
        )
    except ConnectionError as error:
        raise InputError(f"no Ray cluster at {address}: {error}") from error
    try:
        # Ray itself runs a task again when its worker or node dies.
        remote = ray.remote(work_a_while)
        width = max(1, int(ray.cluster_resources().get("CPU", 1)))
        yield Workers(lambda *arguments: remote.remote(*arguments).future(), width)
    finally:
        ray.shutdown()
