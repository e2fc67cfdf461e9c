"""`load`: the model in any file, folder or hub repository."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, TypeAlias

from wordfield.base.checks import check_integer, spelled
from wordfield.base.decoding import Decoding
from wordfield.base.errors import InputError, MissingFileError, SettingError, listing
from wordfield.base.peers import explains_keywords, refuse_keywords
from wordfield.base.reading import Archive, Stream, open_stream
from wordfield.formats import fasttext, hub, native, plain, projector, spreadsheet, token_table, word2vec
from wordfield.formats.rows import check_finite, without_repeats
from wordfield.formats.sniffing import sniff
from wordfield.formats.tensors import FAULTS, DamageError, Tensors, damaged
from wordfield.vectors.storage import unpack
from wordfield.vectors.subwords import Subwords
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.classifiers.model import Classifier
    from wordfield.language_model.model import LanguageModel

Model: TypeAlias = "Vectors | LanguageModel | Classifier"


@explains_keywords()
def load(
    path: str | os.PathLike[str],
    *,
    limit: int | None = None,
    member: str | None = None,
    encoding: str = Decoding.encoding,
    encoding_errors: str = Decoding.errors,
) -> Model:
    """Open word vectors or a model. The format is told from the content, and nothing in a file is ever run.

    Args:
        path: A file, a model's folder, or `hf://owner/repo[/file]`.
        limit: Read only this many word vectors, which in most files are the commonest words.
        member: The file to read in a zip archive that holds several.
        encoding: The encoding of the words.
        encoding_errors: What to do with bytes that do not decode, as in `bytes.decode`.
    """
    return open_model(os.fspath(path), limit, member, Decoding(encoding, encoding_errors))


def as_model(source: "Model | str | os.PathLike[str]", loading: Mapping[str, Any], option: str = "encoding") -> Model:
    """Take a call's model, or open its path with the keywords of `load`, among which `option` is the encoding."""
    defaults = {"limit": None, "member": None, option: Decoding.encoding, f"{option}_errors": Decoding.errors}
    refuse_keywords(loading, defaults)
    if isinstance(source, str | os.PathLike):
        limit, member, encoding, errors = (loading.get(name, default) for name, default in defaults.items())
        return open_model(os.fspath(source), limit, member, Decoding(encoding, errors, option))
    if changed := [name for name, value in loading.items() if value != defaults[name]]:
        raise SettingError(f"There is no setting {listing(changed)} for a model that is already loaded.")
    return source if hasattr(source, "losses") else vectors_of(source)


def vectors_of(model: object) -> Vectors:
    """Return the word vectors of any kind of model."""
    vectors = getattr(model, "vectors", model)
    if not isinstance(vectors, Vectors):
        raise InputError(f"Give a model or a path, not {type(model).__name__}. See `Vectors` and `from_gensim`.")
    return vectors


def open_model(source: str, limit: int | None, member: str | None, decoding: Decoding) -> Model:
    """Find the file or the model that a name stands for, and read it."""
    check_integer("limit", limit, 1)
    if hub.is_address(source):
        repository, file = hub.parse(source)
        if not file:
            return Vectors(*token_table.read_model(source.rstrip("/"), repository.fetch, limit))
        if (path := repository.fetch(file)) is None:
            raise MissingFileError(f"{source}: the repository has no such file.")
        beside: token_table.Fetch = lambda name: repository.fetch(str(PurePosixPath(file).with_name(name)))  # noqa: E731
    else:
        path = Path(os.path.expanduser(source))
        if path.is_dir():
            return Vectors(*token_table.read_model(str(path), token_table.in_folder(path), limit))
        beside = token_table.in_folder(path.parent)
    with _opened(path, member) as stream:
        return _read(stream, path, beside, decoding, limit)


@contextmanager
def _opened(path: Path, member: str | None) -> Iterator[Stream]:
    with open_stream(path) as stream:
        if not Archive.holds(stream):
            if member is not None:
                raise InputError(f"{path} is not a zip archive. Leave out {spelled('member')}.")
            yield stream
            return
        archive = Archive(stream)
        if any(name.endswith("/data.pkl") for name in archive.members):
            raise InputError(f"{path} is a PyTorch pickle, and opening one can run code. Use its safetensors file.")
        fits = [name for name in archive.members if member in (None, name)]
        fits = fits or [name for name in archive.members if PurePosixPath(name).name == member]
        if len(fits) != 1:
            problem = f"holds {len(fits)} files" if member is None else f"has no one member {member!r}"
            raise InputError(f"{path} {problem}. Choose with {spelled('member')}: {listing(archive.members)}.")
        with archive.open(fits[0]) as inner:
            yield inner


def _read(stream: Stream, path: Path, beside: token_table.Fetch, decoding: Decoding, limit: int | None) -> Model:
    match sniff(stream, path, decoding):
        case "tensors":
            tensors = Tensors(stream)
            if native.holds_model(tensors):
                return _from_native(tensors, limit)
            return Vectors(*token_table.read(tensors, beside, limit))
        case "fasttext":
            return _from_fasttext(stream.name, fasttext.read(stream, decoding, limit), decoding)
        case "parquet":
            from wordfield.formats import parquet

            return Vectors(*parquet.read(stream, limit))
        case "word2vec-binary":
            return Vectors(*word2vec.read(stream, decoding, limit))
        case "projector":
            return Vectors(*projector.read(stream, path, decoding, limit))
        case "spreadsheet":
            return Vectors(*spreadsheet.read(stream, decoding, limit))
        case "plain":
            return Vectors(*plain.read(stream, decoding, limit))


def _from_native(tensors: Tensors, limit: int | None) -> Model:
    try:
        header = native.read_header(tensors)
        if header["kind"] == "vectors":
            return Vectors(**unpack(header, tensors, limit))
        if header["kind"] == "classifier":
            from wordfield.classifiers import storage

            return storage.unpack(header, tensors, limit)
        from wordfield.language_model.model import KIND, LanguageModel

        if header["kind"] != KIND:
            raise native.NewerError
        model = LanguageModel.unpack(header, tensors)
        return model if limit is None else model.first_vectors(limit)
    except native.NewerError:
        raise InputError(f"{tensors.name} was saved by a newer wordfield. Upgrade to open it.") from None
    except FAULTS as error:
        raise error if isinstance(error, DamageError) else damaged(tensors.name, error) from None


def _from_fasttext(name: str, model: fasttext.Model, decoding: Decoding) -> Vectors:
    words, matrix, _ = model.stored
    subwords = Subwords(model.buckets, model.shortest, model.longest, decoding.codec) if model.longest else None
    if subwords:
        subwords.average_into(matrix, model.spellings)
    check_finite(name, words, matrix, lambda row: f"row {row + 1:,}")
    return Vectors(*without_repeats(name, model.stored), subwords=subwords)
