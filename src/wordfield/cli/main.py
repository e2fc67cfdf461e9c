"""The `wordfield` command: its subcommands, and how it ends."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import warnings
from typing import Annotated, Any, cast

import typer

import wordfield as wf
from wordfield.cli import counting, demo, files, lm, queries, similar, train
from wordfield.cli.console import tell

_INTERRUPTED = 130
_GRACE_SECONDS = 0.5

# Plain help: importing rich would double the time of --help.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    train.train,
    files.info,
    similar.similar,
    queries.similarity,
    queries.analogy,
    queries.doesnt_match,
    queries.evaluate,
    files.embed,
    files.convert,
    counting.phrases,
    counting.cooccur,
):
    app.command()(command)
_lm = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Predict the next word, and write text or poems.")
for lm_command in (lm.train, lm.predict, lm.generate, lm.perplexity):
    _lm.command()(lm_command)
app.add_typer(_lm, name="lm")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wordfield {wf.__version__}")
        raise typer.Exit


@app.callback(context_settings={"help_option_names": ["-h", "--help"]})
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Word vectors from your own text in seconds."""


def _interrupt(*_: object) -> None:
    """Unwind, so that drafts are removed; but end soon even if a compiler callback swallows the exception."""
    deadline = threading.Timer(_GRACE_SECONDS, os._exit, [_INTERRUPTED])
    deadline.daemon = True
    deadline.start()
    raise KeyboardInterrupt


def _show_warning(message: object, *_: Any) -> None:
    tell(f"Warning: {message}")


def main() -> None:
    """Run the command line. A user's mistake ends in one message, never a traceback."""
    cast(io.TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")  # Any word, under any locale.
    # Imports make many objects and little garbage. Searching them for it takes a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGINT, _interrupt)
    warnings.showwarning = _show_warning  # type: ignore[assignment]
    try:
        app(prog_name="wordfield")
    except wf.WordfieldError as error:
        tell(f"Error: {error}")
        sys.exit(1)
    except MemoryError:
        tell("Error: there is not enough memory. Read fewer vectors with --limit, or train with a smaller --dim.")
        sys.exit(1)
    except SystemExit as ending:
        if ending.code == _INTERRUPTED:
            tell("Stopped.")
            os._exit(_INTERRUPTED)  # Without waiting for a thread that is still in compiled code.
        raise
