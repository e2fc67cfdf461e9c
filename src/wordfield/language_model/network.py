"""The two networks, in NumPy. Each reads a line token by token, and gives features f for `softmax.py` to score.

The plain one is the neural probabilistic language model (Bengio, Ducharme, Vincent and Jauvin 2003, section 2):

    x = (C(w[t-n]), ..., C(w[t-1]))         the embeddings of the last n tokens, concatenated
    f = P tanh(d + H x)
    y = b + C f                             a logit for each token

So the paper's U is C P, which ties the input and output embeddings (Press and Wolf 2017); GELU or ReLU may stand for
tanh; and the paper's optional direct connections are left out.

The deep one adds a summary of the far context and a residual connection, as Sun and Iyyer (2021) do. Its summary is an
LSTM's:

    s = S LSTM(C(w[1]), ..., C(w[t-1]))
    f = s + P tanh(d + H (s, x))

`trainable.py` has both in PyTorch, for their gradients.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids, Indices
from wordfield.compute.lstm import lstm_step
from wordfield.language_model.examples import Examples
from wordfield.language_model.settings import Activation, Plan
from wordfield.language_model.softmax import Bands, Softmax
from wordfield.language_model.tokens import END
from wordfield.language_model.weights import DeepWeights, PlainWeights, Weights

State = tuple[NDArray[Any], ...]  # What a network remembers. Each array has a row for each text.

_MIN_RUN_UP = 32  # A piece of a long line is scored after reading so many tokens before it.
_MAX_PROMPT = 1024  # Tokens. No network remembers more.
_BATCH_TOKENS = 1 << 14
_ERFC = 1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0


class Network(ABC):
    """What both networks can do, given a way to read one token."""

    def __init__(self, weights: Weights, plan: Plan, tokens: int) -> None:
        self.plan, self.tokens = plan, tokens
        self.softmax = Softmax(weights.C, weights.b, Bands.of(tokens, plan))
        self._activation = _ACTIVATIONS[plan.activation]

    @abstractmethod
    def blank(self, texts: int) -> State:
        """Return the state before the END that opens a line."""

    @abstractmethod
    def read(self, state: State, rows: Ids | Indices) -> tuple[State, Floats]:
        """Read one more token of each text. Return the new state, and the features (texts, m) of what comes next."""

    def after(self, prompt: Ids) -> tuple[State, Floats]:
        """Read the start of one line."""
        line = np.insert(prompt, 0, END)
        state = self.blank(1)
        for row in line[np.flatnonzero(line == END)[-1] :][-_MAX_PROMPT:, None]:
            state, features = self.read(state, row)
        return state, features

    def perplexity(self, examples: Examples) -> float:
        """Return exp of the mean of -ln P."""
        total, run_up = 0.0, max(self.plan.context, _MIN_RUN_UP)
        for batch in examples.batches(_BATCH_TOKENS, run_up):
            inputs, is_scored, targets = examples.only(batch).padded(run_up)
            state, features = self.blank(len(batch)), np.empty((*inputs.shape, self.plan.dim), np.float32)
            for step in range(inputs.shape[1]):
                state, features[:, step] = self.read(state, inputs[:, step])
            total += self.softmax.log_likelihood(features[is_scored], targets)
        with np.errstate(over="ignore"):
            return float(np.exp(-total / examples.size))


class PlainNetwork(Network):
    """Its state is the last n tokens."""

    def __init__(self, weights: PlainWeights, plan: Plan, tokens: int) -> None:
        super().__init__(weights, plan, tokens)
        self._weights = weights

    def blank(self, texts: int) -> State:
        """END pads the context."""
        return (np.full((texts, self.plan.context), END),)

    def read(self, state: State, rows: Ids | Indices) -> tuple[State, Floats]:
        """Slide the context along."""
        C, H, d, P, _ = self._weights
        context = np.column_stack([state[0][:, 1:], rows])
        x = C[context].reshape(len(rows), -1)
        return (context,), self._activation(d + x @ H.T) @ P.T


class DeepNetwork(Network):
    """Its state is x, and the LSTM's output and cell."""

    def __init__(self, weights: DeepWeights, plan: Plan, tokens: int) -> None:
        super().__init__(weights, plan, tokens)
        self._weights = weights

    def blank(self, texts: int) -> State:
        """Zeros pad the context."""
        widths = self.plan.context * self.plan.dim, self.plan.hidden, self.plan.hidden
        return tuple(np.zeros((texts, width), np.float32) for width in widths)

    def read(self, state: State, rows: Ids | Indices) -> tuple[State, Floats]:
        """Step the LSTM, and slide the context along."""
        (C, W, R, c, S, H, d, P, _), (x, output, cell) = self._weights, state
        embedded = C[rows] * input_scale(self.plan.dim)
        x = np.hstack([x[:, self.plan.dim :], embedded])
        output, cell = lstm_step(embedded @ W.T + output @ R.T + c, cell)
        s = output @ S.T
        return (x, output, cell), s + self._activation(d + np.hstack([s, x]) @ H.T) @ P.T


def make_network(weights: Weights, plan: Plan, tokens: int) -> Network:
    """Return the network that these weights are of."""
    if isinstance(weights, PlainWeights):
        return PlainNetwork(weights, plan, tokens)
    return DeepNetwork(weights, plan, tokens)


def select(state: State, texts: NDArray[Any]) -> State:
    """Keep, repeat or reorder the texts of a state."""
    return tuple(array[texts] for array in state)


def input_scale(dim: int) -> float:
    """Rows of C have lengths near 1, which suits the softmax and is too faint for an LSTM."""
    return float(dim**0.5 / 2)


def _gelu(values: Floats) -> Floats:
    """By Abramowitz and Stegun's 7.1.26, within 2e-7. Importing SciPy's erf would take longer than a poem."""
    size = np.abs(values)
    t, series = 1 / (1 + 0.3275911 * 0.5**0.5 * size), np.zeros_like(values)
    for coefficient in _ERFC:
        series *= t
        series += coefficient
    return np.asarray(np.maximum(values, 0) - 0.5 * size * series * np.exp(-0.5 * size * size))


_ACTIVATIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "gelu": _gelu,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
}
