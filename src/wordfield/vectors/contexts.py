"""A look inside a trained model: the pairs that it learns from, and what it predicts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from wordfield.base.checks import check_integer
from wordfield.base.errors import InputError
from wordfield.formats.rows import check_answers
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.neighbours import Ranking
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.search import likeliest

if TYPE_CHECKING:
    from wordfield.vectors.vectors import Vectors


def predictor_of(vectors: "Vectors") -> Predictor:
    """Return the model's output side, or explain its absence."""
    if vectors.predictor is None:
        raise InputError(
            "These vectors have no output side. It is kept by wf.train and in the .wf files that it saves."
        )
    return vectors.predictor


def predict_context(vectors: "Vectors", word: str, topn: int) -> Ranking:
    """Rank the words by their chance of standing near one."""
    check_integer("topn", topn, 1)
    chances = predictor_of(vectors).probabilities(vectors[word], vectors.lookup.find(word))[: len(vectors)]
    check_answers(chances)
    return likeliest(vectors.words, chances, topn)


def skipgram_pairs(
    vectors: "Vectors", sentence: str | Iterable[str], window: int | str | None
) -> list[tuple[str, str]]:
    """Pair the known words as training does: unknown ones are removed first, and windows close over them."""
    reach: Any = (vectors.settings.get("window") or 5) if window is None else window
    check_integer("window", None if reach == "all" else reach, 1)
    tokens = (vectors.tokenizer or Tokenizer("whitespace"))(sentence) if isinstance(sentence, str) else list(sentence)
    if vectors.phrases:
        from wordfield.text.corpus import Corpus
        from wordfield.text.phrases import join_phrases

        joined = join_phrases(Corpus([tokens]), vectors.phrases)
        tokens = joined.spell(joined.ids)
    words = [vectors.spelling(token) for token in tokens if token in vectors]
    reach = len(words) if reach == "all" else reach
    return [
        (word, other)
        for i, word in enumerate(words)
        for other in words[max(i - reach, 0) : i] + words[i + 1 : i + 1 + reach]
    ]
