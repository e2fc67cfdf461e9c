"""Labelling or embedding a whole corpus into a file, in constant memory."""

import os
import pickle
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np
import polars as pl
from xxhash import xxh3_64_hexdigest

from wordfield.api.loading import Model, load_classifier, load_pretrained
from wordfield.api.outputs import check_outputs
from wordfield.api.shards import Job, run_job
from wordfield.base.checks import check_number, pick
from wordfield.base.errors import SettingError, listing, option_name
from wordfield.base.progress import Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.classifiers.settings import THRESHOLD
from wordfield.formats.frames import TABLE_SUFFIXES, table_suffix, with_results
from wordfield.formats.options import PretrainedKeywords
from wordfield.sources.options import ReadOptions, SourceKeywords
from wordfield.sources.reader import Source
from wordfield.sources.tables.table import Hints
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.model import Classifier


class EmbedKeywords(PretrainedKeywords, SourceKeywords):
    """The shared keywords of `embed`."""


@public
def predict(
    model: "Classifier | File",
    source: Source,
    output: File,
    *,
    keep: str | Iterable[str] | None = None,
    min_probability: float = 0,
    threshold: float = THRESHOLD,
    cluster: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    **keywords: Unpack[SourceKeywords],
) -> int:
    """Write a corpus's rows with their labels and probabilities, and count them. A run that was stopped goes on.

    Args:
        model: A classifier, or a path to load it from.
        source: A path (file or folder), a list of `Path`s, a data frame, or an iterable of strings or of dicts.
        output: A .csv, .jsonl or .parquet file.
        keep: Write only the rows of this label, or of these.
        min_probability: Below it, a row gets no label, and `keep` leaves it out.
        threshold: A multi-label model gives every label above this probability.
        cluster: The address of a Ray cluster to spread the files over, or "local".
        workers: How many workers to use on the cluster.
        progress: Called with notes and progress events.
    """
    options = pick(ReadOptions, keywords)
    check_number("min_probability", min_probability, 0, 1)
    check_number("threshold", threshold, 0, 1)
    check_outputs([output], [source], options.include, [model], TABLE_SUFFIXES)
    classifier = load_classifier(model) if isinstance(model, str | os.PathLike) else model
    kept = None if keep is None else list(map(str, [keep] if isinstance(keep, str | int) else keep))
    if unknown := [label for label in kept or () if label not in classifier.labels]:
        raise SettingError(
            f"{option_name('keep')} names {listing(unknown)}. The labels are {listing(classifier.labels)}."
        )
    work = _Labelling(classifier, kept, min_probability, threshold)
    key, path = _key(model, kept, min_probability, threshold), Path(output).expanduser()
    job = Job(work, key, table_suffix(path), options, Hints(preferred=classifier.labelling.columns))
    return run_job(job, source, path, cluster, workers, progress)


@public
def embed(
    vectors: "Model | File",
    source: Source,
    output: File,
    *,
    weighted: bool = False,
    cluster: str | None = None,
    workers: int | None = None,
    progress: Progress = silent,
    **keywords: Unpack[EmbedKeywords],
) -> int:
    """Write a vector for each of a corpus's rows, and count them. The other arguments are those of `wf.predict`.

    Args:
        vectors: Word vectors, or a path to load them from.
        source: As for `wf.predict`.
        output: A .npy file; or a .parquet, .jsonl or .csv file, which keeps the corpus's columns.
        weighted: Count frequent words for less.
    """
    options, path = pick(ReadOptions, keywords), Path(output).expanduser()
    check_outputs([output], [source], options.include, [vectors], (".npy", *TABLE_SUFFIXES))
    suffix = table_suffix(path, ".npy")
    work = _Embedding(load_pretrained(vectors, keywords), weighted, keeps_columns=suffix != ".npy")
    job = Job(work, _key(vectors, weighted, keywords), suffix, options, Hints())
    return run_job(job, source, path, cluster, workers, progress)


@dataclass(frozen=True)
class _Labelling:
    model: "Classifier"
    keep: list[str] | None
    min_probability: float
    threshold: float

    def __call__(self, frame: pl.DataFrame, texts: list[str]) -> pl.DataFrame:
        (probabilities, is_guess), labels = self.model.run(texts), pl.Series("label", self.model.labels)
        probabilities[[row for row in np.flatnonzero(is_guess).tolist() if not texts[row].strip()]] = 0
        best = probabilities.argmax(axis=1)
        top = probabilities[np.arange(len(best)), best]
        is_sure = (top.astype(np.float64) >= self.min_probability) & (top > 0)
        columns = [labels.gather(best).set(pl.Series(~is_sure), None), pl.Series("probability", top)]
        is_wanted = np.isin(self.model.labels, self.keep or [])
        is_kept = is_wanted[best] & is_sure
        if self.model.is_multi_label:
            chosen = (probabilities > self.threshold) & (probabilities >= self.min_probability)
            names, is_kept = np.array(self.model.labels), chosen[:, is_wanted].any(axis=1)
            columns.append(pl.Series("labels", [names[row].tolist() for row in chosen], pl.List(pl.String)))
        frame = with_results(frame, columns, "predicted_")
        return frame if self.keep is None else frame.filter(is_kept)


@dataclass(frozen=True)
class _Embedding:
    vectors: Vectors
    weighted: bool
    keeps_columns: bool

    def __call__(self, frame: pl.DataFrame, texts: list[str]) -> pl.DataFrame:
        from wordfield.sources.reader import Texts

        column = pl.Series("vector", self.vectors.embed(Texts(texts), weighted=self.weighted))
        return with_results(frame, [column], "new_") if self.keeps_columns else column.to_frame()


def _key(model: object, *settings: object) -> str:
    """Tell one job from another: by the model's file, or else by its content."""
    if isinstance(model, str | os.PathLike):
        path = Path(model).expanduser()
        model = (path.absolute(), path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else path
    try:
        return xxh3_64_hexdigest(pickle.dumps((model, settings)))
    except (pickle.PicklingError, AttributeError):  # A tokenizer is a function with no name, so no run is resumed.
        return os.urandom(8).hex()
