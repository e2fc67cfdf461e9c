"""The commands that describe a file of vectors, or make another file from it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import wordfield as wf
from wordfield.base.errors import counted
from wordfield.base.reading import Decoding
from wordfield.base.writing import check_output, replacing
from wordfield.cli import options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.formats.names import output_files, output_format
from wordfield.text.sources import list_files


def info(
    path: Annotated[str, Argument(metavar="FILE", help="A model or a file of word vectors.")],
    limit: options.Limit = None,
    member: options.Member = None,
    encoding: options.VectorsEncoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    as_json: options.Json = False,
) -> None:
    """Describe a file: its size, its tokenizer and how it was trained."""
    model = wf.load(path, limit=limit, member=member, encoding=encoding, encoding_errors=encoding_errors)
    facts, vectors = model.info(), model if isinstance(model, wf.Vectors) else model.vectors
    if as_json:
        print_json(facts)
        return
    rows = [("kind", facts["kind"]), ("words", f"{len(vectors):,}"), ("dim", vectors.dim)]
    if ngrams := facts["subwords"]:
        rows.append(("n-grams", f"{ngrams['rows']:,} rows, {ngrams['shortest']} to {ngrams['longest']} characters"))
    if vectors.phrases:
        rows.append(("joined pairs", f"{len(vectors.phrases):,}"))
    if vectors.tokenizer:
        rows.append(("tokenizer", vectors.tokenizer.name + ", case kept" * vectors.tokenizer.keep_case))
    rows += [(name.replace("_", "-"), value) for name, value in vectors.settings.items() if name != "dim"]
    if losses := [loss for loss in vectors.losses if loss is not None]:
        rows.append(("loss", f"{losses[0]:.4f} in the first epoch, {losses[-1]:.4f} in the last"))
    if perplexities := facts.get("perplexities"):
        rows.append(("validation perplexity", f"{min(perplexities):,.1f}"))
    if layers := facts.get("layers"):
        rows += [(f"layer {one['symbol']}", f"{' x '.join(map(str, one['shape']))}, {one['name']}") for one in layers]
        rows.append(("parameters", f"{facts['parameters']:,}"))
    rows.append(("first words", " ".join(vectors.words[:10])))
    print_rows([(str(name), str(value)) for name, value in rows])


def convert(
    path: options.VectorsPath,
    output: Annotated[Path, Argument(metavar="OUT", help=options.OUTPUT_HELP)],
    to: options.To = None,
    limit: options.Limit = None,
    member: options.Member = None,
    encoding: options.VectorsEncoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    as_json: options.Json = False,
) -> None:
    """Write vectors in another format."""
    output = output.expanduser()
    to = output_format(output, to)
    files = output_files(output, to)
    for file in files:
        check_output(file, [Path(path).expanduser()])
    vectors = options.open_vectors(path, limit, member, encoding, encoding_errors)
    vectors.save(output, to)
    tell(f"Saved {counted(len(vectors), 'vector')} to {' and '.join(map(str, files))}, in the {to} format.")
    options.tell_what_is_lost(vectors, to)
    if as_json:
        print_json({"files": list(map(str, files)), "format": to, "words": len(vectors), "dim": vectors.dim})


def embed(
    path: options.VectorsPath,
    text: Annotated[str, Argument(metavar="TEXT", help="A document a line, or a table; - for standard input.")],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.npy", help="The NumPy file to write.")],
    weighted: Annotated[bool, Option("--weighted", help="Count frequent words for less.")] = False,
    column: options.Column = None,
    encoding: options.Encoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    limit: options.Limit = None,
    member: options.Member = None,
    vectors_encoding: options.VectorsEncoding = Decoding.encoding,
    vectors_encoding_errors: options.EncodingErrors = Decoding.errors,
    as_json: options.Json = False,
) -> None:
    """Save the mean vector of each line or table row."""
    import numpy as np

    files, output = list_files([text]), output.expanduser()
    check_output(output, [*files, Path(path).expanduser()])
    vectors = options.open_vectors(path, limit, member, vectors_encoding, vectors_encoding_errors, "vectors_encoding")
    with progress_display() as progress:
        means = vectors.embed(
            files,
            weighted=weighted,
            column=column,
            encoding=encoding,
            encoding_errors=encoding_errors,
            progress=progress,
        )
    with replacing(output) as draft, draft.open("wb") as file:
        np.save(file, means)
    tell(f"Saved {counted(len(means), 'row')} of {counted(vectors.dim, 'number')} to {output}.")
    if as_json:
        print_json({"file": str(output), "rows": len(means), "dim": vectors.dim})
