"""gensim's vectors with our subwords. Its own class for fastText would hash the n-grams to other rows."""

from typing import Any

from gensim.models import KeyedVectors

from wordfield.vectors.pieces import Pieces
from wordfield.vectors.storage import unit
from wordfield.vectors.subwords import Subwords


class SubwordVectors(KeyedVectors):  # type: ignore[misc]
    """`KeyedVectors` in which a word with no row gets a vector from its subwords."""

    def __init__(self, dim: int, subwords: Subwords | Pieces) -> None:
        super().__init__(dim)
        self.subwords = subwords

    def __contains__(self, key: Any) -> bool:
        return self.has_index_for(key) or (isinstance(key, str) and bool(self.subwords.guess([key])[1][0]))

    def get_vector(self, key: Any, norm: bool = False) -> Any:
        """Return a word's vector, at length 1 with `norm`."""
        if self.has_index_for(key) or key not in self:
            return super().get_vector(key, norm)
        vector = self.subwords.guess([key])[0][0]
        return unit(vector) if norm else vector
