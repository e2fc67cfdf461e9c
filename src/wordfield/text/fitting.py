"""Fitting the tokenizer `words` to a text, from its beginning: its languages, and its own Chinese words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, cast

from wordfield.base.errors import InputError, counted, option_name, warn
from wordfield.base.progress import Note, Progress
from wordfield.sources.reader import Piece
from wordfield.text.languages import LETTERS, LIBRARIES, MIN_SHARE, check_segmentable, script_shares, unsegmented
from wordfield.text.options import TextOptions
from wordfield.text.patterns import find_all, pattern
from wordfield.text.scripts import simplified, to_traditional
from wordfield.text.settings import Language
from wordfield.text.tokenizers import Tokenizer

if TYPE_CHECKING:
    from wordfield.text.new_words import NewWord

_LANGUAGE_CHARACTERS = 1 << 19  # No more than the encoder waits for anyway.
_NEW_WORD_CHARACTERS = 1 << 22
_EXCERPTS, _EXCERPT_CHARACTERS = 100, 200
_MAY_BE_UNSPACED = r"[\u0e00-\u1dff\u3040-\uabff\uff66-\uff9f]"
_MAX_WORD_LETTERS = {"chinese": 3.5, "japanese": 3.5, "thai": 7}  # On average. Longer runs are clauses.
_MIN_SPACES = 3
_MIN_NOTED_SHARE = 0.02


class Fitting:
    """Reads ahead in a text, and makes the tokenizer for it. `pieces` then still has the whole text."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._rest = iter(pieces)
        self._read: list[Piece] = []
        self.new_words: list[NewWord] = []
        self.was_segmented = False  # Whether they are the words of segmented Chinese.

    def pieces(self) -> Iterator[Piece]:
        """Return the text from its start."""
        read, self._read = self._read, []
        return chain(iter(read), self._rest)

    def fit(self, tokenizer: Tokenizer, options: TextOptions, progress: Progress) -> Tokenizer:
        """Return the tokenizer with what the text shows. A model's own stays as it is, so that its words do."""
        if tokenizer.name != "words" or options.fitted or isinstance(options.tokenizer, Tokenizer):
            return tokenizer
        excerpts = _excerpts(self._beginning(_LANGUAGE_CHARACTERS))
        if not _may_be_unspaced(excerpts):
            return tokenizer
        shares = script_shares(excerpts)
        present = tokenizer.languages or [name for name, share in shares.items() if share >= MIN_SHARE]
        check_segmentable(present)
        if list(present) not in ([], ["chinese"]):
            tokenizer = replace(tokenizer, languages=cast(tuple[Language, ...], tuple(present)))
        finds_words = not options.punctuation if options.new_words is None else options.new_words
        for language in present:
            is_segmented = _is_segmented(excerpts, language)
            if language == "chinese" and finds_words:
                tokenizer = self._with_new_words(tokenizer, is_segmented, progress)
            elif is_segmented and _splits_again(tokenizer, excerpts, language):
                warn(
                    f"This {language.title()} has spaces between its words already, and some were split further. "
                    f"To keep them, set {option_name('tokenizer', 'whitespace')}."
                )
        return tokenizer

    def _beginning(self, size: int) -> str:
        """Read up to so many characters, or to a list of tokens, which may be gone after the next is read."""
        read = sum(map(len, self._read))
        while read < size and not (self._read and isinstance(self._read[-1], list)):
            if (piece := next(self._rest, None)) is None:
                break
            self._read.append(piece)
            read += len(piece)
        return "".join(piece[:size] for piece in self._read if isinstance(piece, str))[:size]

    def _with_new_words(self, tokenizer: Tokenizer, is_segmented: bool, progress: Progress) -> Tokenizer:
        from wordfield.text.new_words import find_new_words, words_as_written

        text = self._beginning(_NEW_WORD_CHARACTERS)
        listed = set(simplified(term for term, _ in tokenizer.dictionary))
        found = (words_as_written if is_segmented else find_new_words)(text)
        self.new_words = [one for one in found if one.word not in listed]
        self.was_segmented = is_segmented and bool(self.new_words)
        words = (one.word if one.word in text else to_traditional(one.word) for one in self.new_words[:5])
        examples = ", such as " + ", ".join(words)
        if self.new_words and is_segmented:
            message = "This Chinese has spaces between its words already, so those were kept"
            progress(Note(f"{message}{examples}. To keep case and punctuation too, set", {"tokenizer": "whitespace"}))
        elif self.new_words:
            progress(Note(f"Found {counted(len(self.new_words), 'new word')}{examples}."))
        return replace(tokenizer, new_words=tuple(sorted((one.word, one.frequency) for one in self.new_words)))


def tokenizer_for(texts: Iterable[str], options: TextOptions, progress: Progress) -> Tokenizer:
    """Make the tokenizer for a classifier's or an index's texts."""
    fitting = Fitting(text + "\n" for text in texts)
    return fitting.fit(options.make_tokenizer(progress), replace(options, new_words=False), progress)


def explain_segmenting(sample: list[str], tokenizer: Tokenizer, progress: Progress) -> None:
    """Given tokens from all over a text, say what segmented them, and warn or stop if nothing did."""
    if not _may_be_unspaced(text := " ".join(sample)):
        return
    for name, share in script_shares(text).items():
        if share < _MIN_NOTED_SHARE:
            continue
        if tokenizer.name != "words":
            _warn_of_clauses(sample, name)
        elif name in tokenizer.languages or (name == "chinese" and "japanese" not in tokenizer.languages):
            done = f"{name.title()} was segmented into words with {LIBRARIES[name]}."
            progress(Note(f"{done} For characters, set", {"tokenizer": "han"}) if name == "chinese" else Note(done))
        elif share >= MIN_SHARE and not tokenizer.languages and tokenizer.version > 1:
            raise InputError(unsegmented(name))
        else:
            warn(unsegmented(name))


def _warn_of_clauses(sample: list[str], language: str) -> None:
    if language not in LETTERS:
        return
    letters = [len(found) for token in sample if (found := find_all(LETTERS[language], token))]
    if sum(letters) > 1.5 * _MAX_WORD_LETTERS[language] * len(letters):
        warn(
            f"This {language.title()} has no spaces between its words, so whole clauses became tokens. "
            f"For words, set {option_name('tokenizer', 'words')}; "
            f"for characters, {option_name('tokenizer', 'han' if language == 'chinese' else 'chars')}."
        )


def _may_be_unspaced(text: str) -> bool:
    return not text.isascii() and pattern(_MAY_BE_UNSPACED).search(text) is not None


def _excerpts(text: str) -> str:
    """Take short parts, evenly spaced."""
    step = max(len(text) // _EXCERPTS, _EXCERPT_CHARACTERS)
    return "".join(text[start : start + _EXCERPT_CHARACTERS] for start in range(0, len(text), step))


def _is_segmented(text: str, language: str) -> bool:
    """Whether the runs of its letters are as short as words, and mostly have only a space before the next."""
    letter = LETTERS[language]
    runs = pattern(rf"({letter}+)([ \t\u3000]+(?={letter}))?").findall(text)
    spaces = sum(bool(space) for _, space in runs)
    is_short = sum(len(run) for run, _ in runs) < _MAX_WORD_LETTERS[language] * len(runs)
    return is_short and spaces >= max(len(runs) / 2, _MIN_SPACES)


def _splits_again(tokenizer: Tokenizer, text: str, language: str) -> bool:
    runs = set(find_all(f"{LETTERS[language]}+", text))
    return len(tokenizer(" ".join(runs))) > len(runs)
