"""The epochs: batches at a falling rate, validation, and the best weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wordfield.base.checks import diverged
from wordfield.base.errors import counted
from wordfield.base.progress import Meter, Note, Progress
from wordfield.language_model.learner import Learner
from wordfield.language_model.network import Network
from wordfield.language_model.settings import TINY_TOKENS, Plan
from wordfield.language_model.tokens import Rows, contexts_at
from wordfield.language_model.weights import Weights

_WARM_UP_STEPS = 50
_DECAY_EPOCHS = 1.6  # At the full rate, weight decay forgets a step in about so many epochs.
_SHOWINGS = 4
_MAX_VALIDATION_NOTES = 30


@dataclass(frozen=True)
class Examples:
    """The tokens to predict, as places in a stream."""

    stream: Rows
    places: NDArray[np.integer]


@dataclass(frozen=True)
class Fitted:
    """The weights that were kept, and each epoch's training loss and validation perplexity."""

    weights: Weights
    losses: list[float]
    perplexities: list[float]


def fit(
    learner: Learner,
    train: Examples,
    valid: Examples | None,
    plan: Plan,
    random: np.random.Generator,
    show: Callable[[Network], None],
    progress: Progress,
    should_stop: Callable[[Fitted], bool] | None = None,
) -> Fitted:
    """Train, and keep the epoch that validates best, or else the last. Hand the network to `show` a few times."""
    size, losses, perplexities, best = len(train.places), [], [], None
    batches = math.ceil(size / plan.batch_size)
    steps, step = plan.epochs * batches, 0
    full_decay = 0 if size < TINY_TOKENS else min(1 / (_DECAY_EPOCHS * batches), 0.01)
    meter = Meter(progress, plan.epochs, steps, plan.epochs * size)

    for epoch in range(1, plan.epochs + 1):
        random.shuffle(train.places)
        total = seen = 0.0
        for places in np.array_split(train.places, batches):
            share = min((step + 1) / min(_WARM_UP_STEPS, steps / 10), 1) * (1 - step / steps)
            contexts, targets = contexts_at(train.stream, places, plan.context), train.stream[places]
            total += len(places) * learner.step(contexts, targets, share * plan.learning_rate, share * full_decay)
            seen, step = seen + len(places), step + 1
            if not math.isfinite(total):
                raise diverged()
            meter.done = step
            meter.report(epoch, total / seen, epoch_done=False)
            if step * _SHOWINGS % steps < _SHOWINGS:
                show(learner.network())
        losses.append(total / size)
        meter.report(epoch, losses[-1], epoch_done=True)
        if valid:
            perplexities.append(learner.network().perplexity(valid.stream, valid.places))
            if not math.isfinite(perplexities[-1]):
                raise diverged()
            if epoch % math.ceil(plan.epochs / _MAX_VALIDATION_NOTES) == 0:
                progress(Note(f"Validation perplexity {perplexities[-1]:,.1f} after {counted(epoch, 'epoch')}"))
            if perplexities[-1] == min(perplexities):
                best = learner.weights()
        if should_stop and should_stop(Fitted(learner.weights(), losses.copy(), perplexities.copy())):
            break
    if valid:
        lowest = min(perplexities)
        progress(Note(f"Keeping epoch {perplexities.index(lowest) + 1}, with validation perplexity {lowest:,.1f}."))
    return Fitted(best or learner.weights(), losses, perplexities)
