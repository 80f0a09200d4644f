"""Filesystem workloads on all four nodes, each of which has its own FUSE client of one folder."""

import json
import shutil

import pytest
from conftest import PROGRAM, eventually

SERVER = PROGRAM.parent / "faulty_filesystem"
NODES = ["n1", "n2", "n3", "n4"]
# The nodes share this machine's cores, so no speed is judged.
ANY_SPEED = '[[tolerance]]\nmetric = "filesystem.*"\ngap = "100000000%"\n'


def step(workloads, more="", seconds=0.01):
    return f"""
[[benchmark]]
name = "filesystem"
scope = "all"
path = "/mnt/scratch"
shared = true
workload = {json.dumps(workloads)}
seconds = {seconds}
{more}
"""


@pytest.fixture
def scratch(cluster):
    """The folder behind /mnt/scratch."""
    if not SERVER.exists():
        pytest.skip("needs faulty_filesystem, which needs libfuse 3")
    cluster.up("slurm")
    shutil.copy(SERVER, cluster.folder / "bin")
    folder = cluster.folder / "scratch"
    folder.mkdir()
    folder.chmod(0o1777)
    cluster.root("mkdir -m 1777 /mnt/scratch")
    for node in NODES:
        cluster.root("mkdir -m 1777 /mnt/scratch", node)
        plant(cluster, node, "none")
    return folder


def plant(cluster, node, fault):
    cluster.root(
        "umount -l /mnt/scratch || true;"
        f"faulty_filesystem {fault} /run/cluster/scratch /mnt/scratch -o allow_other",
        node,
    )


def test_workloads_pass_and_then_each_faulty_client_is_named(cluster, scratch):
    bandwidth = ["sequential", "interleaved", "stress"]
    cluster.plan(
        step(bandwidth, 'size = "128 KiB"')
        + step(["shared"], 'size = "128 KiB"\napi = "mpiio"')
        + step(["shared-directory"], "files = 40")
        + step(["consistency"])
        + ANY_SPEED
    )
    assert "a metadata storm" in cluster.run("--dry-run").stdout
    cluster.run()
    assert (
        "n3",
        "filesystem.read.total",
        "ok",
        ["n1", "n2", "n4"],
    ) in cluster.outcomes()
    assert not list(scratch.iterdir())

    plant(cluster, "n2", "flip-write")
    plant(cluster, "n3", "hang")
    cluster.unmount("n4", "/mnt/scratch")
    cluster.plan(step(["sequential"], 'size = "128 KiB"\npatience = 5'))
    cluster.run(out="faulty", status=1)
    assert cluster.verdicts("faulty") == "pass fail fail fail"
    assert "flipped_bits" in cluster.findings("n2", "faulty")
    assert "/mnt/scratch gave no answer" in cluster.findings("n3", "faulty")
    assert "not_shared" in cluster.findings("n4", "faulty")


def test_jobs_of_one_node_share_the_budget(cluster, scratch):
    for node in NODES:
        plant(cluster, node, "late-free=0.001")  # 100 pages are free
    cluster.plan(step(["sequential"]).replace('"all"', '"node"') + ANY_SPEED)
    cluster.run()
    sizes = {m["parameters"]["file_bytes"] for m in cluster.report()["measurements"]}
    assert sizes == {8192}


@pytest.mark.parametrize("command", ["cancel", "resume"])
def test_what_a_kill_left_is_removed(cluster, scratch, command):
    cluster.plan(step(["stress"], 'size = "128 KiB"', seconds=200))
    cluster.run("--detach")
    eventually(lambda: len(list(scratch.glob("*/data.*"))) >= len(NODES))
    cluster.kill_controller()
    # First the processes that would clean up, which lead sessions of their own, and then the job's agent and launcher.
    janitors = "ps -o pid=,sid=,args= -u tester | awk '$1 == $2 && $4 == \"bench\" { print $1 }'"
    for node in NODES:
        cluster.root(f"kill -KILL $({janitors})", node)
    cluster.root("kill -KILL $(ps -o pid= -u tester) || true", "n1")
    left = list(scratch.iterdir())
    assert len(left) == len(NODES)
    (scratch / "shakedown-notes").mkdir()
    if command == "resume":
        cluster.shakedown("resume", "out", "--detach")
        eventually(lambda: not any(entry.exists() for entry in left))
    cluster.shakedown("cancel", "out", status=None)
    assert [entry.name for entry in scratch.iterdir()] == ["shakedown-notes"]
