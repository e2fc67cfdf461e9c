from types import SimpleNamespace

import numpy as np
import pytest
import torch

import wordfield as wf
from wordfield.base.progress import Meter, silent
from wordfield.compute.fitting import Schedule, fit
from wordfield.compute.optimizers import RowAdam


def test_a_sparse_table_is_fitted_and_each_epoch_reported():
    random, events = np.random.default_rng(0), []
    targets, table = torch.tensor(random.normal(size=(40, 3))).float(), torch.zeros(40, 3)
    optimizer = RowAdam(table, learning_rate=0.2)
    losses = fit(
        lambda rows: ((optimizer.take(rows) - targets[rows]) ** 2).mean(),
        lambda: np.split(random.permutation(40), 4),
        [optimizer],
        Schedule(epochs=30, steps=120, warm_up_steps=4),
        Meter(events.append, 30, work=1200, tokens=1200),
    )
    np.testing.assert_allclose(table, targets, atol=0.02)
    assert [event.loss for event in events if event.epoch_done] == losses
    assert (len(losses), events[-1].fraction) == (30, 1)


def run(loss_of, optimizers, **options):
    return fit(loss_of, lambda: [[1], [4, 4]], optimizers, Schedule(4, 8, 2), Meter(silent, 4, 12, 12), **options)


def test_the_rate_warms_up_and_decays_until_the_hook_stops_the_run():
    factors = []
    losses = run(
        lambda batch: torch.tensor(float(batch[0]), requires_grad=True),
        [SimpleNamespace(step=factors.append)],
        should_stop=lambda losses: len(losses) == 2,
    )
    assert factors == [1 / 2, 7 / 8, 6 / 8, 5 / 8]
    assert losses == [3, 3]


def test_a_loss_that_is_no_number_is_divergence():
    with pytest.raises(wf.WordfieldError, match="diverged"):
        run(lambda _: torch.tensor(np.nan, requires_grad=True), [])
