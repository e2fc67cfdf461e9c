"""`Index`: a collection of documents to search, de-duplicate and group."""

from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np

from wordfield.base.arrays import Floats
from wordfield.base.checks import check_integer, check_number, pick
from wordfield.base.errors import MissingPartError, SettingError, counted, option_name, warn
from wordfield.base.limits import MAX_TOPICS
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File, check_output, check_suffix
from wordfield.documents import packing, parts, search, settings
from wordfield.documents.collection import Collection, Where
from wordfield.documents.parts import Parts
from wordfield.documents.search import Hit
from wordfield.documents.topics import Topic, find_topics
from wordfield.formats import native
from wordfield.sources.options import Column, FolderKeywords, Layout, ReadOptions
from wordfield.sources.tables.cells import as_written
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.documents.duplicates import Group
    from wordfield.sources.reader import Source

Columns = Column | Sequence[Column] | None


class IndexInfo(TypedDict):
    """An index in plain values. `words` counts its terms."""

    kind: Literal["index"]
    documents: int
    words: int
    dim: int
    columns: list[str]
    tokenizer: dict[str, Any]
    settings: dict[str, Any]


class Index:
    """Documents with their ids, columns and vectors. `wf.build_index` makes one.

    `index[id]` gives a document's whole text, and iterating gives the ids.
    """

    losses: Sequence[float] = ()

    def __init__(self, made: Parts) -> None:
        self.parts = made

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (replace(self.parts, _approximate=None),)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} documents>"

    def __len__(self) -> int:
        return len(self.parts.documents)

    def __iter__(self) -> Iterator[str]:
        return iter(self.parts.documents.ids)

    def __contains__(self, id: object) -> bool:
        return as_written(id).strip() in self.parts.documents.rows

    def __getitem__(self, id: str | int) -> str:
        return self.parts.documents.text(self.parts.documents.find([id])[0])

    @property
    def ids(self) -> list[str]:
        """The documents' ids, in the order that they were added."""
        return list(self)

    @property
    def matrix(self) -> Floats:
        """A copy of the documents' unit vectors, a row for each id. One that shares no word with another has zeros."""
        return self.parts.vectors[:]

    @property
    def tokenizer(self) -> Tokenizer:
        """How documents and queries are tokenized."""
        return self.parts.terms.tokenizer

    @property
    def settings(self) -> dict[str, Any]:
        """How it was built."""
        return self.parts.settings

    @public
    def info(self) -> IndexInfo:
        """Describe the index."""
        return {
            "kind": "index",
            "documents": len(self),
            "words": len(self.parts.terms.stems),
            "dim": self.parts.vectors.codes.shape[1],
            "columns": list(self.parts.documents.columns),
            "tokenizer": self.tokenizer.info(),
            "settings": self.settings,
        }

    @public
    def search(
        self,
        query: str | None = None,
        topn: int = 10,
        *,
        like: str | int | None = None,
        where: Where | None = None,
        approximate: bool = False,
        progress: Progress = silent,
    ) -> list[Hit]:
        """Return the best documents for a query, by its words and its meaning. If none matches, the list is empty.

        Args:
            query: Words, a sentence or a code.
            topn: The most documents to return.
            like: In place of a query, the id of a document to find others like.
            where: Only documents with these values, such as `{"status": "open", "year": [2024, 2025]}`.
            approximate: Search the vectors approximately. Needs the extra `approximate`.
            progress: Called with notes.
        """
        check_integer("topn", topn, 1)
        if (query is None) == (like is None) or not isinstance(query, str | None):
            raise SettingError(f"Give either a query, as one string, or {option_name('like')} with a document's id.")
        made = self.parts
        is_allowed = made.documents.matching(where) if where else None
        request = search.Request(topn or len(self), is_allowed, made.approximate(progress) if approximate else None)
        if query is None:
            return search.like(made, int(made.documents.find([like])[0]), request)
        return search.search(made, query, request)

    @public
    def duplicates(
        self,
        threshold: float | None = None,
        *,
        semantic: bool = False,
        approximate: bool = False,
        output: File | None = None,
        progress: Progress = silent,
    ) -> "list[Group]":
        """Return the groups of near copies, largest first. Texts that differ in a number are never grouped.

        Args:
            threshold: The least similarity, up to 1: a share of the words, or with `semantic` a cosine.
            semantic: Also group texts that say the same in other words. The index needs a teacher or vectors.
            approximate: With `semantic`, search the vectors approximately. Needs the extra `approximate`.
            output: A .csv, .parquet or .jsonl file for the collection, with only the first document of each group.
            progress: Called with notes and progress events.
        """
        from wordfield.documents.duplicates import find_groups

        check_number("threshold", threshold, 0.1, 1)
        made, path = self.parts, _table_path(output)
        if semantic and not made.encoder.pretrained:  # A collection's own vectors tell subjects apart, and no more.
            raise SettingError(f"{option_name('semantic')} needs an index built with {option_name('teacher')}.")
        if approximate and not semantic:
            progress(Note("Near copies are found by hashing, with no search of the vectors to approximate."))
        usual = settings.SAME_MEANING if semantic else settings.NEAR_COPY
        groups = find_groups(made, threshold or usual, semantic, approximate, progress)
        if path:
            is_kept = np.ones(len(made.documents), bool)
            is_kept[[row for rows in groups for row in rows[1:]]] = False
            _write(path, made.documents.kept(is_kept), {})
        ids = made.documents.ids
        return [{"ids": [ids[row] for row in rows], "text": made.documents.text(rows[0])} for rows in groups]

    @public
    def topics(self, k: int | None = None, *, seed: int = 1, output: File | None = None) -> list[Topic]:
        """Group the documents by subject, the largest topic first. Each document is in just one.

        Args:
            k: How many topics. By default it is chosen.
            seed: The same seed gives the same topics.
            output: A .csv, .parquet or .jsonl file for the collection, with each document's topic.
        """
        check_integer("k", k, 1, MAX_TOPICS)
        check_integer("seed", seed, 0)
        made, path = self.parts, _table_path(output)
        topics = find_topics(made, k, seed)
        if k and len(topics.rows) < k:
            warn(f"These documents make only {counted(len(topics.rows), 'topic')}: the rest would be copies.")
        if path:
            numbers, names = topics.numbers().tolist(), [", ".join(words[:4]) for words in topics.words]
            more = {"topic": [number + 1 for number in numbers], "topic_words": [names[number] for number in numbers]}
            _write(path, made.documents, more)
        return topics.described(made)

    @public
    def add(
        self,
        documents: "Source",
        *,
        id_column: Column | None = None,
        column: Columns = None,
        per_file: bool | None = None,
        progress: Progress = silent,
        **keywords: Unpack[FolderKeywords],
    ) -> list[str]:
        """Add documents, and return their ids. The arguments are `wf.build_index`'s, and so are the default columns."""
        layout, options = deepcopy(self.parts.documents.layout), pick(ReadOptions, keywords)
        new = read_collection(documents, layout, id_column, column, per_file, options, progress)
        self.parts = parts.added(self.parts, new, progress)
        return list(new.ids)

    @public
    def remove(self, ids: str | int | Iterable[str | int]) -> None:
        """Remove one document or several. If any id is unknown, none is removed."""
        is_kept = np.ones(len(self), bool)
        is_one = isinstance(ids, str) or not isinstance(ids, Iterable)
        is_kept[self.parts.documents.find([ids] if is_one else ids)] = False  # type: ignore[arg-type]
        self.parts = parts.kept(self.parts, is_kept)

    @public
    def save(self, path: File) -> None:
        """Write one .wf file. It holds every document's text."""
        native.save(Path(path).expanduser(), *packing.pack(self.parts, self.info()))

    @property
    def vectors(self) -> Any:
        """An index has no word vectors, so this is an error that says what it does have."""
        raise MissingPartError("This is an index of documents, not word vectors. Query it with `wordfield search`.")


def read_collection(
    source: "Source",
    layout: Layout,
    id_column: Column | None,
    column: Columns,
    per_file: bool | None,
    options: ReadOptions,
    progress: Progress,
) -> Collection:
    """Read documents, and bring the layout up to date."""
    from wordfield.sources.documents import DocumentReader
    from wordfield.sources.reader import Reader

    columns = [column] if isinstance(column, str | int) else list(column or ())
    reader = Reader(replace(options, column=next(iter(columns), None)), progress)
    return Collection.of(DocumentReader(reader, layout, id_column, columns, per_file).read(source), layout)


def _table_path(output: File | None) -> Path | None:
    if path := None if output is None else Path(output).expanduser():
        from wordfield.formats.frames import TABLE_SUFFIXES

        check_suffix(path, *TABLE_SUFFIXES)
        check_output(path)
    return path


def _write(path: Path, documents: Collection, more: dict[str, Any]) -> None:
    import polars as pl

    from wordfield.formats.frames import table_suffix, with_columns, write_frames

    frame = pl.DataFrame([pl.Series(name, list(cells), pl.String) for name, cells in documents.columns.items()])
    frame = with_columns(frame, [pl.Series(name, cells) for name, cells in more.items()], "new_")
    write_frames(path, table_suffix(path), [frame])
