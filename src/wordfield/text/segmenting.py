"""Chinese word segmentation with jieba, which takes the likeliest path by the frequencies of its words."""

from collections.abc import Callable, Mapping

# For a term that jieba lacks. A frequency just high enough to keep it whole alone would lose it to its neighbours.
_NEW_TERM_FREQUENCY = 20_000


def segmenter(terms: Mapping[str, int | None]) -> Callable[[str], list[str]]:
    """Return a function that segments a run of Chinese characters, given the user's terms and their frequencies."""
    import rjieba  # Loads its dictionary, which only Chinese text should wait for.

    jieba = rjieba.Jieba() if terms else rjieba  # The module's own one is shared by the whole process.
    for term in sorted(terms, key=len):  # A term must outweigh those inside it.
        given = terms[term]
        minimum = jieba.suggest_freq(term) if jieba.has_word(term) else _NEW_TERM_FREQUENCY
        jieba.add_word(term, 0 if given == 0 else max(given or 0, minimum), None)  # In jieba's files, 0 removes a word.
    return jieba.cut
