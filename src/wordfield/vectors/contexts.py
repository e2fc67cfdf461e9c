"""A look inside a trained model: the pairs that it learns from, and what it predicts."""

from collections.abc import Iterable
from typing import Any

from wordfield.base.checks import check_integer
from wordfield.base.errors import MissingPartError
from wordfield.formats.rows import check_answers
from wordfield.text.tokenizers import Tokenizer
from wordfield.vectors.embeddings import Embeddings
from wordfield.vectors.predictor import Predictor
from wordfield.vectors.queries import Ranking
from wordfield.vectors.search import likeliest


def predictor_of(vectors: Embeddings) -> Predictor:
    """Return the model's output side, or explain its absence."""
    if vectors.predictor is None:
        raise MissingPartError(
            "These vectors have no output side. It is kept by wf.train and in the .wf files that it saves."
        )
    return vectors.predictor


def predict_context(vectors: Embeddings, word: str, topn: int) -> Ranking:
    """Rank the words by their probability of standing near one."""
    check_integer("topn", topn, 1)
    probabilities = predictor_of(vectors).probabilities(vectors[word], vectors.lookup.find(word))[: len(vectors)]
    check_answers(probabilities)
    return likeliest(vectors.words, probabilities, topn)


def skipgram_pairs(
    vectors: Embeddings, sentence: str | Iterable[str], window: int | str | None
) -> list[tuple[str, str]]:
    """Pair the known words as training does: unknown ones are removed first, and windows close over them."""
    width: Any = (vectors.settings.get("window") or 5) if window is None else window
    check_integer("window", None if width == "all" else width, 1)
    tokens = (vectors.tokenizer or Tokenizer("whitespace"))(sentence) if isinstance(sentence, str) else list(sentence)
    if vectors.phrases:
        from wordfield.text.corpus import Corpus
        from wordfield.text.phrases import join_phrases

        joined = join_phrases(Corpus([tokens]), vectors.phrases)
        tokens = joined.decode(joined.ids)
    words = [vectors.normalize(token) for token in tokens if token in vectors]
    width = len(words) if width == "all" else width
    return [
        (word, other)
        for i, word in enumerate(words)
        for other in words[max(i - width, 0) : i] + words[i + 1 : i + 1 + width]
    ]
