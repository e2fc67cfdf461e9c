"""`wordfield classifier`."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import wordfield as wf
from wordfield.base.errors import SettingError, counted
from wordfield.classifiers.settings import THRESHOLD, Model, Settings
from wordfield.cli import flags, options
from wordfield.cli.console import ask_for, print_json, print_rows, progress_display, tell
from wordfield.cli.words import waiting_lines
from wordfield.plotting.settings import PictureOptions

if TYPE_CHECKING:
    from wordfield.api.results import Prediction

ModelPath = Annotated[str, Argument(metavar="MODEL", help="A classifier: ours, or fastText's .bin or .ftz.")]
Table = Annotated[
    str, Argument(metavar="TABLE", help="Texts and labels: CSV, TSV, JSON Lines, Parquet, xlsx or __label__ lines.")
]
LabelColumn = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The labels' column: its name, or its number from 1. Repeat it for several."),
]
LabelSeparator = Annotated[
    str | None, Option(metavar="MARK", help="Separator between several labels in one cell; '' for none.")
]
Vectors = Annotated[
    str | None, Option("--vectors", metavar="VECTORS", help="Word vectors, so that unseen words count too.")
]
Threshold = Annotated[float, Option(help="A multi-label model gives every label above this probability.")]

_MAX_MATRIX_LABELS = 25
_CONFUSIONS = 25  # Listed where the matrix would be too wide.


@flags.takes(flags.TOKENIZER, flags.SOURCES, flags.PRETRAINED)
def train(
    context: Context,
    table: Table,
    output: options.ModelOutput,
    model: Annotated[
        Model, Option(help="Word and character n-grams, the mean word vector, or an LSTM that reads word order.")
    ] = Settings.model,
    vectors: Vectors = None,
    teacher: options.Teacher = None,
    teacher_prompt: options.TeacherPrompt = None,
    unlabelled: Annotated[
        str | None, Option(metavar="TEXT", help="More text for it to read.", rich_help_panel="Teacher")
    ] = None,
    valid: Annotated[str | None, Option(metavar="TABLE", help="Labelled rows to score the model on.")] = None,
    label_column: LabelColumn = None,
    label_separator: LabelSeparator = None,
    regularization: Annotated[float | None, Option(metavar="TIMES", help="Its strength. The usual is 1.")] = None,
    class_weight: Annotated[
        list[str] | None, Option(metavar="LABEL=WEIGHT", help="May be repeated. `balanced` counts every label alike.")
    ] = None,
    names: Annotated[str | None, Option(metavar="A,B,...", help="Names for the labels, in their sorted order.")] = None,
    unfreeze: Annotated[bool, Option("--unfreeze", help="Let the LSTM change the word vectors.")] = False,
    epochs: Annotated[int | None, Option(help="Passes over the rows.")] = None,
    batch_size: Annotated[int | None, Option(help="For the LSTM: sentences in each step.")] = None,
    learning_rate: Annotated[float | None, Option(help="For the LSTM: the peak rate.")] = None,
    device: Annotated[str | None, Option(help="For the LSTM or teacher: cpu, or cuda, the default if present.")] = None,
    seed: options.ModelSeed = Settings.seed,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Learn to label sentences, from a table of examples.

    It prints a score on held-out rows, and saves a model that has learnt from all of them.
    """
    started, given = time.perf_counter(), dict(context.params)
    given["class_weight"] = _class_weight(class_weight or [])
    del given["as_json"]
    with progress_display() as progress:
        classifier = wf.train_classifier(progress=progress, **given)
    tell(f"Saved the classifier to {output}, {time.perf_counter() - started:.1f} s in all.")
    if as_json:
        print_json(classifier.info())


def _class_weight(given: list[str]) -> str | dict[str, float] | None:
    if list(given) in ([], ["balanced"]):
        return given[0] if given else None
    try:
        return {label: float(weight) for label, weight in (one.rsplit("=", 1) for one in given)}
    except ValueError:
        raise SettingError("--class-weight takes `balanced`, or LABEL=WEIGHT such as spam=2.") from None


@flags.takes(flags.TOKENIZER, flags.SOURCES, flags.PRETRAINED)
def review(
    table: Table,
    top: Annotated[int | None, Option("-n", "--topn", min=1, help="How many to list: 20, or all in JSON.")] = None,
    vectors: Vectors = None,
    label_column: LabelColumn = None,
    label_separator: LabelSeparator = None,
    seed: options.ModelSeed = Settings.seed,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """List the rows that are most likely mislabelled."""
    keywords |= {"vectors": vectors, "label_column": label_column, "label_separator": label_separator, "seed": seed}
    with progress_display() as progress:
        rows = wf.review(table, progress=progress, **keywords)
    if as_json:
        print_json(rows[:top])
        return
    shown = [[str(one["row"]), one["label"], one["predicted"], one["text"]] for one in rows[: top or 20]]
    print_rows([["row", "label", "predicted", "text"], *shown])
    tell(f"These are the {len(shown):,} surest of {len(rows):,} rows that a model of the others labels differently.")


@flags.takes(flags.SOURCES)
def predict(
    path: ModelPath,
    sentences: Annotated[
        list[str] | None, Argument(metavar="[SENTENCE]...", help="With none, each line of standard input.")
    ] = None,
    file: Annotated[
        list[str] | None, Option(metavar="TEXT", help="Label each line or table row of these files or folders.")
    ] = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="OUT", help="Write the rows to a .csv, .jsonl or .parquet file.")
    ] = None,
    keep: Annotated[list[str] | None, Option(metavar="LABEL", help="Write only this label's rows.")] = None,
    top: Annotated[int | None, Option("-n", "--topn", min=1, help="List so many likeliest labels.")] = None,
    threshold: Threshold = THRESHOLD,
    min_probability: Annotated[float, Option(metavar="P", help="Give no label that is less likely than this.")] = 0,
    explain: Annotated[bool, Option("--explain", help="Add the words that decided each label.")] = False,
    cluster: options.Cluster = None,
    workers: options.Workers = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Print each sentence with its label and the probability. With no known word, it is marked as a guess."""
    from wordfield.api.outputs import table_is_piped

    if file and all(map(os.path.exists, sentences or ())):  # As the shell gives `--file *.txt`.
        file, sentences = [*file, *(sentences or ())], None
    if sentences and (file or output):
        raise SettingError("Give sentences or --file, not both. -o is for files.")
    asked: dict[str, Any] = {"threshold": threshold, "min_probability": min_probability}
    if output:
        if top or explain:
            raise SettingError("-n and --explain do not go with -o. For those, use --json.")
        keywords |= asked | {"keep": keep, "cluster": cluster, "workers": workers}
        with progress_display() as progress:
            rows = wf.predict(path, options.paths(file or ["-"]), output, progress=progress, **keywords)
        tell(f"Saved {counted(rows, 'row')} to {output}.")
        if as_json:
            print_json({"file": str(output), "rows": rows})
        return
    if keep or cluster or workers:
        raise SettingError("--keep and --cluster apply only with -o.")
    model, asked["explain"] = wf.load_classifier(path), explain
    if files := [sentence for sentence in sentences or () if "." in sentence and os.path.isfile(sentence)]:
        raise SettingError(f"{files[0]!r} names a file. To label its rows, put --file before it.")
    if sentences or file or any(value is not None for value in keywords.values()) or table_is_piped():
        source = sentences or options.paths(file or ["-"])
        with progress_display() as progress:
            batches = iter([model.predict(source, top, progress=progress, **asked, **keywords)])
    else:
        if sys.stdin.isatty():
            ask_for("a sentence")
        batches = (model.predict(list(map(str.strip, lines)), top, **asked) for lines in waiting_lines())
    if as_json:
        print_json([prediction for batch in batches for prediction in batch])
        return
    for batch in batches:
        print_rows([_cells(prediction, model.is_multi_label, min(top or 1, len(model.labels))) for prediction in batch])


def _cells(prediction: "Prediction", is_multi_label: bool, width: int) -> Sequence[str]:
    labels, probabilities = prediction["labels"], [f"{value:.4f}" for value in prediction["probabilities"]]
    if is_multi_label:
        cells = [", ".join(labels), ", ".join(probabilities)]
    elif labels:
        cells = [cell for pair in zip(labels, probabilities, strict=True) for cell in pair]
    else:
        cells = ["", f"{prediction['probability']:.4f}", *["", ""] * (width - 1)]
    words = [", ".join(one["word"] for one in prediction["words"])] if "words" in prediction else []
    return [prediction["text"], *cells, "guess" * prediction["guess"], *words]


@flags.takes(flags.SOURCES)
def evaluate(
    path: ModelPath,
    table: Table,
    label_column: LabelColumn = None,
    threshold: Threshold = THRESHOLD,
    min_probability: Annotated[float | None, Option(metavar="P", help="Add this to the table of coverage.")] = None,
    mistakes: Annotated[int, Option("-n", "--mistakes", min=0, help="How many to list. JSON has them all.")] = 20,
    plot: Annotated[Path | None, Option(metavar="OUT.png", help="Draw the confusion matrix in this picture.")] = None,
    size: options.Size = None,
    dpi: options.Dpi = None,
    coordinates: options.Coordinates = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Score a classifier on labelled sentences, and show where it goes wrong."""
    model = wf.load_classifier(path)
    drawing = PictureOptions.of(None, size, dpi, coordinates)
    if plot:
        from wordfield.api.views import check_picture

        check_picture(plot.expanduser(), True, [table, path], drawing)
    elif drawing != PictureOptions():
        raise SettingError("--size, --dpi and --coordinates describe a picture. Add --plot OUT.png.")
    with progress_display() as progress:
        keywords |= {"label_column": label_column, "threshold": threshold, "min_probability": min_probability}
        report = model.evaluate(table, progress=progress, **keywords)
    if plot:
        wf.plot(report, output=plot, size=size, dpi=dpi, coordinates=coordinates)
        tell(f"Saved {plot}.")
    if as_json:
        print_json(report)
    else:
        _print_report(report, mistakes)


def _print_report(report: Mapping[str, Any], max_mistakes: int) -> None:
    rates = {"accuracy": "accuracy", "macro-F1": "macro_f1", "calibration error": "calibration_error"}
    counts = [(key, f"{report[key]:,}") for key in ("rows", "guesses") if report[key]]
    print_rows([*((name, f"{report[key]:.1%}") for name, key in rates.items()), *counts])
    _print_table(
        ["label", "precision", "recall", "F1", "rows"],
        [
            [one["label"], *(f"{one[key]:.1%}" for key in ("precision", "recall", "f1")), f"{one['rows']:,}"]
            for one in report["classes"]
        ],
    )
    answered = (one for one in report["coverage"] if one["coverage"])
    _print_table(
        ["min probability", "coverage", "accuracy"],
        [[f"{one['min_probability']:g}", f"{one['coverage']:.1%}", f"{one['accuracy']:.1%}"] for one in answered],
    )
    labels, matrix = report["labels"], report["confusion"]
    if len(labels) <= _MAX_MATRIX_LABELS:
        _print_table(["true \\ predicted", *labels], [[labels[i], *map(str, row)] for i, row in enumerate(matrix)])
    else:
        pairs = [(-count, i, j) for i, row in enumerate(matrix) for j, count in enumerate(row) if count and i != j]
        rows = [[labels[i], labels[j], str(-count)] for count, i, j in sorted(pairs)[:_CONFUSIONS]]
        _print_table(["true", "predicted", "rows"], rows)
    if shown := report["mistakes"][:max_mistakes]:
        rows = [[one["label"], one["predicted"], f"{one['probability']:.2f}", one["text"]] for one in shown]
        _print_table(["true", "predicted", "probability", "text"], rows)
        if len(shown) < len(report["mistakes"]):
            tell(f"These are the {len(shown):,} most confident of {len(report['mistakes']):,} mistakes. -n lists more.")


def _print_table(header: list[str], rows: list[list[str]]) -> None:
    print()
    print_rows([header, *rows])
