"""The text as shares, one for a worker at a time. Each holds stripes from all over it, so that they are alike."""

import math
import os
import re
import tempfile
import time
from collections.abc import Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wordfield.base.arrays import Ids, Offsets
from wordfield.base.errors import InputError, WordfieldError, counted
from wordfield.base.progress import Event, Note, Progress
from wordfield.base.reading import Archive, open_stream
from wordfield.base.writing import explaining_full_disk, scratch_folder
from wordfield.sources.files import has_table_suffix
from wordfield.sources.folders import is_pipe, list_files
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus, describe_size
from wordfield.text.options import TextOptions
from wordfield.training.checkpoint import digest
from wordfield.training.cluster.connection import Cluster, ClusterError, Ref
from wordfield.training.vocabulary import Text

# The most text in a share. A round ends with its shares, so word2vec's are large. GloVe's counts outgrow theirs.
_SHARE_BYTES = {False: 1 << 32, True: 1 << 28}
_TOKEN_BYTES = 6
_STRIPES_A_SHARE = 64
_LONG_LINE_BYTES, _LONG_LINE_TOKENS = 1 << 20, 50_000
_SAMPLE_TOKENS = 1 << 20
_BLOCK_BYTES = 1 << 22
_MAX_UNEVENNESS = 2  # Between the largest share and the mean.


class Stripe(NamedTuple):
    """Some whole lines of a file, or all of it."""

    file: Path
    size: int  # Of the file.
    start: int
    stop: int


class Summary(NamedTuple):
    """What the run needs to know of a share."""

    corpus: Corpus  # With all its tokens and their counts, and only its first lines.
    lines: int
    digest: str
    notes: list[Note]


@dataclass(frozen=True)
class Spread:
    """Text that workers have read. `corpus` has the counts of all of it, and the lines of a sample."""

    corpus: Corpus
    digest: str
    shares: list[tuple[Ref, Ids]]  # Ids and offsets, and each id's number in `corpus`.

    def texts(self, cluster: Cluster, rows: Ids) -> list[Ref]:
        """Make a `Text` of each share, given the row of each token of `corpus`."""
        texts = [cluster.call(i, _linked, encoded, rows[numbers]) for i, (encoded, numbers) in enumerate(self.shares)]
        self.shares.clear()  # So that Ray can free them.
        return texts


def read_spread(
    cluster: Cluster, source: Source | Corpus, options: TextOptions, is_glove: bool, progress: Progress
) -> Spread | None:
    """Have the workers read, tokenise and count. Return None if this machine has to."""
    started = time.perf_counter()
    dealt = _deal_files(_files(source, options), options, cluster.workers, _SHARE_BYTES[is_glove])
    if not dealt:
        return None
    lists = {name: getattr(options, name) for name in ("dictionary", "stop_words")}
    lists |= {name: _absolute(path) for name, path in lists.items() if isinstance(path, str | os.PathLike)}
    options = replace(options, **lists)
    refs = [cluster.call_for(2, i, _read, stripes, options) for i, stripes in enumerate(dealt)]
    try:
        spread, lines = _combine(cluster, refs, progress)
    except ClusterError:
        raise
    except WordfieldError:  # Reading here gives the right line number, or shows that only the workers lack a file.
        progress(Note("The workers could not read the text as it is here, so it is read here and sent to them."))
        return None
    size = describe_size(spread.corpus.counts, lines)
    progress(Note(f"Read {size} in {time.perf_counter() - started:.1f} s, as {counted(len(refs), 'share')}."))
    spread.corpus.explain_chinese(progress)
    return spread


def deal_text(cluster: Cluster, text: Text, is_glove: bool) -> list[Ref]:
    """Make shares of text that was read on this machine."""
    tokens = len(text.ids)
    count = _share_count(tokens * _TOKEN_BYTES, cluster.workers, _SHARE_BYTES[is_glove])
    even = np.linspace(0, tokens, count * _STRIPES_A_SHARE + 1).astype(np.int64)
    line_starts = text.offsets[np.searchsorted(text.offsets, even)]
    stripes = list(pairwise(np.unique(np.where(line_starts - even < _LONG_LINE_TOKENS, line_starts, even)).tolist()))
    shares = []
    for first in range(min(count, len(stripes))):
        parts = [text.stretch(*stripe) for stripe in stripes[first::count]]
        starts = np.cumsum([0, *(len(ids) for ids, _ in parts)])
        offsets = np.concatenate([starts, *(start + ends for start, (_, ends) in zip(starts, parts, strict=False))])
        shares.append(cluster.put(Text(np.concatenate([ids for ids, _ in parts]), np.unique(offsets), text.rows)))
    return shares


def _share_count(size: int, workers: int, most: int) -> int:
    return workers * max(math.ceil(size / workers / most), 1)


def _absolute(path: str | os.PathLike[str]) -> Path:
    return Path(path).expanduser().absolute()


def _files(source: Source | Corpus, options: TextOptions) -> list[Path]:
    """List the source's files, if they can be read apart from each other."""
    paths = [source] if isinstance(source, str | os.PathLike) else source
    if not (isinstance(paths, list | tuple) and all(isinstance(path, os.PathLike) or path is source for path in paths)):
        return []
    files = list_files(paths, options.include)
    is_bound = options.group_by is not None or options.skip_unreadable
    is_mixed = options.column is not None and not all(map(has_table_suffix, files))
    if is_bound or is_mixed or any(is_pipe(file) or not os.path.isfile(file) for file in files):
        return []
    return list(map(_absolute, files))


def _deal_files(files: list[Path], options: TextOptions, workers: int, most: int) -> list[list[Stripe]]:
    """Give each stripe to the smallest share. Return no shares if they would be uneven."""
    sizes = [file.stat().st_size for file in files]
    count = _share_count(sum(sizes), workers, most)
    step = sum(sizes) // (count * _STRIPES_A_SHARE) + 1
    is_utf8 = options.decoding.codec == "utf-8"
    shares: list[list[Stripe]] = [[] for _ in range(count)]
    loads = np.zeros(count, np.int64)
    for file, size in zip(files, sizes, strict=True):
        cuts = _line_starts(file, range(step, size, step)) if is_utf8 and size > step else []
        for start, stop in pairwise([0, *sorted({*cuts, size})]):
            shares[loads.argmin()].append(Stripe(file, size, start, stop))
            loads[loads.argmin()] += stop - start
    return shares if loads.all() and loads.max() <= _MAX_UNEVENNESS * loads.mean() else []


def _line_starts(file: Path, places: range) -> Iterator[int]:
    """Yield the start of the next line after each place, if the file is plain text."""
    with open_stream(file) as stream:
        is_plain = stream.on_disk and not (has_table_suffix(file) or Archive.holds(stream))
        if not is_plain or re.match(rb"PAR1", stream.head()):
            return
    with file.open("rb") as lines:
        for place in places:
            lines.seek(place)
            if lines.readline(_LONG_LINE_BYTES).endswith(b"\n"):
                yield lines.tell()


def _read(stripes: Sequence[Stripe], options: TextOptions) -> list[Any]:
    """Read a share. A file's stripes are joined in a temporary one, so that they take the one path of all text."""
    events: list[Event] = []
    with scratch_folder(Path(tempfile.gettempdir())) as folder:
        files: list[Path] = []
        for file, group in groupby(stripes, attrgetter("file")):
            own = list(group)
            if not file.is_file() or file.stat().st_size != own[0].size:
                raise InputError(f"A worker does not see {file}.")
            is_whole = own[0].stop - own[0].start == own[0].size
            files.append(file if is_whole else _joined(own, folder / f"{len(files)}{file.suffix}"))
        corpus = Corpus.read(files, options, events.append)
    sample = copy(corpus)
    sample.ids = corpus.ids[:_SAMPLE_TOKENS]
    sample.offsets = np.append(corpus.offsets[: np.searchsorted(corpus.offsets, len(sample.ids))], len(sample.ids))
    notes = [event for event in events[:-1] if isinstance(event, Note)]
    summary = Summary(sample, len(corpus), digest([corpus.ids, corpus.offsets]), notes)
    return [(corpus.ids, corpus.offsets), summary]


def _joined(stripes: list[Stripe], path: Path) -> Path:
    with stripes[0].file.open("rb") as file, explaining_full_disk("a share of the text"), path.open("wb") as joined:
        for _, _, start, stop in stripes:
            file.seek(start)
            for place in range(start, stop, _BLOCK_BYTES):
                joined.write(file.read(min(_BLOCK_BYTES, stop - place)))
    return path


def _combine(cluster: Cluster, refs: list[list[Ref]], progress: Progress) -> tuple[Spread, int]:
    """Number all tokens alike and add up their counts, a share at a time. Return the number of lines too."""
    corpus: Corpus = deepcopy(cluster.get(refs[0][1]).corpus)
    shares: list[tuple[Ref, Ids]] = []
    counts, digests, lines = np.zeros(0, np.int64), [], 0
    for encoded, ref in refs:
        own, own_lines, own_digest, notes = cluster.get(ref)
        if not len(own.ids) or (own.tokenizer, own.is_log) != (corpus.tokenizer, corpus.is_log):
            raise InputError("The shares differ in kind.")
        numbers = corpus.number(own.words())
        counts = np.pad(counts, (0, max(numbers.max() + 1 - len(counts), 0)))
        counts[numbers] += own.counts
        for note in notes if not shares else []:
            progress(note)
        shares.append((encoded, numbers))
        digests.append(own_digest.encode())
        lines += own_lines
    corpus.counts = counts
    return Spread(corpus, digest(digests), shares), lines


def _linked(encoded: tuple[Ids, Offsets], rows: Ids) -> Text:
    return Text(*encoded, rows)
