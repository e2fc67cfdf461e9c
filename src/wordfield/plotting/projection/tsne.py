"""t-SNE: place points so that each one's neighbours on the map are its neighbours by cosine."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from wordfield.base.arrays import Floats
from wordfield.plotting.projection.forces import Repulsion, attract
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage

_PERPLEXITY = 30
_NEIGHBOURS_PER_PERPLEXITY = 3
_EXAGGERATION = 4
_EARLY_STEPS, _LATE_STEPS = 100, 450
_REBUILD_STEPS = 16
_INITIAL_STD = 1e-2
_MAX_STEP = 5


def tsne(units: Floats, start: Floats, seed: int) -> Floats:
    """Return a point for each unit vector, initialized from `start`."""
    count = len(units)
    p = affinities(units, min(_PERPLEXITY, count / 2))
    edges = p.indptr.astype(np.uint32), p.indices.astype(np.uint32), p.data.astype(np.float32)
    noise = np.random.default_rng(seed).normal(0, 0.05, start.shape)  # It also separates equal vectors.
    points = np.ascontiguousarray(_INITIAL_STD * (start / (start.std() or 1) + noise).T, np.float32)
    attraction, repulsion = np.empty_like(points), Repulsion(count)

    # Early exaggeration sorts out the large groups. It would collapse a small map to a point.
    for exaggeration, steps in ((min(1 + count / 500, _EXAGGERATION), _EARLY_STEPS), (1, _LATE_STEPS)):
        points *= max(_INITIAL_STD / points.std(), 1)
        learning_rate = count / exaggeration  # Belkina et al. 2019
        velocity, gains = np.zeros_like(points), np.ones_like(points)
        for step in range(steps):
            if step % _REBUILD_STEPS == 0:
                repulsion.rebuild(points)
            attract(points, *edges, attraction)
            gradient = exaggeration * attraction - repulsion(points)
            gains = np.where(gradient * velocity < 0, gains + 0.2, np.maximum(gains * 0.8, 0.01))
            velocity = np.clip(0.8 * velocity - learning_rate * gains * gradient, -_MAX_STEP, _MAX_STEP)
            points += velocity
            points -= points.mean(axis=1, keepdims=True)
    return points.T


def affinities(units: Floats, perplexity: float) -> Any:
    """Return the sparse, symmetric p_ij: a Gaussian over each point's neighbours, as wide as the perplexity asks."""
    count = len(units)
    k = min(round(_NEIGHBOURS_PER_PERPLEXITY * perplexity), count - 1)
    others, cosines = nearest(Storage(units), units, [[row] for row in range(count)], k)
    excess = cosines[:, :1] - cosines  # Half the squared distance, less that of the nearest.
    # Bisect the logarithm of each Gaussian's precision.
    log_precision = np.full((count, 1), 4, np.float32)
    for halving in range(16):
        exponents = np.minimum(np.exp(log_precision) * excess, 60)  # Smaller weights would be subnormal, and slow.
        weights = np.exp(-exponents)
        totals = weights.sum(axis=1, keepdims=True)
        entropy = np.log(totals) + (weights * exponents).sum(axis=1, keepdims=True) / totals
        log_precision += np.where(entropy > np.log(perplexity), 1, -1) * 6 / 2**halving
    p = csr_array(((weights / totals).ravel(), others.ravel(), np.arange(count + 1) * k), shape=(count, count))
    return (p + p.T) / (2 * count)
