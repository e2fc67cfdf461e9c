"""`wordfield train`."""

import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

import wordfield as wf
from wordfield.cli import flags, options
from wordfield.cli.console import print_json, progress_display, tell
from wordfield.training.settings import MAX_SOFTMAX_WORDS, Loss, Method, Settings

_model, _vocabulary, _optimizer, _scale = (
    partial(Option, rich_help_panel=panel) for panel in ("Model", "Vocabulary", "Optimization", "Long runs")
)


@flags.takes(flags.TEXT, flags.PRETRAINED)
def train(
    context: Context,
    text: options.Text,
    output: Annotated[Path, Option("-o", "--output", metavar="OUT", help=options.OUTPUT_HELP)],
    method: Annotated[Method, _model(help="The algorithm.")] = Settings.method,
    dim: Annotated[int | None, _model(help="The dimension of the vectors.")] = None,
    window: options.Window = None,
    init: Annotated[str | None, _model(metavar="VECTORS", help="Start from these vectors, and adapt them.")] = None,
    teacher: options.Teacher = None,
    teacher_prompt: options.TeacherPrompt = None,
    device: options.TeacherDevice = None,
    subwords: Annotated[bool, _model("--subwords", help="Give unseen words vectors, from their n-grams.")] = False,
    min_n: Annotated[int | None, _model(help="Characters in the shortest n-gram.")] = None,
    max_n: Annotated[int | None, _model(help="Characters in the longest n-gram.")] = None,
    character_weight: Annotated[
        float | None, _model(help="How much a Chinese word learns from those that share its characters; 0 for nothing.")
    ] = None,
    min_count: options.MinCount = None,
    max_words: options.MaxWords = None,
    phrases: Annotated[bool, _vocabulary("--phrases", help="Join pairs such as new_york.")] = False,
    phrase_threshold: Annotated[float | None, _vocabulary(help="The lowest NPMI of a phrase, from -1 to 1.")] = None,
    epochs: Annotated[int | None, _optimizer(help="Passes over the text.")] = None,
    learning_rate: Annotated[float | None, _optimizer(help="The initial rate. It decays to near 0.")] = None,
    loss: Annotated[Loss | None, _optimizer(help=f"The full softmax takes up to {MAX_SOFTMAX_WORDS:,} words.")] = None,
    negative: Annotated[int | None, _optimizer(help="Negative samples for each positive one.")] = None,
    noise_power: Annotated[float | None, _optimizer(help="The exponent of the noise distribution, -2 to 2.")] = None,
    sample: Annotated[float | None, _optimizer(help="The threshold for subsampling; 0 keeps every word.")] = None,
    x_max: Annotated[float | None, _optimizer(help="For GloVe: pairs seen this often get the full weight.")] = None,
    seed: Annotated[int, _optimizer(help="For every random choice.")] = Settings.seed,
    reproducible: Annotated[bool, _optimizer("--reproducible", help="Repeat exactly, on several threads too.")] = False,
    repeats: Annotated[int | None, _model(metavar="N", help="Train on N resamples, for intervals.")] = None,
    resample_by: Annotated[str | None, _model(metavar="COLUMN", help="Resample whole groups of rows.")] = None,
    threads: Annotated[int | None, _scale(help="Threads to train on. By default, every usable core.")] = None,
    resume: Annotated[bool, _scale("--resume", help="Go on from where the same command was stopped.")] = False,
    memory: Annotated[str | None, _scale(metavar="SIZE", help="A limit such as 2G. GloVe spills past it.")] = None,
    cluster: options.Cluster = None,
    workers: options.Workers = None,
    to: options.To = None,
    as_json: options.Json = False,
    **keywords: Any,
) -> None:
    """Learn word vectors from text.

    Settings that you leave out are chosen to suit the text, and printed.
    """
    started, given = time.perf_counter(), context.params | {"window": options.window(window)}
    del given["text"], given["as_json"]
    with progress_display() as progress:
        vectors = wf.train(options.paths(text), progress=progress, **given)
    tell(f"Saved {len(vectors):,} vectors to {output}, {time.perf_counter() - started:.1f} s in all.")
    if as_json:
        print_json(vectors.info())
