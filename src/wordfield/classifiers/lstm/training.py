"""Training the LSTM scorer: once for each fold, then on all rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils import parameters_to_vector

from wordfield.base.arrays import Indices
from wordfield.base.progress import Meter, Note, Progress
from wordfield.classifiers.lstm.batches import batches, padded
from wordfield.classifiers.lstm.network import Network
from wordfield.classifiers.lstm.scorer import LstmScorer
from wordfield.classifiers.scorer import Task, TrainedScorer
from wordfield.classifiers.settings import Settings
from wordfield.compute.fitting import Schedule, fit
from wordfield.compute.optimizers import DenseAdam, RowAdam
from wordfield.compute.pytorch import Dropout, choose_device, has_fast_bfloat16, threads_for

_LEARNED_DIM = 128
_INPUT_RMS = 0.7  # Pretrained vectors are scaled to this root mean square.
_MIN_LEARNED_COUNT = 20  # A rarer word with an embedding of its own would only identify its sentences.
_TABLE_RATE_FACTOR = 0.5  # Relative to the layers' learning rate.
_WEIGHT_DECAY, _LABEL_SMOOTHING = 0.2, 0.1
_MIN_HEAD_WEIGHT = 2.0  # Few held-out rows depend on word order, so alone they would give the LSTM no weight.

# For few rows and for many. Between them, a setting is interpolated by the logarithm of their number.
_ROWS = 150, 3_000
_LEARNING_RATES, _WORD_DROPOUTS, _INPUT_DROPOUTS = (0.01, 0.003), (0.3, 0.03), (0.1, 0.4)


def adapt(settings: Settings, rows: int) -> Settings:
    """Fill in the settings left open. Few rows need more passes."""
    return replace(
        settings,
        epochs=settings.epochs or min(max(round(16 * (6_000 / rows) ** 0.4), 2), 40),
        batch_size=settings.batch_size or min(max(2 ** round(math.log2(rows**0.45)), 16), 128),
        learning_rate=settings.learning_rate or _for_rows(rows, _LEARNING_RATES),
    )


def _for_rows(rows: int, values: tuple[float, float]) -> float:
    return round(float(np.interp(math.log(rows), np.log(_ROWS), values)), 4)


def train(task: Task, settings: Settings, device_name: str | None, progress: Progress) -> TrainedScorer:
    """Train with adapted settings."""
    device, splits, scores = choose_device(device_name), task.splits(), []
    epochs = settings.epochs or 0
    examples = epochs * sum(len(rows) for rows, _ in splits)  # Seen in all the runs together.
    meter = Meter(progress, epochs, examples, examples * len(task.sentences.joined.ids) // len(task.truth))
    progress(Note(f"Training on {device}: {len(splits) - 1} x with rows held out, then on all."))
    for rows, held in splits:
        with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
            torch.manual_seed(settings.seed)
            scorer, losses = _train_on(task, rows, settings, device, meter, is_last=not len(held))
        scores.append(scorer.of_rows(task.sentences, held))
    return TrainedScorer(scorer, np.concatenate(scores), losses, _MIN_HEAD_WEIGHT)


def _train_on(
    task: Task, rows: Indices, settings: Settings, device: torch.device, meter: Meter, is_last: bool
) -> tuple[LstmScorer, list[float]]:
    assert settings.epochs and settings.batch_size and settings.learning_rate
    tokens, vectors, random = task.sentences.joined, task.sentences.vectors, np.random.default_rng(settings.seed)
    has_vector, dim, batch_size = vectors.any(axis=1), vectors.shape[1] or _LEARNED_DIM, settings.batch_size
    scale = _INPUT_RMS / np.sqrt(np.mean(vectors[has_vector] ** 2)) if has_vector.any() else 1.0
    # Words that the vectors lack, such as punctuation, learn an embedding of their own.
    counts, learns_all = tokens.counts[rows].sum(axis=0), settings.unfreeze or not has_vector.any()
    is_wanted = counts > 0 if learns_all else ~has_vector & (counts >= _MIN_LEARNED_COUNT)
    # The table follows the vocabulary, and not the token ids, whose order is that of the text.
    is_learned = np.zeros(task.sentences.rows.max() + 2, bool)
    is_learned[task.sentences.rows[is_wanted & (task.sentences.rows >= 0)]] = True
    table_rows = np.cumsum(is_learned) * is_learned
    rows_by_id = table_rows[np.append(task.sentences.rows, -1)]
    table = torch.zeros(int(is_learned.sum()) + 1, dim, device=device)
    pretrained = torch.zeros(len(rows_by_id), dim, device=device)
    pretrained[:-1, : vectors.shape[1]] = torch.as_tensor(scale * vectors, device=device)
    targets = torch.as_tensor(task.truth, dtype=torch.float32, device=device)
    targets = targets * (1 - _LABEL_SMOOTHING) + _LABEL_SMOOTHING / targets.shape[1]
    criterion = functional.binary_cross_entropy_with_logits if task.is_multi_label else functional.cross_entropy

    network = Network(dim, task.truth.shape[1]).to(device)
    decay = min(_WEIGHT_DECAY * (settings.regularization or 1), 0.5 / settings.learning_rate)
    layers = DenseAdam(network.parameters(), settings.learning_rate, decay, max_norm=1.0)
    embeddings = RowAdam(table, _TABLE_RATE_FACTOR * settings.learning_rate)
    sizes = [padded(tokens, rows[indices])[0].size for indices in batches(tokens, rows, batch_size)]
    dropout = Dropout(_for_rows(len(rows), _INPUT_DROPOUTS), max(sizes) * dim, device, random)
    word_dropout, steps = _for_rows(len(rows), _WORD_DROPOUTS), settings.epochs * len(sizes)

    def shuffled_batches() -> Iterator[Indices]:
        shuffled = random.permutation(rows)
        groups = [shuffled[indices] for indices in batches(tokens, shuffled, batch_size)]
        for i in random.permutation(len(groups)):
            yield groups[i]
            table[0] = 0

    def loss_of(batch: Indices) -> torch.Tensor:
        words, mask = padded(tokens, batch)
        words[random.random(words.shape) < word_dropout] = -1
        inputs = pretrained[torch.as_tensor(words, device=device)]
        inputs += embeddings.take(rows_by_id[words].ravel()).view_as(inputs)
        with torch.autocast("cpu", enabled=has_fast_bfloat16(device)):
            logits = network(dropout(inputs), torch.as_tensor(mask, device=device)).float()
        loss = criterion(logits, targets[torch.as_tensor(batch, device=device)])
        # A short batch takes a shorter step.
        loss.register_hook(lambda gradient: gradient / batch_size * len(batch))  # type: ignore[no-untyped-call]
        return loss

    with threads_for(network.multiplications(sum(sizes) // len(sizes)) // 8):  # Time steps cannot run in parallel.
        schedule = Schedule(settings.epochs, steps, 0.05 * steps)
        losses = fit(loss_of, shuffled_batches, [layers, embeddings], schedule, meter, reports_epochs=is_last)
    parameters = parameters_to_vector(network.parameters()).detach().cpu().numpy()
    labels = np.array(task.truth.shape[1:])
    scorer = LstmScorer(np.array([scale], np.float32), table_rows, table.cpu().numpy(), parameters, labels)
    return scorer, losses
