"""Run a command beside a Ray cluster of two nodes, in namespaces that have nothing but loopback.

    python benchmarks/loopback_ray.py [--cores N] COMMAND...

The command finds the address in RAY_ADDRESS. The folder in HEAD_ONLY looks empty to the second node, as if it were on
another machine. When the command ends, so does every process of the cluster. Needs Linux.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile

ADDRESS = "127.0.0.1:6379"
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
LOOPBACK_UP = ["ip", "link", "set", "lo", "up"]
HIDING = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$HEAD_ONLY" && exec "$@"', "sh"]
RAY_START = """
import json, sys
from wordfield.training.cluster.connection import NO_ACCELERATORS, sealed_ray
with sealed_ray():
    from ray._private import ray_constants, services
    from ray.scripts.scripts import main
    # The switch that keeps Ray on loopback also rules out a second node. So this process gets the address directly.
    services.get_node_ip_address = lambda address=None: "127.0.0.1"
    ray_constants.ENABLE_RAY_CLUSTER = True
    sys.argv[:1] = ["ray", "start", "--resources", json.dumps(NO_ACCELERATORS), "--num-gpus=0", "--disable-usage-stats"]
    main()
"""


def obstacle():
    """Say why this user cannot make the namespaces, if that is so."""
    if not shutil.which("unshare"):
        return "there is no unshare command"
    trial = subprocess.run([*UNSHARE, *LOOPBACK_UP], capture_output=True, text=True)
    return trial.stderr.strip() if trial.returncode else None


def is_sealed():
    """Whether this process has no network but loopback."""
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def start_node(*flags, prefix=()):
    """Do what `ray start` does, without its contacts to the outside."""
    if not is_sealed():
        sys.exit("Refusing to start Ray where there is a network.")
    command = [sys.executable, "-c", RAY_START, "--node-ip-address=127.0.0.1", f"--object-store-memory={1 << 31}"]
    with tempfile.TemporaryFile("w+") as log:  # Not a pipe, which the node's processes would keep open.
        if subprocess.run([*prefix, *command, *flags], stdout=log, stderr=log).returncode:
            log.seek(0)
            sys.exit(log.read())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cores", type=int, default=1, help="of each node")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if os.getpid() != 1 or not is_sealed():
        if cause := obstacle():
            sys.exit(f"Cannot make a network namespace: {cause}")
        with tempfile.TemporaryDirectory() as folder:
            sys.exit(subprocess.call([*UNSHARE, sys.executable, *sys.argv], env=os.environ | {"RAY_TMPDIR": folder}))
    subprocess.run(LOOPBACK_UP, check=True)
    os.environ["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
    os.environ["HEAD_ONLY"] = tempfile.mkdtemp(dir=os.environ["RAY_TMPDIR"])
    cores = f"--num-cpus={options.cores}"
    start_node(cores, "--head", "--port=6379", "--include-dashboard=false")
    start_node(cores, f"--address={ADDRESS}", prefix=HIDING)
    sys.exit(subprocess.call(options.command, env=os.environ | {"RAY_ADDRESS": ADDRESS}))


if __name__ == "__main__":
    main()
