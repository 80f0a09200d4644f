from conftest import HERE, eventually

NODES = ["n1", "n2", "n3", "n4"]
PLAN = (HERE / "fabric.toml").read_text()


def causes(cluster, out="out"):
    return {
        (node["name"], finding["cause"])
        for node in cluster.report(out)["nodes"]
        for finding in node["findings"]
        if finding["verdict"] != "pass"
    }


def test_a_throttled_link_is_blamed_on_its_node_and_no_other(cluster):
    cluster.up("slurm")
    # Cables of a known speed, which the machine can fill even when it is busy.
    for node in NODES:
        cluster.slow_link(node, "100mbit")
    cluster.plan(PLAN)
    cluster.run(out="healthy")
    assert causes(cluster, "healthy") == set()
    proofs = [
        (m["provenance"]["transport"], m["provenance"]["carriers"])
        for m in cluster.report("healthy")["measurements"]
        if m["metric"] == "network.transport"
    ]
    assert proofs == [("ethernet", "eth0")] * 8

    cluster.slow_link("n2", "10mbit")
    cluster.run(status=1)
    assert cluster.verdicts() == "pass fail pass pass"
    assert causes(cluster) == {("n2", "node")}

    # A limit is missed by both ends of the sweep, and still falls on one.
    (cluster.shared / "limit.toml").write_text(
        '[[criterion]]\nmetric = "network.*bandwidth"\nmin = "15 Mb/s"\n'
    )
    judged = cluster.shakedown("judge", "out", "--criteria", "limit.toml", status=1)
    assert "n2" in judged.stdout
    assert "suspect" not in judged.stdout and "no other link" not in judged.stdout


def test_a_plan_that_says_infiniband_fails_on_tcp(cluster):
    cluster.up("slurm")
    step = '[[benchmark]]\nname = "network"\nmax-size = 1\nseconds = 0.01\n'
    cluster.plan(step + 'transport = ["infiniband", "ethernet"]\n')
    cluster.run(nodes="n[1-2]", status=1)
    assert causes(cluster) == {("n1", "wrong_transport"), ("n2", "wrong_transport")}
    assert "Ethernet on eth0, not by InfiniBand" in cluster.findings("n1")
    assert ("n1", "network.transport", "ok", ["n2"]) in cluster.outcomes()


def test_a_hung_rank_is_named_and_the_finished_rounds_are_kept(cluster):
    cluster.up("slurm")
    cluster.plan(
        '[[benchmark]]\nname = "links"\nmeasure = "bandwidth"\nsize = "64 KiB"\nseconds = 2\npatience = 10\n'
    )
    cluster.run("--detach")
    log = cluster.shared / "out/jobs"
    eventually(
        lambda: any("round 2 of" in path.read_text() for path in log.glob("*/*log"))
    )
    cluster.root("kill -STOP $(pgrep -f '^/mnt/bin/shakedown bench links')", "n3")
    cluster.finish()
    assert cluster.verdicts() == "incomplete incomplete fail incomplete"
    assert "stalled" in cluster.findings("n3")
    assert " in round " in cluster.findings("n1")
    kept = [m for m in cluster.outcomes() if m[1:3] == ("network.pair_bandwidth", "ok")]
    assert len(kept) >= 4


def test_small_jobs_start_inside_a_job_and_collectives_span_the_nodes(cluster):
    cluster.up("slurm")
    cluster.plan(
        '[[benchmark]]\nname = "launch"\njobs = 2\n'
        '[[benchmark]]\nname = "collectives"\nmax-size = 4\nseconds = 0.001\n'
    )
    cluster.run(nodes="n[1-2]")
    assert ("n2", "launch.jobs_at_once", "ok", []) in cluster.outcomes()
    assert ("n2", "network.alltoall", "ok", ["n1"]) in cluster.outcomes()
