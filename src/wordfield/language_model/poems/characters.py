"""What the rules need to know of a model's tokens, as arrays with a column for each."""

from functools import cached_property

import numpy as np

from wordfield.base.arrays import Floats, Indices, Mask
from wordfield.base.han import has_han
from wordfield.language_model.poems.rhymes import EITHER, GROUPS, LEVEL, OBLIQUE, OF_TONE, rhyme_table
from wordfield.language_model.scripts import Scripts, is_simplified
from wordfield.vectors.storage import unit

TONES = LEVEL + OBLIQUE + EITHER
BROKEN = 1e4  # The cost of breaking a rule. Where the model knows too few characters, a poem breaks the fewest.

_COMMON = 2000  # Tokens whose vectors are well trained.
_NEIGHBOURS = 40
_RARE_READING = 0.01
_OLD_FORM = 4.0


class Characters:
    """A cost is in nats, and is taken from a token's logit."""

    def __init__(self, tokens: list[str], vectors: Floats, scripts: Scripts) -> None:
        self._tokens, self._vectors, self._scripts = tokens, vectors, scripts
        self.is_character = np.array([len(token) == 1 and has_han(token) for token in tokens])
        self._common = np.flatnonzero(self.is_character)[:_COMMON]

    @cached_property
    def variants(self) -> Indices:
        """For each token, the rows that a reader takes for the same character, padded with its own."""
        forms: dict[str, list[int]] = {}
        for row, simplified in enumerate(self._scripts.keys):
            forms.setdefault(simplified, []).append(row)
        table = np.arange(len(self._tokens)).repeat(max(map(len, forms.values()))).reshape(len(self._tokens), -1)
        for rows in forms.values():
            if len(rows) > 1:
                table[rows, : len(rows)] = rows
        return table

    @cached_property
    def in_group(self) -> Mask:
        """Whether each rhyme group (row) has each token."""
        table, in_simplified = rhyme_table(), self._scripts.learnt == "simplified"
        members = np.zeros((GROUPS, len(self._tokens)), bool)
        for row in np.flatnonzero(self.is_character).tolist():
            for group in table.groups(self._tokens[row], self._scripts.keys[row], in_simplified):
                members[group, row] = True
        return members

    @cached_property
    def tone_costs(self) -> Floats:
        """The cost of each token where each of TONES (row) is due.

        The table allows 风 as oblique and 不 as level, by readings that poets hardly use. Tone shows in the model's
        vectors, so a line fitted to the characters of one tone tells how usual each reading of the others is.
        """
        level, oblique = np.array([self.in_group[list(OF_TONE[tone])].any(axis=0) for tone in (LEVEL, OBLIQUE)])
        sure = self._common[(level ^ oblique)[self._common]]
        inputs = np.column_stack([self._vectors, np.ones(len(level), np.float32)])
        ridge = np.eye(inputs.shape[1], dtype=np.float32)
        fitted = inputs @ np.linalg.solve(inputs[sure].T @ inputs[sure] + ridge, inputs[sure].T @ level[sure])
        shares = np.where(level & oblique, np.clip([2 * fitted - 0.5, 1.5 - 2 * fitted], _RARE_READING, 1), 1)
        costs = np.where([level, oblique], -np.log(shares), BROKEN)
        return np.vstack([costs, np.zeros(len(level))]).astype(np.float32)

    def base_costs(self, to_simplified: bool) -> Floats:
        """Return the cost of each token anywhere. Conversion leaves old forms, such as 鴈 for 雁."""
        costs = np.where(self.is_character, 0, np.inf).astype(np.float32)
        if to_simplified:
            costs[[not is_simplified(key) for key in self._scripts.keys]] += _OLD_FORM
        return costs

    def closeness(self, rows: Indices) -> Floats:
        """Return how near each token is to a word's characters: 1 for those, and down to 0 past their neighbours."""
        directions = unit(self._vectors - self._vectors[self._common].mean(axis=0))
        cosines = (directions[rows] @ directions.T).max(axis=0)
        ranked = np.sort(cosines[self._common])[::-1]
        floor, top = ranked[min(_NEIGHBOURS, len(ranked) // 4)], ranked[min(len(rows), len(ranked) - 1)]
        closeness = 0.7 * np.clip((cosines - floor) / max(top - floor, 1e-6), 0, 1)
        closeness[self._common[-1] + 1 :] = 0  # A rare token's vector is too unsure.
        closeness[rows] = 1
        return np.asarray(closeness, np.float32)
