import json

from conftest import eventually

PLAN = """
[[benchmark]]
name = "burnin"
seconds = 36
cycle = 1
threads = 1
memory = "4 MiB"
"""
# The nodes share a core, so they are no fleet to compare.
CLASSES = "".join(f'[[class]]\nname = "c{n}"\nnodes = "n{n}"\n' for n in (1, 2, 3))
PROCESS = "$(pgrep -f '^[^ ]*shakedown bench burnin')"


def series(cluster, node):
    (found,) = (
        measurement
        for measurement in cluster.report()["measurements"]
        if measurement["node"] == node and measurement["metric"] == "burnin.hop_rate"
    )
    assert found["outcome"] == "ok"
    return found["samples"]


def delivered(cluster, job):
    """The samples of the hop's rate that have left the job's node."""
    segments = (cluster.shared / f"out/jobs/{job:04}").glob("segment-????")
    lines = (line for file in segments for line in file.read_text().splitlines())
    pieces = (line.split(" ", 1)[1] for line in lines if "burnin.hop_rate" in line)
    return sum(len(json.loads(piece)["samples"]) for piece in pieces)


def test_a_slowed_a_stopped_and_a_crashed_node_keep_their_earlier_series(cluster):
    cluster.up("slurm")
    cluster.plan(PLAN, CLASSES)
    cluster.run("--detach", nodes="n[1-3]")

    eventually(lambda: delivered(cluster, 2) >= 3 and delivered(cluster, 3) >= 3)
    cluster.root(f"kill -STOP {PROCESS}", "n2")
    before_stop, before_crash = delivered(cluster, 2), delivered(cluster, 3)
    cluster.call("crash", "n3")
    # It has a whole core on a busy machine too, so that a tenth of one is ten times less.
    cluster.root(f"renice -n -20 -p {PROCESS}", "n1")
    cluster.root(f"echo -20 >/proc/{PROCESS}/autogroup || true", "n1")
    eventually(lambda: delivered(cluster, 1) >= 15)
    before_slowing = delivered(cluster, 1)
    cluster.slow_cpu("n1")
    cluster.finish()

    assert cluster.verdicts() == "fail fail fail"
    assert "no heartbeat" in cluster.findings("n2")
    for node, cause, samples in (
        ("n1", "sag", before_slowing),
        ("n2", "timeout", before_stop),
        ("n3", "node_failure", before_crash),
    ):
        (finding,) = cluster.findings(node).splitlines()
        assert finding.startswith(cause), finding
        assert len(series(cluster, node)) >= samples
