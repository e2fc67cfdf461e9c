"""How to read and tokenize text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from wordfield.base.errors import SettingError, option_name
from wordfield.base.progress import Progress
from wordfield.sources.options import EventKeywords, ReadOptions
from wordfield.sources.word_lists import WordList, read_dictionary, read_stop_words
from wordfield.text.functions import function_name
from wordfield.text.settings import Language, TokenizerFunction, TokenizerName
from wordfield.text.tokenizers import VERSION, Tokenizer


class TokenizerKeywords(TypedDict, total=False):
    """How to tokenize.

    Args:
        tokenizer: A name, a model's own, or a function from a text to its tokens. By default `words`, while token
            lists and ids stay as they are.
        language: Which of `chinese`, `japanese` and `thai` to segment. By default it is detected.
        keep_case: Do not put words in lower case.
        dictionary: Terms to keep whole: a file, a list, or a mapping to their frequencies or their aliases.
        stop_words: Words to drop: a file or a list.
    """

    tokenizer: TokenizerName | Tokenizer | TokenizerFunction | None
    language: Language | Sequence[Language] | None
    keep_case: bool | None
    dictionary: WordList | None
    stop_words: WordList | None


class TextKeywords(TokenizerKeywords, EventKeywords, total=False):
    """The keywords of a function that learns from text.

    Args:
        new_words: Find the Chinese words that jieba lacks, such as names. On by default, unless punctuation is kept.
    """

    new_words: bool | None


class CorpusKeywords(TextKeywords, total=False):
    """What a corpus keeps.

    Args:
        punctuation: Let `words` keep punctuation and emoji, as it does for a language model.
    """

    punctuation: bool | None


@dataclass(frozen=True)
class TextOptions(ReadOptions):
    """`ReadOptions`, with the keywords above."""

    tokenizer: TokenizerName | Tokenizer | TokenizerFunction | None = None
    language: Language | Sequence[Language] | None = None
    new_words: bool | None = None
    keep_case: bool | None = None
    dictionary: WordList | None = None
    stop_words: WordList | None = None
    punctuation: bool | None = None
    fitted: Tokenizer | None = None  # What the options above came to for a whole text, when a part of it is read.

    def make_tokenizer(self, progress: Progress) -> Tokenizer:
        """Return the tokenizer, changed by the other options."""
        if self.fitted:
            return self.fitted
        chosen = self._chosen_tokenizer()
        are_ids = chosen.name == "whitespace"
        if self.language and chosen.name != "words":
            raise SettingError(f"{option_name('language')} applies only to the tokenizer `words`.")
        if self.new_words and (chosen.name != "words" or chosen is self.tokenizer):
            raise SettingError(f"{option_name('new_words')} applies only to the tokenizer `words`, and no model's own.")
        if self.dictionary is not None and chosen.name == "function":
            raise SettingError(f"A function does its own tokenizing. Leave out {option_name('dictionary')}.")
        terms, aliases = (None, None) if self.dictionary is None else read_dictionary(self.dictionary, progress)
        languages = [self.language] if isinstance(self.language, str) else self.language
        changes: dict[str, Any] = {
            "keep_case": None if self.keep_case is None else bool(self.keep_case),
            "punctuation": self.punctuation and chosen.name == "words",
            "dictionary": terms,
            "aliases": aliases,
            "languages": tuple(sorted(set(languages))) if languages else None,
            "stop_words": None if self.stop_words is None else read_stop_words(self.stop_words, are_ids, progress),
        }
        changes = {name: value for name, value in changes.items() if value not in (None, getattr(chosen, name))}
        if "languages" in changes:  # An old model's knows only Chinese.
            changes["version"] = VERSION
        return replace(chosen, **changes) if changes else chosen  # A model's own has its dictionary compiled already.

    def _chosen_tokenizer(self) -> Tokenizer:
        chosen = self.tokenizer or ("words" if self.group_by is None else "whitespace")
        if isinstance(chosen, Tokenizer):
            return chosen
        if callable(chosen):
            return Tokenizer("function", function_name=function_name(chosen), function=chosen)
        return Tokenizer(chosen)

    def with_tokenizer(self, tokenizer: Tokenizer) -> "TextOptions":
        """Return the same options for reading, with exactly this tokenizer."""
        changes: dict[str, Any] = dict.fromkeys([*TokenizerKeywords.__annotations__, "new_words", "punctuation"])
        changes["tokenizer"] = tokenizer
        return replace(self, **changes)
