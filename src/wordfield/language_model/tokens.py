"""A model's tokens, and text as a stream of their rows."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from wordfield.base.arrays import Ids
from wordfield.base.errors import InputError, SettingError, listing, option_name, warn
from wordfield.base.progress import Progress
from wordfield.text.options import TextOptions
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.sources.reader import Source
    from wordfield.text.corpus import Corpus

END, UNKNOWN = 0, 1  # END closes each line, and also pads the context at the start of the next.
SPECIALS = ["</s>", "<unk>"]
_MARKERS = {"<unk>": UNKNOWN} | dict.fromkeys(["<s>", "</s>", "<bos>", "<eos>", "<pad>"], END)  # As texts write them.
_MARKERS |= {marker.upper(): row for marker, row in _MARKERS.items()}


def choose_tokens(corpus: "Corpus", min_count: int) -> list[str]:
    """Return the special tokens, then the text's own, most frequent first."""
    tokens = [token for token in corpus.decode(corpus.commonest(min_count)) if token not in _MARKERS]
    if not tokens:
        raise InputError(f"No token occurs {min_count:,} times. Lower {option_name('min_count')}.")
    return SPECIALS + tokens


def rows_of(tokens: Iterable[str], rows: dict[str, int]) -> Ids:
    """Return each token's row, or UNKNOWN."""
    return np.array([_MARKERS.get(token, rows.get(token, UNKNOWN)) for token in tokens], np.int32)


def warn_of_unknown(tokens: list[str]) -> None:
    """Name the tokens of a prompt that the model lacks."""
    warn(f"The model does not know {listing(tokens)}, and reads each as {SPECIALS[UNKNOWN]}.")


def as_stream(corpus: "Corpus", rows: dict[str, int]) -> Ids:
    """Return END, then the tokens of each line that has any, each line closed by END."""
    table = rows_of(corpus.words(), rows)
    stream: Ids = np.insert(table[corpus.ids], corpus.offsets, END)
    is_end = stream == END
    return np.delete(stream, np.flatnonzero(is_end[1:] & is_end[:-1]))


def read_stream(
    text: "Source | Corpus", tokenizer: Tokenizer, rows: dict[str, int], options: TextOptions, progress: Progress
) -> Ids:
    """Read a text to evaluate on, tokenized as the model's own was. Refuse an empty one."""
    from wordfield.text.corpus import Corpus  # Loading a model needs no Numba.

    pretokenized = Tokenizer("whitespace"), Tokenizer("whitespace", stop_words=tokenizer.stop_words)
    if not isinstance(text, Corpus):
        text = Corpus.read(text, options.with_tokenizer(tokenizer), progress)
    elif text.tokenizer not in (tokenizer, *pretokenized):
        raise SettingError("This Corpus was tokenized unlike the model's text. Make it with tokenizer=model.tokenizer.")
    if len(stream := as_stream(text, rows)) == 1:
        raise text.empty()
    return stream
