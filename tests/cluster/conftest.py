"""Each test starts a cluster of its own, with the program in it. `scripts/test --cluster` runs them side by side."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PROGRAM = Path(
    os.environ.get("SHAKEDOWN_PROGRAM", HERE.parent.parent / "build/bin/shakedown")
)

# The nodes share this machine's cores, so every step is tiny and no speed is judged.
UNJUDGED = """
[[waiver]]
cause = "outlier"
reason = "the nodes share their cores"
"""
STEPS = """
[[benchmark]]
name = "memory"
array-size = "64 KiB"
seconds = 0.01
threads = 1
[[benchmark]]
name = "filesystem"
path = "$TMPDIR"
size = "64 KiB"
seconds = 0.01
"""
ACROSS_NODES = """
[[benchmark]]
name = "network"
max-size = 1
seconds = 0.01
[[benchmark]]
name = "dslash"
scope = "all"
operator = "wilson"
lattice = "4x4x4x24"
seconds = 0.01
threads = 1
"""
# Each benchmark waits, having said so, for as long as /mnt/home/hold-NODE-BENCHMARK exists.
WRAPPER = """#!/bin/sh
hold=/mnt/home/hold-$(hostname)-$3
while [ -e "$hold" ]; do touch "$hold.reached"; sleep 0.2; done
exec "$@"
"""


def eventually(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.shared = folder / "shared"

    def command(self, *words):
        return [HERE / "cluster.sh", self.folder, *words]

    def call(self, *words, status=0):
        done = subprocess.run(
            self.command(*words),
            check=False,
            capture_output=True,
            text=True,
            timeout=300,
        )
        print(*words, "\n", done.stdout, done.stderr)
        assert status is None or done.returncode == status
        return done

    def up(self, *services):
        self.call("up", *services)
        shutil.copy(PROGRAM, self.folder / "bin/shakedown")
        (self.folder / "bin/shakedown").chmod(0o755)
        self.install("holder", WRAPPER)

    def install(self, name, script):
        (self.folder / "bin" / name).write_text(script)
        (self.folder / "bin" / name).chmod(0o755)

    def root(self, line, host="head"):
        return self.call("on", host, "sh", "-ec", line).stdout

    def slow_link(self, node, rate):
        self.call("slow_link", node, rate)

    def slow_cpu(self, node, percent=10):
        if not Path("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").exists():
            pytest.skip("needs the cpu controller of cgroup v1")
        self.call("slow_cpu", node, str(percent))

    def repair(self, node):
        self.call("repair", node)

    def mount(self, node, path, source=None):
        """On that node alone: the folder `source` of this cluster, or else a tmpfs of the node's own."""
        what = f"--bind /run/cluster/{source}" if source else "-t tmpfs tmpfs"
        self.root(f"mount --mkdir {what} {path}", node)

    def unmount(self, node, path):
        self.root(f"umount -l {path}", node)

    def shakedown(self, *words, status=0):
        return self.call("run", "shakedown", *words, status=status)

    def plan(self, steps, scheduler="", settle="4s"):
        text = f'[scheduler]\npoll-every = "1s"\nsettle = "{settle}"\nwrapper = ["/mnt/bin/holder"]\n{scheduler}\n'
        (self.shared / "plan.toml").write_text(
            'timeout = "4m"\n' + text + steps + UNJUDGED
        )

    def run(self, *more, out="out", nodes="n[1-4]", status=0):
        return self.shakedown(
            "run", "plan.toml", "--nodes", nodes, "--out", out, *more, status=status
        )

    def hold(self, node, benchmark):
        file = self.folder / f"home/hold-{node}-{benchmark}"
        file.touch()
        return file

    def reach(self, hold):
        eventually(Path(f"{hold}.reached").exists)

    def journal(self, out="out"):
        text = (self.shared / out / "journal.jsonl").read_text()
        return [json.loads(line) for line in text[: text.rfind("\n")].splitlines()]

    def count(self, event, out="out"):
        return sum(line["event"] == event for line in self.journal(out))

    def finish(self, out="out"):
        """Waits for a detached run."""
        eventually(lambda: self.journal(out)[-1]["event"] == "finished")
        print((self.shared / out / "controller.log").read_text())

    def kill_controller(self, out="out"):
        (holder,) = (self.shared / out / "leases").glob(
            f"{len(list((self.shared / out / 'leases').glob('[0-9]*')))}/holder"
        )
        process = holder.read_text().split()[1]
        self.root(f"kill -KILL {process}")
        eventually(lambda: "no controller" in self.shakedown("status", out).stdout)

    def report(self, out="out"):
        words = self.command("run", "shakedown", "report", out, "--format", "json")
        return json.loads(
            subprocess.run(words, check=False, capture_output=True, timeout=60).stdout
        )

    def verdicts(self, out="out"):
        return " ".join(node["verdict"] for node in self.report(out)["nodes"])

    def outcomes(self, out="out"):
        return sorted(
            (m["node"], m["metric"], m["outcome"], m["peers"])
            for m in self.report(out)["measurements"]
        )

    def findings(self, node, out="out"):
        (found,) = (
            entry for entry in self.report(out)["nodes"] if entry["name"] == node
        )
        return "\n".join(
            f"{finding['cause']}: {finding['message']}" for finding in found["findings"]
        )


@pytest.fixture
def cluster(tmp_path):
    made = Cluster(tmp_path / "cluster")
    yield made
    made.call("down")
