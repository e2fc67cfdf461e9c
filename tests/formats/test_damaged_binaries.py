"""Under a cap on memory and time, a damaged binary file loads and works, or gives our own error.

Run as a script, this tries the number of random changes that it is given.
"""

import gzip
import random
import struct
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import wordfield as wf

EXTREMES = [0, 1, -1, 1000, 2**31 - 1, -(2**31)]


def samples():
    words = [b"cat", "北海".encode(), b"</s>"]
    values = np.arange(1, 21, dtype="<f4").tobytes()
    yield b"3 2\n" + b"".join(b"%b %b\n" % (word, values[:8]) for word in words)
    arguments = struct.pack("<12idiiiq", 2, 5, 5, 1, 5, 1, 2, 2, 7, 3, 6, 100, 1e-4, 3, 3, 0, 99)
    entries = b"".join(word + struct.pack("<xqb", 9, 0) for word in words)
    inputs, outputs = struct.pack("<qq", 10, 2) + values, struct.pack("<qq", 3, 2) + values[:24]
    yield arguments + entries + inputs + outputs
    yield b"".join([struct.pack("<ii", 793712314, 12), arguments, b"\xff" * 8, entries, b"\0", inputs, b"\0", outputs])
    yield (Path(__file__).parents[1] / "released/vectors-0.1.wf").read_bytes()


def damages(whole, trials):
    for place in range(0, min(len(whole), 160), 4):
        for number in EXTREMES:
            yield whole[:place] + struct.pack("<i", number) + whole[place + 4 :]
    draw = random.Random(0)
    for trial in range(trials):
        data = bytearray(whole)
        for _ in range(draw.randint(1, 3)):
            place = draw.randrange(len(data))
            new = draw.choice([draw.randbytes(1), b"9" * draw.choice([1, 12, 5000]), b"-", b" ", b"\n", b"\0"])
            data[place : place + draw.choice([0, 1, 1, 1, 8])] = new
        yield gzip.compress(data) if trial % 5 == 0 else data


def try_all(folder, trials):
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
    warnings.simplefilter("ignore")
    path = Path(folder) / "damaged"
    for whole in samples():
        worked = 0
        for content in [whole, *damages(whole, trials)]:
            path.unlink(missing_ok=True)  # An earlier model may still map it.
            path.write_bytes(content)
            try:
                vectors = wf.load(path)
                assert np.isfinite(vectors.look_up([*vectors.words, "cats"])[0]).all()
                worked += 1
            except wf.WordfieldError:
                assert content is not whole
        assert 1 < worked < trials


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_damage_gives_vectors_or_our_error(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # Each thread's buffer counts toward the cap.
    subprocess.run([sys.executable, __file__, tmp_path, "500"], check=True, timeout=120)


if __name__ == "__main__":
    try_all(sys.argv[1], int(sys.argv[2]))
