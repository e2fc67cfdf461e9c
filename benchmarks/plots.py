"""Maps against scikit-learn's t-SNE, the explorer page in Chromium, and planted changes. Prints Markdown tables."""

import argparse
import json
import random
import shutil
from pathlib import Path

import numpy as np
from harness import WORDFIELD, heading, python, row, run, run_parts
from playwright.sync_api import sync_playwright
from sklearn.manifold import trustworthiness

import wordfield as wf

# The peer is spared the drawing: it only places the points.
SCIKIT_LEARN = """
import sys, numpy as np
from sklearn.manifold import TSNE
np.save(sys.argv[2], TSNE(random_state=1, n_jobs=-1).fit_transform(np.load(sys.argv[1])))
"""
OURS = """
import sys, numpy as np, wordfield as wf
np.save(sys.argv[2], wf.plot(sys.argv[1], top=5000).axes[0].collections[0].get_offsets().data)
"""
OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update "
    "--disable-sync"
)
PAINTED = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
# Return the milliseconds from the start of loading until the map is painted.
OPEN = f"""async () => {{
  while (!window.explorer?.map.shown.length) {PAINTED};
  return performance.now();
}}"""
# Return the milliseconds from each question until its answer is painted, and the words of the answer.
ASK = f"""async states => {{
  const results = [];
  for (const state of states) {{
    const started = performance.now();
    await address.go(state);
    {PAINTED};
    results.push([performance.now() - started, explorer.rows.map(([word]) => word)]);
  }}
  return results;
}}"""
# Circle about, a step a frame, and return the times between frames.
PAN = """async zoom => {
  const { map } = explorer, times = [];
  await address.go({});
  map.camera.zoomBy(zoom);
  for (let i = 0; i < 130; i++) {
    map.camera.pan(8 * Math.cos(i / 10), 8 * Math.sin(i / 10));
    map.redraw();
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(10).map((time, i) => time - times[i + 9]);
}"""


def maps(options, scratch):
    heading(
        "5,000 words", "Labelled PNG, ours", "Places alone, scikit-learn", "Speed", "Trustworthiness", "Peak memory"
    )
    for path in options.vectors:
        vectors = wf.load(path, limit=5000)
        vectors.save(scratch / "v.wf")
        units = vectors.matrix * vectors.inverse_norms[:, None]
        np.save(scratch / "units.npy", units)
        run(python(OURS, scratch / "v.wf", scratch / "ours.npy"))
        ours = run([*WORDFIELD, "plot", scratch / "v.wf", "--top", 5000, "-o", scratch / "map.png"], options.repeats)
        theirs = run(python(SCIKIT_LEARN, scratch / "units.npy", scratch / "theirs.npy"))
        trust = [
            trustworthiness(units, np.load(scratch / f"{side}.npy"), n_neighbors=10) for side in ("ours", "theirs")
        ]
        times = f"{ours.seconds:.1f} s", f"{theirs.seconds:.1f} s", f"{theirs.seconds / ours.seconds:.1f}x"
        row(path.name, *times, "{:.3f} / {:.3f}".format(*trust), f"{ours.megabytes:.0f} / {theirs.megabytes:.0f} MB")


def page(options, scratch):
    answers = "Slowest answer: word, misspelling, analogy", "As the library: ten neighbours, best analogy"
    heading("Page", "Made in", "Size", "Opens in", *answers, "Frames a second at 1x, 4x, 16x")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE.split())
        for path in options.vectors:
            vectors, file = wf.load(path), scratch / "map.html"
            vectors.save(scratch / "v.wf")
            made = run([*WORDFIELD, "plot", scratch / "v.wf", "-o", file])
            tab = browser.new_page(viewport={"width": 1440, "height": 900})
            tab.goto(file.as_uri(), wait_until="commit")
            opened = tab.evaluate(OPEN) / 1000
            tab.wait_for_timeout(1000)  # No one types sooner.
            answered = ask(tab, vectors, options.seed)
            rates = ", ".join(f"{1000 / np.mean(tab.evaluate(PAN, zoom)):.0f}" for zoom in (1, 4, 16))
            tab.close()
            name, size = f"{path.name}, {len(vectors):,} x {vectors.dim}", f"{file.stat().st_size / 1e6:.1f} MB"
            row(name, f"{made.seconds:.1f} s", size, f"{opened:.2f} s", *answered, rates)


def ask(tab, vectors, seed):
    """Ask about random words. Each analogy is a word, its neighbour and another word."""
    words = random.Random(seed).sample(tab.evaluate("explorer.subject.words"), 100)
    near = [[word for word, _ in ranking] for ranking in vectors.most_similar_many(words)]
    questions = [(a, others[0], c) for a, others, c in zip(words, near, reversed(words), strict=True)]
    found = tab.evaluate(ASK, [{"word": word} for word in words])
    mistyped = tab.evaluate(ASK, [{"word": f"{word}qx"} for word in words[:20]])
    solved = tab.evaluate(ASK, [dict(zip("abc", question, strict=True)) for question in questions])
    same = np.mean([listed == expected for (_, listed), expected in zip(found, near, strict=True)])
    best = np.mean([got[0] == vectors.analogy(*one)[0][0] for (_, got), one in zip(solved, questions, strict=True)])
    slowest = ", ".join(f"{max(time for time, _ in some):.0f}" for some in (found, mistyped, solved))
    return f"{slowest} ms", f"{same:.0%}, {best:.0%}"


def planted(options, scratch):
    lines = options.text.read_text("utf-8").splitlines()
    middle = len(lines) // 2
    first = wf.train(lines[:middle])
    first.save(scratch / "a.wf")
    heading("Ranks of the 20 swapped words", "Among the top 20", "By distance alone", "`wordfield compare`")
    for low, high in ((1000, 5000), (5000, 10_000)):
        words = random.Random(options.seed).sample(first.words[low:high], 20)
        swap = dict(zip(words, reversed(words), strict=True))
        swapped = (" ".join(swap.get(word, word) for word in line.split()) for line in lines[middle:])
        wf.train(swapped, seed=2).save(scratch / "b.wf")
        compared = run([*WORDFIELD, "compare", scratch / "a.wf", scratch / "b.wf", "--json"])
        found = [change["word"] for change in json.loads(compared.output)["changed"]]
        distances = wf.compare(scratch / "a.wf", scratch / "b.wf").distances
        farthest = sorted(distances, key=distances.get)[-20:]
        row(f"{low:,} to {high:,}", len(swap.keys() & found), len(swap.keys() & farthest), f"{compared.seconds:.1f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (maps, page, planted)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a large text in lower case, its words parted by spaces")
    parser.add_argument("vectors", type=Path, nargs="+", help="files of 10,000 vectors or more")
    parser.add_argument("--repeats", type=int, default=3, help="runs of wordfield to take the median of")
    parser.add_argument("--seed", type=int, default=1, help="picks the words to swap")
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    options = parser.parse_args()
    run_parts(parts, options)
