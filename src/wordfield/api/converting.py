"""Writing a model in another format, or smaller."""

import os
from pathlib import Path
from typing import Any, NotRequired, TypedDict, Unpack, get_args

from wordfield.api.loading import Model, as_model, vectors_of
from wordfield.api.outputs import check_outputs, save_finished
from wordfield.base.checks import check_choice, check_integer, pick
from wordfield.base.errors import SettingError, option_name
from wordfield.base.signatures import public
from wordfield.base.writing import File
from wordfield.formats.names import checked_outputs, output_files, output_format, source_files
from wordfield.formats.options import Dtype, Format, LoadKeywords, LoadOptions
from wordfield.vectors import shrinking
from wordfield.vectors.storage import Storage
from wordfield.vectors.vectors import Vectors


class Shrunk(TypedDict):
    """What a smaller model lost: `kept` is the share of some `answers` that stay the same."""

    bytes_before: int | None
    bytes: int
    answers: str
    kept: float
    left_out: list[str]


class Converted(TypedDict):
    """What `convert` wrote."""

    files: list[str]
    format: Format
    kind: str
    words: int
    dim: int
    shrunk: NotRequired[Shrunk]


@public
def convert(
    source: "Model | File",
    output: File,
    *,
    to: Format | None = None,
    dtype: Dtype | None = None,
    dim: int | None = None,
    **keywords: Unpack[LoadKeywords],
) -> Converted:
    """Write a model's word vectors in another format; or with `dtype` or `dim`, any model in a smaller file.

    Args:
        source: A model, or a path to load it from.
        output: The file to write.
        to: Its format, if not that of its suffix.
        dtype: Keep each number in two bytes or in one. Only a .wf file can.
        dim: Keep only so many of the vectors' strongest directions.
    """
    to = output_format(path := Path(output).expanduser(), to)
    check_integer("dim", dim, 1)
    if dtype is not None:
        check_choice("dtype", dtype, get_args(Dtype))
        if to != "native":
            raise SettingError(f"{option_name('dtype')} applies to a .wf file. The {to} format holds float32.")
    check_outputs(checked_outputs(path, to), others=[source])
    options = pick(LoadOptions, keywords)
    original: Any = as_model(source, options)
    if to != "native" or not (dtype or dim):
        original = vectors_of(original, options.limit)
    model, answers, kept, left_out = _shrink(original, dtype, dim) if dtype or dim else (original, "", 1, [])
    if options.limit:  # Which the share that is kept does not count.
        left_out = [f"any words after the first {options.limit:,}", *left_out]
    save_finished(model, path, *[to] * isinstance(model, Vectors))
    files, facts = output_files(path, to), model.info()
    result = Converted(
        files=list(map(str, files)), format=to, kind=facts["kind"], words=facts["words"], dim=facts["dim"]
    )
    if answers:
        before = _size(source_files(source)) if isinstance(source, str | os.PathLike) else None
        result["shrunk"] = Shrunk(
            bytes_before=before or None, bytes=_size(files), answers=answers, kept=kept, left_out=left_out
        )
    return result


def _shrink(model: Any, dtype: Dtype | None, dim: int | None) -> tuple[Any, str, float, list[str]]:
    """Return the smaller model, which of its answers were compared, the share kept, and the parts left out."""
    kind = model.info()["kind"]
    if kind == "vectors":
        small = shrinking.shrunk(model, dtype, dim)
        lost = ["the output vectors"] * bool(model.predictor) + ["the repeats"] * bool(model.repeats)
        return small, "words' ten nearest neighbours", shrinking.shared_neighbours(model.storage, small.storage), lost
    if kind == "index":
        from wordfield.documents import parts

        index = type(model)(parts.shrunk(model.parts, dtype, dim))
        kept = shrinking.shared_neighbours(Storage(model.parts.vectors), Storage(index.parts.vectors))
        return index, "documents' ten nearest neighbours", kept, []
    if kind == "classifier":
        from wordfield.classifiers.shrinking import shared_labels, shrunk

        if model.settings["model"] == "fasttext":
            raise SettingError("This is fastText's own classifier. `fasttext quantize` makes it smaller.")
        classifier, lost = shrunk(model, dtype, dim), ["the held-out score"] * bool(model.held_out)
        return classifier, "the labels of sentences made of its words", shared_labels(model, classifier), lost
    from wordfield.language_model import shrinking as of_language_models

    smaller, kept = of_language_models.shrunk(model, dtype, dim)
    return smaller, "the likeliest next tokens", kept, ["the validation perplexities"] * bool(model.perplexities)


def _size(files: list[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.is_file())
