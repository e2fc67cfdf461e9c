"""The `wordfield` command: its subcommands, and how it ends."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Annotated, Any, cast

import typer

import wordfield as wf
from wordfield.cli import parsing, several
from wordfield.cli.commands import (
    classifier,
    comparison,
    counting,
    demo,
    files,
    index,
    lm,
    plot,
    queries,
    similar,
    studies,
    tokenize,
    train,
)
from wordfield.cli.console import tell

_CLEAN_UP_SECONDS, _RETRY_SECONDS = 15, 0.05
_stop_signals: list[int] = []

# Plain help: importing rich would double the time of --help.
app = typer.Typer(cls=parsing.Root, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
_PANELS: dict[str, list[Callable[..., None]]] = {
    "Learn word vectors": [demo.demo, train.train],
    "Query them": [
        similar.similar,
        queries.similarity,
        queries.analogy,
        queries.doesnt_match,
        similar.neighbours,
        files.embed,
    ],
    "Documents": [index.search, index.duplicates, index.topics],
    "Study a text": [studies.changes, studies.axis, studies.weat, studies.contexts],
    "Inspect and convert": [files.info, queries.evaluate, plot.plot, comparison.compare, files.convert],
    "Look at a text": [tokenize.tokenize, counting.phrases, counting.cooccur],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(cls=parsing.Command, rich_help_panel=panel)(command)


def _add_group(name: str, purpose: str, *commands: Callable[..., None], panel: str = "Other models") -> None:
    group = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help=purpose)
    for command in commands:
        group.command(cls=several.Command)(command)
    app.add_typer(group, name=name, rich_help_panel=panel)


_add_group("index", "Build or change an index of documents.", index.build, index.add, index.remove, panel="Documents")
_add_group("lm", "Predict the next word, and write text or poems.", lm.train, lm.predict, lm.generate, lm.perplexity)
_add_group(
    "classifier",
    "Give labels to sentences.",
    classifier.train,
    classifier.predict,
    classifier.evaluate,
    classifier.review,
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wordfield {wf.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Word vectors from your own text in seconds."""


def _stop(number: int, _: object) -> None:
    """Unwind, so that drafts are removed. `main` then exits, or else the deadline does."""
    if number == signal.SIGTERM and _stop_signals:  # `timeout` sends two, and the second would break the clean-up.
        return
    _stop_signals.append(number)
    _after(_CLEAN_UP_SECONDS, os._exit, 128 + _stop_signals[0])
    raise KeyboardInterrupt


def _stop_again(unraisable: "sys.UnraisableHookArgs") -> None:
    """Repeat a stop that was swallowed, as by a callback of the compiler."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        _after(_RETRY_SECONDS, signal.raise_signal, signal.SIGINT)
    else:
        sys.__unraisablehook__(unraisable)


def _after(seconds: float, function: Callable[[int], object], argument: int) -> None:
    timer = threading.Timer(seconds, function, [argument])
    timer.daemon = True
    timer.start()


def _show_warning(message: object, *_: Any) -> None:
    tell(f"Warning: {message}")


def main() -> None:
    """Run the command line. A user's mistake ends in one message, never a traceback."""
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # Any word, under any locale.
    cast(io.TextIOWrapper, sys.stderr).reconfigure(encoding="utf-8", errors="backslashreplace")
    # Imports make many objects and little garbage. Searching them for it takes a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    sys.unraisablehook = _stop_again
    warnings.showwarning = _show_warning  # type: ignore[assignment]
    try:
        app(prog_name="wordfield", windows_expand_args=False)  # Words and patterns are no paths.
    except wf.WordfieldError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        tell("Error: there is not enough memory. Read fewer vectors with --limit, or train with a smaller --dim.")
        sys.exit(1)
    except OSError as error:
        # Files explain their own failures, which leaves standard output.
        if error.errno == errno.ENOSPC:
            tell(f"Error: the output cannot be written: {error.strerror}.")
        elif (sys.platform, error.errno, error.filename) != ("win32", errno.EINVAL, None):  # A closed pipe.
            raise
        os._exit(1)  # Without trying again to write what is buffered.
    finally:
        if _stop_signals:
            tell("Stopped.")
            os._exit(128 + _stop_signals[0])  # Without waiting for a thread that is still in compiled code.
