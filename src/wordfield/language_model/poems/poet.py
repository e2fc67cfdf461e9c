"""From what a user asks for to finished poems."""

from collections.abc import Callable, Sequence

import numpy as np

from wordfield.base.arrays import Floats, Ids
from wordfield.base.errors import InputError, SettingError, counted, listing, option_name, warn
from wordfield.base.han import has_han
from wordfield.language_model.network import Network
from wordfield.language_model.poems.characters import Characters
from wordfield.language_model.poems.layout import FREE, blank, characters_of, form_layout, tidy_poem, with_given
from wordfield.language_model.poems.rhymes import rhyme_table
from wordfield.language_model.poems.rules import (
    Rules,
    fit_given,
    given_repeats,
    only_rhyme,
    regular_rules,
    rules_like,
    with_rhyme,
)
from wordfield.language_model.poems.search import OPEN, Task, search
from wordfield.language_model.scripts import Scripts, convert
from wordfield.language_model.settings import Poem, Sampling, Script
from wordfield.language_model.tokens import UNKNOWN, warn_of_unknown


class Poet:
    """Writes with one model. `rows_of` tokenizes a text, and finds its tokens' rows."""

    def __init__(self, network: Network, tokens: list[str], scripts: Scripts, rows_of: Callable[[str], Ids]) -> None:
        self._network, self._tokens, self._scripts, self._rows_of = network, tokens, scripts, rows_of
        self._characters = Characters(tokens, network.softmax.C[: len(tokens)], scripts)
        if not self._characters.is_character.any():
            raise InputError("The model knows no Chinese character. Train one on poems, with --tokenizer han.")

    def write(self, start: str, poem: Poem, script: Script | None, sampling: Sampling) -> list[str]:
        """Return poems in `script`, or else in the one that they were asked in. Given characters stay as typed."""
        words = [characters_of(word) for text in poem.subjects for word in _split(text)]
        if poem.subjects and not words:
            raise SettingError(f"{option_name('about')} needs a word, such as 思乡.")
        foreign = self._scripts.foreign(
            " ".join([start, poem.acrostic or "", poem.rhyme or "", poem.like or "", *words])
        )
        learnt = self._scripts.learnt
        model = None if poem.like is None else tidy_poem(poem.like)
        layout = form_layout(poem.form, poem.acrostic) if model is None else blank(model)
        typed = with_given(layout, start, poem.acrostic)
        # Converted whole, an opening or an acrostic shows which of several characters is meant.
        own = convert(start, foreign and learnt), poem.acrostic and convert(poem.acrostic, foreign and learnt)
        given = with_given(layout, *own)
        rules, faults = _rules(poem, typed, model, (foreign or learnt) == "simplified")
        if faults:
            warn(f"The given characters break {', and '.join(faults)}.")
        subjects = self._subjects(words, foreign and learnt)
        script = self._scripts.target(script, foreign)
        task = Task(self._rows(given), rules, poem.free, self._characters.base_costs(script == "simplified"), subjects)

        texts, broken = [], 0
        for batch, is_broken in search(self._network, self._characters, task, sampling):
            broken += is_broken.sum()
            for rows in batch.tolist():
                text = "".join(self._tokens[row] if one == FREE else one for one, row in zip(given, rows, strict=True))
                pairs = zip(typed, convert(text, script), strict=True)
                texts.append("".join(new if one == FREE else one for one, new in pairs))
        if broken:
            warn(
                f"The model knows too few characters to keep the rules in {counted(broken, 'poem')}. "
                f"Train it on more text, or lift them with {option_name('free', True)}."
            )
        return texts

    def _row(self, character: str) -> int:
        rows = self._rows_of(character)
        return int(rows[0]) if len(rows) == 1 else UNKNOWN

    def _rows(self, poem: str) -> list[int]:
        """A mark that the model lacks is read as a comma."""
        rows = {one: OPEN if one == FREE else self._row(one) for one in dict.fromkeys(poem)}
        if unknown := [one for one, row in rows.items() if row == UNKNOWN and has_han(one)]:
            warn_of_unknown(unknown)
        return [self._row("，") if rows[one] == UNKNOWN and not has_han(one) else rows[one] for one in poem]

    def _subjects(self, words: Sequence[str], script: Script | None) -> Floats:
        pairs = [pair for word in words for pair in zip(word, convert(word, script), strict=True)]
        rows = {typed: self._row(own) for typed, own in pairs}
        known = [[rows[character] for character in word if rows[character] != UNKNOWN] for word in words]
        if unknown := [character for character, row in rows.items() if row == UNKNOWN]:
            if not any(known):
                raise InputError(
                    f"The model does not know {listing(unknown)}. Give {option_name('about')} other words."
                )
            warn(f"The model does not know {listing(unknown)}, so the poem is about the rest.")
        nearness = [self._characters.closeness(np.array(some)) for some in known if some]
        return np.array(nearness, np.float32).reshape(-1, len(self._tokens))


def _split(text: str) -> list[str]:
    return "".join(one if one.isalnum() else " " for one in text).split()


def _rules(poem: Poem, typed: str, model: str | None, is_simplified: bool) -> tuple[Rules | None, list[str]]:
    """Return the rules to keep, and those that the typed characters break."""
    if poem.free and poem.rhyme is None:
        return None, []
    table = rhyme_table()
    given = table.of_text(typed, is_simplified)
    if model is None:
        rules = regular_rules(blank(typed), given)
    else:
        rules = rules_like(model, table.of_text(model, is_simplified))
    if poem.free:
        rules = only_rhyme(rules)
    if poem.rhyme is not None:
        rules = with_rhyme(rules, poem.rhyme)
    rules, faults = fit_given(rules, typed, given)
    return rules, faults + ([] if poem.free else given_repeats(typed))
