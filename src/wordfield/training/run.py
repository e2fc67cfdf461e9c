"""A training run: text in, `Vectors` out."""

from dataclasses import dataclass, replace
from typing import Any

from wordfield.base.checks import spelled
from wordfield.base.errors import SettingError, counted
from wordfield.base.progress import Note, Progress
from wordfield.text.corpus import Corpus, as_corpus
from wordfield.text.phrases import find_phrases, join_phrases
from wordfield.text.sources import Source
from wordfield.text.tokenizers import PHRASE_COUNT, PHRASE_THRESHOLD
from wordfield.training import defaults
from wordfield.training.glove import train_glove
from wordfield.training.settings import MOST_SOFTMAX_WORDS, Plan, Settings
from wordfield.training.transfer import Transfer, inherited_reading
from wordfield.training.vocabulary import Vocabulary
from wordfield.training.word2vec import train_word2vec
from wordfield.vectors.matching import check_dim
from wordfield.vectors.vectors import Vectors


@dataclass(frozen=True)
class Run:
    """All that is known before training starts."""

    corpus: Corpus
    vocabulary: Vocabulary
    plan: Plan
    transfer: Transfer | None

    def run(self, progress: Progress) -> Vectors:
        """Train as planned."""
        corpus, vocabulary, plan, transfer = self.corpus, self.vocabulary, self.plan, self.transfer
        progress(Note(f"Training {counted(len(vocabulary.words), 'word')} with {plan}"))
        trainer = train_glove if plan.method == "glove" else train_word2vec
        facts: dict[str, Any] = {"tokenizer": corpus.tokenizer, "phrases": corpus.phrases, "settings": plan.in_use()}
        if transfer:
            trained = trainer(corpus, vocabulary, replace(plan, subwords=False), transfer.start, progress)
            return Vectors(**transfer.finish(trained, plan), losses=trained.losses, **facts)
        trained = trainer(corpus, vocabulary, plan, None, progress)
        return Vectors(vocabulary.words, counts=vocabulary.counts, **trained.finish(plan), **facts)


def prepare(
    source: Source | Corpus, settings: Settings, init: Vectors | None, reading: dict[str, Any], progress: Progress
) -> Run:
    """Read the text, and choose the words and the settings."""
    if init is not None:
        settings = replace(settings, dim=check_dim(init, settings.dim))
        reading = reading if isinstance(source, Corpus) else inherited_reading(init, reading)
    corpus = as_corpus(source, progress, reading)
    pairs = list(init.phrases) if init is not None else []
    if settings.phrases:
        threshold = PHRASE_THRESHOLD if settings.phrase_threshold is None else settings.phrase_threshold
        found = find_phrases(
            corpus, threshold, max(PHRASE_COUNT, settings.min_count or defaults.min_count(corpus.counts))
        )
        examples = ", such as " + ", ".join(phrase.phrase for phrase in sorted(found, key=lambda p: -p.count)[:3])
        progress(Note(f"Found {counted(len(found), 'phrase')}{examples if found else ''}."))
        pairs += [phrase.words for phrase in found]
    if pairs:
        corpus = join_phrases(corpus, pairs)
    vocabulary = Vocabulary.select(corpus, settings.min_count, settings.max_words)
    if settings.loss == "softmax" and len(vocabulary.words) > MOST_SOFTMAX_WORDS:
        raise SettingError(
            f"The softmax scores every word at every step, so it is limited to {MOST_SOFTMAX_WORDS:,} words, and this "
            f"text has {len(vocabulary.words):,}. Use --loss negative or hierarchical, or set {spelled('max_words')}."
        )
    transfer = None if init is None else Transfer(init, vocabulary, corpus.tokenizer, progress)
    plan = defaults.adapt(settings, vocabulary.min_count, vocabulary.counts, has_start=init is not None)
    return Run(corpus, vocabulary, plan, transfer)
