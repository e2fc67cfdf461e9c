"""Poems from a model of 10,000 quatrains: their rules, their sense and their speed. Prints Markdown tables."""

import argparse
import csv
import random
import re
import tempfile
import timeit
from pathlib import Path

from harness import WORDFIELD, describe_machine, heading, row, run
from prosody import Checker, lines_of, repeats

import wordfield as wf

QUATRAINS, POEMS, TUNES = 10_000, 500, 100
SUBJECTS = {"月": "月", "酒": "酒醉杯", "思乡": "思鄉憶歸", "边塞": "邊塞胡戍", "雪": "雪"}  # And what shows each.


def share(test, poems):
    return f"{sum(map(bool, map(test, poems))) / len(poems):.1%}"


def rules(model, checker, real):
    known = {line for poem in real for line in lines_of(poem)}
    heading("Quatrains", "Rhyme", "Tones", "Repeat", "Regular", "Own perplexity", "Lines copied", "Distinct lines")

    def report(name, poems, is_real=False):
        lines = [line for poem in poems for line in lines_of(poem)]
        shares = (share(test, poems) for test in (checker.rhymes, checker.keeps_tones, repeats, checker.is_regular))
        copied = "" if is_real else share(known.__contains__, lines)
        row(name, *shares, f"{model.perplexity(poems):.1f}", copied, f"{len(set(lines)) / len(lines):.1%}")

    report("Real", real[:POEMS], is_real=True)
    for temperature in (1, 0.8, 0.5):
        for name, free in {"Free": True, "Regular": False}.items():
            settings = {"n": POEMS // 2, "temperature": temperature, "free": free, "seed": 1}
            report(
                f"{name}, at {temperature}",
                [*model.generate(form="5x4", **settings), *model.generate(form="7x4", **settings)],
            )


def requests(model, checker, real, data):
    def written(n=100, **request):
        return model.generate(n=n, seed=1, **request)

    heading("Request", "Kept")
    row("`--form 7x8`: regular", share(checker.is_regular, written(form="7x8")))
    row("`--script simplified`: regular", share(checker.is_regular, written(form="7x4", script="simplified")))
    heads = [heads for poem in real[:200] if not repeats(heads := "，".join(poem[:4]))][:50]
    acrostics = [written(1, form="5x4", acrostic=one)[0] for one in heads]
    row("`--acrostic`, of 50 openings: regular", share(checker.is_regular, acrostics))
    rhymed = written(rhyme="东")
    row(
        "`--rhyme 东`: regular, in 一東",
        share(lambda poem: checker.is_regular(poem) and ("平", "一東") in checker.readings(poem)[-1][-1], rhymed),
    )
    with open(data / "ci.csv", encoding="utf-8") as file:
        tunes = {
            one["tune"]: one["text"] for one in csv.DictReader(file) if re.fullmatch("[一-鿿，。、]+", one["text"])
        }
    models = random.Random(0).sample(sorted(tunes.values()), TUNES)
    row(
        f"`--like`, of {TUNES} tunes: marks, tones and rhymes",
        share(lambda ci: checker.follows(written(1, like=ci)[0], ci), models),
    )
    unasked = written(form="7x4")
    for subject, signs in SUBJECTS.items():
        shares = (
            share(set(signs).intersection, poems) for poems in (written(about=subject, script="traditional"), unasked)
        )
        row(f"`--about {subject}`: has one of {signs}", "{}, against {} unasked".format(*shares))


def speed(model, path, real):
    heading("Whole process", "Time", "Peak memory")
    commands = (
        "predict 明月",
        "generate --form 7x4",
        "generate --about 思乡",
        "generate --form 5x4 -n 1000",
        "generate --form 7x4 -n 1000",
    )
    for command in commands:
        verb, *flags = command.split()
        timed = run([*WORDFIELD, "lm", verb, path, *flags], repeats=1 if "-n" in flags else 5)
        row(f"`lm {command}`", f"{timed.seconds:.2f} s", f"{timed.megabytes:,.0f} MB")
    heading("One call in Python", "Time")
    calls = {
        "`predict`": lambda: model.predict("明月"),
        "`generate`, a line": lambda: model.generate("明月", seed=1),
        "`generate`, a regular quatrain": lambda: model.generate(form="7x4"),
        "`perplexity` of a quatrain": lambda: model.perplexity(real[:1]),
        "`info`": model.info,
    }
    for name, call in calls.items():
        row(name, f"{1000 * min(timeit.repeat(call, number=1, repeat=10)):.2f} ms")


def quatrains(data):
    lines = (data / "tang.train.txt").read_text("utf-8").split()
    fitting = {line for line in lines if re.fullmatch(r"(\w{5}，\w{5}。){2}|(\w{7}，\w{7}。){2}", line)}
    return random.Random(0).sample(sorted(fitting), QUATRAINS)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with tang.train.txt, ci.csv and rhymes.csv")
    parser.add_argument("--model", type=Path, help="one trained on the same quatrains, to spare the training")
    options = parser.parse_args()
    describe_machine()
    real, checker = quatrains(options.data), Checker(options.data / "rhymes.csv")
    with tempfile.TemporaryDirectory() as scratch:
        text, path = Path(scratch, "quatrains.txt"), options.model or Path(scratch, "poet.wf")
        if not options.model:
            text.write_text("\n".join(real), "utf-8")
            trained = run([*WORDFIELD, "lm", "train", text, "-o", path, "--tokenizer", "han"])
            print(f"Training takes {trained.seconds:.0f} s.")
        model = wf.load_language_model(path)
        rules(model, checker, real)
        requests(model, checker, real, options.data)
        speed(model, path, real)
