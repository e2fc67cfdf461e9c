import numpy as np
import pytest
import torch

from wordfield.language_model.sampled_softmax import SAMPLED_TOKENS, Candidates, sampled_loss, target_columns


def test_tokens_are_drawn_once_each_and_as_often_as_is_claimed():
    random = np.random.default_rng(0)
    candidates = Candidates(random.permutation(10**6 // np.arange(1, 5001)), random)
    samples = [candidates.draw()[0] for _ in range(2000)]
    assert {len(set(sample)) for sample in samples} == {SAMPLED_TOKENS}
    assert np.bincount(np.concatenate(samples), minlength=5000) / 2000 == pytest.approx(
        candidates.probabilities, abs=0.05
    )


@pytest.mark.parametrize(("tokens", "tolerance"), [(50, 1e-5), (5000, 3e-3)])
def test_the_loss_is_that_of_the_full_softmax(tokens, tolerance):
    random, counts = np.random.default_rng(0), 10**6 // np.arange(1, tokens + 1)
    features, table = (torch.tensor(random.normal(size=(rows, 8)) / 2).float() for rows in (200, tokens))
    biases, targets = torch.tensor(np.log(counts)).float(), random.integers(tokens, size=200)
    logits = features @ table.T + biases
    sample, corrections = Candidates(counts, random).draw()
    columns, corrected = torch.tensor(target_columns(sample, targets)), biases[sample] + torch.tensor(corrections)
    loss = sampled_loss(features, logits[range(200), targets], table[sample], corrected, columns)
    assert loss.item() == pytest.approx(-logits.log_softmax(1)[range(200), targets].sum().item(), rel=tolerance)
