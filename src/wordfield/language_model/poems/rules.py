"""The tones and rhymes that a poem must have: those of regular verse, or those of another poem."""

import re
from dataclasses import dataclass, replace

from wordfield.base.errors import SettingError, listing, option_name
from wordfield.base.han import has_han
from wordfield.language_model.poems.layout import blank, characters_of, line_spans
from wordfield.language_model.poems.rhymes import EITHER, LEVEL, OBLIQUE, OF_TONE, Groups, rhyme_table, tone_of
from wordfield.text.scripts import simplified

# The four lines of five, by the tones of their second and last characters. They leave no level tone alone (孤平), and
# none ends in three of a tone. A line of seven has two more characters in front.
_LINES = {"仄仄": "中仄中平仄", "平平": "平平中仄平", "平仄": "中平平仄仄", "仄平": "中仄仄平平"}
_RESCUED = "仄平平仄平"  # For 平平中仄平, where its first character is given and oblique (拗救).
_OTHER = {LEVEL: OBLIQUE, OBLIQUE: LEVEL}
_TONE_NAMES = {LEVEL: "level", OBLIQUE: "oblique"}
_FULL_STOPS = tuple("。！？；.!?;")


@dataclass(frozen=True)
class Rhyme:
    """The positions that rhyme with each other, and the groups that they may do it in."""

    places: list[int]
    groups: Groups


@dataclass(frozen=True)
class Rules:
    """A poem keeps any one of `tones`, which each have a tone for every position."""

    tones: list[str]
    rhymes: list[Rhyme]


def regular_rules(layout: str, given: list[Groups]) -> Rules:
    """Return the rules of regular verse. Of its four tone patterns, keep those that best suit the given characters."""
    lines = line_spans(layout)
    width, options = len(lines[0]), list[Rules]()
    # By custom a first line of seven rhymes, and one of five does not.
    for first_rhymes in (width == 7, width != 7):
        rhymed = [number % 2 == 1 or (number == 0 and first_rhymes) for number in range(len(lines))]
        rhyme = Rhyme([line[-1] for line, rhymes in zip(lines, rhymed, strict=True) if rhymes], OF_TONE[LEVEL])
        for opening in (OBLIQUE, LEVEL):
            # The lines of a couplet are opposite (对), and the next couplet starts as this one ended (粘).
            seconds = [_OTHER[opening] if number % 4 in (1, 2) else opening for number in range(len(lines))]
            tones = map(_line_tones, seconds, rhymed, [given[line.start : line.stop] for line in lines])
            options.append(Rules([EITHER.join(tones) + EITHER], [rhyme]))
    faults = [len(_wrong_tones(one.tones[0], given)) + len(_narrowed(one.rhymes[0], given)[1]) for one in options]
    best = [one for one, count in zip(options, faults, strict=True) if count == min(faults)]
    return Rules([one.tones[0] for one in best if one.rhymes == best[0].rhymes], best[0].rhymes)


def _line_tones(second: str, rhymes: bool, given: list[Groups]) -> str:
    last = LEVEL if rhymes else OBLIQUE
    if len(given) not in (5, 7):  # Other lengths have no tone pattern.
        return EITHER * (len(given) - 1) + last
    tones = _LINES[second + last]
    if tones[0] == LEVEL and tone_of(given[-5]) == OBLIQUE:
        tones = _RESCUED
    return (EITHER + _OTHER[second] + tones)[-len(given) :]


def rules_like(poem: str, groups: list[Groups]) -> Rules:
    """Read a poem's tones and rhymes. Line ends rhyme if they share a class, and one of them ends a sentence."""
    ends = [line[-1] for line in line_spans(blank(poem))]
    stops = [end for end in ends if poem.startswith(_FULL_STOPS, end + 1)]
    tones, rhymes, left = list(map(tone_of, groups)), list[Rhyme](), set(ends)
    while True:
        found = [Rhyme(sorted(end for end in left if groups[end] & one), one) for one in rhyme_table().classes]
        found = [one for one in found if len(one.places) > 1 and not set(stops or ends).isdisjoint(one.places)]
        if not found:
            break
        best = max(found, key=lambda one: (len(set(stops).intersection(one.places)), len(one.places)))
        rhymes.append(Rhyme(best.places, OF_TONE[tone_of(best.groups)]))
        left.difference_update(best.places)
    for index, end in enumerate(stops):  # A sentence that rhymes with none does so in dialect, or the table lacks it.
        neighbours = set(stops[max(index - 1, 0) : index + 2])
        near = [one for one in rhymes if one.groups <= OF_TONE[tones[end]] and neighbours.intersection(one.places)]
        if end in left and near:
            near[0].places.append(end)
    for rhyme in rhymes:
        for place in rhyme.places:
            tones[place] = tone_of(rhyme.groups)
    return Rules(["".join(tones)], [replace(rhyme, places=sorted(rhyme.places)) for rhyme in rhymes])


def only_rhyme(rules: Rules) -> Rules:
    """Keep the places of the main rhyme, in any tone, and nothing else."""
    return Rules([EITHER * len(rules.tones[0])], [replace(one, groups=OF_TONE[EITHER]) for one in rules.rhymes[:1]])


def with_rhyme(rules: Rules, asked: str) -> Rules:
    """Put the first rhyme that has the right tone into a character's group. A title such as 十一尤 will do."""
    characters = re.sub("(?<=.)[韵韻]$", "", characters_of(asked))
    if not characters or characters[:-1].strip("上下平去入声聲一二三四五六七八九十"):
        raise SettingError(f"{option_name('rhyme')} takes one Chinese character, such as 东, not {asked!r}.")
    if not (groups := rhyme_table().named(characters[-1])):
        raise SettingError(f"The rhyme table lacks {characters[-1]}. Give {option_name('rhyme')} a commoner character.")
    for index, rhyme in enumerate(rules.rhymes):
        if rhyme.places and rhyme.groups & groups:
            rhymes = [*rules.rhymes[:index], replace(rhyme, groups=rhyme.groups & groups), *rules.rhymes[index + 1 :]]
            return replace(rules, rhymes=rhymes)
    if not any(rhyme.places for rhyme in rules.rhymes):
        raise SettingError(f"This poem has no lines that rhyme, so it cannot take {option_name('rhyme')}.")
    tone = tone_of(groups)
    raise SettingError(
        f"{characters[-1]} is {_TONE_NAMES[tone]} in 平水韵, and this poem's rhyme is {_TONE_NAMES[_OTHER[tone]]}. "
        f"Choose another {option_name('rhyme')}, or add {option_name('free', True)}."
    )


def fit_given(rules: Rules, poem: str, given: list[Groups]) -> tuple[Rules, list[str]]:
    """Narrow the rhymes to those of the given characters. Say which rules of tone and rhyme these break."""
    lines = line_spans(blank(poem))

    def named(place: int) -> str:
        return f"{poem[place]} in line {sum(line.start <= place for line in lines)}"

    tones, narrowed = rules.tones[0], [_narrowed(rhyme, given) for rhyme in rules.rhymes]
    causes = {
        "the tone pattern": [f"{named(at)} is not {_TONE_NAMES[tones[at]]}" for at in _wrong_tones(tones, given)],
        "the rhyme": [f"{named(place)} does not rhyme" for _, places in narrowed for place in places],
    }
    faults = [f"{rule} ({'; '.join(some)})" for rule, some in causes.items() if some]
    return replace(rules, rhymes=[rhyme for rhyme, _ in narrowed]), faults


def given_repeats(poem: str) -> list[str]:
    """Say if the given characters repeat one. A doubled character is no repeat."""
    places: dict[str, list[int]] = {}
    for place, character in enumerate(simplified(poem)):
        places.setdefault(character, []).append(place)
    repeated = [poem[at[0]] for character, at in places.items() if has_han(character) and at[-1] - at[0] > 1]
    return [f"the rule against repeats ({listing(repeated)})"] if repeated else []


def _wrong_tones(tones: str, given: list[Groups]) -> list[int]:
    return [place for place, groups in enumerate(given) if groups and not groups & OF_TONE[tones[place]]]


def _narrowed(rhyme: Rhyme, given: list[Groups]) -> tuple[Rhyme, list[int]]:
    """Return the rhyme that the given characters leave, and the places of those that fit none. The last decides."""
    groups, wrong = rhyme.groups, []
    for place in reversed(rhyme.places):
        if given[place] & groups:
            groups &= given[place]
        elif given[place]:
            wrong.append(place)
    return replace(rhyme, groups=groups), wrong
