"""Starting or joining Ray, and calling functions on it."""

import logging
import os
import signal
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module
from itertools import chain, pairwise
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple
from unittest.mock import patch
from urllib.parse import urlsplit

from wordfield.base import __version__
from wordfield.base.errors import SettingError, WordfieldError, counted, option_name, require
from wordfield.base.progress import Note, Progress
from wordfield.base.writing import scratch_folder
from wordfield.compute.threads import usable_cores
from wordfield.training.cluster import with_raylet
from wordfield.training.memory import size_name
from wordfield.training.schedule import JobResult, Round, combined

Ref = Any  # Ray's ObjectRef: a value that may be on another machine, or not computed yet.

# If it detected a TPU, Ray would query the cloud's metadata server.
NO_ACCELERATORS = {"TPU": 0}
_REQUIREMENT = "ray~=2.61.0"
_RETRIES = 10
_CONNECT_SECONDS = 10
_MAX_FOLDER_BYTES = 18  # Ray's sockets are deep inside it, and their paths are limited to 103 bytes.
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class ClusterError(WordfieldError):
    """Ray cannot be reached, or gave up on a task."""


def _ray() -> Any:
    return require("ray", "Training on a cluster", _REQUIREMENT)


@contextmanager
def sealed_ray() -> Iterator[Any]:
    """Yield Ray, configured so that what it starts listens on loopback and contacts nothing outside this machine."""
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


class Report(NamedTuple):
    """What a worker did in a round."""

    result: JobResult
    bytes: int  # Of the rows that it received. As many are sent back.
    seconds: float  # In training.


@dataclass
class Cluster:
    """Workers with `threads` each. A worker's tasks go to one node while that is alive, for data locality."""

    ray: Any
    threads: int
    nodes: list[str]  # The node of each worker.
    _remote: dict[object, Any] = field(default_factory=dict)
    _rounds: list[list[Report]] = field(default_factory=list)
    _seconds: float = 0  # In rounds.

    @property
    def workers(self) -> int:
        """Count the workers."""
        return len(self.nodes)

    def call(self, worker: int, function: Callable[..., Any], *arguments: Any) -> Ref:
        """Start a task. It receives the values of those arguments that are `Ref`s. The worker's index wraps around."""
        return self._task(worker, function, 1).remote(*arguments)

    def call_for(self, count: int, worker: int, function: Callable[..., Any], *arguments: Any) -> list[Ref]:
        """Start a task that returns a list of `count` items, each with its own `Ref`."""
        if count == 1:
            return [self.call(worker, _only, function, *arguments)]
        return list(self._task(worker, function, count).remote(*arguments))

    def _task(self, worker: int, function: Callable[..., Any], results: int) -> Any:
        if function not in self._remote:
            self._remote[function] = self.ray.remote(num_cpus=self.threads, max_retries=_RETRIES)(function)
        affinity = import_module("ray.util.scheduling_strategies").NodeAffinitySchedulingStrategy
        strategy = affinity(self.nodes[worker % self.workers], soft=True)
        return self._remote[function].options(num_returns=results, scheduling_strategy=strategy)

    def put(self, value: object) -> Ref:
        """Put a value in Ray's object store."""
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

    def run_rounds(self, start: Callable[[Round], list[Ref]], rounds: Iterable[Round]) -> Iterator[JobResult]:
        """Yield the result of each round. `start` submits one, and returns a `Report` for each worker."""
        began = time.perf_counter()
        # Each round is submitted before the previous one is awaited, so that no worker waits for the driver.
        for refs, _ in pairwise(chain(map(start, rounds), [[]])):
            self._rounds.append(self.get(refs))
            yield combined([report.result for report in self._rounds[-1]])
        self._seconds += time.perf_counter() - began

    def report_rounds(self, progress: Progress) -> None:
        """Report the mean time and traffic of the rounds, unless a resumed run had none left."""
        if reports := list(chain(*self._rounds)):
            count, seconds = len(self._rounds), fmean(report.seconds for report in reports)
            rounds = f"{counted(count, 'round')} took {self._seconds / count:.2f} s each."
            rows = f"{size_name(fmean(report.bytes for report in reports))} of rows"
            progress(Note(f"{rounds} In one, a worker trained for {seconds:.2f} s, and got and returned {rows}."))


def _only(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(*arguments)[0]


@contextmanager
def connected(address: str, workers: int | None, threads: int | None, progress: Progress) -> Iterator[Cluster]:
    """Join a cluster, or start one for `local`. By default there is a worker for each node, with all its cores."""
    with ExitStack() as stack:
        is_local = address == "local"
        named = os.environ.get("RAY_ADDRESS", address) if address == "auto" else address
        is_loopback = is_local or (named != "auto" and _reachable_host(named) in _LOOPBACK)
        ray = stack.enter_context(sealed_ray()) if is_loopback else _ray()
        if ray.is_initialized() and address != "auto":
            raise SettingError("This program has joined a Ray cluster already. To use that one, pass cluster='auto'.")
        if not ray.is_initialized():
            # Ray reads its token and its mode once in a process, and another run may have other ones.
            read_again = import_module("ray._private.authentication_test_utils").reset_auth_token_state
            stack.callback(read_again)
            options = _local_options(stack, threads) if is_local else {}
            read_again()
            stack.callback(ray.shutdown)
            on_sigterm = signal.getsignal(signal.SIGTERM)
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
            except (OSError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
                raise ClusterError(f"Ray cannot {'start' if is_local else f'join {address}'}: {error}") from None
            if callable(on_sigterm) and signal.getsignal(signal.SIGTERM) != on_sigterm:  # Ray has replaced it.
                signal.signal(signal.SIGTERM, on_sigterm)
        cores = {node["NodeID"]: int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]}
        cluster = Cluster(ray, *_place_workers(cores, workers, threads))
        size = f"{counted(cluster.workers, 'worker')} of {counted(cluster.threads, 'thread')}"
        progress(Note(f"Using {size} on {counted(len(set(cluster.nodes)), 'node')}."))
        yield cluster
        cluster.report_rounds(progress)


def _place_workers(cores: dict[str, int], workers: int | None, threads: int | None) -> tuple[int, list[str]]:
    """Choose the threads per worker, and assign the workers to nodes. With too few cores, they take turns."""
    if max(cores.values(), default=0) < (threads or 1):
        raise SettingError(
            f"No node of the cluster has {counted(threads or 1, 'core')}. Add one, or lower {option_name('threads')}."
        )
    workers = workers or sum(map(bool, cores.values()))
    sizes = range(max(cores.values()), 0, -1)
    threads = threads or next((size for size in sizes if sum(count // size for count in cores.values()) >= workers), 1)
    slots = sorted((slot, node) for node, count in cores.items() for slot in range(count // threads))
    return threads, [slots[worker % len(slots)][1] for worker in range(workers)]


def _reachable_host(address: str) -> str:
    """Return the address's host, if something answers there. Ray itself would keep trying for minutes."""
    try:
        url = urlsplit(f"//{address}")
        host, port = url.hostname, url.port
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
    # Without a token, any user of this machine could run code through Ray's ports. Ray makes one if it finds none.
    stack.enter_context(patch.dict(os.environ, RAY_AUTH_MODE="token"))
    if sys.platform == "linux":
        services = import_module("ray._private.services")
        stack.enter_context(patch.object(services, "start_ray_process", with_raylet.tying(services.start_ray_process)))
    temporary = Path(tempfile.gettempdir())
    short = Path("/tmp") if os.name == "posix" and len(bytes(temporary)) > _MAX_FOLDER_BYTES else temporary
    return {
        "num_cpus": max(usable_cores(), threads or 1),
        "num_gpus": 0,
        "resources": dict(NO_ACCELERATORS),
        "include_dashboard": False,
        "_node_ip_address": "127.0.0.1",
        "_temp_dir": str(stack.enter_context(scratch_folder(short))),
        "object_spilling_directory": str(stack.enter_context(scratch_folder(temporary))),
    }
