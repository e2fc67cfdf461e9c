"""Smaller vectors: fewer bits a number, and fewer dimensions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wordfield.base.errors import SettingError, option_name
from wordfield.compute.compact import Compact, Matrix, principal_axes
from wordfield.formats.options import Dtype
from wordfield.vectors.search import nearest
from wordfield.vectors.storage import Storage, unit
from wordfield.vectors.vectors import Vectors

_SAMPLE = 100_000  # The first rows, which are the commonest words, choose the axes.
_PROBES, _PROBED_ROWS, _NEIGHBOURS = 300, 20_000, 10


def check_dim(dim: int | None, present: int) -> None:
    """Refuse to add dimensions."""
    if dim and dim > present:
        raise SettingError(f"The model has dimension {present}. Lower {option_name('dim')}, or leave it out.")


def shrunk(
    vectors: Vectors, dtype: Dtype | None, dim: int | None, keeps_space: bool = False, used: Sequence[Matrix] = ()
) -> Vectors:
    """Return a copy for queries alone. Where a model stands on it, it `keeps_space`: rows still have their length.

    The directions of the rows that such a model has `used` count more.
    """
    check_dim(dim, vectors.dim)
    vectors.storage.inverse_norms()  # Refuses NaN.
    axes = None
    if dim and dim < vectors.dim:  # Uncentred, since that keeps the cosines best.
        tables = vectors.storage, *([vectors.pieces.matrix] if vectors.pieces else []), *filter(len, used)
        samples = [unit(np.asarray(table[:_SAMPLE], np.float32)) for table in tables]
        axes = principal_axes(np.sum([rows.T @ rows / len(rows) for rows in samples], axis=0), dim)

    def smaller(matrix: Matrix) -> Matrix:
        wanted = dtype or (matrix.codes if isinstance(matrix, Compact) else matrix).dtype
        if wanted == np.float32 and not keeps_space:
            return matrix if axes is None else np.asarray(matrix) @ axes.T
        basis = matrix.basis if axes is None and isinstance(matrix, Compact) else axes
        made = Compact.of(matrix, np.float16 if wanted == np.float32 else wanted, basis)
        return made if keeps_space or axes is None else Compact(made.codes, made.scales)

    subwords = vectors.subwords and replace(vectors.subwords, matrix=smaller(vectors.subwords.matrix))
    names = "counts", "tokenizer", "phrases", "settings", "losses", "provenance"
    kept = {name: getattr(vectors, name) for name in names}
    kept["settings"] = {
        name: value for name, value in vectors.settings.items() if name not in ("repeats", "resample_by")
    }
    return Vectors(vectors.words, Storage(smaller(vectors.storage.rows)), subwords=subwords, **kept)


def shared_neighbours(before: Storage, after: Storage) -> float:
    """Return the share of their ten nearest rows that some of the first rows have kept."""
    rows = np.unique(np.linspace(0, min(len(before), _PROBED_ROWS) - 1, _PROBES).astype(np.intp))
    k = max(min(_NEIGHBOURS, len(before) - 1), 1)
    old, new = (nearest(one, unit(one[rows]), rows[:, None].tolist(), k)[0] for one in (before, after))
    return float((old[:, :, None] == new[:, None]).any(axis=2).mean())
