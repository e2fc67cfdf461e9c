"""A training run: text in, `Vectors` out."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from wordfield.base import __version__
from wordfield.base.errors import SettingError, counted, option_name, require
from wordfield.base.progress import Note, Progress
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus, as_corpus
from wordfield.text.options import TextOptions
from wordfield.text.phrases import find_phrases, join_phrases
from wordfield.text.settings import PHRASE_COUNT, PHRASE_THRESHOLD
from wordfield.training import defaults
from wordfield.training.checkpoint import Checkpoint, checkpointing, digest
from wordfield.training.glove.trainer import Glove
from wordfield.training.loop import Trainer, run_epochs
from wordfield.training.memory import check_fits, counts_memory
from wordfield.training.settings import MAX_SOFTMAX_WORDS, Plan, RunOptions, Settings, Teaching
from wordfield.training.trained import Trained
from wordfield.training.transfer import Transfer
from wordfield.training.vocabulary import Vocabulary
from wordfield.training.word2vec.objective import Objective
from wordfield.training.word2vec.trainer import Word2vec
from wordfield.vectors.callbacks import Callback, Epoch, asks_to_stop
from wordfield.vectors.matching import check_dim
from wordfield.vectors.vectors import Vectors

if TYPE_CHECKING:
    from wordfield.training.cluster.connection import Cluster
    from wordfield.training.cluster.partitions import DistributedCorpus
    from wordfield.training.teacher.distillation import Distillation


@dataclass(frozen=True)
class Run:
    """All that is known before training starts."""

    corpus: Corpus
    vocabulary: Vocabulary
    plan: Plan
    transfer: Transfer | None
    cluster: "Cluster | None" = None
    distributed: "DistributedCorpus | None" = None  # If workers read the text; `corpus` is then a sample of its lines.
    distillation: "Distillation | None" = None
    checkpoint: Checkpoint = field(default_factory=Checkpoint)
    memory: int | None = None
    provenance: dict[str, Any] = field(default_factory=dict)

    def run(self, progress: Progress, callback: Callback | None = None) -> Vectors:
        """Train as planned, or until the callback asks to stop."""
        plan = self.plan
        self.checkpoint.identify(cache(self._identity))
        progress(Note(f"Training {counted(len(self.vocabulary.words), 'word')} with", plan.in_use()))

        def after_epoch(trained: Trained) -> bool:
            epoch = Epoch(len(trained.losses), plan.epochs, trained.losses[-1], self._vectors(deepcopy(trained)))
            return asks_to_stop(callback, epoch)

        trainer, tokens = self._trainer(progress), int(self.corpus.counts.sum())
        trained = run_epochs(trainer, plan.epochs, tokens, progress, self.checkpoint, after_epoch if callback else None)
        del trainer  # Free its counts and copies.
        vectors = self._vectors(trained)
        vectors = self.distillation.teach(vectors, progress) if self.distillation else vectors
        vectors.provenance = dict(self.provenance)
        return vectors

    def _trainer(self, progress: Progress) -> Trainer:
        plan, start, cluster = self.plan, None, self.cluster
        if self.transfer:
            plan, start = replace(plan, subwords=False), self.transfer.start
        words, text = len(self.vocabulary.words), self.vocabulary.text(self.corpus)
        objective = None if plan.method == "glove" else Objective(self.vocabulary, plan)
        check_fits(words, objective.input_rows - words if objective else 0, plan, self.memory)
        memory = counts_memory(self.memory)
        if not cluster:
            return Word2vec(objective, text, start) if objective else Glove(text, words, plan, start, memory, progress)
        from wordfield.training.cluster import glove, partitions, word2vec

        if self.distributed:
            texts = self.distributed.texts(cluster, text.rows)
        else:
            texts = partitions.partition_text(cluster, text, is_glove=not objective)
        if objective:
            return word2vec.ClusterWord2vec(cluster, objective, texts, start)
        return glove.ClusterGlove(cluster, texts, words, plan, start, memory, progress)

    def _identity(self) -> dict[str, Any]:
        words = json.dumps(self.vocabulary.words).encode()
        text = [self.distributed.digest.encode()] if self.distributed else [self.corpus.ids, self.corpus.offsets]
        return {
            "settings": self.plan.in_use() | ({"workers": self.cluster.workers} if self.cluster else {}),
            "text": digest([words, *text]),
            "start": self.transfer and digest([self.transfer.start]),
        }

    def _vectors(self, trained: Trained) -> Vectors:
        corpus, vocabulary, plan = self.corpus, self.vocabulary, self.plan
        tokenizer = corpus.tokenizer_to_save(vocabulary.words)
        metadata: dict[str, Any] = {"tokenizer": tokenizer, "phrases": corpus.phrases, "settings": plan.in_use()}
        if self.transfer:
            return self.transfer.finish(trained, plan, losses=trained.losses, **metadata)
        finished = trained.finish(plan)
        if plan.character_weight:
            from wordfield.training.characters import share_characters

            share_characters(finished["matrix"].lend(), vocabulary.words, vocabulary.counts, plan.character_weight)
        return Vectors(vocabulary.words, counts=vocabulary.counts, **finished, **metadata)


@contextmanager
def preparing(
    source: Source | Corpus,
    settings: Settings,
    run_options: RunOptions,
    init: Vectors | None,
    options: TextOptions,
    progress: Progress,
    teaching: Teaching,
) -> Iterator[Run]:
    """Prepare a run, holding its checkpoint and its cluster. The checkpoint is deleted if the block succeeds."""
    with ExitStack() as stack:
        checkpoint, cluster = stack.enter_context(checkpointing(run_options, progress)), None
        distillation = None
        if teaching.teacher is not None:
            distillation, settings = load_teacher(teaching, settings), replace(settings, dim=None)
        if run_options.cluster:
            from wordfield.training.cluster.connection import connected

            cluster = stack.enter_context(
                connected(run_options.cluster, run_options.workers, settings.threads, progress)
            )
            settings = replace(settings, threads=cluster.threads)
        run = prepare(source, settings, init, options, progress, cluster, distillation)
        yield replace(run, checkpoint=checkpoint, memory=run_options.memory_bytes())


def load_teacher(teaching: Teaching, settings: Settings) -> "Distillation":
    """Load a sentence encoder to learn from, or say what to install."""
    require("sentence_transformers", "A teacher (the extra `teacher`)", "sentence-transformers")
    from wordfield.training.teacher.distillation import Distillation

    return Distillation(teaching, settings)


def prepare(
    source: Source | Corpus,
    settings: Settings,
    init: Vectors | None,
    options: TextOptions,
    progress: Progress,
    cluster: "Cluster | None" = None,
    distillation: "Distillation | None" = None,
) -> Run:
    """Read the text, and choose the words and the settings."""
    if init is not None:
        settings = replace(settings, dim=check_dim(init, settings.dim))
        if init.tokenizer and options.tokenizer is None and not isinstance(source, Corpus):
            options = replace(options, tokenizer=init.tokenizer, punctuation=False)
    pairs, distributed = list(init.phrases) if init is not None else [], None
    if cluster and not (pairs or settings.phrases or settings.window == "all" or distillation):  # Those need all lines.
        from wordfield.training.cluster.partitions import read_distributed

        distributed = read_distributed(cluster, source, options, settings.method == "glove", progress)
    read = distillation.read if distillation else as_corpus
    corpus = distributed.corpus if distributed else read(source, options, progress)
    provenance = _provenance(corpus, distributed)
    if settings.phrases:
        threshold = PHRASE_THRESHOLD if settings.phrase_threshold is None else settings.phrase_threshold
        found = find_phrases(corpus, threshold, max(PHRASE_COUNT, settings.min_count or defaults.min_count(corpus)))
        examples = ", such as " + ", ".join(phrase.phrase for phrase in sorted(found, key=lambda p: -p.count)[:3])
        progress(Note(f"Found {counted(len(found), 'phrase')}{examples if found else ''}."))
        pairs += [(phrase.words[0], phrase.words[1]) for phrase in found]
    if pairs:
        corpus = join_phrases(corpus, pairs)
    vocabulary = Vocabulary.select(corpus, settings.min_count, settings.max_words)
    if settings.loss == "softmax" and len(vocabulary.words) > MAX_SOFTMAX_WORDS:
        raise SettingError(
            f"The softmax scores every word at every step, so it is limited to {MAX_SOFTMAX_WORDS:,} words, and this "
            f"text has {len(vocabulary.words):,}. Set {option_name('loss')} to negative or hierarchical, "
            f"or set {option_name('max_words')}."
        )
    transfer = None if init is None else Transfer(init, vocabulary, corpus.tokenizer, progress)
    plan = defaults.adapt(settings, corpus, vocabulary.min_count, vocabulary.counts, has_start=init is not None)
    return Run(corpus, vocabulary, plan, transfer, cluster, distributed, distillation, provenance=provenance)


def _provenance(corpus: Corpus, distributed: "DistributedCorpus | None") -> dict[str, Any]:
    """Identify a text by its lines of tokens, so that the file's format, encoding and empty lines do not matter."""
    known = {"version": __version__, "tokens": int(corpus.counts.sum())}
    if distributed:  # Only the workers have seen all of it.
        return known | {"digest": distributed.digest}
    line_ends = corpus.offsets[np.diff(corpus.offsets, prepend=0) > 0]
    words = json.dumps(corpus.words()).encode()
    return known | {"lines": len(line_ends), "digest": digest([words, corpus.ids, line_ends])}
