"""Fitting a table of word pieces, so that the sum of a text's rows points where the teacher's vector does.

    text = unit(sum over its pieces p of exp(l_p + f_p . g) r_p  @  M)

Each piece has a row r and a log weight l. The gate g over its fixed features f, and the matrix M, are shared, so they
carry what is learnt to pieces that the text lacks. The loss has three terms:

    cosine      between a passage and the teacher's vector of it
    relations   cross-entropy with the teacher's softmax over the other passages of the batch
    spans       a few pieces of a long document must find the rest of it (Lee et al. 2019), which needs no teacher
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from wordfield.base.arrays import Floats, Ids, Indices, Offsets, slices
from wordfield.base.progress import Progress, task_meter
from wordfield.compute import fitting
from wordfield.compute.jit import kernel
from wordfield.compute.optimizers import DenseAdam

_BATCH, _STEPS, _MAX_EPOCHS = 256, 300, 30
_SPAN_STEPS = 200  # More, in proportion to the share of the text that is in long documents.
_LONG, _SPAN = 128, 24  # Pieces.
_SMOOTHING = 3e-3  # A piece of frequency p starts at the weight a / (a + p) (Arora et al. 2017).
_ROW_RATE, _WEIGHT_RATE, _ADAGRAD_START = 0.2, 0.1, 0.1
_MATRIX_RATE, _GATE_RATE = 1e-3, 3e-3
_RELATION_WEIGHT, _RELATION_SCALE = 0.5, 10
_SPAN_WEIGHT, _SPAN_SCALE = 0.5, 20
_TABLE_BATCH = 1 << 14


class Examples(NamedTuple):
    """Documents and how often they hold each piece; passages and the teacher's unit vectors of them."""

    documents: list[Ids]
    counts: Offsets
    passages: list[Ids]
    targets: Tensor


@dataclass(frozen=True)
class _Batch:
    passages: Indices
    documents: list[Ids]
    spans: list[Ids]

    def __len__(self) -> int:
        return len(self.passages)


class PieceRows:
    """The rows and weights of the pieces in use, with AdaGrad on each. Kernels spare every copy of the rows."""

    def __init__(self, rows: Floats, log_weights: Floats, features: Tensor) -> None:
        self.rows, self.log_weights, self._features = rows, log_weights, features
        self.gate = torch.zeros(features.shape[1])
        self._row_squares, self._weight_squares = np.full((2, len(rows)), _ADAGRAD_START, np.float32)

    def sums(self, texts: Sequence[Ids]) -> Tensor:
        """Return each text's weighted sum, as a tensor that collects the gradient for the next `step`."""
        ids = np.concatenate(texts)
        parts = np.ones(len(ids), np.int8), ids, np.cumsum([0, *map(len, texts)])
        by_piece = csr_array(parts, shape=(len(texts), len(self.rows))).tocsc()
        self._uses = by_piece.indptr.astype(np.int64), by_piece.indices.astype(np.int32)
        self._weights = np.exp(self.log_weights + (self._features @ self.gate.detach()).numpy())
        self._sums = torch.zeros(len(texts), self.rows.shape[1])
        _add_rows(*self._uses, self._weights, self.rows, self._sums.numpy())
        return self._sums.requires_grad_()

    def step(self, factor: float) -> None:
        """Update the rows and weights, and hand the gate its gradient."""
        assert self._sums.grad is not None
        slopes, scratch = np.zeros_like(self._weights), np.empty_like(self.rows[0])
        state = self._weights, self.rows, self._row_squares
        _update_rows(*self._uses, *state, self._sums.grad.numpy(), factor * _ROW_RATE, scratch, slopes)
        self._weight_squares += slopes**2
        self.log_weights -= factor * _WEIGHT_RATE * slopes / np.sqrt(self._weight_squares)
        self.gate.grad = torch.from_numpy(slopes) @ self._features


@kernel
def _add_rows(starts: Offsets, texts: Ids, weights: Floats, rows: Floats, sums: Floats) -> None:
    """Piece p stands in texts[starts[p] : starts[p + 1]]."""
    for piece in range(len(rows)):
        row, weight = rows[piece], weights[piece]
        for use in range(starts[piece], starts[piece + 1]):
            total = sums[texts[use]]
            for i in range(len(row)):
                total[i] += weight * row[i]


@kernel
def _update_rows(
    starts: Offsets,
    texts: Ids,
    weights: Floats,
    rows: Floats,
    squares: Floats,
    gradients: Floats,
    rate: float,
    total: Floats,
    slopes: Floats,
) -> None:
    """Step each row, given the gradients of the texts' sums. Put the gradients of the log weights in `slopes`."""
    for piece in range(len(rows)):
        if starts[piece] == starts[piece + 1]:
            continue
        row, weight = rows[piece], weights[piece]
        total.fill(0)
        for use in range(starts[piece], starts[piece + 1]):
            gradient = gradients[texts[use]]
            for i in range(len(row)):
                total[i] += weight * gradient[i]
        slope = square = np.float32(0)
        for i in range(len(row)):
            slope, square = slope + total[i] * row[i], square + total[i] * total[i]
        slopes[piece] = slope
        squares[piece] += square
        step = np.float32(rate / np.sqrt(squares[piece]))
        for i in range(len(row)):
            row[i] -= step * total[i]


def log_weights(counts: Offsets) -> Floats:
    """Return the log of each piece's starting weight."""
    return np.asarray(np.log(_SMOOTHING / (_SMOOTHING + counts / counts.sum())), np.float32)


def fit(start: Tensor, inputs: Tensor, examples: Examples, random: np.random.Generator, progress: Progress) -> Tensor:
    """Return the table, from unit rows to `start` at and the teacher's own `inputs`."""
    documents, counts, passages, targets = examples
    features, weights = _Features(start, inputs), log_weights(counts)
    used, places = np.flatnonzero(counts), np.cumsum(counts > 0, dtype=np.int32) - 1
    pieces, matrix = PieceRows(start[used].numpy(), weights[used], features[used]), torch.eye(start.shape[1])
    passages, long = [places[ids] for ids in passages], [places[ids] for ids in documents if len(ids) >= _LONG]
    size, spans = min(_BATCH, len(passages)), min(len(long), round(_BATCH * sum(map(len, long)) / counts.sum()))
    per_epoch = len(passages) // size
    steps = min(_STEPS, _MAX_EPOCHS * per_epoch) + _SPAN_STEPS * spans // _BATCH
    epochs, not_itself = max(round(steps / per_epoch), 1), -1e4 * torch.eye(size)

    def batches() -> Iterator[_Batch]:
        for rows in random.permutation(len(passages))[: per_epoch * size].reshape(-1, size):
            chosen = [long[row] for row in random.choice(len(long), spans, replace=False)]
            starts = random.integers(np.array([len(ids) - _SPAN for ids in chosen], int))
            yield _Batch(rows, chosen, [ids[at : at + _SPAN] for ids, at in zip(chosen, starts, strict=True)])

    def loss_of(batch: _Batch) -> Tensor:
        texts = [*(passages[row] for row in batch.passages), *batch.spans, *batch.documents]
        ours, queries, wholes = (pieces.sums(texts) @ matrix).split([size, spans, spans])  # type: ignore[no-untyped-call]
        ours, theirs = normalize(ours), targets[batch.passages]
        wanted = (_RELATION_SCALE * theirs @ theirs.T + not_itself).softmax(1)
        relations = cross_entropy(_RELATION_SCALE * ours @ ours.T + not_itself, wanted, reduction="sum")
        found = _SPAN_SCALE * normalize(queries) @ normalize(wholes - queries).T
        span_loss = cross_entropy(found, torch.arange(spans), reduction="sum") if spans else 0
        return (1 - (ours * theirs).sum(1)).sum() + _RELATION_WEIGHT * relations + _SPAN_WEIGHT * span_loss

    optimizers: list[fitting.Optimizer] = [
        pieces,
        DenseAdam([matrix], _MATRIX_RATE, 0),
        DenseAdam([pieces.gate], _GATE_RATE, 0),
    ]
    meter = task_meter("Fitting", epochs * per_epoch * size, progress)
    fitting.fit(
        loss_of, batches, optimizers, fitting.Schedule(epochs, epochs * per_epoch, 1), meter, reports_epochs=False
    )
    table = torch.empty_like(start)
    with torch.no_grad():
        for rows in slices(len(start), _TABLE_BATCH):
            scales = (torch.from_numpy(weights[rows]) + features[rows] @ pieces.gate).exp()
            table[rows] = start[rows] @ matrix * scales[:, None]
        scales = (torch.from_numpy(pieces.log_weights) + features[used] @ pieces.gate).exp()
        table[used] = torch.from_numpy(pieces.rows) @ matrix * scales[:, None]
    return table


class _Features:
    """What the gate sees of a piece: its starting row, and the direction and length of the teacher's input for it."""

    def __init__(self, start: Tensor, inputs: Tensor) -> None:
        self._start, self._inputs, self._mean = start, inputs, inputs.mean(0)
        self._log_norms = torch.cdist(inputs, self._mean[None]).clamp(min=1e-6).log()
        self._log_norms -= self._log_norms.mean()

    def __getitem__(self, rows: Indices | slice) -> Tensor:
        return torch.cat([self._start[rows], normalize(self._inputs[rows] - self._mean), self._log_norms[rows]], 1)
