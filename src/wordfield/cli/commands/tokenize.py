"""`wordfield tokenize`."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

import wordfield as wf
from wordfield.base.errors import InputError
from wordfield.base.progress import Event, Note
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, progress_display, safe, tell


@flags.takes(flags.TEXT)
def tokenize(
    text: options.Text,
    stats: Annotated[bool, Option("--stats", help="Print the counts and the commonest words instead.")] = False,
    top: options.Top = 20,
    punctuation: Annotated[bool, Option("--punctuation", help="Keep punctuation, as for a language model.")] = False,
    model: Annotated[str | None, Option(metavar="FILE", help="Tokenize as this model does.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Print the tokens that a trainer would see, one line for each line or row."""
    files = options.paths(text)
    if model is not None:
        keywords["tokenizer"] = keywords["tokenizer"] or _tokenizer_of(model)
    keywords["punctuation"] = punctuation or None
    if stats:
        with progress_display() as progress:
            counts = wf.Corpus(files, progress=progress, **keywords).stats(top)
        _print_stats(counts, as_json)
        return
    for tokens in wf.tokenize(files, progress=_tell_notes, **keywords):
        if as_json:
            print_json(tokens)
            continue
        line = " ".join(tokens)
        if line.count(" ") >= len(tokens):
            line = " ".join(token.replace(" ", "␣") for token in tokens)
        sys.stdout.write(safe(line) + "\n")
    sys.stdout.flush()


def _tokenizer_of(path: str) -> Any:
    if (tokenizer := wf.load(path).tokenizer) is None:
        raise InputError(f"{path} holds no tokenizer. Only a .wf file does.")
    return tokenizer


def _tell_notes(event: Event) -> None:
    """Show no live line, which the tokens would run through."""
    if isinstance(event, Note):
        tell(event.text)


def _print_stats(counts: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(counts)
        return
    print_rows([(name.replace("_", " "), f"{count:,}") for name, count in counts.items() if name != "commonest"])
    print()
    print_rows(
        [(one["word"], f"{one['count']:,}", f"{one['count'] / counts['tokens']:.2%}") for one in counts["commonest"]]
    )
