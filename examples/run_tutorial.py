"""Run a tutorial's Python, showing each block before its output: python examples/run_tutorial.py PAGE.md."""

import re
import sys
import textwrap
from pathlib import Path

page = Path(sys.argv[1]).read_text("utf-8")
names = {}
for block in re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
    print("\n" + textwrap.indent(block, ">>> "), flush=True)
    exec(block, names)
