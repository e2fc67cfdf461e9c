"""Which words go on a map."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wordfield.base.errors import SettingError, counted, option_name
from wordfield.base.limits import MAX_MAP_WORDS
from wordfield.plotting.commonness import Order, by_commonness
from wordfield.plotting.settings import NEIGHBOURS, PICTURE_WORDS, Settings
from wordfield.vectors.vectors import Vectors

Pair = str | Sequence[str]  # "man:woman" or ("man", "woman")


@dataclass(frozen=True)
class Selection:
    """The given words come first, then their neighbours, then the most frequent words."""

    words: list[str]
    given: int
    pairs: list[tuple[int, int]]
    description: str
    order: Order  # Of all the model's words.


def select(vectors: Vectors, words: Iterable[str], pairs: Iterable[Pair], settings: Settings, top: int) -> Selection:
    """Gather the words. With none given, take the `top` most frequent unless the settings name a number."""
    top = min(top, settings.max_words or top)
    ends = [[_stored_form(vectors, word) for word in split_pair(vectors, pair)] for pair in pairs]
    asked = list(dict.fromkeys(_stored_form(vectors, word) for word in words))
    given = list(dict.fromkeys(asked + [word for pair in ends for word in pair]))
    each = settings.neighbours
    if each is None:  # As many as can still be labelled.
        each = min(NEIGHBOURS, max(min(top, PICTURE_WORDS) // len(asked) - 1, 0)) if asked else 0
    centres = [word for word in (asked if settings.neighbours is None else given) if each and vectors[word].any()]
    _check_size(min(len(given) + len(centres) * each, len(vectors)))  # Before a long search.
    rankings = vectors.most_similar_many(centres, topn=each) if centres else []
    near = [word for ranking in rankings for word, _ in ranking]
    order = by_commonness(vectors)
    common = [vectors.words[row] for row in order.rows[: settings.top or (0 if given else top)].tolist()]

    indices = {word: i for i, word in enumerate(dict.fromkeys(given + near + common))}
    _check_size(len(indices))
    parts = [counted(len(given), "word")] if given else []
    if near:
        parts.append("nearest neighbours")
    if common:
        parts.append(order.describe(len(common)))
    description = " with ".join(filter(None, [parts[0], " and ".join(parts[1:])]))
    return Selection(list(indices), len(given), [(indices[a], indices[b]) for a, b in ends], description, order)


def split_pair(vectors: Vectors, pair: Pair) -> tuple[str, str]:
    """Return a pair's two words. Of several colons, the one between known words is the separator."""
    if isinstance(pair, str):
        splits = [(pair[: colon.start()].strip(), pair[colon.end() :].strip()) for colon in re.finditer("[:：]", pair)]
        if splits := [split for split in splits if all(split)]:
            return max(splits, key=lambda two: sum(vectors.lookup.find_in_any_case(word) is not None for word in two))
    elif isinstance(pair, Iterable) and len(words := tuple(pair)) == 2:
        return words[0], words[1]
    raise SettingError(f"Each {option_name('pair')} is two words, as in 'man:woman', not {pair!r}.")


def _check_size(words: int) -> None:
    if words > MAX_MAP_WORDS:
        raise SettingError(
            f"A map holds {MAX_MAP_WORDS:,} words at most. "
            f"Give fewer, or lower {option_name('top')} or {option_name('neighbours')}."
        )


def _stored_form(vectors: Vectors, word: str) -> str:
    vectors[[word]]  # Refuses a word that has no vector.
    return vectors.normalize(word)
