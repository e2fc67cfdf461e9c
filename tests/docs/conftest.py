"""Small stand-ins for the files and variables that the manual takes for granted."""

import gzip
import json
import shutil
import socket
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

EXAMPLES = Path(__file__).parents[2] / "examples"
_WORDS = "the a sentence cat sat man woman boy king queen apple orange pear plum car sea boat coffee piano tiger cloud"
WORDS = _WORDS.split()
RANDOM = np.random.default_rng(0)
SENTENCES = [" ".join(RANDOM.choice(WORDS, 8)) for _ in range(60)]


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    text, poems = "\n".join(SENTENCES), (EXAMPLES / "poems.txt").read_text("utf-8").split()
    labelled = [(line, "fruit" if "apple" in line else "other") for line in SENTENCES]
    clicks = [f"{event // 5},{event},SKU-00{item}" for event, item in enumerate(RANDOM.integers(10, size=100))]
    texts = {
        "news.txt": text,
        "notes/one.txt": text,
        "books/one.txt": text,
        "reviews.csv": "stars,text\n" + "".join(f"5,{line}\n" for line in SENTENCES),
        "tickets.csv": "id,status,text\n" + "".join(f"T{i},open,{line}\n" for i, line in enumerate(SENTENCES)),
        "new-tickets.csv": "id,status,text\nT99,open,my card is lost\n",
        "评论.csv": "星级,内容\n" + "5,这家的饺子很好吃\n4,面条好吃，送得也快\n1,米饭太凉了\n" * 5,
        "poems.txt": "\n".join(poems),
        "test.txt": poems[0],
        "chinese-poetry/全唐诗/poet.tang.0.json": json.dumps([{"paragraphs": [one[:12], one[12:]]} for one in poems]),
        "test.csv": "text,label\n" + "".join(f"{line},{label}\n" for line, label in labelled),
        "labelled.txt": "".join(f"__label__{label} {line}\n" for line, label in labelled),
        "clicks.csv": "visit,time,item\n" + "\n".join(clicks),
        "in-stock.txt": "SKU-001\nSKU-002\nSKU-003",
        "fruit.txt": "apple\npear\nplum",
        "queries.txt": "apple\nking",
        "questions.txt": ": family\nman woman king queen",
        "pairs.tsv": "apple\tpear\t9\nking\tqueen\t8\ncar\tplum\t1",
        "terms.txt": "heart attack",
        "stop.txt": "the",
    }
    for name, content in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, "utf-8")
    (folder / "news.txt.gz").write_bytes(gzip.compress(text.encode()))
    shutil.copytree(EXAMPLES, folder / "examples")

    for seed, names in enumerate([("V", "A", "1990s.wf", "model.wf"), ("B", "2020s.wf")]):
        vectors = wf.train(SENTENCES, dim=3, epochs=2, seed=seed)
        for name in names:
            vectors.save(folder / name)
    wf.train([*SENTENCES, "my card is lost", "i cannot find my card"], dim=3, epochs=2).save(folder / "tickets.wf")
    wf.train(folder / "评论.csv", dim=3, epochs=2).save(folder / "评论.wf")
    wf.train_classifier(labelled).save(folder / "classifier.wf")
    words = [*WORDS, *(EXAMPLES / "everyday.txt").read_text("utf-8").replace(",", "").split()]
    rows = {word: " ".join(map(str, RANDOM.normal(size=8))) for word in words}
    with zipfile.ZipFile(folder / "glove.6B.zip", "w") as archive:
        for name in ("glove.6B.50d.txt", "glove.6B.100d.txt"):
            archive.writestr(name, "".join(f"{word} {row}\n" for word, row in rows.items()))
    return folder


@pytest.fixture
def names(stand_ins, tmp_path, monkeypatch):
    """Work offline in a copy of the stand-in files, and give the stand-in variables."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("An example reached for the network."))
    for package in ("ray", "huggingface_hub"):
        monkeypatch.setitem(sys.modules, package, None)
    vectors = wf.load("V")
    return {
        "wf": wf,
        "vectors": vectors,
        "model": vectors,
        "a": vectors,
        "b": wf.load("B"),
        "classifier": wf.load("classifier.wf"),
        "corpus": SENTENCES,
        "sentences": [line.split() for line in SENTENCES],
        "array": vectors["apple"],
        "fruit": ["apple", "pear"],
        "queries": ["apple", "king"],
        "in_stock": ["SKU-001", "SKU-002"],
    }
