"""Starting or joining Ray, and calling functions on it."""

import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from wordfield.base import __version__
from wordfield.base.errors import SettingError, WordfieldError, counted, option_name, require
from wordfield.base.progress import Note, Progress
from wordfield.base.writing import scratch_folder
from wordfield.compute.threads import usable_cores

Ref = Any  # Ray's handle on a value that may be on another machine, or not made yet.

# With a TPU in sight, Ray would ask the cloud's metadata server about it.
NO_ACCELERATORS = {"TPU": 0}
_REQUIREMENT = "ray~=2.61.0"
_RETRIES = 10
_CONNECT_SECONDS = 10
_LONGEST_FOLDER = 18  # Ray's sockets lie deep in it, and their paths are limited to 103 bytes.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ClusterError(WordfieldError):
    """Ray cannot be reached, or gave up on a task."""


def _ray() -> Any:
    return require("ray", "Training on a cluster", _REQUIREMENT)


@contextmanager
def sealed_ray() -> Iterator[Any]:
    """Give Ray, set so that what it starts listens on loopback and contacts nothing outside this machine."""
    # The first variable stops 127.0.0.1 from being rewritten to the machine's network address.
    with patch.dict(os.environ, RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0"):
        ray = _ray()
        # Even with statistics and the dashboard off, the API server probes the cloud's metadata address and can post
        # a report. No setting stops that, and we need nothing else from that process. A Ray that lacks either of
        # these names fails here, before anything starts.
        with (
            patch.object(import_module("ray._private.node").Node, "start_api_server", lambda *_, **__: None),
            patch.object(import_module("ray._private.ray_constants"), "ENABLE_RAY_CLUSTER", False),
        ):
            yield ray


@dataclass(frozen=True)
class Cluster:
    """So many workers of so many threads. A worker's tasks go to one node while it lives, to keep its data there."""

    ray: Any
    threads: int
    homes: list[str]  # The node of each worker.
    _remote: dict[object, Any] = field(default_factory=dict)

    @property
    def workers(self) -> int:
        """Count the workers."""
        return len(self.homes)

    def call(self, worker: int, function: Callable[..., Any], *arguments: Any) -> Ref:
        """Start a task. It gets the values of those arguments that are `Ref`s. Workers are counted round and round."""
        return self._task(worker, function, 1).remote(*arguments)

    def call_for(self, count: int, worker: int, function: Callable[..., Any], *arguments: Any) -> list[Ref]:
        """Start a task that returns a list of `count` items, which can travel apart."""
        if count == 1:
            return [self.call(worker, _only, function, *arguments)]
        return list(self._task(worker, function, count).remote(*arguments))

    def _task(self, worker: int, function: Callable[..., Any], results: int) -> Any:
        if function not in self._remote:
            self._remote[function] = self.ray.remote(num_cpus=self.threads, max_retries=_RETRIES)(function)
        affinity = import_module("ray.util.scheduling_strategies").NodeAffinitySchedulingStrategy
        home = affinity(self.homes[worker % self.workers], soft=True)
        return self._remote[function].options(num_returns=results, scheduling_strategy=home)

    def put(self, value: object) -> Ref:
        """Hand a value to Ray."""
        return self.ray.put(value)

    def get(self, refs: Ref | list[Ref]) -> Any:
        """Wait for values, and fetch them. Their arrays are read-only."""
        try:
            return self.ray.get(refs)
        except self.ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            if isinstance(cause, WordfieldError):
                raise cause from None
            raise ClusterError(
                f"The cluster failed: {str(cause).strip().splitlines()[0]} Check that each node is up, and has enough "
                f"memory and wordfield {__version__}. Then go on with {option_name('resume')}."
            ) from error


def _only(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)[0]


@contextmanager
def connected(address: str, workers: int | None, threads: int | None, progress: Progress) -> Iterator[Cluster]:
    """Join a cluster, or start one for `local`. By default there is a worker for each node, with all its cores."""
    with ExitStack() as stack:
        is_local = address == "local"
        named = os.environ.get("RAY_ADDRESS", address) if address == "auto" else address
        is_here = is_local or (named != "auto" and _reach(named) in _LOOPBACK)
        ray = stack.enter_context(sealed_ray()) if is_here else _ray()
        if ray.is_initialized() and address != "auto":
            raise SettingError("This program has joined a Ray cluster already. To use that one, pass cluster='auto'.")
        if not ray.is_initialized():
            options = _local_options(stack, threads) if is_local else {}
            stack.callback(ray.shutdown)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                raise ClusterError(f"Ray cannot {'start' if is_local else f'join {address}'}: {error}") from None
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]}
        cluster = Cluster(ray, *_settle({node: count for node, count in cores.items() if count}, workers, threads))
        team = f"{counted(cluster.workers, 'worker')} of {counted(cluster.threads, 'thread')}"
        progress(Note(f"Using {team} on {counted(len(set(cluster.homes)), 'node')}."))
        yield cluster


def _settle(cores: dict[str, int], workers: int | None, threads: int | None) -> tuple[int, list[str]]:
    """Choose the threads of a worker, and deal the workers to the nodes. With too few cores, they take turns."""
    if max(cores.values(), default=0) < (threads or 1):
        raise SettingError(
            f"No node of the cluster has {counted(threads or 1, 'core')}. Add one, or lower {option_name('threads')}."
        )
    workers = workers or len(cores)
    sizes = range(max(cores.values()), 0, -1)
    threads = threads or next((size for size in sizes if sum(count // size for count in cores.values()) >= workers), 1)
    seats = sorted((seat, node) for node, count in cores.items() for seat in range(count // threads))
    return threads, [seats[worker % len(seats)][1] for worker in range(workers)]


def _reach(address: str) -> str:
    """Return the address's host, if something answers there. Ray itself would keep trying for minutes."""
    try:
        place = urlsplit(f"//{address}")
        host, port = place.hostname, place.port
    except ValueError:
        host = port = None
    if not (host and port):
        raise SettingError(f"{option_name('cluster')} must be local, auto, or the head's HOST:PORT, not {address!r}.")
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except OSError as error:
        raise ClusterError(
            f"Nothing answers at {address} ({error.strerror or error}). Give the address that `ray start` printed."
        ) from None
    return host


def _local_options(stack: ExitStack, threads: int | None) -> dict[str, Any]:
    # Without a token, any user of this machine could run code through Ray's ports.
    stack.enter_context(patch.dict(os.environ, RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex(32)))
    temporary = Path(tempfile.gettempdir())
    short = Path("/tmp") if os.name == "posix" and len(bytes(temporary)) > _LONGEST_FOLDER else temporary
    return {
        "num_cpus": max(usable_cores(), threads or 1),
        "num_gpus": 0,
        "resources": dict(NO_ACCELERATORS),
        "include_dashboard": False,
        "_node_ip_address": "127.0.0.1",
        "_temp_dir": str(stack.enter_context(scratch_folder(short))),
        "object_spilling_directory": str(stack.enter_context(scratch_folder(temporary))),
    }
