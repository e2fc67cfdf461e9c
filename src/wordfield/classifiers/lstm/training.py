"""Training the LSTM scorer: once for each fold, then on all rows."""

import math
from dataclasses import replace

import numpy as np

from wordfield.base.arrays import Indices
from wordfield.base.checks import diverged
from wordfield.base.errors import require
from wordfield.base.progress import Meter, Note, Progress
from wordfield.classifiers.lstm.batching import batches, padded
from wordfield.classifiers.lstm.scorer import LstmScorer
from wordfield.classifiers.scorer import Learnt, Task
from wordfield.classifiers.settings import Settings

require("torch", "An LSTM classifier")  # Before the modules that import it, to say how to install it.

import torch  # noqa: E402
from torch.nn import functional  # noqa: E402
from torch.nn.utils import clip_grad_norm_, parameters_to_vector  # noqa: E402

from wordfield.classifiers.lstm.network import Network  # noqa: E402
from wordfield.compute.device import choose_device, has_fast_bfloat16, threads_for  # noqa: E402
from wordfield.compute.dropout import Dropout  # noqa: E402
from wordfield.compute.optimizers import DenseAdam, RowAdam  # noqa: E402

_OWN_DIM = 128
_INPUT_SIZE = 0.7  # The root mean square of a pretrained input's numbers.
_MIN_LEARNT_COUNT = 20  # A rarer word with an input of its own would only mark its sentences.
_TABLE_RATE = 0.5  # As a share of the layers' rate.
_DECAY, _SMOOTHING = 0.2, 0.1
_MIN_TRUST = 2.0  # Few held-out rows turn on word order, so alone they would leave the LSTM no say.

# For few rows and for many. Between them, a setting moves with the logarithm of their number.
_ROWS = 150, 3_000
_RATES, _WORD_DROPOUTS, _INPUT_DROPOUTS = (0.01, 0.003), (0.3, 0.03), (0.1, 0.4)


def adapt(settings: Settings, rows: int) -> Settings:
    """Fill in the settings left open. Few rows need more passes."""
    return replace(
        settings,
        epochs=settings.epochs or min(max(round(16 * (6_000 / rows) ** 0.4), 2), 40),
        batch_size=settings.batch_size or min(max(2 ** round(math.log2(rows**0.45)), 16), 128),
        learning_rate=settings.learning_rate or _for_rows(rows, _RATES),
    )


def _for_rows(rows: int, values: tuple[float, float]) -> float:
    return round(float(np.interp(math.log(rows), np.log(_ROWS), values)), 4)


def learn(task: Task, settings: Settings, device_name: str | None, progress: Progress) -> Learnt:
    """Train with adapted settings."""
    device, turns, scores = choose_device(device_name), task.turns(), []
    epochs = settings.epochs or 0
    visits = epochs * sum(len(rows) for rows, _ in turns)  # Of a row, in all the runs together.
    meter = Meter(progress, epochs, visits, visits * len(task.sentences.tokens.ids) // len(task.truth))
    progress(Note(f"Training on {device}: {len(turns) - 1} x with rows held out, then on all."))
    for rows, held in turns:
        with torch.random.fork_rng([] if device.type == "cpu" else [device], device_type=device.type):
            torch.manual_seed(settings.seed)
            network, scorer, losses = _train(task, rows, settings, device, meter, is_last=not len(held))
        scores.append(network.scores(scorer.inputs(task.sentences), task.sentences.tokens, held))
    return Learnt(scorer, np.concatenate(scores), losses, _MIN_TRUST)


def _train(
    task: Task, rows: Indices, settings: Settings, device: torch.device, meter: Meter, is_last: bool
) -> tuple[Network, LstmScorer, list[float]]:
    assert settings.epochs and settings.batch_size and settings.learning_rate
    tokens, vectors, random = task.sentences.tokens, task.sentences.vectors, np.random.default_rng(settings.seed)
    has_vector, dim = vectors.any(axis=1), vectors.shape[1] or _OWN_DIM
    scale = _INPUT_SIZE / np.sqrt(np.mean(vectors[has_vector] ** 2)) if has_vector.any() else 1.0
    # Words that the vectors lack, such as punctuation, learn an input of their own.
    uses, learns_all = tokens.counts[rows].sum(axis=0), settings.unfreeze or not has_vector.any()
    is_learnt = uses > 0 if learns_all else ~has_vector & (uses >= _MIN_LEARNT_COUNT)
    table_rows = np.append(np.cumsum(is_learnt) * is_learnt, 0)
    table = torch.zeros(int(is_learnt.sum()) + 1, dim, device=device)
    pretrained = torch.zeros(len(table_rows), dim, device=device)
    pretrained[:-1, : vectors.shape[1]] = torch.as_tensor(scale * vectors, device=device)
    targets = torch.as_tensor(task.truth, dtype=torch.float32, device=device)
    criterion = functional.binary_cross_entropy_with_logits if task.is_multi_label else functional.cross_entropy

    network = Network(dim, task.truth.shape[1]).to(device)
    layers, own_rows = DenseAdam(list(network.parameters())), RowAdam(table)
    sizes = [padded(tokens, rows[places])[0].size for places in batches(tokens, rows, settings.batch_size)]
    dropout = Dropout(_for_rows(len(rows), _INPUT_DROPOUTS), max(sizes) * dim, device, random)
    word_dropout = _for_rows(len(rows), _WORD_DROPOUTS)
    steps, step, losses = settings.epochs * len(sizes), 0, []
    with threads_for(network.products(sum(sizes) // len(sizes)) // 8):  # Steps in time cannot be shared out.
        for epoch in range(1, settings.epochs + 1):
            shuffled, total, seen = random.permutation(rows), 0.0, 0
            groups = [shuffled[places] for places in batches(tokens, shuffled, settings.batch_size)]
            for group in (groups[i] for i in random.permutation(len(groups))):
                words, counts = padded(tokens, group)
                words[random.random(words.shape) < word_dropout] = -1
                inputs = pretrained[torch.as_tensor(words, device=device)]
                inputs += own_rows.take(table_rows[words].ravel()).view_as(inputs)
                with torch.autocast("cpu", enabled=has_fast_bfloat16(device)):
                    logits = network(dropout(inputs), torch.as_tensor(counts, device=device)).float()
                wanted = targets[torch.as_tensor(group, device=device)]
                loss = criterion(logits, wanted * (1 - _SMOOTHING) + _SMOOTHING / wanted.shape[1])
                (loss * len(group) / settings.batch_size).backward()  # type: ignore[no-untyped-call]
                clip_grad_norm_(network.parameters(), 1.0)
                rate = settings.learning_rate * min((step + 1) / (0.05 * steps), 1) * (1 - step / steps)
                layers.step(rate, _DECAY * rate)
                own_rows.step(_TABLE_RATE * rate, 0)
                table[0] = 0
                total, seen, step = total + loss.item() * len(group), seen + len(group), step + 1
                if not math.isfinite(total):
                    raise diverged()
                meter.done += len(group)
                meter.report(epoch, total / seen, epoch_done=is_last and seen == len(rows))
            losses.append(total / seen)
    parameters = parameters_to_vector(network.parameters()).detach().cpu().numpy()
    labels = np.array(task.truth.shape[1:])
    scorer = LstmScorer(np.array([scale], np.float32), table_rows, table.cpu().numpy(), parameters, labels)
    return network.eval(), scorer, losses
