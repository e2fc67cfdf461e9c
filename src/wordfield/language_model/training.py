"""Training a network: the loss of a batch, validation, and keeping the best epoch."""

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
from wordfield.language_model.examples import Examples
from wordfield.language_model.network import Network, make_network
from wordfield.language_model.settings import TINY_TOKENS, Plan
from wordfield.language_model.softmax import Bands
from wordfield.language_model.trainable import Batch, DeepTrainable, PlainTrainable
from wordfield.language_model.weights import Weights

_WARM_UP_STEPS = 50
_DECAY_EPOCHS = 1.6  # The time scale of weight decay, at the peak learning rate.
_TABLE_RATE_FACTOR = 3  # Most rows are seldom updated.
_MIN_BFLOAT16_WEIGHTS = 50_000  # Smaller layers gain no time.
_PREVIEWS = 4
_MAX_VALIDATION_NOTES = 30


class Fitted(NamedTuple):
    """The weights that were kept, and each epoch's training loss and validation perplexity."""

    weights: Weights
    losses: list[float]
    perplexities: list[float]


def train_network(
    initial: Weights,
    counts: NDArray[np.int64],
    train: Examples,
    valid: Examples | None,
    plan: Plan,
    device: torch.device,
    random: np.random.Generator,
    preview: Callable[[Network], None],
    progress: Progress,
    should_stop: Callable[[Fitted], bool] | None,
) -> Fitted:
    """Train, and keep the epoch that validates best, or else the last. Call `preview` a few times on the way."""
    tensors = {symbol: torch.tensor(array, device=device) for symbol, array in initial._asdict().items()}
    dense = {symbol: tensor for symbol, tensor in tensors.items() if symbol not in ("C", "b")}
    dense_size = sum(tensor.numel() for tensor in dense.values())
    network = (PlainTrainable if plan.network == "plain" else DeepTrainable)(dense, train, plan)
    size, rate, bands = train.size, plan.learning_rate, Bands.of(len(counts), plan)
    steps, step, perplexities, best = plan.epochs * network.batch_count, 0, list[float](), None
    weight_decay = 0 if size < TINY_TOKENS else min(1 / (_DECAY_EPOCHS * network.batch_count), 0.01) / rate
    layers = DenseAdam(dense.values(), rate, weight_decay)
    table = RowAdam(tensors["C"], _TABLE_RATE_FACTOR * rate, weight_decay / _TABLE_RATE_FACTOR)
    biases = RowAdam(tensors["b"][:, None], rate)
    candidates = sampled_softmax.Candidates(bands.with_totals(counts), random)
    dropout = Dropout(plan.dropout, network.largest_layer, device, random)
    uses_bfloat16 = has_fast_bfloat16(device) and dense_size >= _MIN_BFLOAT16_WEIGHTS

    def on_device(array: NDArray[np.generic]) -> torch.Tensor:
        return torch.as_tensor(array, device=device)

    def loss_of(batch: Batch) -> torch.Tensor:
        """Of the vocabulary's rows, only those in the batch and in the sample get a gradient."""
        (targets, owners), (sample, corrections) = bands.choices(batch.targets), candidates.draw()
        scored, inputs = np.concatenate([targets, sample]), batch.inputs
        rows = table.take(np.concatenate([inputs.ravel(), scored]))
        embedded, target_rows, sample_rows = rows.split_with_sizes([inputs.size, len(targets), len(sample)])
        target_biases, sample_biases = biases.take(scored)[:, 0].split_with_sizes([len(targets), len(sample)])
        columns = on_device(sampled_softmax.target_columns(sample, targets))
        sample_biases = sample_biases + on_device(corrections)
        with torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16):
            features = network.features(embedded.view(*inputs.shape, -1), dropout)
            features = features.index_select(0, on_device(batch.scored[owners]))
            target_logits = (features * target_rows).sum(dim=1) + target_biases
            rivals = on_device(sampled_softmax.rivals(bands, sample, targets)) if bands.rare else None
            total = sampled_softmax.sampled_loss(features, target_logits, sample_rows, sample_biases, columns, rivals)
        return total / len(batch)

    def weights() -> Weights:
        table.catch_up()
        return type(initial)(*(tensor.detach().cpu().numpy().copy() for tensor in tensors.values()))

    def batches() -> Iterator[Batch]:
        nonlocal step
        for batch in network.batches(random):
            yield batch
            if (step := step + 1) * _PREVIEWS % steps < _PREVIEWS:
                preview(make_network(_finite(weights()), plan, len(counts)))

    def after_epoch(losses: list[float]) -> bool:
        nonlocal best
        if valid:
            perplexities.append(make_network(current := _finite(weights()), plan, len(counts)).perplexity(valid))
            if not math.isfinite(perplexities[-1]):
                raise diverged()
            if len(losses) % math.ceil(plan.epochs / _MAX_VALIDATION_NOTES) == 0:
                progress(Note(f"Validation perplexity {perplexities[-1]:,.1f} after {counted(len(losses), 'epoch')}"))
            if perplexities[-1] == min(perplexities):
                best = current
        table.catch_up()  # With a callback or without, so that one leaves the result alone.
        return bool(should_stop and should_stop(Fitted(weights(), losses.copy(), perplexities.copy())))

    schedule = Schedule(plan.epochs, steps, min(_WARM_UP_STEPS, steps / 10))
    meter = Meter(progress, plan.epochs, plan.epochs * size, plan.epochs * size)
    token_cost = dense_size + plan.dim * min(len(counts), sampled_softmax.SAMPLED_TOKENS)
    with threads_for(token_cost * min(plan.batch_size, size)):
        losses = fit(loss_of, batches, [layers, table, biases], schedule, meter, after_epoch)
    if valid:
        lowest = min(perplexities)
        progress(Note(f"Keeping epoch {perplexities.index(lowest) + 1}, with validation perplexity {lowest:,.1f}."))
    if losses[-1] > 2 * math.log(len(counts)):
        raise diverged()
    return Fitted(best or _finite(weights()), losses, perplexities)


def _finite(weights: Weights) -> Weights:
    if not all(np.isfinite(array).all() for array in weights):
        raise diverged()
    return weights
