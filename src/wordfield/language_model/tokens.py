"""A model's tokens, and text as a stream of their rows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from wordfield.text.corpus import Corpus

Rows = NDArray[np.int32]

END, UNKNOWN = 0, 1  # END closes each line, and also pads the context at the start of the next.
SPECIALS = ["</s>", "<unk>"]
_MARKERS = {"<unk>": UNKNOWN} | dict.fromkeys(["<s>", "</s>", "<bos>", "<eos>", "<pad>"], END)  # As texts write them.
_MARKERS |= {marker.upper(): row for marker, row in _MARKERS.items()}


def choose_tokens(corpus: "Corpus", min_count: int) -> list[str]:
    """Return the special tokens, then the text's own from the commonest down."""
    return SPECIALS + [token for token in corpus.decode(corpus.commonest(min_count)) if token not in _MARKERS]


def rows_of(tokens: Iterable[str], rows: dict[str, int]) -> Rows:
    """Return each token's row, or UNKNOWN."""
    return np.array([_MARKERS.get(token, rows.get(token, UNKNOWN)) for token in tokens], np.int32)


def as_stream(corpus: "Corpus", rows: dict[str, int]) -> Rows:
    """Return END, then the tokens of each line that has any, each line closed by END."""
    table = rows_of(corpus.words(), rows)
    stream: Rows = np.insert(table[corpus.ids], corpus.offsets, END)
    is_end = stream == END
    return np.delete(stream, np.flatnonzero(is_end[1:] & is_end[:-1]))


def contexts_at(stream: Rows, places: NDArray[np.integer], width: int) -> Rows:
    """Return the tokens before each place, oldest first. Those of an earlier line become END."""
    nearest_first = stream[np.maximum(places[:, None] - np.arange(1, width + 1), 0)]
    nearest_first[np.logical_or.accumulate(nearest_first == END, axis=1)] = END
    return np.ascontiguousarray(nearest_first[:, ::-1])


def context_after(prompt: Rows, width: int) -> Rows:
    """Return the context (1, width) of the token that follows the start of a line."""
    return contexts_at(np.insert(prompt, 0, END), np.array([len(prompt) + 1]), width)
