"""A model's tokens, and text as a stream of their rows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Ids
from wordfield.base.errors import InputError, SettingError, option_name
from wordfield.base.progress import Progress
from wordfield.text.options import TextOptions
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.sources.reader import Source
    from wordfield.text.corpus import Corpus

Positions = NDArray[np.integer]

END, UNKNOWN = 0, 1  # END closes each line, and also pads the context at the start of the next.
SPECIALS = ["</s>", "<unk>"]
_MARKERS = {"<unk>": UNKNOWN} | dict.fromkeys(["<s>", "</s>", "<bos>", "<eos>", "<pad>"], END)  # As texts write them.
_MARKERS |= {marker.upper(): row for marker, row in _MARKERS.items()}


class Examples(NamedTuple):
    """The tokens to predict, as positions in a stream."""

    stream: Ids
    positions: Positions

    @classmethod
    def all_of(cls, stream: Ids) -> "Examples":
        """Take every token after the opening END."""
        return cls(stream, np.arange(1, len(stream), dtype=np.min_scalar_type(-len(stream) - 1000)))


def choose_tokens(corpus: "Corpus", min_count: int) -> list[str]:
    """Return the special tokens, then the text's own, most frequent first."""
    tokens = [token for token in corpus.decode(corpus.commonest(min_count)) if token not in _MARKERS]
    if not tokens:
        raise InputError(f"No token occurs {min_count:,} times. Lower {option_name('min_count')}.")
    return SPECIALS + tokens


def rows_of(tokens: Iterable[str], rows: dict[str, int]) -> Ids:
    """Return each token's row, or UNKNOWN."""
    return np.array([_MARKERS.get(token, rows.get(token, UNKNOWN)) for token in tokens], np.int32)


def as_stream(corpus: "Corpus", rows: dict[str, int]) -> Ids:
    """Return END, then the tokens of each line that has any, each line closed by END."""
    table = rows_of(corpus.words(), rows)
    stream: Ids = np.insert(table[corpus.ids], corpus.offsets, END)
    is_end = stream == END
    return np.delete(stream, np.flatnonzero(is_end[1:] & is_end[:-1]))


def read_examples(
    text: "Source | Corpus", tokenizer: Tokenizer, rows: dict[str, int], options: TextOptions, progress: Progress
) -> Examples:
    """Read a text to evaluate on, tokenized as the model's own was. Refuse an empty one."""
    from wordfield.text.corpus import Corpus  # Loading a model needs no Numba.

    pretokenized = Tokenizer("whitespace"), Tokenizer("whitespace", stop_words=tokenizer.stop_words)
    if not isinstance(text, Corpus):
        text = Corpus.read(text, options.with_tokenizer(tokenizer), progress)
    elif text.tokenizer not in (tokenizer, *pretokenized):
        raise SettingError("This Corpus was tokenized unlike the model's text. Make it with tokenizer=model.tokenizer.")
    if len(stream := as_stream(text, rows)) == 1:
        raise text.empty()
    return Examples.all_of(stream)


def contexts_at(stream: Ids, positions: Positions, width: int) -> Ids:
    """Return the tokens before each position, oldest first. Those of an earlier line become END."""
    nearest_first = stream[np.maximum(positions[:, None] - np.arange(1, width + 1), 0)]
    nearest_first[np.logical_or.accumulate(nearest_first == END, axis=1)] = END
    return np.ascontiguousarray(nearest_first[:, ::-1])


def context_after(prompt: Ids, width: int) -> Ids:
    """Return the context (1, width) of the token that follows the start of a line."""
    return contexts_at(np.insert(prompt, 0, END), np.array([len(prompt) + 1]), width)
