"""Loading the model in any file, folder or hub repository."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, Unpack

import numpy as np

from wordfield.base.checks import pick
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError, MissingFileError, SettingError, listing, option_name, warn
from wordfield.base.reading import Archive, Stream, open_stream
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.formats import fasttext, hub, native, plain, projector, token_table, word2vec
from wordfield.formats.options import LoadKeywords, LoadOptions, PretrainedKeywords
from wordfield.formats.rows import Stored, check_finite, without_repeats
from wordfield.formats.sniffing import sniff
from wordfield.formats.tensors import FAULTS, DamageError, Tensors, damaged
from wordfield.text.functions import supply_function
from wordfield.text.settings import TokenizerFunction
from wordfield.vectors.packing import unpack
from wordfield.vectors.pieces import Pieces
from wordfield.vectors.storage import Storage
from wordfield.vectors.subwords import Subwords
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.model import Classifier
    from wordfield.documents.index import Index
    from wordfield.language_model.model import LanguageModel

Model: TypeAlias = "Vectors | LanguageModel | Classifier | Index"
Pretrained: TypeAlias = "Model | File | None"
Kind = TypeVar("Kind")


@public
def load(path: File, *, tokenizer: TokenizerFunction | None = None, **keywords: Unpack[LoadKeywords]) -> Any:
    """Load whichever kind of model a file holds. The format is detected from the content, and no code is ever run.

    A type checker cannot know the kind. `load_vectors`, `load_index` and their like tell it.

    Args:
        path: A file, a model's folder, or `hf://owner/repo[/file]`.
        tokenizer: For a model that was trained with a function as its tokenizer, that function.
    """
    model = open_model(path, options := pick(LoadOptions, {**keywords, "tokenizer": tokenizer}))
    if options.limit and hasattr(model, "perplexities"):
        raise SettingError(f"{option_name('limit')} applies to word vectors. Load those of {path} with load_vectors.")
    return model


@public
def load_vectors(
    path: File, *, tokenizer: TokenizerFunction | None = None, **keywords: Unpack[LoadKeywords]
) -> Vectors:
    """Load word vectors in any format, or those inside a language model or a classifier."""
    return as_vectors(path, pick(LoadOptions, {**keywords, "tokenizer": tokenizer}))


@public
def load_classifier(path: File, *, tokenizer: TokenizerFunction | None = None) -> "Classifier":
    """Load a classifier: one of ours, or fastText's `.bin` or `.ftz`."""
    from wordfield.classifiers.model import Classifier

    return _load_kind(path, Classifier, "a classifier", "classifier train", tokenizer)


@public
def load_language_model(path: File, *, tokenizer: TokenizerFunction | None = None) -> "LanguageModel":
    """Load a language model."""
    from wordfield.language_model.model import LanguageModel

    return _load_kind(path, LanguageModel, "a language model", "lm train", tokenizer)


@public
def load_index(path: File, *, tokenizer: TokenizerFunction | None = None) -> "Index":
    """Load an index of documents."""
    from wordfield.documents.index import Index

    return _load_kind(path, Index, "an index", "index build", tokenizer)


def _load_kind(path: File, kind: type[Kind], name: str, command: str, tokenizer: TokenizerFunction | None) -> Kind:
    model = open_model(path, LoadOptions(tokenizer=tokenizer, wants_classifier=True))
    if not isinstance(model, kind):
        held = "holds word vectors," if isinstance(model, Vectors) else "is"
        raise InputError(f"{path} {held} not {name}. Make one with `wordfield {command}`.")
    return model


def load_pretrained(source: "Model | File", keywords: Mapping[str, Any]) -> Vectors:
    """Take or load the vectors of a call in which `encoding` and the table options are the text's."""
    given = {name.removeprefix("vectors_"): keywords.get(name) for name in PretrainedKeywords.__annotations__}
    return as_vectors(source, pick(LoadOptions, given | {"encoding_keyword": "vectors_encoding"}))


def load_mappable(path: File, keywords: Mapping[str, Any]) -> Model:
    """Load an index, or the word vectors of any other model."""
    model = open_model(path, options := pick(LoadOptions, keywords))
    return model if hasattr(model, "topics") else vectors_of(model, options.limit)


def as_model(source: "Model | File", options: LoadOptions) -> Model:
    """Take a call's model, or load it from its path."""
    if isinstance(source, str | os.PathLike):
        return open_model(source, options)
    if given := [name for name in options.given() if name != "encoding_keyword"]:
        raise SettingError(f"There is no setting {listing(given)} for a model that is already loaded.")
    if not hasattr(source, "losses"):
        raise InputError(f"Give a model or a path, not {type(source).__name__}. See `Vectors` and `from_gensim`.")
    return source


def as_vectors(source: "Model | File", options: LoadOptions) -> Vectors:
    """Take or load any kind of model, and return its word vectors."""
    return vectors_of(as_model(source, options), options.limit)


def vectors_of(model: Model, limit: int | None) -> Vectors:
    """Return the word vectors of a model that was loaded with this limit."""
    if isinstance(model, Vectors):
        return model
    return model.first_vectors(limit) if limit and hasattr(model, "first_vectors") else model.vectors


def open_model(name: File, options: LoadOptions) -> Model:
    """Find the file or the model that a name stands for, and read it."""
    source, limit = os.fspath(name), options.limit
    if hub.is_address(source):
        repository, inside = hub.locate(source)
        if not (repository.holds_file(inside) and (path := repository.fetch("", inside))):
            fetch = partial(repository.fetch, inside)
            if inside and not token_table.find_weights(repository.address, fetch):
                raise MissingFileError(f"{repository.address}: the repository has no such file, or model's folder.")
            return _from_table(token_table.read_model(repository.address, fetch, limit))
        beside: token_table.Fetch = partial(repository.fetch, str(PurePosixPath(inside).parent))
    else:
        path = Path(os.path.expanduser(source))
        if path.is_dir():
            return _from_table(token_table.read_model(str(path), token_table.in_folder(path), limit))
        beside = token_table.in_folder(path.parent)
    with _opened(path, options.member) as stream:
        return _read(stream, path, beside, options)


def _vectors(stored: Stored, subwords: Subwords | Pieces | None = None) -> Vectors:
    return Vectors(stored.words, Storage(stored.matrix), stored.counts, subwords=subwords)


def _from_table(table: token_table.TokenTable) -> Vectors:
    return _vectors(table.stored, Pieces(**table.pieces) if table.pieces else None)


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[Stream]:
    with open_stream(path) as stream:
        if not Archive.holds(stream):
            if member is not None:
                raise InputError(f"{path} is not a zip archive. Leave out {option_name('member')}.")
            yield stream
            return
        archive = Archive(stream)
        if archive.is_workbook:
            yield archive.rewound()
            return
        if any(name.endswith("/data.pkl") for name in archive.members):
            raise InputError(f"{path} is a PyTorch pickle, and opening one can run code. Use its safetensors file.")
        fits = [name for name in archive.members if member in (None, name)]
        fits = fits or [name for name in archive.members if PurePosixPath(name).name == member]
        if len(fits) != 1:
            problem = f"holds {len(fits)} files" if member is None else f"has no one member {member!r}"
            raise InputError(f"{path} {problem}. Choose with {option_name('member')}: {listing(archive.members)}.")
        with archive.open(fits[0]) as inner:
            yield inner


def _read(stream: Stream, path: Path, beside: token_table.Fetch, options: LoadOptions) -> Model:
    decoding, limit = options.decoding, options.limit
    match sniff(stream, path, beside, options):
        case "tensors":
            tensors = Tensors(stream)
            if native.holds_model(tensors):
                return _from_native(tensors, limit, options.tokenizer)
            return _from_table(token_table.read(tensors, beside, limit))
        case "fasttext":
            header = fasttext.read_header(stream)
            if header.is_supervised and (header.is_quantised or options.wants_classifier):
                from wordfield.classifiers.fasttext.model import FastTextClassifier

                return FastTextClassifier(fasttext.read_supervised(stream, header))
            return _from_fasttext(stream.name, fasttext.read_vectors(stream, header, decoding, limit), decoding)
        case "table":
            from wordfield.formats import vector_table

            return _vectors(vector_table.read(stream, options))
        case "word2vec-binary":
            return _vectors(word2vec.read(stream, decoding, limit))
        case "projector":
            return _vectors(projector.read(stream, path, beside, options))
        case "plain":
            return _vectors(plain.read(stream, decoding, limit))


def _from_native(tensors: Tensors, limit: int | None, tokenizer: TokenizerFunction | None) -> Model:
    try:
        header, arrays = native.read(tensors, limit)
        if not supply_function(header, tokenizer) and tokenizer:
            warn(f"{tensors.name} holds its own tokenizer, so the function was not used.")
        if header["kind"] == "vectors":
            return Vectors(**unpack(header, arrays, limit))
        if header["kind"] == "classifier":
            from wordfield.classifiers import model, packing

            return model.Classifier(**vars(packing.unpack(header, arrays, limit)))
        if header["kind"] == "index":
            from wordfield.documents.index import Index
            from wordfield.documents.packing import unpack as unpack_index

            return Index(unpack_index(header, arrays))
        from wordfield.language_model.model import KIND, LanguageModel

        if header["kind"] != KIND:
            raise native.NewerError
        return LanguageModel.unpack(header, {name: np.asarray(array) for name, array in arrays.items()})
    except native.NewerError:
        raise InputError(f"{tensors.name} was saved by a newer wordfield. Upgrade to open it.") from None
    except FAULTS as error:
        raise error if isinstance(error, DamageError) else damaged(tensors.name, error) from None


def _from_fasttext(name: str, model: fasttext.Model, decoding: Decoding) -> Vectors:
    words, matrix, _ = model.stored
    subwords = Subwords(model.buckets, model.shortest, model.longest, decoding.codec) if model.longest else None
    if subwords:
        subwords.average_into(matrix, model.encoded)
    check_finite(name, words, matrix, lambda row: f"row {row + 1:,}")
    return _vectors(without_repeats(name, model.stored), subwords)
