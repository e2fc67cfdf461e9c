"""`wordfield train`."""

import time
from dataclasses import fields
from pathlib import Path
from typing import Annotated

from typer import Context, Option

from wordfield.base.reading import Decoding
from wordfield.base.writing import check_output
from wordfield.cli import options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.formats.names import output_files, output_format
from wordfield.text.sources import list_files
from wordfield.training.settings import MOST_SOFTMAX_WORDS, Loss, Method, Settings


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
    window: Annotated[int | None, Option(help="The farthest neighbour on each side.")] = None,
    negative: Annotated[int | None, Option(help="Noise words for each real one.")] = None,
    sample: Annotated[float | None, Option(help="Thin out words more frequent than this; 0 keeps all.")] = None,
    noise_power: Annotated[float | None, Option(help="Draw noise words by their count to this power.")] = None,
    x_max: Annotated[float | None, Option(help="For GloVe: pairs seen this often get the full weight.")] = None,
    min_count: options.MinCount = None,
    max_words: options.MaxWords = None,
    epochs: Annotated[int | None, Option(help="Passes over the text.")] = None,
    learning_rate: Annotated[float | None, Option(help="The first step size. It falls to near 0.")] = None,
    threads: Annotated[int | None, Option(help="Threads to train on. By default, every usable core.")] = None,
    seed: Annotated[int, Option(help="With --threads 1, the same seed gives the same vectors.")] = Settings.seed,
    tokenizer: options.Tokenizer = None,
    keep_case: options.KeepCase = False,
    column: options.Column = None,
    encoding: options.Encoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    limit: options.Limit = None,
    member: options.Member = None,
    vectors_encoding: options.VectorsEncoding = Decoding.encoding,
    vectors_encoding_errors: options.EncodingErrors = Decoding.errors,
    to: options.To = None,
    as_json: options.Json = False,
) -> None:
    """Learn word vectors from text.

    Settings that you leave out are chosen to suit the text, and printed.
    """
    started = time.perf_counter()
    settings = Settings(**{field.name: context.params[field.name] for field in fields(Settings)})
    files, output = list_files(text), output.expanduser()
    to = output_format(output, to)
    for file in output_files(output, to):
        check_output(file, [*files, Path(init).expanduser()] if init else files)
    with progress_display() as progress:
        from wordfield.training.run import prepare
        from wordfield.vectors.saving import check_words

        start = options.open_init(init, limit, member, vectors_encoding, vectors_encoding_errors)
        reading = options.reading(tokenizer, keep_case, column, encoding, encoding_errors)
        prepared = prepare(files, settings, start, reading, progress)
        check_words(prepared.vocabulary.words + ([] if start is None else start.words), to)
        vectors = prepared.run(progress)
    vectors.save(output, to)
    tell(f"Saved {len(vectors):,} vectors to {output}, {time.perf_counter() - started:.1f} s in all.")
    options.tell_what_is_lost(vectors, to)
    if as_json:
        print_json(vectors.info())
