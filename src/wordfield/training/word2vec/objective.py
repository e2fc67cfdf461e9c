"""What word2vec learns, on any device: the input rows of each word, its targets, and how both are sampled."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from wordfield.base.arrays import Floats, Ids
from wordfield.base.checks import diverged
from wordfield.base.errors import InputError, option_name
from wordfield.compute.jit import kernel
from wordfield.training.checkpoint import State
from wordfield.training.settings import Plan
from wordfield.training.trained import Losses, Trained, initialize
from wordfield.training.vocabulary import Text, Vocabulary
from wordfield.training.word2vec.sampling import Sampler, alias_table, subsampling_table
from wordfield.vectors.predictor import Predictor, tree_paths


class Objective:
    """All that follows from the word counts and the plan. It holds no text, no vectors and no buffers."""

    def __init__(self, vocabulary: Vocabulary, plan: Plan) -> None:
        counts, keep_probabilities = vocabulary.counts, vocabulary.keep_probabilities(plan.sample)
        self.plan, self.words = plan, len(counts)
        self.noise_weights = counts.astype(np.float64) ** plan.noise_power
        self._tables = subsampling_table(keep_probabilities), alias_table(self.noise_weights)
        self.bags = None
        if plan.subwords:
            from wordfield.training.word2vec.bags import BagLayout, Ngrams

            self.bags = BagLayout(Ngrams.select(vocabulary.words, counts, plan), counts * keep_probabilities)
        self.input_rows = self.bags.size if self.bags else self.words
        self.parents = huffman_parents(counts) if plan.loss == "hierarchical" else None
        self.paths = None if self.parents is None else tree_paths(self.parents)
        self.targets = 1 + plan.negative if self.paths is None else self.paths.shape[1]  # For one prediction, at most.
        if plan.loss == "softmax":
            self.targets = self.words

    def state(self, inputs: Floats, outputs: Floats) -> State:
        """Name the parts of two matrices that hold the model, without any padding or spare rows."""
        return {"inputs": inputs[: self.input_rows, : self.plan.dim], "outputs": outputs[: self.words, : self.plan.dim]}

    def sampler(self, text: Text) -> Sampler:
        """Prepare to draw windows and negative samples for a text."""
        return Sampler(text, *self._tables, 0 if self.plan.whole_lines else self.plan.window)


class Word2vecModel:
    """The base of every word2vec `Trainer`. It takes a `state` of zeros, and initializes the inputs."""

    def __init__(self, objective: Objective, state: State, start: Floats | None) -> None:
        self.objective, self.state = objective, state
        initialize(state["inputs"], start, np.random.default_rng(objective.plan.seed))

    def check(self, losses: Losses) -> None:
        """Refuse a model that learned nothing, or that diverged."""
        objective, measured = self.objective, [loss for loss in losses if loss is not None]
        if not measured:
            raise InputError(f"Subsampling left no two words on a line. Raise {option_name('sample')}, or set it to 0.")
        is_softmax = objective.plan.loss == "softmax"
        untrained_loss = math.log(1 + objective.words) if is_softmax else objective.targets * math.log(2)
        if measured[-1] > 2 * untrained_loss or not math.isfinite(sum(matrix.sum() for matrix in self.state.values())):
            raise diverged()

    def trained(self, losses: Losses) -> Trained:
        """Return a view of the model."""
        objective, inputs, outputs = self.objective, self.state["inputs"], self.state["outputs"]
        predictor = Predictor(outputs if objective.parents is None else outputs[:-1], parents=objective.parents)
        if objective.plan.loss == "negative":  # It learns the log-odds of a word against the noise distribution.
            bias = np.log(objective.plan.negative * objective.noise_weights / objective.noise_weights.sum())
            predictor = replace(predictor, bias=bias.astype(np.float32), is_odds=True)
        matrix, subwords = objective.bags.split(inputs) if objective.bags else (inputs, None)
        return Trained(matrix, predictor, losses, subwords)


def huffman_parents(counts: NDArray[np.int64]) -> Ids:
    """Build `Predictor.parents` from descending counts. Node 0 is the root, and more frequent nodes come first."""
    parents = np.full(2 * len(counts) - 1, -1, np.int32)
    _build_tree(np.concatenate([counts, np.zeros(len(counts) - 1, np.int64)]), parents)
    return parents


@kernel
def _build_tree(weights: NDArray[np.int64], parents: Ids) -> None:
    """Repeatedly join the two lightest nodes. Leaves and inner nodes form two sorted queues, so no heap is needed."""
    words = (len(weights) + 1) // 2
    leaf, inner = words - 1, words - 2
    for node in range(words - 2, -1, -1):
        for branch in range(2):
            if leaf >= 0 and (inner == node or weights[leaf] <= weights[words + inner]):
                child = leaf
                leaf -= 1
            else:
                child = words + inner
                inner -= 1
            parents[child] = 2 * node + branch
            weights[words + node] += weights[child]
