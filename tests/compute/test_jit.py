import os
import subprocess
import sys
from pathlib import Path

import wordfield as wf

SCRIPT = """
import sys, wordfield as wf
print(wf.train(sys.argv[1], threads=1, epochs=2).losses, "numba.np.linalg" in sys.modules)
"""


def test_a_later_process_loads_kernels_without_the_compiler(topics_file):
    losses = wf.train(topics_file, threads=1, epochs=2).losses
    later = subprocess.run([sys.executable, "-c", SCRIPT, topics_file], capture_output=True, text=True, check=True)
    assert later.stdout == f"{losses} False\n"
    # Such a process could not link to Numba's runtime.
    cached = list(Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*.nbc"))
    assert cached and not [path.name for path in cached if b"NRT_" in path.read_bytes()]
