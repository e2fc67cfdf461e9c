"""The passages in which a word occurs, or two do."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, tee
from typing import TypedDict

import numpy as np
import regex

from wordfield.base.errors import counted
from wordfield.base.han import has_han
from wordfield.base.progress import Note, Progress
from wordfield.sources.reader import Source
from wordfield.studies.reading import Rows, read_rows
from wordfield.text.fitting import Fitting
from wordfield.text.options import TextOptions
from wordfield.text.scripts import simplified
from wordfield.text.settings import PHRASE_JOINER
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.lookup import Lookup

Span = tuple[int, int]  # From a first token or character to just after the last.

_GAP = " … "


class Passage(TypedDict):
    """`text` is as written, `marks` are the words' spans in it, and `tokens` are what a model sees of it."""

    file: str
    row: int
    text: str
    marks: list[Span]
    tokens: list[str]
    columns: dict[str, str]


def read_fitted(source: Source, options: TextOptions, progress: Progress) -> tuple[Tokenizer, Iterator[Rows]]:
    """Return the tokenizer that training would make for a text, and its rows."""
    ahead, batches = tee(read_rows(source, options, [], progress))
    fitting = Fitting(text + "\n" for rows in ahead for text in rows.texts)
    return fitting.fit(options.make_tokenizer(progress), options, progress), batches


@dataclass(frozen=True)
class Finder:
    """Finds words among the tokens of a model with this tokenizer and these phrases."""

    tokenizer: Tokenizer
    phrases: Sequence[tuple[str, str]]
    width: int  # Tokens to show on each side.
    window: int | None  # How far apart two words may be.

    def find(self, batches: Iterable[Rows], words: list[str], count: int | None, progress: Progress) -> list[Passage]:
        """Return a passage for each row that has all the words; or `count` of them, spread evenly over the text."""
        lookup = Lookup([], self.tokenizer, bool(self.phrases))
        queries = self._joined([lookup.tokens(word) for word in words])
        for word in (word for word, query in zip(words, queries, strict=True) if not query):
            raise lookup.unknown(word)
        kept, total, step = [], 0, 1
        for rows in batches:
            for i, tokens, spans in self._matches(rows, queries):
                if total % step == 0:
                    kept.append(self._passage(rows, i, tokens, spans))
                total += 1
                if count and len(kept) == 4 * count:  # Thin them out, so that memory stays bounded.
                    kept, step = kept[::2], 2 * step
        if count and len(kept) > count:
            kept = [kept[i] for i in np.linspace(0, len(kept) - 1, count).round().astype(int)]
        shown = f" Here are {len(kept):,}, spread evenly." * (len(kept) < total)
        progress(Note(f"Found {' with '.join(map(repr, words))} in {counted(total, 'row')}.{shown}"))
        return kept

    def _joined(self, lines: list[list[str]]) -> list[list[str]]:
        if not (self.phrases and any(lines)):
            return lines
        from wordfield.text.corpus import Corpus
        from wordfield.text.phrases import join_phrases

        return list(join_phrases(Corpus(lines), self.phrases).lines())

    def _matches(self, rows: Rows, queries: list[list[str]]) -> Iterator[tuple[int, list[str], list[Span]]]:
        """Tokenize only the rows that have the words' letters. A Chinese word is found in either script."""
        is_chinese = self.tokenizer.name == "words" and any(has_han(one[0]) and "".join(one)[1:] for one in queries)
        fold = simplified if is_chinese else list
        likely, plain = list(range(len(rows.texts))), fold(map(self.tokenizer.normalize, rows.texts))
        for first, *_ in queries if self.tokenizer.name != "function" else ():
            parts = fold(max(one.replace(PHRASE_JOINER, " ").split() or [one], key=len) for one in self._written(first))
            likely = [i for i in likely if any(part in plain[i] for part in parts)]
        queries = list(map(fold, queries))
        for i, tokens in zip(likely, self._joined([self.tokenizer(rows.texts[i]) for i in likely]), strict=True):
            if spans := self._closest([_occurrences(fold(tokens), query) for query in queries]):
                yield i, tokens, spans

    def _written(self, token: str) -> list[str]:
        """Return how the text may have a token: as it is, or as one of its aliases."""
        return [token, *self._aliases.get(token, ())]

    @cached_property
    def _aliases(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for alias, _ in self.tokenizer.aliases:
            found.setdefault("".join(self.tokenizer(alias)), []).append(self.tokenizer.normalize(alias))
        return found

    def _closest(self, occurrences: list[list[Span]]) -> list[Span]:
        if len(occurrences) == 1:
            return occurrences[0][:1]
        marked = sorted((span, word) for word, spans in enumerate(occurrences) for span in spans)
        pairs = [[a, b] for (a, one), (b, other) in pairwise(marked) if one != other and a[1] <= b[0]]
        closest = min(pairs, key=lambda pair: pair[1][0] - pair[0][1], default=[])
        return [] if closest and self.window and closest[1][0] - closest[0][1] >= self.window else closest

    def _passage(self, rows: Rows, i: int, tokens: list[str], spans: list[Span]) -> Passage:
        # A function's tokens, such as stems, may be nowhere in the text.
        text = " ".join(tokens) if self.tokenizer.name == "function" else rows.texts[i]
        places = self._places(text, tokens[: spans[-1][1] + self.width])
        parts = [(max(start - self.width, 0), min(end + self.width, len(tokens))) for start, end in spans]
        if parts[0][1] >= parts[-1][0]:
            parts = [(parts[0][0], parts[-1][1])]
        shown, marks = "", []
        for first, last in parts:
            start, end = places[first][0] * (first > 0), places[last - 1][1] if last < len(tokens) else len(text)
            shown += _GAP * bool(shown)
            shift = len(shown) - start
            marks += [(places[a][0] + shift, places[b - 1][1] + shift) for a, b in spans if first <= a < last]
            shown += text[start:end]
        return {
            "file": rows.file,
            "row": rows.first + i,
            "text": shown,
            "marks": marks,
            "tokens": [token for first, last in parts for token in tokens[first:last]],
            "columns": {str(name): cells[i] for name, cells in rows.cells.items()},
        }

    def _places(self, text: str, tokens: list[str]) -> list[Span]:
        """Return where each token stands in the text as it was written."""
        plain, places = self.tokenizer.normalize(text), [(0, 0)]
        for token in tokens:
            end = places[-1][1]
            found = filter(None, (self._place(plain, written, end) for written in self._written(token)))
            places.append(min(found, key=lambda span: (span[0], -span[1]), default=(end, end)))
        if text.isascii():
            return places[1:]
        origins = [one.start() for one in regex.finditer(r"\X", text) for _ in self.tokenizer.normalize(one[0])]
        origins += [len(text)] * (len(plain) + 1 - len(origins))
        return [(origins[start], origins[end]) for start, end in places[1:]]

    def _place(self, text: str, token: str, end: int) -> Span | None:
        """Find a token's parts in turn, but not inside a stop word that was dropped before them."""
        starts = []
        for part in token.replace(PHRASE_JOINER, " ").split() or [token]:
            first = found = text.find(part, end)
            if first < 0:
                return None
            while self.tokenizer.stop_words and found >= 0 and _is_inside_word(text, found, found + len(part)):
                found = text.find(part, found + 1)
            starts.append(first if found < 0 else found)
            end = starts[-1] + len(part)
        return starts[0], end


def _is_inside_word(text: str, start: int, end: int) -> bool:
    return any(letter.lower() != letter.upper() for letter in text[max(start - 1, 0) : start] + text[end : end + 1])


def _occurrences(tokens: list[str], query: list[str]) -> list[Span]:
    """Find a run of tokens, or for Chinese the one token that they make in a sentence."""
    whole, size = "".join(query) if has_han(query[0]) else None, len(query)
    spans = ((i, i + (1 if token == whole else size)) for i, token in enumerate(tokens) if token in (query[0], whole))
    return [(start, end) for start, end in spans if tokens[start:end] in (query, [whole])]
