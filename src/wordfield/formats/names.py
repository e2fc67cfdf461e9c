"""The formats that vectors can be saved in, and the suffixes that stand for them."""

from pathlib import Path
from typing import Literal, get_args

from wordfield.base.checks import check_choice

Format = Literal["native", "word2vec-binary", "word2vec-text"]

_SUFFIXES: dict[str, Format] = {".bin": "word2vec-binary", ".txt": "word2vec-text", ".vec": "word2vec-text"}


def output_format(path: Path, to: Format | None) -> Format:
    """Return the format asked for, or else the one that the path's suffix stands for."""
    if to is None:
        return _SUFFIXES.get(path.suffix.lower(), "native")
    check_choice("to", to, get_args(Format))
    return to
