"""Making a local Ray's agents and workers die with their parent, the raylet, on Linux.

The raylet dies with a killed driver, but they would go on calling it for a minute. As a script, this file asks the
kernel to prevent that, and then becomes the command that follows it.
"""

import ctypes
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any

_PR_SET_PDEATHSIG = 1
_CHILD_COMMAND = re.compile(r"^--(?:python_worker|dashboard_agent|runtime_env_agent)_command=")


def tying(start_process: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap Ray's function that starts the raylet, to put this script before the commands that the raylet is given."""
    script = subprocess.list2cmdline([sys.executable, "-I", "-S", __file__])

    def start(command: list[str], *arguments: Any, **keywords: Any) -> Any:
        tied = [_CHILD_COMMAND.sub(lambda flag: f"{flag[0]}{script} ", word) for word in command]
        return start_process(tied, *arguments, **keywords)

    return start


if __name__ == "__main__" and sys.platform == "linux":
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    if os.getppid() == int(os.environ["RAY_RAYLET_PID"]):  # Or else it has died already.
        os.execv(sys.argv[1], sys.argv[1:])
