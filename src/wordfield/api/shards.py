"""Running a model over a corpus of any size, a file at a time, here or on a cluster.

Each file's results go to a hidden folder beside the output, so a run that was stopped goes on from the files that it
finished. The output is joined from those at the end.
"""

import os
import shutil
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from wordfield.api.outputs import named_paths
from wordfield.base.checks import check_integer
from wordfield.base.errors import InputError, OutputError, SettingError, WordfieldWarning, counted, option_name, warn
from wordfield.base.progress import Note, Progress, silent, task_meter
from wordfield.base.writing import explained_output, hidden_beside
from wordfield.formats import frames
from wordfield.sources.folders import is_pipe, list_files
from wordfield.sources.frames import read_frames
from wordfield.sources.options import ReadOptions
from wordfield.sources.reader import Reader, Source
from wordfield.sources.tables.table import Hints


@dataclass(frozen=True)
class Job:
    """What turns a batch of rows and their texts into rows of the output. `key` tells its results from another's."""

    work: Callable[[pl.DataFrame, list[str]], pl.DataFrame]
    key: str
    suffix: str  # Of the output's format.
    options: ReadOptions
    hints: Hints
    batches_at_once: int = 2  # So that one's Python runs beside another's compiled code.

    def run(self, source: Source, progress: Progress) -> Iterator[pl.DataFrame]:
        """Yield the results for a source."""
        reader = Reader(self.options, progress, replace(self.hints, of_text=True, keeps_types=True))
        with ThreadPoolExecutor(self.batches_at_once) as pool:
            pending: deque[Future[pl.DataFrame]] = deque()
            for batch in read_frames(reader, source):
                pending.append(pool.submit(self.work, *batch))
                if len(pending) > self.batches_at_once:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)


def run_job(job: Job, source: Source, output: Path, cluster: str | None, workers: int | None, log: Progress) -> int:
    """Write the output, and count its rows."""
    paths = named_paths(source)
    files = list_files(paths, job.options.include, log)
    if job.suffix != ".npy" and any(output.resolve().is_relative_to(Path(one).expanduser().resolve()) for one in paths):
        raise OutputError(f"{output} is inside the corpus, and would be read as part of it. Choose another folder.")
    check_integer("workers", workers, 1)
    if workers and not cluster:
        raise SettingError(f"{option_name('workers')} applies only with {option_name('cluster')}.")
    if cluster and (not files or any(map(is_pipe, files))):
        raise SettingError(f"{option_name('cluster')} needs files, which its workers can open too.")
    if not cluster and (len(files) < 2 or any(map(is_pipe, files))):
        return frames.write_frames(output, job.suffix, job.run(source, log))

    folder = hidden_beside(output, ".parts").absolute()
    with explained_output(folder):
        folder.mkdir(0o700, exist_ok=True)
    shards = {file.absolute(): folder / _name(job, file) for file in files}
    pending = {file: parts for file, parts in shards.items() if not parts.exists()}
    if len(pending) < len(shards):
        log(Note(f"Going on from {counted(len(shards) - len(pending), 'finished file')} of {len(shards):,}."))
    meter, told = task_meter("Files", max(len(pending), 1), log), set[str]()
    for messages in _on_cluster(job, pending, cluster, workers, log) if cluster else _here(job, pending, log):
        for message in (message for message in messages if message not in told):
            warn(message)
        told.update(messages)
        meter.done += 1
        meter.report(1, float("nan"), epoch_done=False)
    if lost := [file for file, parts in shards.items() if not parts.exists()]:
        raise OutputError(f"The results for {lost[0]} are not in {folder}. The workers must share that folder.")
    rows = frames.join_parts(
        output, job.suffix, [part for parts in shards.values() for part in sorted(parts.iterdir())]
    )
    shutil.rmtree(folder)
    return rows


def _name(job: Job, file: Path) -> str:
    state = file.stat()
    return xxh3_64_hexdigest(ascii((job.key, job.options, file.absolute(), state.st_size, state.st_mtime_ns)).encode())


def _run_shard(job: Job, file: Path, parts: Path, progress: Progress = silent) -> list[str]:
    """Fill a folder, which gets its name only once it is whole. Return the warnings."""
    draft = parts.with_suffix(f".{os.urandom(4).hex()}")
    with explained_output(parts), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", WordfieldWarning)
        draft.mkdir()
        try:
            frames.write_parts(draft, job.run(file, progress))
        except InputError as error:
            if not job.options.skip_unreadable:
                raise
            warn(f"Left out {file}: {error}")  # It was read to its end first, so it has given no part.
        if not parts.exists():  # A task that Ray repeats may have finished before.
            draft.rename(parts)
    return [str(one.message) for one in caught if one.category is WordfieldWarning]


def _here(job: Job, pending: dict[Path, Path], progress: Progress) -> Iterator[list[str]]:
    for number, (file, parts) in enumerate(pending.items()):
        yield _run_shard(job, file, parts, silent if number else progress)


def _on_cluster(
    job: Job, pending: dict[Path, Path], address: str, workers: int | None, progress: Progress
) -> Iterator[list[str]]:
    from wordfield.training.cluster import sharing
    from wordfield.training.cluster.connection import connected

    with connected(address, workers, None, progress) as cluster:
        if not sharing.all_see(cluster, pending, {parts.parent for parts in pending.values()}):
            progress(Note("Not all workers see the files and the output's folder, so rows are sent to them from here."))
            remote = replace(job, work=sharing.on_workers(cluster, job.work), batches_at_once=2 * cluster.workers)
            yield from _here(remote, pending, progress)
            return
        shared = cluster.put(job)
        by_size = sorted(pending, key=lambda file: -file.stat().st_size)
        for task in [cluster.call(i, _run_shard, shared, file, pending[file]) for i, file in enumerate(by_size)]:
            yield cluster.get(task)
