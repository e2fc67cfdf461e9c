"""A run's state on disk, so that it can go on after it was stopped."""

import hashlib
import json
import signal
import threading
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base import __version__
from wordfield.base.errors import InputError, OutputError, as_flag, option_name, warn
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.writing import check_output, replacing
from wordfield.training.settings import RunOptions

State = dict[str, NDArray[np.float32]]

FIRST_SECONDS = 10.0  # Of training, before the first checkpoint. Later ones lie further apart,
_LONGEST_SECONDS = 600  # up to this,
_SAVING_SHARE = 0.03  # or to what keeps saving to this share of the time.
_WORTH_SAVING_SECONDS = 2  # On Ctrl-C.
_WORTH_KEEPING_SECONDS = 300  # So much training is not written over by a run that forgot to resume.


def digest(parts: Iterable[NDArray[Any] | bytes]) -> str:
    """Hash arrays and bytes."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data)
    return hashed.hexdigest()


class Checkpoint:
    """A NumPy archive of the matrices, with a JSON header. With no path, nothing is kept."""

    def __init__(self, path: Path | None = None, resume: bool = False, progress: Progress = silent) -> None:
        """Look at what an earlier run left, before any long work."""
        self._path, self._progress = path, progress
        self._earlier: dict[str, Any] = {}
        self._identity: Callable[[], dict[str, Any]] = dict
        self._started, self._due, self._is_interrupted = 0.0, np.inf, False
        self._has_warned = False
        if path and path.exists():
            with self._opened() as (header, _):
                self._earlier = header if resume else {}
            if not resume and header["seconds"] > _WORTH_KEEPING_SECONDS:
                raise OutputError(
                    f"{path} holds {header['seconds'] / 60:,.0f} minutes of an unfinished run. "
                    f"Go on with {option_name('resume')}, or delete that file to start again."
                )
            if not resume:
                progress(Note(f"Starting again. To go on from {path} instead, set", {"resume": True}))
        elif resume:
            progress(Note("There is no checkpoint to go on from, so training starts at the beginning."))

    def identify(self, identity: Callable[[], dict[str, Any]]) -> None:
        """Learn how to describe the run: its `settings`, and digests of its `text` and `start`. Refuse another's."""
        self._identity = identity
        if not self._earlier:
            return
        then, now = self._earlier, identity()
        changed = [
            f"{as_flag(name)} {then['settings'].get(name, 'off')} (now {now['settings'].get(name, 'off')})"
            for name in then["settings"] | now["settings"]
            if then["settings"].get(name) != now["settings"].get(name)
        ]
        differences = {
            f"version {then['version']} of wordfield": then["version"] != __version__,
            "other text, or text that was cut into other tokens": then["text"] != now["text"],
            f"other settings: {', '.join(changed)}": changed,
            "other vectors to start from": then["start"] != now["start"],
        }
        if cause := next((cause for cause, differs in differences.items() if differs), None):
            raise InputError(
                f"The checkpoint {self._path} was made with {cause}. Repeat that run's command, or delete the file."
            )

    def restore(self, state: State) -> dict[str, Any]:
        """Fill the matrices, if there is a run to go on with, and return its account."""
        if not self._earlier:
            return {}
        with self._opened() as (header, arrays):
            for name, matrix in state.items():
                matrix[:] = arrays[name]
        self._progress(Note(f"Resuming in epoch {len(header['account']['losses']) + 1:,}, from {self._path}."))
        return dict(header["account"])

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Start the clock. Meanwhile a first Ctrl-C makes a checkpoint due, and takes effect after it."""
        self._started = time.monotonic()
        self._due = self._started + FIRST_SECONDS if self._path else np.inf
        usual = signal.getsignal(signal.SIGINT)
        if not (self._path and callable(usual) and threading.current_thread() is threading.main_thread()):
            yield
            return

        def interrupt(number: int, frame: Any) -> None:
            if self._is_interrupted or time.monotonic() - self._started < _WORTH_SAVING_SECONDS:
                usual(number, frame)
            self._is_interrupted = True

        signal.signal(signal.SIGINT, interrupt)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)

    def is_due(self) -> bool:
        """Whether training should rest, to be saved."""
        return self._is_interrupted or time.monotonic() >= self._due

    def save(self, state: State, account: dict[str, Any]) -> None:
        """Replace the checkpoint, whole or not at all. A failure only warns, since the output may still fit."""
        facts, began = self._identity(), time.monotonic()
        seconds = began - self._started + self._earlier.get("seconds", 0)
        header = json.dumps(facts | {"version": __version__, "seconds": seconds, "account": account}, default=int)
        is_saved = self._write(state, header)
        now = time.monotonic()
        self._due = now + max(FIRST_SECONDS, min(seconds / 4, _LONGEST_SECONDS), (now - began) / _SAVING_SHARE)
        if self._is_interrupted:
            if is_saved:
                self._progress(Note(f"Saved {self._path}. To go on, repeat the run with", {"resume": True}))
            raise KeyboardInterrupt

    def _write(self, state: State, header: str) -> bool:
        assert self._path
        try:
            with replacing(self._path) as draft, draft.open("wb") as file:
                np.savez(file, allow_pickle=False, header=np.frombuffer(header.encode(), np.uint8), **state)
        except OutputError as error:
            if not self._has_warned:
                warn(f"The checkpoint {error} Training goes on, but if stopped it cannot resume from here.")
            self._has_warned = True
            return False
        return True

    @contextmanager
    def _opened(self) -> Iterator[tuple[dict[str, Any], Any]]:
        assert self._path
        try:
            with self._path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                yield json.loads(arrays["header"].tobytes()), arrays
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"{self._path} is not a whole checkpoint ({error}). If it was one, delete it to start again."
            ) from None


@contextmanager
def checkpointing(run_options: RunOptions, progress: Progress) -> Iterator[Checkpoint]:
    """Open the checkpoint, and delete it if the block ends well."""
    if run_options.checkpoint is None:
        yield Checkpoint()
        return
    path = Path(run_options.checkpoint).expanduser()
    check_output(path)
    yield Checkpoint(path, run_options.resume, progress)
    path.unlink(missing_ok=True)
