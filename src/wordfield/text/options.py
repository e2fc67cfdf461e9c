"""How to read and tokenize text."""

from dataclasses import dataclass, replace
from typing import Any, TypedDict

from wordfield.base.progress import Progress
from wordfield.sources.options import EventKeywords, ReadOptions
from wordfield.sources.word_lists import WordList, read_dictionary, read_stop_words
from wordfield.text.settings import TokenizerName
from wordfield.text.tokenizers import Tokenizer


class TokenizerKeywords(TypedDict, total=False):
    """How to tokenize.

    Args:
        tokenizer: A name, or a model's own. By default `words`, while token lists and ids stay as they are.
        keep_case: Do not put words in lower case.
        dictionary: Terms to keep whole: a file, a list, or a mapping to their frequencies.
        stop_words: Words to drop: a file or a list.
    """

    tokenizer: TokenizerName | Tokenizer | None
    keep_case: bool | None
    dictionary: WordList | None
    stop_words: WordList | None


class TextKeywords(TokenizerKeywords, EventKeywords):
    """The keywords of a function that learns from text."""


class CorpusKeywords(TextKeywords, total=False):
    """What a corpus keeps.

    Args:
        punctuation: Let `words` keep punctuation and emoji, as it does for a language model.
    """

    punctuation: bool | None


@dataclass(frozen=True)
class TextOptions(ReadOptions):
    """`ReadOptions`, with the keywords above."""

    tokenizer: TokenizerName | Tokenizer | None = None
    keep_case: bool | None = None
    dictionary: WordList | None = None
    stop_words: WordList | None = None
    punctuation: bool | None = None

    def make_tokenizer(self, progress: Progress) -> Tokenizer:
        """Return the tokenizer, changed by the other options."""
        start = self.tokenizer or ("words" if self.group_by is None else "whitespace")
        chosen = start if isinstance(start, Tokenizer) else Tokenizer(start)
        are_ids = chosen.name == "whitespace"
        changes: dict[str, Any] = {
            "keep_case": None if self.keep_case is None else bool(self.keep_case),
            "punctuation": self.punctuation and chosen.name == "words",
            "dictionary": None if self.dictionary is None else read_dictionary(self.dictionary, progress),
            "stop_words": None if self.stop_words is None else read_stop_words(self.stop_words, are_ids, progress),
        }
        changes = {name: value for name, value in changes.items() if value not in (None, getattr(chosen, name))}
        return replace(chosen, **changes) if changes else chosen  # A model's own has its dictionary compiled already.

    def with_tokenizer(self, tokenizer: Tokenizer) -> "TextOptions":
        """Return the same options for reading, with exactly this tokenizer."""
        return replace(self, tokenizer=tokenizer, keep_case=None, dictionary=None, stop_words=None, punctuation=None)
