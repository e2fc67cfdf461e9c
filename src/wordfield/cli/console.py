"""Results to standard output; progress, notes and errors to standard error."""

import json
import math
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from wordfield.base.progress import Event, Note, Progress, Training

if TYPE_CHECKING:
    from rich.status import Status

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PLAIN_LINE_SECONDS = 10
_MAX_EPOCH_LINES = 30


def safe(text: str) -> str:
    """Show control characters as escapes, so that no word can steer the terminal."""
    return text if text.isprintable() else _CONTROLS.sub(lambda control: repr(control[0])[1:-1], text)


def tell(text: str) -> None:
    """Print a line that is not a result. A list goes on in indented lines."""
    print("\n  ".join(map(safe, text.split("\n  "))), file=sys.stderr, flush=True)


def ask_for(line: str) -> None:
    """Tell a person at the keyboard what to type, and how to end."""
    tell(f"Type {line} on each line, and {'Ctrl-Z then Enter' if sys.platform == 'win32' else 'Ctrl-D'} to end.")


def print_json(value: object) -> None:
    """Print a result as one line of JSON."""
    text = json.dumps(value, ensure_ascii=False)
    print(_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text), flush=True)


def print_rows(rows: Sequence[Sequence[str]]) -> None:
    """Print fields in columns on a terminal, and separated by tabs for other programs."""
    cells = [row if "".join(row).isprintable() else list(map(safe, row)) for row in rows]
    if sys.stdout.isatty():
        from rich.cells import cell_len

        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for row in cells:
            print("  ".join(c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True)).rstrip())
    else:
        sys.stdout.write("".join(["\t".join(row) + "\n" for row in cells]))
    sys.stdout.flush()


def print_ranking(
    ranking: Sequence[tuple[str, float]], as_json: bool, keys: tuple[str, str] = ("word", "score")
) -> None:
    """Print words with their scores, which JSON names by `keys`."""
    if as_json:
        print_json([dict(zip(keys, entry, strict=True)) for entry in ranking])
    else:
        print_rows([(word, f"{score:.4f}") for word, score in ranking])


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Give the callback that shows progress: a live line on a terminal, plain lines elsewhere."""
    if not sys.stderr.isatty():
        yield _Display(None)
        return
    from rich.console import Console

    with Console(stderr=True, markup=False, highlight=False).status("Starting") as status:
        yield _Display(status)


class _Display:
    def __init__(self, status: "Status | None") -> None:
        self._status = status
        self._last_line = time.monotonic()

    def __call__(self, event: Event) -> None:
        if self._status and not isinstance(event, Note):
            self._status.update(str(event))
        is_overdue = not self._status and time.monotonic() - self._last_line > _PLAIN_LINE_SECONDS
        if isinstance(event, Note) or is_overdue or (isinstance(event, Training) and _is_milestone(event)):
            tell(event.text if isinstance(event, Note) else str(event))
            self._last_line = time.monotonic()


def _is_milestone(event: Training) -> bool:
    every = 1 if event.epochs <= _MAX_EPOCH_LINES else math.ceil(event.epochs / 10)
    return event.epoch_done and (event.epoch % every == 0 or event.epoch in (1, event.epochs))
