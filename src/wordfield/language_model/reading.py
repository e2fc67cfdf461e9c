"""Text to score, cut as the model's own text was."""

from typing import Any

from wordfield.base.errors import SettingError
from wordfield.base.progress import Progress
from wordfield.language_model.tokens import Rows, as_stream
from wordfield.text.corpus import Corpus
from wordfield.text.sources import Source
from wordfield.text.tokenizers import Tokenizer


def read_stream(
    source: Source | Corpus, tokenizer: Tokenizer, rows: dict[str, int], progress: Progress, reading: dict[str, Any]
) -> Rows:
    """Return the stream of a text that is not empty."""
    if not isinstance(source, Corpus):
        source = Corpus(source, progress=progress, tokenizer=tokenizer, **reading)
    elif source.tokenizer not in (
        tokenizer,
        Tokenizer("whitespace"),
        Tokenizer("whitespace", stop_words=tokenizer.stop_words),
    ):
        raise SettingError("This Corpus was cut unlike the model's text. Make it with tokenizer=model.tokenizer.")
    stream = as_stream(source, rows)
    if len(stream) == 1:
        raise source.empty()
    return stream
