"""One model, used from many threads and sent to other processes."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import wordfield as wf

RELEASED = Path(__file__).parents[1] / "released"
WORDS = ["New York", "soups", "Heart Attack", "患者服用"] * 10


def ask(vectors, word):
    return vectors.most_similar(word, topn=3), vectors.embed([f"the C++ {word}"]).tolist()


def test_threads_get_the_answers_of_one_thread_from_the_first_query_on():
    alone, shared = (wf.load(RELEASED / "vectors-dictionary.wf") for _ in range(2))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(ask, [shared] * len(WORDS), WORDS))
    finally:
        sys.setswitchinterval(interval)
    assert answers == [ask(alone, word) for word in WORDS]


def test_used_and_mapped_models_go_to_worker_processes():
    vectors, classifier = wf.load(RELEASED / "vectors-dictionary.wf"), wf.load(RELEASED / "classifier-mean.wf")
    expected = vectors.most_similar_many(WORDS), classifier.predict(WORDS)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        jobs = pool.submit(vectors.most_similar_many, WORDS), pool.submit(classifier.predict, WORDS)
        assert tuple(job.result() for job in jobs) == expected
