"""Training the network: the loss of a batch, validation, and keeping the best epoch."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from wordfield.base.checks import diverged
from wordfield.base.errors import counted
from wordfield.base.progress import Meter, Note, Progress
from wordfield.compute.fitting import Schedule, fit
from wordfield.compute.optimizers import DenseAdam, RowAdam
from wordfield.compute.pytorch import Dropout, has_fast_bfloat16, threads_for
from wordfield.language_model import sampled_softmax
from wordfield.language_model.network import Network
from wordfield.language_model.settings import TINY_TOKENS, Plan
from wordfield.language_model.tokens import Examples, Positions, contexts_at
from wordfield.language_model.weights import Weights

_WARM_UP_STEPS = 50
_DECAY_EPOCHS = 1.6  # The time scale of weight decay, at the peak learning rate.
_TABLE_RATE_FACTOR = 3  # Most rows are seldom updated.
_MIN_BFLOAT16_WEIGHTS = 50_000  # A smaller hidden layer gains no time.
_PREVIEWS = 4
_MAX_VALIDATION_NOTES = 30


class Fitted(NamedTuple):
    """The weights that were kept, and each epoch's training loss and validation perplexity."""

    weights: Weights
    losses: list[float]
    perplexities: list[float]


def train_network(
    network: Network,
    counts: NDArray[np.int64],
    train: Examples,
    valid: Examples | None,
    plan: Plan,
    random: np.random.Generator,
    preview: Callable[[Network], None],
    progress: Progress,
    should_stop: Callable[[Fitted], bool] | None,
) -> Fitted:
    """Train, and keep the epoch that validates best, or else the last. Call `preview` a few times on the way."""
    size, rate, device = len(train.positions), plan.learning_rate, network.C.device
    batch_count = math.ceil(size / plan.batch_size)
    steps, step, perplexities, best = plan.epochs * batch_count, 0, list[float](), None
    weight_decay = 0 if size < TINY_TOKENS else min(1 / (_DECAY_EPOCHS * batch_count), 0.01) / rate
    layers = DenseAdam([network.H, network.d, network.P], rate, weight_decay)
    table = RowAdam(network.C, _TABLE_RATE_FACTOR * rate, weight_decay / _TABLE_RATE_FACTOR)
    biases, candidates = RowAdam(network.b[:, None], rate), sampled_softmax.Candidates(counts, random)
    dropout = Dropout(plan.dropout, plan.batch_size * max(network.H.shape), device, random)
    uses_bfloat16 = has_fast_bfloat16(device) and network.H.numel() >= _MIN_BFLOAT16_WEIGHTS

    def loss_of(positions: Positions) -> torch.Tensor:
        """Of the vocabulary's rows, only those in the batch and in the sample get a gradient."""
        contexts, targets = contexts_at(train.stream, positions, plan.context), train.stream[positions]
        sample, corrections = candidates.draw()
        scored = np.concatenate([targets, sample])
        rows = table.take(np.concatenate([contexts.ravel(), scored]))
        embedded, target_rows, sample_rows = rows.split_with_sizes([contexts.size, len(targets), len(sample)])
        target_biases, sample_biases = biases.take(scored)[:, 0].split_with_sizes([len(targets), len(sample)])
        columns = network.tensor(sampled_softmax.target_columns(sample, targets))
        with torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16):
            features = network.features(embedded.view(*contexts.shape, -1), dropout)
            target_logits = (features * target_rows).sum(dim=1) + target_biases
            sample_biases = sample_biases + network.tensor(corrections)
            return sampled_softmax.sampled_loss(features, target_logits, sample_rows, sample_biases, columns)

    def batches() -> Iterator[Positions]:
        nonlocal step
        random.shuffle(train.positions)
        for batch in np.array_split(train.positions, batch_count):
            yield batch
            if (step := step + 1) * _PREVIEWS % steps < _PREVIEWS:
                table.catch_up()
                preview(network)

    def after_epoch(losses: list[float]) -> bool:
        nonlocal best
        table.catch_up()
        if valid:
            perplexities.append(network.perplexity(*valid))
            if not math.isfinite(perplexities[-1]):
                raise diverged()
            if len(losses) % math.ceil(plan.epochs / _MAX_VALIDATION_NOTES) == 0:
                progress(Note(f"Validation perplexity {perplexities[-1]:,.1f} after {counted(len(losses), 'epoch')}"))
            if perplexities[-1] == min(perplexities):
                best = network.weights()
        return bool(should_stop and should_stop(Fitted(network.weights(), losses.copy(), perplexities.copy())))

    schedule = Schedule(plan.epochs, steps, min(_WARM_UP_STEPS, steps / 10))
    meter = Meter(progress, plan.epochs, plan.epochs * size, plan.epochs * size)
    token_cost = plan.dim * (plan.hidden * (plan.context + 1) + min(len(counts), sampled_softmax.SAMPLED_TOKENS))
    with threads_for(token_cost * min(plan.batch_size, len(train.stream))):
        losses = fit(loss_of, batches, [layers, table, biases], schedule, meter, after_epoch)
    if valid:
        lowest = min(perplexities)
        progress(Note(f"Keeping epoch {perplexities.index(lowest) + 1}, with validation perplexity {lowest:,.1f}."))
    weights = best or network.weights()
    if not all(np.isfinite(array).all() for array in weights) or losses[-1] > 2 * math.log(len(counts)):
        raise diverged()
    return Fitted(weights, losses, perplexities)
