"""`wordfield train`."""

import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import wordfield as wf
from wordfield.base.reading import Decoding
from wordfield.base.writing import check_output
from wordfield.cli import options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.formats.names import output_files, output_format
from wordfield.text.sources import list_files
from wordfield.text.tokenizers import TokenizerName
from wordfield.training.settings import Method, Settings


def train(
    text: Annotated[
        list[str],
        Argument(
            metavar="TEXT",
            help="Files, folders or - for standard input: text, CSV, TSV, JSON, JSON Lines or Parquet, "
            "also as gz, bz2, xz or zip.",
        ),
    ],
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help=options.OUTPUT_HELP)],
    method: Annotated[Method, Option(help="Predict a word from each neighbour, or from their mean.")] = Settings.method,
    dim: Annotated[int | None, Option(help="Numbers in each vector.")] = None,
    window: Annotated[int | None, Option(help="The farthest neighbour on each side.")] = None,
    negative: Annotated[int | None, Option(help="Noise words for each real one.")] = None,
    sample: Annotated[float | None, Option(help="Thin out words more frequent than this; 0 keeps all.")] = None,
    noise_power: Annotated[float | None, Option(help="Draw noise words by their count to this power.")] = None,
    min_count: Annotated[int | None, Option(help="Drop words seen fewer times.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the text.")] = None,
    learning_rate: Annotated[float | None, Option(help="The first step size. It falls to near 0.")] = None,
    threads: Annotated[int | None, Option(help="Threads to train on. By default, every usable core.")] = None,
    seed: Annotated[int, Option(help="With --threads 1, the same seed gives the same vectors.")] = Settings.seed,
    tokenizer: Annotated[TokenizerName, Option(help="How to cut the text into tokens.")] = "words",
    keep_case: Annotated[bool, Option("--keep-case", help="Do not put words in lower case.")] = False,
    column: options.Column = None,
    encoding: options.Encoding = Decoding.encoding,
    encoding_errors: options.EncodingErrors = Decoding.errors,
    to: options.To = None,
    as_json: options.Json = False,
) -> None:
    """Learn word vectors from text.

    Settings that you leave out are chosen to suit the text, and printed.
    """
    started = time.perf_counter()
    settings = Settings(
        method=method,
        dim=dim,
        window=window,
        negative=negative,
        sample=sample,
        noise_power=noise_power,
        min_count=min_count,
        epochs=epochs,
        learning_rate=learning_rate,
        threads=threads,
        seed=seed,
    )
    files = list_files(text)
    output = output.expanduser()
    for file in output_files(output, to):
        check_output(file, files)
    with progress_display() as progress:
        from wordfield.training.train import fit, prepare
        from wordfield.vectors.saving import check_words

        corpus = wf.Corpus(
            files,
            tokenizer=tokenizer,
            keep_case=keep_case,
            column=column,
            encoding=encoding,
            encoding_errors=encoding_errors,
            progress=progress,
        )
        vocabulary, plan = prepare(corpus, settings, progress)
        check_words(vocabulary.words, output_format(output, to))
        vectors = fit(corpus, vocabulary, plan, progress)
    vectors.save(output, to)
    tell(f"Saved {len(vectors):,} vectors to {output}, {time.perf_counter() - started:.1f} s in all.")
    if as_json:
        print_json(vectors.info())
