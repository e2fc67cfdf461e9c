"""`load`: the model that a file holds."""

import os
from pathlib import Path

from wordfield.base.reading import explained
from wordfield.formats import native
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.vectors import Vectors


def load(path: str | os.PathLike[str]) -> Vectors:
    """Open a `.wf` file. Its matrix is mapped, so even a large one opens at once."""
    path = Path(path).expanduser()
    with explained(path):
        header, arrays = native.read(path)
    try:
        return Vectors(
            native.unpack_words(arrays["words"]),
            arrays["matrix"],
            arrays.get("counts"),
            tokenizer=Tokenizer(**header["tokenizer"]) if header["tokenizer"] else None,
            settings=header["settings"],
            losses=header["losses"],
        )
    except (ValueError, KeyError, TypeError) as error:
        raise native.damaged(path, error) from None
