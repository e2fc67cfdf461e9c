"""Building an index of documents, and changing one in its file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

from wordfield.api.loading import Pretrained, load_index, load_pretrained
from wordfield.api.outputs import check_outputs, save_finished
from wordfield.base.checks import check_integer, pick
from wordfield.base.errors import OutputError, SettingError, counted, option_name
from wordfield.base.progress import Note, Progress, silent
from wordfield.base.signatures import public
from wordfield.base.writing import File, check_output, hidden_beside
from wordfield.documents import parts
from wordfield.documents.index import Columns, Index, read_collection
from wordfield.formats import hub, native
from wordfield.formats.options import PretrainedKeywords
from wordfield.sources.options import Column, FolderKeywords, Layout
from wordfield.sources.reader import Source
from wordfield.text.fitting import tokenizer_for
from wordfield.text.options import TextOptions, TokenizerKeywords
from wordfield.training.settings import Settings, Teaching


class IndexKeywords(PretrainedKeywords, TokenizerKeywords, FolderKeywords):
    """The shared keywords of `build_index`."""


@public
def build_index(
    documents: Source,
    *,
    id_column: Column | None = None,
    column: Columns = None,
    per_file: bool | None = None,
    vectors: Pretrained = None,
    teacher: File | None = None,
    teacher_prompt: str | None = None,
    device: str | None = None,
    seed: int = 1,
    output: File | None = None,
    progress: Progress = silent,
    **keywords: Unpack[IndexKeywords],
) -> Index:
    """Index documents, to search, de-duplicate and group them. Their vectors are learnt from the collection.

    Args:
        documents: A path (file or folder), a list of `Path`s, a data frame, or an iterable of strings or of dicts.
        id_column: The column of ids. By default an id is the row's or line's number from 1, or a whole file's path.
        column: The column of text, or several to join.
        per_file: Whether each file of plain text is one document, rather than each line. By default it is, for a
            folder, a zip or several files.
        vectors: Vectors to use as well, or a path to load them from.
        teacher: A sentence encoder to learn from as well, as for `train`. Needs the extra `teacher`.
        teacher_prompt: What the teacher gets before each text, in place of its own prompt.
        device: Where the teacher runs.
        seed: For every random choice.
        output: A .wf file to save the index in. It is checked first.
        progress: Called with notes and progress events. `print` will do.
    """
    options, teaching = pick(TextOptions, keywords), pick(Teaching, locals())
    check_integer("seed", seed, 0)
    teaching.check({})
    if teacher is not None and vectors is not None:
        raise SettingError(f"Give {option_name('teacher')} or {option_name('vectors')}, not both.")
    others = [vectors, teacher, options.dictionary, options.stop_words]
    check_outputs([output], [documents], options.include, others, native.SUFFIXES)
    pretrained = None if vectors is None else load_pretrained(vectors, keywords)
    collection = read_collection(documents, Layout(), id_column, column, per_file, options, progress)
    progress(Note(f"Read {counted(len(collection), 'document')}."))
    tokenizer, settings = tokenizer_for(collection.texts(), options, progress), {"seed": int(seed or 0)}
    if teacher is not None:
        from wordfield.training.run import load_teacher

        pretrained = load_teacher(teaching, Settings(seed=seed)).teach_texts(collection.texts(), progress)
    elif pretrained:
        pretrained = pretrained.for_texts(copies=True)
    named = teaching.in_use() if teacher is not None else {}
    index = Index(parts.build(collection, tokenizer, pretrained, settings | named, progress))
    if output is not None:
        save_finished(index, output)
    return index


@contextmanager
def editing_index(file: File) -> Iterator[Index]:
    """Load an index, and save it afterwards. Other edits wait, so that none is lost."""
    from filelock import FileLock

    if hub.is_address(os.fspath(file)):
        raise OutputError(f"{file} is on the hub, and cannot be changed there. Copy it here with `hf download`.")
    if (path := Path(file).expanduser()).exists():
        check_output(path)
    else:
        load_index(path)  # Explains that.
    with FileLock(hidden_beside(path, ".lock")):
        yield (index := load_index(path))
        save_finished(index, path)
