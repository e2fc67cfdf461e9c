"""The words that decided a prediction: how far its log odds fall without each."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np

from wordfield.base.arrays import Floats, slices
from wordfield.text.tokenizers import Tokenizer

_WORDS = 5
_MAX_PARTS = 100  # A text with more distinct words is tried without runs of them.
_BATCH_TEXTS = 64


class Reason(TypedDict):
    """A word, and how much it adds to the log odds of the label."""

    word: str
    weight: float


def explain(
    texts: Sequence[str],
    labels: Sequence[int],
    tokenizer: Tokenizer,
    run: Callable[[list[str]], Floats],
    is_multi: bool,
) -> list[list[Reason]]:
    """Return the words that speak most for each text's label. `run` gives probabilities."""
    gap, reasons = "" if tokenizer.name == "chars" else " ", []
    for batch in slices(len(texts), _BATCH_TEXTS):
        trials = [_trials(tokenizer(text), gap) for text in texts[batch]]
        probabilities = run([text for _, own in trials for text in own]).astype(np.float64) + 1e-30
        ends = np.cumsum([len(own) for _, own in trials])[:-1]
        for (parts, _), label, own in zip(trials, labels[batch], np.split(probabilities, ends), strict=True):
            others = 1 + 1e-7 - own[:, label] if is_multi else np.delete(own, label, axis=1).sum(axis=1) + 1e-30
            log_odds = np.log(own[:, label] / others)
            weights = log_odds[0] - log_odds[1:]
            best = [i for i in np.argsort(-weights, kind="stable")[:_WORDS].tolist() if weights[i] > 0]
            reasons.append([Reason(word=parts[i], weight=float(weights[i])) for i in best])
    return reasons


def _trials(tokens: list[str], gap: str) -> tuple[list[str], list[str]]:
    """Return a text's parts; and the whole text, then the text without each part."""
    if len(words := list(dict.fromkeys(tokens))) <= _MAX_PARTS:
        return words, [gap.join(tokens), *(gap.join(token for token in tokens if token != word) for word in words)]
    runs = list(slices(len(tokens), -(-len(tokens) // _MAX_PARTS)))
    without = (gap.join(tokens[: run.start] + tokens[run.stop :]) for run in runs)
    return [gap.join(tokens[run]) for run in runs], [gap.join(tokens), *without]
