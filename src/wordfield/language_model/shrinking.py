"""A language model for a smaller file. Its layers are dense products, so loading makes them float32 again."""

from dataclasses import replace

import numpy as np

from wordfield.compute.compact import Compact, principal_axes
from wordfield.formats.options import Dtype
from wordfield.language_model.model import LanguageModel
from wordfield.language_model.tokens import SPECIALS
from wordfield.vectors.shrinking import check_dim

_PROBES = 200


def shrunk(model: LanguageModel, dtype: Dtype | None, dim: int | None) -> tuple[LanguageModel, float]:
    """Return a model that is only for saving, and the share of common tokens whose likeliest successor it keeps."""
    arrays, table = model.weights._asdict(), model.weights.C
    check_dim(dim, table.shape[1])
    if dtype:
        arrays |= {name: Compact.of(array, dtype) for name, array in arrays.items() if array.ndim == 2}
    if dim:  # A frequent token's row matters more.
        weighted = table[: len(model.counts)] * (model.counts[:, None] + 1) ** 0.25
        arrays["C"] = Compact.of(table, dtype or np.float16, principal_axes(weighted.T @ weighted, dim))
    kind = type(model.weights)
    loaded = replace(model, weights=kind(*map(np.asarray, arrays.values())))
    prompts = [[token] for token in model.tokens[len(SPECIALS) :][:_PROBES]]
    kept = np.mean([model.predict(prompt, 1)[0][0] == loaded.predict(prompt, 1)[0][0] for prompt in prompts])
    return replace(model, weights=kind(**arrays), perplexities=[]), float(kept)
