"""Whether the workers see the driver's files, and giving them batches where they do not."""

import warnings
from collections.abc import Callable, Collection
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from wordfield.base.errors import WordfieldWarning, warn
from wordfield.training.cluster.connection import Cluster

Result = TypeVar("Result")


def all_see(cluster: Cluster, files: Collection[Path], folders: Collection[Path]) -> bool:
    """Whether every node has these folders, and these very files rather than others of their names."""
    paths = list(files), list(folders)
    own, shared = _look(*paths), list(map(cluster.put, paths))
    views = [cluster.call(cluster.nodes.index(node), _look, *shared) for node in set(cluster.nodes)]
    return all(view == own for view in cluster.get(views))


def _look(files: list[Path], folders: list[Path]) -> list[tuple[int, int]] | None:
    try:
        for folder in folders:
            folder.stat()
        return [(state.st_size, state.st_mtime_ns) for state in map(Path.stat, files)]
    except OSError:
        return None


def on_workers(cluster: Cluster, function: Callable[..., Result]) -> Callable[..., Result]:
    """Return a stand-in for a function, each of whose calls is made by the next worker. Threads may share it."""
    shared, turns = cluster.put(function), count()

    def call(*arguments: Any) -> Result:
        result: Result
        result, messages = cluster.get(cluster.call(next(turns), _with_warnings, shared, *arguments))
        for message in messages:
            warn(message)
        return result

    return call


def _with_warnings(function: Callable[..., Result], *arguments: Any) -> tuple[Result, list[str]]:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordfieldWarning)
        return function(*arguments), [str(one.message) for one in caught if one.category is WordfieldWarning]
