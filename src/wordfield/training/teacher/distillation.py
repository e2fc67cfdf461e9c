"""From a teacher, a sample of text and word vectors trained on it, to vectors of pieces and words in one space.

The teacher reads each piece alone, passages of the text, and the words that have several pieces. Its time is what
counts, so each has a budget of tokens. docs/teachers.md gives the method.
"""

import unicodedata
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from wordfield.base.arrays import Floats, Ids, Indices, Offsets
from wordfield.base.errors import InputError, SettingError, counted, option_name
from wordfield.base.progress import Note, Progress, task_meter
from wordfield.compute.pytorch import threads_for
from wordfield.sources.reader import Source
from wordfield.text.corpus import Corpus, as_corpus
from wordfield.text.options import TextOptions
from wordfield.text.pieces import as_bags
from wordfield.text.settings import PHRASE_JOINER
from wordfield.text.spacing import join_tokens, without_stop_words
from wordfield.text.tokenizers import Tokenizer
from wordfield.training.settings import Settings, Teaching
from wordfield.training.teacher import student
from wordfield.training.teacher.encoder import Teacher
from wordfield.training.teacher.sample import Sample, split
from wordfield.vectors.pieces import Pieces
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_MAX_PIECES_ALONE = 32_000  # The rest of a larger table is estimated from the teacher's input table.
_PASSAGE_TOKENS, _WORD_TOKENS = 400_000, 150_000
_PASSAGE_PIECES = 128
_MIN_PASSAGES = 10  # Fitting to fewer does harm.
_TOP_UP_TOKENS, _COPIES, _DROPOUT = 75_000, 8, 0.4  # A small text is topped up with copies that lack some pieces.
_VARIANTS, _COMMON_PIECES = 60, 8_000
_DAMPING = 3  # A direction of the targets with v times the mean variance is scaled by (v + this) ** -0.25.
_PIECES_IN_WORD = 0.5  # Beside the teacher's own vector of the word.
_HALF_WEIGHT_TOKENS = 1_000_000  # With so much text, the trained word vectors count half as much as the teacher's.
_JUDGED_TEXTS, _JUDGED_CHARACTERS = 300, 300
_MAX_LESSON_TEXTS = 3_000  # With more labelled rows, a classifier has little left to learn from the teacher's guesses.


@dataclass(frozen=True)
class _Lesson:
    """What the teacher is shown. Words are known by their rows in the vocabulary."""

    pieces: Indices
    passages: list[Ids]
    words: dict[int, Ids]
    is_enough: bool  # To fit to.


class Distillation:
    """Loads the teacher at once, so that a bad one is refused before any long work."""

    def __init__(self, teaching: Teaching, settings: Settings) -> None:
        self.teacher, self.sample = Teacher(teaching, settings.threads), Sample(settings.seed)
        self._dim, self._settings = settings.dim or self.teacher.dim, teaching.in_use()
        self._random = np.random.default_rng(settings.seed)
        if self._dim > self.teacher.dim:
            raise SettingError(
                f"The teacher has dimension {self.teacher.dim}. Lower {option_name('dim')}, or leave it out."
            )

    def read(self, source: Source | Corpus, options: TextOptions, progress: Progress) -> Corpus:
        """Encode the text, and sample it on the way. Refuse a script that the teacher cannot read."""
        corpus = as_corpus(source, options, progress, self.sample.watch)
        if corpus.is_log:
            raise InputError(f"A teacher reads text, and these are ids. Leave out {option_name('teacher')}.")
        lines = corpus.lines() if corpus is source else ()  # Of one that was read before, only the tokens are left.
        self._look_at(join_tokens(line, corpus.tokenizer.name) for line in lines)
        return corpus

    def teach(self, trained: Vectors, progress: Progress) -> Vectors:
        """Return the same words with new vectors, and with word pieces."""
        ids, offsets = self.teacher.tokenizer.bags([word.replace(PHRASE_JOINER, " ") for word in trained.words])
        documents, table, from_teacher = self._fit(np.split(ids, offsets[1:-1]), trained.tokenizer, progress)
        with threads_for(0):
            matrix = _word_matrix(trained, _sums(table, ids, offsets), from_teacher)
            if self._dim < self.teacher.dim:
                axes = _main_axes(table, documents, matrix, self._dim)
                table, matrix = table @ axes, normalize(matrix @ axes)
        settings = trained.settings | {"dim": self._dim} | self._settings
        kept = {name: getattr(trained, name) for name in ("counts", "tokenizer", "phrases", "losses")}
        return Vectors(trained.words, Storage(matrix.numpy()), subwords=self._pieces(table), settings=settings, **kept)

    def teach_texts(self, texts: Iterable[str], progress: Progress) -> Vectors:
        """Return vectors that only embed texts: they have word pieces, and no words."""
        self._look_at(text.replace("\n", " ") for text in texts)
        table = self._fit([], None, progress)[1]
        return Vectors([""], np.zeros((1, self.teacher.dim)), subwords=self._pieces(table), settings=self._settings)

    def lessons(self, texts: list[str], taught: Vectors, progress: Progress) -> tuple[Floats, Floats, Floats] | None:
        """After teaching, return the teacher's vectors of a few texts and of its other passages, and ours of those."""
        if len(texts) > _MAX_LESSON_TEXTS or not taught.pieces:
            return None
        ids, offsets = self.teacher.tokenizer.bags(texts)
        rows = [own[: min(_PASSAGE_PIECES, self.teacher.room)] for own in np.split(ids, offsets[1:-1])]
        read, keys = self._read, [own.tobytes() for own in rows]
        others = [np.frombuffer(key, np.int32) for key in sorted(read.keys() - set(keys))]
        if not others:
            return None
        if unread := {key: own for key, own in zip(keys, rows, strict=True) if key not in read}:
            meter = task_meter("Encoding", sum(self.teacher.cost(list(unread.values()))), progress)
            read |= zip(unread, self.teacher(list(unread.values()), meter).numpy(), strict=True)
        vectors = np.array([read[key] for key in (*keys, *(own.tobytes() for own in others))])
        vectors = unit(vectors - vectors.mean(axis=0))
        ours = _sums(torch.from_numpy(np.asarray(taught.pieces.matrix, np.float32)), *as_bags(others)).numpy()
        return vectors[: len(keys)], vectors[len(keys) :], ours

    def _look_at(self, texts: Iterable[str]) -> None:
        deque(self.sample.watch(text + "\n" for text in texts), 0)
        self.teacher.check_script(" ".join(text[:_JUDGED_CHARACTERS] for text in self.sample.texts[:_JUDGED_TEXTS]))

    def _pieces(self, table: Tensor) -> Pieces:
        return Pieces(table.half().numpy(), np.frombuffer(self.teacher.tokenizer.definition, np.uint8))

    def _fit(self, words: list[Ids], own: Tokenizer | None, progress: Progress) -> tuple[list[Ids], Tensor, Tensor]:
        """Return the sample's documents, the table of pieces, and the teacher's vectors of the words."""
        tokenizer = self.teacher.tokenizer
        documents, share = self.sample.documents(tokenizer, partial(without_stop_words, tokenizer=own))
        if not documents:
            raise InputError(f"{self.teacher.name} finds no word pieces in this text. Choose another teacher.")
        counts = np.bincount(np.concatenate(documents), minlength=len(self.teacher.inputs))
        passages, own_passages = self._passages(documents, share, progress)
        if variants := self._variants(passages, own_passages):
            passages, counts = (
                passages + variants,
                counts + np.bincount(np.concatenate(variants), minlength=len(counts)),
            )
        lesson = self._lesson(counts, words, passages, own_passages)
        with threads_for(0):  # The fit's steps are too small to share out.
            alone, targets, read = self._encode(lesson, progress)
            self._read = dict(
                zip((ids.tobytes() for ids in lesson.passages[:own_passages]), targets.numpy(), strict=False)
            )
            targets = targets - targets.mean(0)
            damping = _damping(targets) if lesson.is_enough else torch.eye(self.teacher.dim)
            table = _starting_rows(self.teacher.inputs, lesson.pieces, alone, damping)
            if lesson.is_enough:
                examples = student.Examples(documents, counts, lesson.passages, normalize(targets @ damping))
                table = student.fit(table, self.teacher.inputs, examples, self._random, progress)
            else:
                progress(Note(f"With under {_MIN_PASSAGES} different texts, the pieces keep the teacher's vectors."))
            if tokenizer.unknown is not None:  # model2vec skips it, and sentence-transformers adds it.
                table[tokenizer.unknown] = 0
            return documents, table, _teacher_words(words, lesson, alone, read, damping)

    def _encode(self, lesson: _Lesson, progress: Progress) -> tuple[Tensor, ...]:
        """Return the teacher's vectors of the pieces, the passages and the words."""
        groups = list(lesson.pieces[:, None].astype(np.int32)), lesson.passages, list(lesson.words.values())
        tokens = sum(self.teacher.cost(texts := list(chain(*groups))))
        progress(Note(f"Showing the teacher {counted(tokens, 'token')}, on {self.teacher.device}."))
        return torch.split(self.teacher(texts, task_meter("Encoding", tokens, progress)), list(map(len, groups)))

    def _passages(self, documents: list[Ids], share: float, progress: Progress) -> tuple[list[Ids], int]:
        """Return the passages to show, and how many of them are the text's own rather than copies."""
        longest, random = min(_PASSAGE_PIECES, self.teacher.room), self._random
        distinct = list({ids.tobytes(): ids for ids in split(documents, longest)}.values())
        passages = self._within([distinct[row] for row in random.permutation(len(distinct))], _PASSAGE_TOKENS)
        share *= len(passages) / len(distinct)
        part = "all the text" if share == 1 else f"a random {100 * share:.2g}% of the text"
        progress(Note(f"Teaching on {part}: {counted(len(passages), 'passage')} of up to {longest} pieces."))
        spare = _TOP_UP_TOKENS - sum(self.teacher.cost(passages))
        copies = [ids[random.random(len(ids)) > _DROPOUT] for ids in passages * _COPIES] if spare > 0 else []
        return passages + self._within([ids for ids in copies if len(ids)], spare), len(passages)

    def _variants(self, passages: list[Ids], own: int) -> list[Ids]:
        """Top a tiny text up further, with copies in which half the pieces are common words of its script.

        From the text alone, the fit could not learn which of all the other words matter.
        """
        spare = _TOP_UP_TOKENS - sum(self.teacher.cost(passages))
        if own < _MIN_PASSAGES or spare < _TOP_UP_TOKENS // 4:
            return []
        piece = self.teacher.tokenizer.library.id_to_token
        scripts = np.array(
            [_script(piece(row) or "") for row in range(min(len(self.teacher.inputs), _MAX_PIECES_ALONE))]
        )
        ids = np.concatenate(passages[:own])
        if not (used := Counter(filter(None, scripts[ids[ids < len(scripts)]].tolist()))):
            return []
        common = np.flatnonzero(scripts == used.most_common(1)[0][0])[:_COMMON_PIECES].astype(np.int32)
        zipf, variants = 1 / (np.arange(len(common)) + 30), self._within(passages[:own] * _VARIANTS, spare)
        ids = np.concatenate(variants)
        others = self._random.choice(common, len(ids), p=zipf / zipf.sum())
        return np.split(
            np.where(self._random.random(len(ids)) < 0.5, others, ids), np.cumsum([*map(len, variants)])[:-1]
        )

    def _lesson(self, counts: Offsets, words: list[Ids], passages: list[Ids], own: int) -> _Lesson:
        """Take the commonest pieces and words. Among pieces that the text lacks, low ids are the common ones."""
        pieces, unknown = np.argsort(-counts, kind="stable")[:_MAX_PIECES_ALONE], self.teacher.tokenizer.unknown
        is_shown = np.isin(np.arange(len(counts)), pieces)
        fitting = (row for row, ids in enumerate(words[:_WORD_TOKENS]) if 0 < len(ids) <= self.teacher.room)
        readable = (row for row in fitting if unknown not in words[row].tolist())
        rows = [row for row in readable if len(words[row]) > 1 or not is_shown[words[row][0]]]
        shown = self._within([words[row] for row in rows], _WORD_TOKENS)
        return _Lesson(pieces, passages, dict(zip(rows, shown, strict=False)), own >= _MIN_PASSAGES)

    def _within(self, texts: list[Ids], budget: int) -> list[Ids]:
        return texts[: np.searchsorted(np.cumsum(self.teacher.cost(texts)), budget, "right")]


def _script(piece: str) -> str:
    """Name the script of a piece that is all letters, but for the mark of a word's start."""
    letters = piece.lstrip("▁Ġ")
    return unicodedata.name(letters[0], " ").split(" ")[0] if letters.isalpha() else ""


def _damping(targets: Tensor) -> Tensor:
    """Return a mild whitening. The strongest directions only tell what the whole text is about."""
    variances, axes = torch.linalg.eigh(targets.T @ targets)
    damping: Tensor = axes * (variances / variances.mean().clamp(min=1e-12) + _DAMPING) ** -0.25 @ axes.T
    return damping


def _starting_rows(inputs: Tensor, shown: Indices, alone: Tensor, damping: Tensor) -> Tensor:
    """Return each piece's centred unit vector: the teacher's, or else an estimate by ridge regression on its input."""
    known, mean = (alone - alone.mean(0)) @ damping, inputs[shown].mean(0)
    centred = inputs[shown] - mean
    gram = centred.T @ centred
    ridge = torch.linalg.solve(gram + 1e-3 * gram.diag().mean() * torch.eye(len(gram)), centred.T @ known)
    rows = torch.addmm(-mean @ ridge, inputs, ridge)
    rows[shown] = known
    return normalize(rows, out=rows)


def _teacher_words(words: list[Ids], lesson: _Lesson, alone: Tensor, read: Tensor, damping: Tensor) -> Tensor:
    """Return the teacher's centred unit vector of each word, and zeros for those that it did not read."""
    places = dict(zip(lesson.pieces.tolist(), range(len(alone)), strict=True))
    single = {row: places[ids[0]] for row, ids in enumerate(words) if len(ids) == 1 and ids[0] in places}
    vectors, out = torch.cat([alone[list(single.values())], read]), torch.zeros(len(words), len(damping))
    out[[*single, *lesson.words]] = normalize((vectors - vectors.mean(0)) @ damping)
    return out


def _sums(table: Tensor, ids: Ids, offsets: Offsets) -> Tensor:
    """Return each text's unit vector."""
    parts = torch.from_numpy(ids).long(), table, torch.from_numpy(offsets)
    return normalize(torch.nn.functional.embedding_bag(*parts, mode="sum", include_last_offset=True))


def _word_matrix(trained: Vectors, from_pieces: Tensor, from_teacher: Tensor) -> Tensor:
    """Add each word's three vectors. The trained ones are first rotated into the teacher's space (Procrustes)."""
    is_readable = from_pieces.any(1, keepdim=True)
    taught, own = (
        normalize(_PIECES_IN_WORD * from_pieces + from_teacher) * is_readable,
        normalize(torch.from_numpy(trained.storage[:])),
    )
    own = normalize(own - own.mean(0))
    left, _, right = torch.linalg.svd(own.T @ taught, full_matrices=False)
    tokens = int(trained.counts.sum())
    return normalize(torch.addmm(taught, own, left @ right, alpha=tokens / (tokens + _HALF_WEIGHT_TOKENS)))


def _main_axes(table: Tensor, documents: list[Ids], words: Tensor, count: int) -> Tensor:
    """Return the directions in which the texts and the words lie most."""
    some = documents[:20_000]
    texts = _sums(table, np.concatenate(some), np.cumsum([0, *map(len, some)]))
    axes: Tensor = torch.linalg.eigh(texts.T @ texts / len(texts) + words.T @ words / len(words))[1]
    return axes.flip(1)[:, :count]
