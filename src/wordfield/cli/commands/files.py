"""The commands that describe a file of vectors, or make another file from it."""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import wordfield as wf
from wordfield.api.outputs import check_outputs
from wordfield.base.errors import counted, listing
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, print_rows, progress_display, tell
from wordfield.formats.options import Dtype

_SMALL_BYTES = 1 << 25


@flags.takes(flags.LOAD)
def info(
    path: Annotated[str, Argument(metavar="FILE", help="A model or a file of word vectors.")],
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Describe a file: its size, its tokenizer and how it was trained."""
    model = wf.load(path, **keywords)
    facts = model.info()
    if as_json:
        print_json(facts)
        return
    rows = [("kind", facts["kind"]), ("words", f"{facts['words']:,}"), ("dim", facts["dim"] or "no vectors")]
    if ngrams := facts.get("subwords"):
        rows.append(("n-grams", f"{ngrams['rows']:,} rows, {ngrams['shortest']} to {ngrams['longest']} characters"))
    if pieces := facts.get("pieces"):
        rows.append(("word pieces", f"{pieces['rows']:,}"))
    if pairs := facts.get("phrases"):
        rows.append(("joined pairs", f"{pairs:,}"))
    if tokenizer := model.tokenizer:
        about = [tokenizer.name, tokenizer.function_name, *tokenizer.languages, "case kept" * tokenizer.keep_case]
        rows.append(("tokenizer", ", ".join(filter(None, about))))
        lists = {"dictionary": (tokenizer.dictionary, "term"), "stop words": (tokenizer.stop_words, "word")}
        lists |= {"new words": (tokenizer.new_words, "word"), "aliases": (tokenizer.aliases, "term")}
        rows += [(name, counted(len(words), noun)) for name, (words, noun) in lists.items() if words]
    rows += [(name.replace("_", "-"), value) for name, value in model.settings.items() if name != "dim"]
    rows += facts.get("provenance", {}).items()
    if losses := [loss for loss in model.losses if loss is not None]:
        rows.append(("loss", f"{losses[0]:.4f} in the first epoch, {losses[-1]:.4f} in the last"))
    if perplexities := facts.get("perplexities"):
        rows.append(("validation perplexity", f"{min(perplexities):,.1f}"))
    if layers := facts.get("layers"):
        rows += [(f"layer {one['symbol']}", f"{' x '.join(map(str, one['shape']))}, {one['name']}") for one in layers]
        rows.append(("parameters", f"{facts['parameters']:,}"))
    if labels := facts.get("labels"):
        rows += [("labels", listing(labels)), ("rows", f"{facts['rows']:,}" if facts["rows"] else "unknown")]
    if held_out := facts.get("held_out"):
        rows.append(("held out", f"accuracy {held_out['accuracy']:.1%}, macro-F1 {held_out['macro_f1']:.1%}"))
    if "documents" in facts:
        rows += [("documents", f"{facts['documents']:,}"), ("columns", listing(facts["columns"]))]
    elif facts["dim"] and (isinstance(model, wf.Vectors) or hasattr(model, "vectors")):
        rows.append(("first words", " ".join(getattr(model, "vectors", model).words[:10])))
    print_rows([(str(name), str(value)) for name, value in rows])


@flags.takes(flags.LOAD)
def convert(
    path: Annotated[str, Argument(metavar="MODEL", help="A model or a file of word vectors.")],
    output: Annotated[Path, Argument(metavar="OUT", help=options.OUTPUT_HELP)],
    to: options.To = None,
    dtype: Annotated[Dtype | None, Option(help="Keep each number in two bytes or in one, in a .wf file.")] = None,
    dim: Annotated[int | None, Option(metavar="N", help="Keep only the N strongest directions.")] = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Write vectors in another format, or any model in a smaller file."""
    result = wf.convert(path, output, to=to, dtype=dtype, dim=dim, **keywords)
    files = output if to == "model2vec" else " and ".join(result["files"])
    saved = counted(result["words"], "vector") if result["kind"] == "vectors" else f"the {result['kind']}"
    tell(f"Saved {saved} to {files}, in the {result['format']} format.")
    if shrunk := result.get("shrunk"):
        before = f", where it was {shrunk['bytes_before'] / 1e6:,.2f} MB" if shrunk["bytes_before"] else ""
        tell(
            f"It takes {shrunk['bytes'] / 1e6:,.2f} MB{before}, and keeps {shrunk['kept']:.1%} of {shrunk['answers']}."
        )
        if shrunk["left_out"]:
            tell(f"Left out {' and '.join(shrunk['left_out'])}.")
    if as_json:
        print_json(result)


@flags.takes(flags.SOURCES, flags.PRETRAINED)
def embed(
    path: options.VectorsPath,
    text: options.Text,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="OUT", help="A .npy file; or .parquet, .jsonl or .csv, with the columns."),
    ],
    weighted: Annotated[bool, Option("--weighted", help="Count frequent words for less.")] = False,
    cluster: options.Cluster = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Save a vector for each line or table row."""
    from wordfield.api.loading import load_pretrained

    check_outputs([output], text, keywords["include"], [path])
    vectors, reading = load_pretrained(path, keywords), flags.only(flags.SOURCES, keywords)
    reading["weighted"] = weighted
    with progress_display() as progress:
        if output.suffix == ".npy" and not (cluster or workers) and len(text) == 1 and _is_small(text[0]):
            rows = len(vectors.embed(text[0], output=output, progress=progress, **reading))
        else:
            keywords = reading | {"cluster": cluster, "workers": workers}
            rows = wf.embed(vectors, options.paths(text), output, progress=progress, **keywords)
    tell(f"Saved {counted(rows, 'row')} of {counted(vectors.dim, 'number')} to {output}.")
    if as_json:
        print_json({"file": str(output), "rows": rows, "dim": vectors.dim})


def _is_small(name: str) -> bool:
    """Whether a file's vectors surely fit in memory, which spares loading polars to stream them."""
    return os.path.isfile(name) and os.path.getsize(name) < _SMALL_BYTES
