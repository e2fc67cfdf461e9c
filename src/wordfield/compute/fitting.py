"""The training loop of every PyTorch model."""

import math
from collections.abc import Callable, Iterable, Sequence, Sized
from typing import NamedTuple, Protocol, TypeVar

import torch

from wordfield.base.checks import diverged
from wordfield.base.progress import Meter

Batch = TypeVar("Batch", bound=Sized)


class Optimizer(Protocol):
    """Holds some of a model's parameters."""

    def step(self, factor: float) -> None:
        """Apply their gradients, at `factor` times the learning rate."""


class Schedule(NamedTuple):
    """The learning rate decays linearly to 0 over all the `steps`, after a linear warm-up."""

    epochs: int
    steps: int
    warm_up_steps: float


def fit(
    loss_of: Callable[[Batch], torch.Tensor],
    batches: Callable[[], Iterable[Batch]],
    optimizers: Sequence[Optimizer],
    schedule: Schedule,
    meter: Meter,
    should_stop: Callable[[list[float]], bool] = lambda losses: False,
    reports_epochs: bool = True,
) -> list[float]:
    """Minimize each batch's mean loss, and return the mean of each epoch.

    `batches` is called before each epoch, and `should_stop` after it. The meter counts examples.
    """
    losses, step = [], 0
    for epoch in range(1, schedule.epochs + 1):
        total, examples = 0.0, 0
        for batch in batches():
            torch.autograd.backward(loss := loss_of(batch))
            for optimizer in optimizers:
                optimizer.step(min((step + 1) / schedule.warm_up_steps, 1) * (1 - step / schedule.steps))
            total, examples, step = total + len(batch) * loss.item(), examples + len(batch), step + 1
            if not math.isfinite(total):
                raise diverged()
            meter.done += len(batch)
            meter.report(epoch, total / examples, epoch_done=False)
        losses.append(total / examples)
        meter.report(epoch, losses[-1], epoch_done=reports_epochs)
        if should_stop(losses):
            break
    return losses
