"""Text to score, tokenized as the model's own text was."""

from wordfield.base.errors import SettingError
from wordfield.base.progress import Progress
from wordfield.language_model.tokens import Rows, as_stream
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus
from wordfield.text.options import TextOptions
from wordfield.text.tokenizers import Tokenizer


def read_stream(
    source: Source | Corpus, tokenizer: Tokenizer, rows: dict[str, int], options: TextOptions, progress: Progress
) -> Rows:
    """Return the stream of a text that is not empty."""
    if not isinstance(source, Corpus):
        source = Corpus.read(source, options.with_tokenizer(tokenizer), progress)
    elif source.tokenizer not in (
        tokenizer,
        Tokenizer("whitespace"),
        Tokenizer("whitespace", stop_words=tokenizer.stop_words),
    ):
        raise SettingError("This Corpus was tokenized unlike the model's text. Make it with tokenizer=model.tokenizer.")
    stream = as_stream(source, rows)
    if len(stream) == 1:
        raise source.empty()
    return stream
