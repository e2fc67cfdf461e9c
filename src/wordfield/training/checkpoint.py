"""A run's state on disk, so that it can resume after it was stopped."""

import hashlib
import json
import signal
import threading
import time
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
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

FIRST_SECONDS = 10.0  # Of training, before the first checkpoint. Later intervals are longer,
_MAX_INTERVAL = 600  # up to this,
_MAX_SAVING_FRACTION = 0.03  # or beyond it, to keep saving to this fraction of the time.
_WORTH_SAVING_SECONDS = 2  # A shorter run saves nothing when it is interrupted.
_WORTH_KEEPING_SECONDS = 300  # A longer run's checkpoint is not overwritten by a run that forgot to resume.
_OWNER_ONLY = 0o600  # So that it is never more readable than the output, whatever mode that will have.


def digest(parts: Iterable[NDArray[Any] | bytes]) -> str:
    """Hash arrays and bytes."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part if isinstance(part, bytes) else np.ascontiguousarray(part).data)
    return hashed.hexdigest()


class Checkpoint:
    """A NumPy archive of the matrices, with a JSON header. With no path, nothing is kept."""

    def __init__(self, path: Path | None = None, resume: bool = False, progress: Progress = silent) -> None:
        """Read the header of any earlier checkpoint, before any long work."""
        self._path, self._progress = path, progress
        self._resumed: dict[str, Any] = {}
        self._identity: Callable[[], dict[str, Any]] = dict
        self._started, self._due, self._has_warned = 0.0, np.inf, False
        self._handlers: dict[signal.Signals, Any] = {}  # The program's own.
        self.stop_signal: signal.Signals | None = None  # One that is deferred until the checkpoint is saved.
        if path and path.exists():
            with self._opened() as (header, _):
                self._resumed = header if resume else {}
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
        """Set the run's identity: its `settings`, and digests of its `text` and `start`. Refuse another run's file."""
        self._identity = identity
        if not self._resumed:
            return
        then, now = self._resumed, identity()
        changed = [
            f"{as_flag(name)} {then['settings'].get(name, 'off')} (now {now['settings'].get(name, 'off')})"
            for name in then["settings"] | now["settings"]
            if then["settings"].get(name) != now["settings"].get(name)
        ]
        differences = {
            f"version {then['version']} of wordfield": then["version"] != __version__,
            "other text, or text that was tokenized differently": then["text"] != now["text"],
            f"other settings: {', '.join(changed)}": changed,
            "other vectors to start from": then["start"] != now["start"],
        }
        if cause := next((cause for cause, differs in differences.items() if differs), None):
            raise InputError(
                f"The checkpoint {self._path} was made with {cause}. Repeat that run's command, or delete the file."
            )

    def restore(self, state: State) -> dict[str, Any]:
        """If there is a run to resume, fill the matrices and return its `TrainingState` as a dict."""
        if not self._resumed:
            return {}
        with self._opened() as (header, arrays):
            for name, matrix in state.items():
                matrix[:] = arrays[name]
        self._progress(Note(f"Resuming in epoch {len(header['account']['losses']) + 1:,}, from {self._path}."))
        return dict(header["account"])

    @contextmanager
    def guarding(self) -> Iterator[None]:
        """Start the timer. In the block, Ctrl-C or SIGTERM makes a checkpoint due, and takes effect after that."""
        self._started = time.monotonic()
        self._due = self._started + FIRST_SECONDS if self._path else np.inf
        try:
            for number in (signal.SIGINT, signal.SIGTERM):
                is_handled = signal.getsignal(number) not in (None, signal.SIG_IGN)
                if self._path and is_handled and threading.current_thread() is threading.main_thread():
                    self._handlers[number] = signal.signal(number, self._defer)
            yield
            self._deliver()
        finally:
            for number in self._handlers:
                signal.signal(number, self._handlers[number])

    def _defer(self, number: int, _: object) -> None:
        is_second_ctrl_c = self.stop_signal and number == signal.SIGINT  # SIGTERM is not: `timeout` sends it twice.
        self.stop_signal = signal.Signals(number)
        if is_second_ctrl_c or time.monotonic() - self._started < _WORTH_SAVING_SECONDS:
            self._deliver()

    def _deliver(self) -> None:
        """Pass a deferred signal to the program's own handler, or to the default one."""
        if number := self.stop_signal:
            self.stop_signal = None
            signal.signal(number, self._handlers[number])
            signal.raise_signal(number)

    def is_due(self) -> bool:
        """Whether training should pause to be saved."""
        return bool(self.stop_signal) or time.monotonic() >= self._due

    def save(self, state: State, history: dict[str, Any]) -> None:
        """Replace the checkpoint atomically. A failure only warns, since the output may still fit on the disk."""
        identity, began = self._identity(), time.monotonic()
        seconds = began - self._started + self._resumed.get("seconds", 0)
        header = json.dumps(identity | {"version": __version__, "seconds": seconds, "account": history}, default=int)
        is_saved = self._write(state, header)
        now = time.monotonic()
        self._due = now + max(FIRST_SECONDS, min(seconds / 4, _MAX_INTERVAL), (now - began) / _MAX_SAVING_FRACTION)
        if self.stop_signal and is_saved:
            self._progress(Note(f"Saved {self._path}. To go on, repeat the run with", {"resume": True}))
        self._deliver()

    def _write(self, state: State, header: str) -> bool:
        assert self._path
        try:
            with replacing(self._path, _OWNER_ONLY) as draft, draft.open("wb") as file:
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
    """Open the checkpoint, and delete it if the block succeeds."""
    if run_options.checkpoint is None:
        yield Checkpoint()
        return
    path = Path(run_options.checkpoint).expanduser()
    check_output(path)
    yield Checkpoint(path, run_options.resume, progress)
    with suppress(OSError):  # A file that is left over costs less than the finished model.
        path.unlink()
