"""The text as partitions, each for one worker at a time. Each has stripes from all over it, so that they are alike."""

import math
import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordfield.base.arrays import Ids, Offsets
from wordfield.base.errors import InputError, WordfieldError, counted
from wordfield.base.progress import Event, Note, Progress
from wordfield.base.reading import open_stream
from wordfield.base.writing import explaining_full_disk, scratch_folder
from wordfield.sources.folders import is_pipe, list_files
from wordfield.sources.reader import Source
from wordfield.sources.tables.opening import has_table_suffix, holds_table
from wordfield.text.corpus import Corpus, describe_size, fit_to_whole
from wordfield.text.options import TextOptions
from wordfield.training.checkpoint import digest
from wordfield.training.cluster.connection import Cluster, ClusterError, Ref
from wordfield.training.vocabulary import Text

# By `is_glove`. A round cannot span partitions, so word2vec's are large. GloVe's counts outgrow theirs.
_MAX_PARTITION_BYTES = {False: 1 << 32, True: 1 << 28}
_TOKEN_BYTES = 6
_STRIPES_PER_PARTITION = 64
_LONG_LINE_BYTES, _LONG_LINE_TOKENS = 1 << 20, 50_000
_SAMPLE_TOKENS = 1 << 20
_BLOCK_BYTES = 1 << 22
_MAX_IMBALANCE = 2  # The ratio of the largest partition to the mean.


class Stripe(NamedTuple):
    """Some whole lines of a file, or all of it."""

    file: Path
    size: int  # Of the file.
    start: int
    stop: int


class Summary(NamedTuple):
    """What the driver needs to know of a partition."""

    corpus: Corpus  # With all its tokens and their counts, and only its first lines.
    lines: int
    digest: str
    notes: list[Note]


@dataclass(frozen=True)
class DistributedCorpus:
    """Text that workers have read. `corpus` has the counts of all of it, and the lines of a sample."""

    corpus: Corpus
    digest: str
    partitions: list[tuple[Ref, Ids]]  # Ids and offsets, and the mapping from those ids to the ids of `corpus`.

    def texts(self, cluster: Cluster, rows: Ids) -> list[Ref]:
        """Make a `Text` of each partition, given the row of each token of `corpus`."""
        texts = [
            cluster.call(i, _as_text, encoded, rows[id_map]) for i, (encoded, id_map) in enumerate(self.partitions)
        ]
        self.partitions.clear()  # So that Ray can free them.
        return texts


def read_distributed(
    cluster: Cluster, source: Source | Corpus, options: TextOptions, is_glove: bool, progress: Progress
) -> DistributedCorpus | None:
    """Have the workers read, tokenize and count. Return None if the driver has to."""
    started = time.perf_counter()
    assigned = _partition_files(_files(source, options), options, cluster.workers, _MAX_PARTITION_BYTES[is_glove])
    if not assigned or isinstance(source, Corpus):
        return None
    options, new_words = fit_to_whole(source, options, progress)
    refs = [cluster.call_for(2, i, _read, stripes, options) for i, stripes in enumerate(assigned)]
    try:
        distributed, lines = _combine(cluster, refs, progress)
    except ClusterError:
        raise
    except WordfieldError:  # Reading here gives the right line number, or shows that only the workers lack a file.
        progress(Note("The workers could not read the text as it is here, so it is read here and sent to them."))
        return None
    size = describe_size(distributed.corpus.counts, lines)
    progress(Note(f"Read {size} in {time.perf_counter() - started:.1f} s, as {counted(len(refs), 'partition')}."))
    distributed.corpus.new_words = new_words
    distributed.corpus.explain_chinese(progress)
    return distributed


def partition_text(cluster: Cluster, text: Text, is_glove: bool) -> list[Ref]:
    """Partition text that the driver has read."""
    tokens = len(text.ids)
    count = _partition_count(tokens * _TOKEN_BYTES, cluster.workers, _MAX_PARTITION_BYTES[is_glove])
    even = np.linspace(0, tokens, count * _STRIPES_PER_PARTITION + 1).astype(np.int64)
    stripes = list(pairwise(text.split_points(even, _LONG_LINE_TOKENS)))
    partitions = []
    for first in range(min(count, len(stripes))):
        parts = [text.span(*stripe) for stripe in stripes[first::count]]
        starts = np.cumsum([0, *(len(ids) for ids, _ in parts)])
        offsets = np.concatenate([starts, *(start + ends for start, (_, ends) in zip(starts, parts, strict=False))])
        partitions.append(cluster.put(Text(np.concatenate([ids for ids, _ in parts]), np.unique(offsets), text.rows)))
    return partitions


def _partition_count(size: int, workers: int, max_bytes: int) -> int:
    return workers * max(math.ceil(size / workers / max_bytes), 1)


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _files(source: Source | Corpus, options: TextOptions) -> list[Path]:
    """List the source's files, if they can be read independently."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not (isinstance(paths, list | tuple) and all(isinstance(path, os.PathLike) or path is source for path in paths)):
        return []
    files = list_files(paths, options.include)
    needs_all_files = options.group_by is not None or options.skip_unreadable
    is_mixed = options.names_a_table and not all(map(has_table_suffix, files))
    if needs_all_files or is_mixed or any(is_pipe(file) or not os.path.isfile(file) for file in files):
        return []
    return list(map(_absolute, files))


def _partition_files(files: list[Path], options: TextOptions, workers: int, max_bytes: int) -> list[list[Stripe]]:
    """Assign each stripe to the smallest partition. Return none if they would be unbalanced."""
    sizes = [file.stat().st_size for file in files]
    count = _partition_count(sum(sizes), workers, max_bytes)
    step = sum(sizes) // (count * _STRIPES_PER_PARTITION) + 1
    is_utf8 = options.decoding.codec == "utf-8"
    partitions: list[list[Stripe]] = [[] for _ in range(count)]
    loads = np.zeros(count, np.int64)
    for file, size in zip(files, sizes, strict=True):
        splits = _line_starts(file, range(step, size, step), options) if is_utf8 and size > step else []
        for start, stop in pairwise([0, *sorted({*splits, size})]):
            partitions[loads.argmin()].append(Stripe(file, size, start, stop))
            loads[loads.argmin()] += stop - start
    return partitions if loads.all() and loads.max() <= _MAX_IMBALANCE * loads.mean() else []


def _line_starts(file: Path, offsets: range, options: TextOptions) -> Iterator[int]:
    """Yield the start of the next line after each offset, if the file is plain text."""
    with open_stream(file) as stream:
        if not stream.on_disk or holds_table(stream, options):
            return
    with file.open("rb") as lines:
        for offset in offsets:
            lines.seek(offset)
            if lines.readline(_LONG_LINE_BYTES).endswith(b"\n"):
                yield lines.tell()


def _read(stripes: Sequence[Stripe], options: TextOptions) -> list[Any]:
    """Read a partition. A file's stripes are joined in a temporary file, so that the usual reader can take them."""
    events: list[Event] = []
    with scratch_folder(Path(tempfile.gettempdir())) as folder:
        files: list[Path] = []
        for file, group in groupby(stripes, attrgetter("file")):
            own = list(group)
            if not file.is_file() or file.stat().st_size != own[0].size:
                raise InputError(f"A worker does not see {file}.")
            is_whole = own[0].stop - own[0].start == own[0].size
            files.append(file if is_whole else _joined(own, folder / f"{len(files)}{file.suffix}"))
        corpus = Corpus.read(files, options, events.append, rows_matter=False)
    sample = copy(corpus)
    sample.ids = corpus.ids[:_SAMPLE_TOKENS]
    sample.offsets = np.append(corpus.offsets[: np.searchsorted(corpus.offsets, len(sample.ids))], len(sample.ids))
    notes = [event for event in events[:-1] if isinstance(event, Note)]
    summary = Summary(sample, len(corpus), digest([corpus.ids, corpus.offsets]), notes)
    return [(corpus.ids, corpus.offsets), summary]


def _joined(stripes: list[Stripe], path: Path) -> Path:
    with stripes[0].file.open("rb") as file, explaining_full_disk("a partition of the text"), path.open("wb") as joined:
        for _, _, start, stop in stripes:
            file.seek(start)
            for offset in range(start, stop, _BLOCK_BYTES):
                joined.write(file.read(min(_BLOCK_BYTES, stop - offset)))
    return path


def _combine(cluster: Cluster, refs: list[list[Ref]], progress: Progress) -> tuple[DistributedCorpus, int]:
    """Merge the vocabularies and their counts, one partition at a time. Return the number of lines too."""
    corpus: Corpus = deepcopy(cluster.get(refs[0][1]).corpus)
    partitions: list[tuple[Ref, Ids]] = []
    counts, digests, lines = np.zeros(0, np.int64), [], 0
    for encoded, ref in refs:
        own, own_lines, own_digest, notes = cluster.get(ref)
        if not len(own.ids) or (own.tokenizer, own.is_log) != (corpus.tokenizer, corpus.is_log):
            raise InputError("The partitions differ in kind.")
        id_map = corpus.number(own.words())
        counts = np.pad(counts, (0, max(id_map.max() + 1 - len(counts), 0)))
        counts[id_map] += own.counts
        for note in notes if not partitions else []:
            progress(note)
        partitions.append((encoded, id_map))
        digests.append(own_digest.encode())
        lines += own_lines
    corpus.counts = counts
    return DistributedCorpus(corpus, digest(digests), partitions), lines


def _as_text(encoded: tuple[Ids, Offsets], rows: Ids) -> Text:
    return Text(*encoded, rows)
