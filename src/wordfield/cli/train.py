"""`wordfield train`."""

import time
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from wordfield.base.writing import hidden_beside
from wordfield.cli import options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.cli.opening import Opening, opens_vectors
from wordfield.cli.reading import CUTTING, GROUPING, Reading, input_files, reads_text
from wordfield.formats.names import output_files, output_format
from wordfield.training.settings import MOST_SOFTMAX_WORDS, Loss, Means, Method, Settings


@reads_text(CUTTING, GROUPING)
@opens_vectors(beside_text=True)
def train(
    context: Context,
    text: options.Text,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help=options.OUTPUT_HELP)],
    method: Annotated[
        Method, Option(help="Predict a word from each neighbour or from their mean, or fit counts of pairs.")
    ] = Settings.method,
    loss: Annotated[
        Loss | None, Option(help=f"Noise words, a tree, or the exact softmax for up to {MOST_SOFTMAX_WORDS:,} words.")
    ] = None,
    subwords: Annotated[bool, Option("--subwords", help="Give unseen words vectors, from their n-grams.")] = False,
    min_n: Annotated[int | None, Option(help="Characters in the shortest n-gram.")] = None,
    max_n: Annotated[int | None, Option(help="Characters in the longest n-gram.")] = None,
    phrases: Annotated[bool, Option("--phrases", help="Join pairs such as new_york.")] = False,
    phrase_threshold: Annotated[float | None, Option(help="The lowest NPMI of a phrase, from -1 to 1.")] = None,
    init: Annotated[str | None, Option(metavar="VECTORS", help="Start from these vectors, and adapt them.")] = None,
    dim: Annotated[int | None, Option(help="Numbers in each vector.")] = None,
    window: options.Window = None,
    negative: Annotated[int | None, Option(help="Noise words for each real one.")] = None,
    sample: Annotated[float | None, Option(help="Thin out words more frequent than this; 0 keeps all.")] = None,
    noise_power: Annotated[
        float | None, Option(help="Draw noise words by their count to this power, from -2 to 2.")
    ] = None,
    x_max: Annotated[float | None, Option(help="For GloVe: pairs seen this often get the full weight.")] = None,
    min_count: options.MinCount = None,
    max_words: options.MaxWords = None,
    epochs: Annotated[int | None, Option(help="Passes over the text.")] = None,
    learning_rate: Annotated[float | None, Option(help="The first step size. It falls to near 0.")] = None,
    threads: Annotated[int | None, Option(help="Threads to train on. By default, every usable core.")] = None,
    seed: Annotated[int, Option(help="For every random choice.")] = Settings.seed,
    reproducible: Annotated[
        bool, Option("--reproducible", help="Give the same vectors each time, on several threads too. A little slower.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Go on from where the same command was stopped.")] = False,
    memory: Annotated[
        str | None,
        Option(metavar="SIZE", help="Such as 2G. GloVe's counts spill to disk past it; other models must fit in it."),
    ] = None,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS", help="Train on the Ray cluster at HOST:PORT. `local` starts one here.")
    ] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Workers on the cluster. By default, one a node.")] = None,
    *,
    reading: Reading,
    opening: Opening,
    to: options.To = None,
    as_json: options.Json = False,
) -> None:
    """Learn word vectors from text.

    Settings that you leave out are chosen to suit the text, and printed.
    """
    started = time.perf_counter()
    given = context.params | {"window": options.window(window)}
    settings = Settings(**{field.name: given[field.name] for field in fields(Settings)})
    output = output.expanduser()
    to = output_format(output, to)
    files = input_files(text, reading, output_files(output, to), [init])
    means = Means(hidden_beside(output, ".checkpoint"), resume, memory, cluster, workers)
    with ExitStack() as until_saved:
        with progress_display() as progress:
            from wordfield.training.run import preparing
            from wordfield.vectors.saving import check_words

            start = None if init is None else opening.vectors(init)
            prepared = until_saved.enter_context(preparing(files, settings, means, start, reading, progress))
            check_words(prepared.vocabulary.words + ([] if start is None else start.words), to)
            vectors = prepared.run(progress)
        vectors.save(output, to)
    tell(f"Saved {len(vectors):,} vectors to {output}, {time.perf_counter() - started:.1f} s in all.")
    options.tell_what_is_lost(vectors, to)
    if as_json:
        print_json(vectors.info())
