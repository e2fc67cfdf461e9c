"""Training on several resamples of a text, and joining the results in one model.

The bootstrap is balanced (Davison, Hinkley and Schechtman 1986): over all repeats each row or group is drawn equally
often, so their mean does not depend on the luck of the draw.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Indices, Mask, Offsets, slices
from wordfield.base.errors import InputError, SettingError, counted, option_name, warn
from wordfield.base.progress import Event, Note, Progress, task_meter
from wordfield.compute.threads import running, usable_cores
from wordfield.sources.options import Column
from wordfield.sources.reader import Source
from wordfield.studies.reading import read_corpus
from wordfield.studies.settings import Resampling
from wordfield.text.corpus import Corpus
from wordfield.text.lexicon import gather_runs
from wordfield.text.options import TextOptions
from wordfield.training.checkpoint import Checkpoint
from wordfield.training.memory import size_name, usable_memory
from wordfield.training.run import Run
from wordfield.training.vocabulary import Vocabulary
from wordfield.vectors.comparison import procrustes
from wordfield.vectors.repeats import Repeats
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_MIN_UNITS, _FEW_UNITS = 5, 20
_BATCH_LINES, _BATCH_ROWS = 1 << 14, 1 << 10
_ANCHORS = 10_000  # The commonest words fix the rotations.
_ALIGNMENT_ROUNDS = 3
_SMOOTHED_WORDS = 51  # Of like frequency. They share an estimate of the noise of training.
_RUN_MATRICES = 4  # What one run holds at its peak.


def read_groups(
    source: Source | Corpus, column: Column, options: TextOptions, progress: Progress
) -> tuple[Corpus, Ids]:
    """Read a table, and return each row's group. A row with no value is a group by itself."""
    corpus, columns = read_corpus(source, options, [column], progress)
    values, groups = columns[column].cleaned(column, options.missing)
    if lone := int(np.count_nonzero((groups < 0) & (np.diff(corpus.offsets) > 0))):
        warn(f"{column!r} has no value in {counted(lone, 'row')}. Each is resampled by itself.")
    return corpus, np.where(groups < 0, len(values) + np.arange(len(groups), dtype=np.int32), groups)


def train_repeats(run: Run, resampling: Resampling, groups: Ids | None, progress: Progress) -> Vectors:
    """Train each repeat on one thread, so that a seed gives the same model with any number of them."""
    plan, count, words = run.plan, resampling.repeats or 0, len(run.vocabulary.words)
    lines = np.flatnonzero(np.diff(run.corpus.offsets)).astype(np.int32)
    units = np.arange(len(lines)) if groups is None else np.unique(groups[lines], return_inverse=True)[1]
    size, noun = int(units.max()) + 1, "row" if groups is None else "group"
    _check_units(size, noun)
    threads = _affordable_threads(run, count, resampling.threads)
    settings = plan.in_use() | {"threads": threads} | resampling.in_use()
    progress(Note(f"Training {counted(words, 'word')} on resamples of {counted(size, noun)}, with", settings))
    if groups is None and not run.corpus.is_log:
        progress(Note("If several rows make one document, intervals are too narrow without", {"resample_by": None}))
    random = np.random.default_rng([plan.seed, 3])
    matrices, present = np.zeros((words, count + 1, plan.dim), np.float16), np.zeros((words, count + 1), bool)

    def train(job: tuple[int, Offsets, np.random.Generator]) -> list[float | None]:
        place, draws, own = job
        rows, vectors = _train_once(run, np.repeat(lines, draws[units]), own, stop_if_asked)
        matrices[rows, place], present[rows, place] = vectors.storage[:], True
        return vectors.losses

    jobs = zip(range(count + 1), _draws(size, count, random), random.spawn(count + 1), strict=True)
    meter, losses = task_meter("Training the repeats", count + 1, progress), []
    with _stoppable() as stop_if_asked, running([train] * threads, jobs) as results:
        for own in results:
            losses.append([np.nan if loss is None else loss for loss in own])
            meter.done += 1
            meter.report(1, 0, epoch_done=True)
    _align(matrices)
    mean, scales = _to_deviations(matrices, present, random)
    return Vectors(
        run.vocabulary.words,
        Storage(mean),
        run.vocabulary.counts,
        tokenizer=run.corpus.tokenizer_to_save(run.vocabulary.words),
        phrases=run.corpus.phrases,
        settings=settings,
        losses=[None if np.isnan(loss) else loss for loss in np.median(losses, axis=0).tolist()],
        repeats=Repeats(np.ascontiguousarray(matrices[:, 1:]), scales, size),
        provenance=run.provenance,
    )


def _check_units(size: int, noun: str) -> None:
    remedy = "Break the text into lines." if noun == "row" else f"Give {option_name('resample_by')} a finer column."
    if size < _MIN_UNITS:
        raise InputError(f"The text has {counted(size, noun)}, and resampling needs at least {_MIN_UNITS}. {remedy}")
    if size < _FEW_UNITS:
        warn(f"With only {counted(size, noun)} to resample, the intervals are rough. {remedy}")


def _affordable_threads(run: Run, count: int, asked: int | None) -> int:
    """Refuse repeats that do not fit in memory, and run no more at once than do."""
    matrix, limit = 4 * len(run.vocabulary.words) * run.plan.dim, min(run.memory or np.inf, usable_memory())
    if (needed := (count + _RUN_MATRICES) * matrix) > limit:
        raise SettingError(
            f"{count:,} repeats of this model need {size_name(needed)} of memory, and there is {size_name(limit)}. "
            f"Lower {option_name('repeats')}, {option_name('dim')} or {option_name('max_words')}."
        )
    return int(min(asked or usable_cores(), count + 1, (limit / matrix - count / 2) // _RUN_MATRICES))


def _draws(size: int, count: int, random: np.random.Generator) -> Iterator[Offsets]:
    """Yield how often each resample has each unit. The first comes twice, which shows the noise of training alone."""
    left = np.full(size, count)
    for repeat in range(count):
        left -= (drawn := random.multivariate_hypergeometric(left, size))
        yield from [drawn] * (1 if repeat else 2)


@contextmanager
def _stoppable() -> Iterator[Progress]:
    """Give a callback that ends a thread's run once the block is left, as by Ctrl-C."""
    is_over = threading.Event()

    def stop_if_asked(_: Event) -> None:
        if is_over.is_set():
            raise KeyboardInterrupt

    try:
        yield stop_if_asked
    finally:
        is_over.set()


def _train_once(run: Run, lines: Ids, random: np.random.Generator, progress: Progress) -> tuple[Indices, Vectors]:
    """Train on some lines, and return the rows of the words that they have."""
    random.shuffle(lines)  # Or the copies of a line would follow each other.
    whole, known = run.corpus, run.vocabulary
    batches = (lines[batch] for batch in slices(len(lines), _BATCH_LINES))
    gathered = (gather_runs(whole.ids, whole.offsets, some, np.arange(1, len(some) + 1)) for some in batches)
    corpus = whole.rewritten(gathered, whole.phrases)
    counts = corpus.counts[known.ids]
    rows = np.argsort(-counts, kind="stable")[: max(np.count_nonzero(counts), 1)]
    vocabulary = Vocabulary([known.words[row] for row in rows.tolist()], counts[rows].clip(1), known.ids[rows], 1)
    plan = replace(run.plan, threads=1, seed=int(random.integers(2**31)))
    return rows, replace(run, corpus=corpus, vocabulary=vocabulary, plan=plan, checkpoint=Checkpoint()).run(progress)


def _align(matrices: NDArray[np.float16]) -> None:
    """Rotate every repeat onto their mean (generalized Procrustes), in place."""

    def anchors(repeat: int) -> Floats:
        return unit(matrices[:_ANCHORS, repeat].astype(np.float32))

    repeats, mean = range(matrices.shape[1]), anchors(0)
    for _ in range(_ALIGNMENT_ROUNDS - 1):
        total = np.zeros_like(mean)
        for rows in map(anchors, repeats):
            total += rows @ procrustes(rows, mean)
        mean = unit(total)
    for repeat in repeats:
        matrices[:, repeat] = matrices[:, repeat].astype(np.float32) @ procrustes(anchors(repeat), mean)


def _to_deviations(matrices: NDArray[np.float16], present: Mask, random: np.random.Generator) -> tuple[Floats, Floats]:
    """Subtract the mean in place, and return it with the `scales` of `Repeats`. Column 0 is the twin of column 1."""
    from scipy.ndimage import uniform_filter1d

    words, count = len(matrices), matrices.shape[1] - 1
    mean = matrices[:, 1:].sum(axis=1, dtype=np.float32) / present[:, 1:].sum(axis=1, dtype=np.float32)[:, None]
    directions, noise, total = unit(mean), np.zeros(words), np.zeros(words)
    metric = directions.T @ directions  # Only what moves a word's cosines with the others matters.

    def sizes(changes: Floats, own: Floats) -> Floats:
        across = changes - np.vecdot(changes, own)[..., None] * own
        return np.asarray(np.vecdot(across @ metric, across))

    for rows in slices(words, _BATCH_ROWS):
        block, own, has = matrices[rows].astype(np.float32), directions[rows], present[rows]
        # A resample that lacks a word knows nothing of it. Any other word's vector stands for that.
        block[~has] = mean[random.integers(words, size=np.count_nonzero(~has))]
        block -= mean[rows, None]
        matrices[rows] = block
        noise[rows] = has[:, 0] * sizes(block[:, 0] - block[:, 1], own) / 2
        total[rows] = has[:, 0] * sizes(block[:, 1:], own[:, None]).sum(axis=1) / (count - 1)
    shares, weights = uniform_filter1d([noise / np.maximum(total, 1e-30), 1.0 * (total > 0)], _SMOOTHED_WORDS)
    shares = np.clip(shares / np.maximum(weights, 1e-9), 0, 1)
    return mean, np.sqrt(1 - shares * (1 - 1 / count), dtype=np.float32)
