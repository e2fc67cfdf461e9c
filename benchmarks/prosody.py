"""A checker of Chinese verse that shares no code with the generator. It reads rhymes.csv: char, tone, group."""

import csv
import re
from collections import Counter, defaultdict

from opencc import OpenCC

_simplified = OpenCC("t2s").convert


class Checker:
    """A character passes if any of its readings does. One that the table lacks, even as a variant, never passes."""

    def __init__(self, path):
        self._exact, self._merged = defaultdict(set), defaultdict(set)
        with open(path, encoding="utf-8") as file:
            for entry in csv.DictReader(file):
                self._exact[entry["char"]].add((entry["tone"], entry["group"]))
                self._merged[_simplified(entry["char"])].add((entry["tone"], entry["group"]))

    def readings(self, poem):
        """For each line, each character's set of (tone, group)."""
        exact = self._exact if _simplified(poem) != poem else {}
        return [[exact.get(one) or self._merged[_simplified(one)] for one in line] for line in lines_of(poem)]

    def rhymes(self, poem):
        """The even lines end in one level group, and the odd ones after the first in an oblique tone."""
        ends = [line[-1] for line in self.readings(poem)]
        return True in levels(set.intersection(*ends[1::2])) and all(False in levels(end) for end in ends[2::2])

    def keeps_tones(self, poem):
        """Even places alternate in a line, are opposite within a couplet, and alike from one couplet to the next."""
        return any(
            all(
                (opening ^ ((number + 1) // 2 + place // 2) % 2 == 1) in levels(line[place])
                for number, line in enumerate(self.readings(poem))
                for place in range(1, len(line), 2)
            )
            for opening in (0, 1)
        )

    def is_regular(self, poem):
        return self.rhymes(poem) and self.keeps_tones(poem) and not repeats(poem)

    def follows(self, poem, model):
        """It has the model's marks and tones, and sentences that end in one group there do so here."""
        if re.sub(r"\w", "", poem) != re.sub(r"\w", "", model) or [*map(len, lines_of(poem))] != [
            *map(len, lines_of(model))
        ]:
            return False
        ours, theirs = ([one for line in self.readings(text) for one in line] for text in (poem, model))
        if not all(levels(new) & levels(old) for new, old in zip(ours, theirs, strict=True) if len(levels(old)) == 1):
            return False
        stops = [len(re.sub(r"\W", "", model[: stop.start()])) - 1 for stop in re.finditer("。", model)]
        return all(
            ours[a] & ours[b]
            for a in stops
            for b in stops
            if a < b and len(theirs[a] | theirs[b]) == 1 and theirs[a] == theirs[b]
        )


def lines_of(poem):
    return re.findall(r"\w+", poem)


def levels(readings):
    return {tone == "平" for tone, _ in readings}


def repeats(poem):
    return max(Counter(re.sub(r"\W", "", re.sub(r"(\w)\1", r"\1", _simplified(poem)))).values()) > 1
