"""Made-up inputs of any size, to which no setting has been tuned. Each is written when it is first asked for."""

from collections import Counter
from functools import cached_property

import numpy as np
import polars as pl
from click_log import simulate

import wordfield as wf

# The usual size of each input.
TOKENS, WORDS, ROWS, VISITS, FILES = 500_000, 20_000, 5_000, 20_000, 1_000
ALPHABETS = {
    "latin": "abcdefghijklmnopqrstuvwxyzäöüßéèç",
    "cyrillic": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "hindi": [consonant + vowel for consonant in "कखगचजटडतदनपबमयरलवसह" for vowel in ("", "ा", "ि", "ु", "े")],
    "chinese": "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年得就那要下以生会自着去之过家学对可她里后小",
}


class Inputs:
    """`inputs["latin.txt"]` is a path. A method named like the file writes it."""

    def __init__(self, folder, scale):
        self.folder, self.scale, self.random = folder, scale, np.random.default_rng(0)

    def __getitem__(self, name):
        path = self.folder / name
        if not path.exists() and not name.startswith("out"):
            stem, _, suffix = name.partition(".")
            if stem in ALPHABETS:
                _write(path, self.lines(stem))
            else:
                getattr(self, f"{stem}_{suffix}".rstrip("_"))(path)
        return path

    def size(self, usual):
        return max(round(usual * self.scale), 1)

    def words(self, alphabet, count):
        letters, longest = list(ALPHABETS[alphabet]), 4 if alphabet in ("chinese", "hindi") else 9
        drawn = self.random.choice(letters, (4 * count, longest)).tolist()
        lengths = self.random.integers(longest // 3, longest + 1, len(drawn)).tolist()
        return list(dict.fromkeys("".join(row[:n]) for row, n in zip(drawn, lengths, strict=True)))[:count]

    def tokens(self, words, count):
        """Draw by Zipf's law."""
        chances = 1 / np.arange(3, len(words) + 3)
        return np.array(words, object)[self.random.choice(len(words), count, p=chances / chances.sum())].tolist()

    def lines(self, alphabet, length=20):
        count = self.size(TOKENS)
        tokens = self.tokens(self.words(alphabet, int(30 * count**0.55)), count)
        gap, end = ("", "。") if alphabet == "chinese" else (" ", ".")
        return [gap.join(tokens[i : i + length]).capitalize() + end for i in range(0, count, length)]

    @cached_property
    def text(self):
        return self.lines("latin")

    def text_txt(self, path):
        _write(path, self.text)

    def short_txt(self, path):
        _write(path, self.lines("latin", 3))

    def long_txt(self, path):
        _write(path, [" ".join(self.text)])

    def tenth_txt(self, path):
        _write(path, [line.lower().rstrip(".") for line in self.text[::10]])

    def ids_txt(self, path):
        tokens = self.tokens([f"SKU-{i:06}" for i in range(self.size(WORDS))], self.size(TOKENS))
        _write(path, [" ".join(tokens[i : i + 8]) for i in range(0, len(tokens), 8)])

    def files(self, path):
        path.mkdir()
        for number in range(count := self.size(FILES)):
            _write(path / f"{number}.txt", self.text[number::count])

    def table_csv(self, path):
        pl.DataFrame({"text": [line.replace(" ", ", ", 1) for line in self.text]}).with_row_index().write_csv(path)

    def table_parquet(self, path):
        pl.read_csv(self["table.csv"]).write_parquet(path)

    def log_csv(self, path):
        simulate(self.size(2_000) + 60, 60, self.size(VISITS), seed=3).write_csv(path)

    @cached_property
    def vectors(self):
        """Clusters in 100 dimensions, whose first words are the text's commonest."""
        known = [word for word, _ in Counter(self["tenth.txt"].read_text("utf-8").split()).most_common()]
        words = list(dict.fromkeys(known + self.words("latin", 2 * self.size(WORDS))))[: self.size(WORDS)]
        centres = self.random.normal(size=(50, 100))[self.random.integers(50, size=len(words))]
        return wf.Vectors(words, centres + self.random.normal(size=centres.shape))

    def vectors_wf(self, path):
        self.vectors.save(path)

    vectors_vec = vectors_bin = vectors_wf

    def vectors_kv(self, path):
        self.vectors.to_gensim().save(str(path))

    def other_bin(self, path):
        matrix = self.vectors.matrix
        wf.Vectors(self.vectors.words, matrix[:, ::-1] + self.random.normal(size=matrix.shape)).save(path)

    def stock_txt(self, path):
        _write(path, self.vectors.words[:2000])

    def questions_txt(self, path):
        rows = self.random.choice(self.vectors.words, (300, 4)).tolist()
        _write(path, [": made up", *map(" ".join, rows)])

    def labelled_csv(self, path):
        """Each of five labels has words of its own."""
        labels = self.random.integers(5, size=self.size(ROWS))
        cues = self.random.integers(min(len(self.vectors), 1000) // 5, size=(len(labels), 3)) * 5 + labels[:, None]
        lines = zip(self.text, cues.tolist(), strict=False)
        texts = [" ".join([line, *(self.vectors.words[cue] for cue in own)]) for line, own in lines]
        pl.DataFrame({"text": texts, "label": labels}).write_csv(path)

    def labelled_txt(self, path):
        _write(path, [f"__label__{label} {text}" for text, label in pl.read_csv(self["labelled.csv"]).iter_rows()])


def _write(path, lines):
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
