"""Runs trial.toml on a new test cluster for each fault, and checks the verdict, the node and the cause."""

import argparse
import contextlib
import io
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from burnin_trial import flip
from conftest import HERE, PROGRAM, Cluster, eventually

NODES = ["n1", "n2", "n3", "n4"]


class Trial(Cluster):
    def prepare(self):
        self.up("slurm")
        shutil.copy(PROGRAM.parent / "faulty_filesystem", self.folder / "bin")
        shutil.copy(HERE / "trial.toml", self.shared / "plan.toml")
        (self.folder / "scratch").mkdir()
        (self.folder / "scratch").chmod(0o1777)
        for host in ["head", *NODES]:
            if self.shared != self.folder / "shared":
                self.root(f"mount --bind {self.shared} /mnt/shared", host)
            self.root("mkdir -m 1777 /mnt/scratch", host)
            self.serve_scratch(host, "none")

    def serve_scratch(self, host, fault):
        self.root(
            "umount -l /mnt/scratch || true;"
            f"faulty_filesystem {fault} /run/cluster/scratch /mnt/scratch -o allow_other",
            host,
        )

    def controlled(self):
        return "controlled by" in self.shakedown("status", "out").stdout

    def start(self):
        self.run("--detach")

    def start_and_reach(self, node, benchmark):
        """Gives the file that holds the benchmark back."""
        hold = self.hold(node, benchmark)
        self.start()
        self.reach(hold)
        return hold

    def start_burning(self, node):
        """Gives the burn-in's process id outside the node."""
        self.start_and_reach(node, "burnin").unlink()
        log = self.shared / f"out/jobs/{NODES.index(node) + 1:04}/job.log"
        eventually(lambda: "burning in" in log.read_text())
        init = (self.folder / "pid" / node).read_text().split()[0]
        words = ["pgrep", "--ns", init, "--nslist", "pid", "-f", "bench burnin"]
        return int(subprocess.check_output(words).split()[0])


def healthy(cluster, _):
    cluster.start()


def slow_cpu(cluster, _):
    cluster.slow_cpu("n2")
    cluster.start()


def slow_link(cluster, usual):
    cluster.slow_link("n3", f"{usual['network.pair_bandwidth'] * 8 / 10:.0f}bit")
    cluster.start()


def missing_mount(cluster, _):
    cluster.unmount("n2", "/mnt/scratch")
    cluster.start()


def slow_filesystem(cluster, usual):
    cluster.serve_scratch("n4", f"slow={usual['filesystem.write'] / 10:.0f}")
    cluster.start()


def corrupting_filesystem(cluster, _):
    cluster.serve_scratch("n1", "flip-write")
    cluster.start()


def flipped_bit(cluster, _):
    flip(cluster.start_burning("n3"), "links", random.Random(1))


def hung_job(cluster, _):
    subprocess.run(["kill", "-STOP", str(cluster.start_burning("n2"))], check=True)


def crashed_node(cluster, _):
    cluster.start_burning("n4")
    cluster.call("crash", "n4")


def drained_node(cluster, _):
    cluster.root("scontrol update nodename=n1 state=drain reason=fan")
    cluster.start()


# The nodes share one /proc/stat, so the load must be gone before the next node is looked at.
def stray_load(cluster, _):
    hold = cluster.start_and_reach("n3", "health")
    cluster.root("setsid -f timeout 3 yes >/dev/null 2>&1", "n3")
    hold.unlink()


# Every node has a healthy InfiniBand port, which this MPI does not use.
def wrong_transport(cluster, _):
    port = {
        "state": "4: ACTIVE",
        "phys_state": "5: LinkUp",
        "rate": "400 Gb/sec (4X NDR)",
        "link_layer": "InfiniBand",
    }
    counters = (
        "symbol_error link_error_recovery link_downed port_rcv_errors local_link_integrity_errors "
        "excessive_buffer_overrun_errors port_xmit_discards port_xmit_data"
    )
    port |= {f"counters/{name}": "0" for name in counters.split()}
    for name, text in port.items():
        file = cluster.folder / "infiniband/mlx5_0/ports/1" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "\n")
    for node in NODES:
        cluster.root(
            "cp -a /sys/class /run/class || true; cp -a /run/cluster/infiniband /run/class;"
            "mount --bind /run/class /sys/class",
            node,
        )
    cluster.start()


def controller_killed(cluster, _):
    hold = cluster.start_and_reach("n2", "cg")
    cluster.kill_controller()
    hold.unlink()
    cluster.shakedown("resume", "out", "--detach")


def run_directory_full(cluster, _):
    """The run lies on a small filesystem, which is filled under a job and emptied once the controller has given up."""
    hold = cluster.start_and_reach("n2", "cg")
    filler = cluster.shared / "filler"
    with contextlib.suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))
    hold.unlink()
    deadline = time.monotonic() + 20
    while time.monotonic() < deadline and cluster.controlled():
        time.sleep(0.5)
    assert not (cluster.shared / "out/results.h5").exists()
    filler.unlink()
    if not cluster.controlled():
        cluster.shakedown("resume", "out", "--detach")


@dataclass
class Expected:
    verdict: str
    nodes: str = ""  # all that do not pass
    cause: str = ""  # of the first finding on each
    words: str = ""  # in that finding


TRIALS = {
    healthy: Expected("pass"),
    slow_cpu: Expected("fail", "n2", "outlier"),
    slow_link: Expected("fail", "n3", "node", "network."),
    missing_mount: Expected("fail", "n2", "wrong_type", "/mnt/scratch"),
    slow_filesystem: Expected("fail", "n4", "outlier", "filesystem."),
    corrupting_filesystem: Expected("fail", "n1", "flipped_bits"),
    flipped_bit: Expected("fail", "n3", "wrong_answer", "burnin"),
    hung_job: Expected("fail", "n2", "timeout", "no heartbeat"),
    crashed_node: Expected("fail", "n4", "node_failure"),
    drained_node: Expected("incomplete", "n1", "not_run", "fan"),
    stray_load: Expected("fail", "n3", "stray_load", "yes"),
    wrong_transport: Expected("fail", "n1 n2 n3 n4", "wrong_transport"),
    controller_killed: Expected("pass"),
    run_directory_full: Expected("pass"),
}


def run_one(plant, usual, folder):
    """Gives the run's report."""
    cluster = Trial(folder)
    with contextlib.ExitStack() as undo:
        if plant is run_directory_full:
            # The hosts inherit it, but not if it lies under /tmp.
            cluster.shared = Path(
                undo.enter_context(tempfile.TemporaryDirectory(dir="/srv"))
            )
            words = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", cluster.shared]
            subprocess.run(words, check=True)
            undo.callback(subprocess.run, ["umount", "-l", cluster.shared], check=True)
        undo.callback(cluster.call, "down")
        cluster.prepare()
        plant(cluster, usual)
        cluster.finish()
        return cluster.report()


def line_for(name, expected, report, seconds):
    """Gives a row of the table, and whether the run ended as it should."""
    first = {
        node["name"]: (node["findings"] or [{"cause": "", "message": ""}])[0]
        for node in report["nodes"]
        if node["verdict"] != "pass"
    }
    right = (
        report["verdict"] == expected.verdict
        and list(first) == expected.nodes.split()
        and all(found["cause"] == expected.cause for found in first.values())
        and all(expected.words in found["message"] for found in first.values())
    )
    causes = ", ".join(dict.fromkeys(f"`{found['cause']}`" for found in first.values()))
    cells = [name, report["verdict"], " ".join(first), causes, f"{seconds:.0f} s"]
    return f"| {' | '.join(cells)} | {'Yes' if right else 'NO'} |", right


def main():
    by_name = {plant.__name__: plant for plant in TRIALS}
    parser = argparse.ArgumentParser(prog="scripts/fault-trial", description=__doc__)
    parser.add_argument("--healthy", type=int, default=10, help="how many runs")
    parser.add_argument(
        "--faults", nargs="*", choices=list(by_name)[1:], default=list(by_name)[1:]
    )
    options = parser.parse_args()
    top = Path(tempfile.mkdtemp(prefix="fault-trial-"))
    top.chmod(0o755)
    print(f"The clusters and their runs are kept in {top}", file=sys.stderr)
    print("| Planted | Verdict | Nodes | Cause | Time | Right |\n" + "|---" * 6 + "|")
    usual = {}
    all_right = True
    needs_usual = bool({"slow_link", "slow_filesystem"} & set(options.faults))
    names = ["healthy"] * max(needs_usual, options.healthy) + options.faults
    for number, name in enumerate(names, 1):
        start = time.monotonic()
        with contextlib.redirect_stdout(io.StringIO()) as log:
            try:
                report = run_one(by_name[name], usual, top / f"{number}-{name}")
            except (AssertionError, subprocess.SubprocessError) as error:
                report = {"verdict": f"no result: {error!r}", "nodes": []}
        (top / f"{number}-{name}.log").write_text(log.getvalue())
        expected = TRIALS[by_name[name]]
        seconds = time.monotonic() - start
        line, right = line_for(name.replace("_", " "), expected, report, seconds)
        print(line, flush=True)
        all_right &= right
        # A planted slowdown is to a tenth of what the first healthy run measured.
        for metric in ("network.pair_bandwidth", "filesystem.write"):
            figures = report.get("figures", [])
            values = [f["value"] for f in figures if f["metric"] == metric]
            if name == "healthy" and values and all(values):
                usual.setdefault(metric, statistics.median(values))
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
