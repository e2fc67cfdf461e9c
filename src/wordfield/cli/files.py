"""The commands that describe a file of vectors, or make another file from it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from wordfield.base.errors import counted, listing
from wordfield.base.writing import check_output, replacing
from wordfield.cli import options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.cli.reading import Reading, input_files, reads_text
from wordfield.formats.names import output_files, output_format, source_files


@opens_vectors()
def info(
    path: Annotated[str, Argument(metavar="FILE", help="A model or a file of word vectors.")],
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Describe a file: its size, its tokenizer and how it was trained."""
    from wordfield.loading import vectors_of

    model = opening.model(path)
    facts = model.info()
    if as_json:
        print_json(facts)
        return
    rows = [("kind", facts["kind"]), ("words", f"{facts['words']:,}"), ("dim", facts["dim"] or "no vectors")]
    if ngrams := facts.get("subwords"):
        rows.append(("n-grams", f"{ngrams['rows']:,} rows, {ngrams['shortest']} to {ngrams['longest']} characters"))
    if pairs := facts.get("phrases"):
        rows.append(("joined pairs", f"{pairs:,}"))
    if tokenizer := model.tokenizer:
        rows.append(("tokenizer", tokenizer.name + ", case kept" * tokenizer.keep_case))
        lists = {"dictionary": (tokenizer.dictionary, "term"), "stop words": (tokenizer.stop_words, "word")}
        rows += [(name, counted(len(words), noun)) for name, (words, noun) in lists.items() if words]
    rows += [(name.replace("_", "-"), value) for name, value in model.settings.items() if name != "dim"]
    if losses := [loss for loss in model.losses if loss is not None]:
        rows.append(("loss", f"{losses[0]:.4f} in the first epoch, {losses[-1]:.4f} in the last"))
    if perplexities := facts.get("perplexities"):
        rows.append(("validation perplexity", f"{min(perplexities):,.1f}"))
    if layers := facts.get("layers"):
        rows += [(f"layer {one['symbol']}", f"{' x '.join(map(str, one['shape']))}, {one['name']}") for one in layers]
        rows.append(("parameters", f"{facts['parameters']:,}"))
    if labels := facts.get("labels"):
        rows += [("labels", listing(labels)), ("rows", f"{facts['rows']:,}")]
    if held_out := facts.get("held_out"):
        rows.append(("held out", f"accuracy {held_out['accuracy']:.1%}, macro-F1 {held_out['macro_f1']:.1%}"))
    if facts["dim"]:
        rows.append(("first words", " ".join(vectors_of(model).words[:10])))
    print_rows([(str(name), str(value)) for name, value in rows])


@opens_vectors()
def convert(
    path: options.VectorsPath,
    output: Annotated[Path, Argument(metavar="OUT", help=options.OUTPUT_HELP)],
    to: options.To = None,
    *,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Write vectors in another format."""
    output = output.expanduser()
    to = output_format(output, to)
    files = output_files(output, to)
    for file in files:
        check_output(file, source_files(path))
    vectors = opening.vectors(path)
    vectors.save(output, to)
    tell(f"Saved {counted(len(vectors), 'vector')} to {' and '.join(map(str, files))}, in the {to} format.")
    options.tell_what_is_lost(vectors, to)
    if as_json:
        print_json({"files": list(map(str, files)), "format": to, "words": len(vectors), "dim": vectors.dim})


@reads_text()
@opens_vectors(beside_text=True)
def embed(
    path: options.VectorsPath,
    text: Annotated[str, Argument(metavar="TEXT", help="A document a line, or a table; - for standard input.")],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT.npy", help="The NumPy file to write.")],
    weighted: Annotated[bool, Option("--weighted", help="Count frequent words for less.")] = False,
    *,
    reading: Reading,
    opening: Opening,
    as_json: options.Json = False,
) -> None:
    """Save the mean vector of each line or table row."""
    import numpy as np

    output = output.expanduser()
    files = input_files([text], reading, [output], [path])
    vectors = opening.vectors(path)
    with progress_display() as progress:
        means = vectors.embed(files, weighted=weighted, progress=progress, **reading)
    with replacing(output) as draft, draft.open("wb") as file:
        np.save(file, means)
    tell(f"Saved {counted(len(means), 'row')} of {counted(vectors.dim, 'number')} to {output}.")
    if as_json:
        print_json({"file": str(output), "rows": len(means), "dim": vectors.dim})
