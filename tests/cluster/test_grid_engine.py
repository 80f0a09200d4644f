from conftest import ACROSS_NODES, STEPS, eventually


def test_mpi_across_nodes_under_a_submit_limit_and_in_an_allocation(cluster):
    cluster.up("gridengine")
    cluster.root(
        "cd /tmp; SGE_SINGLE_LINE=1 qconf -sconf | sed '/^#/d; s/^max_u_jobs.*/max_u_jobs 2/' >global; qconf -Mconf global"
    )
    cluster.plan(STEPS + ACROSS_NODES)
    said = cluster.run().stderr
    assert "through gridengine" in said
    assert "jobs are allowed" in said
    assert {
        m["part"]
        for m in cluster.report()["measurements"]
        if m["metric"] == "filesystem.read"
    } == {"$TMPDIR"}
    assert ("n3", "network.latency", "ok", ["n4"]) in cluster.outcomes()
    assert ("n1", "dslash.wilson.rate", "ok", ["n2", "n3", "n4"]) in cluster.outcomes()

    cluster.plan(STEPS)
    cluster.install("job", "/mnt/bin/shakedown run plan.toml --out inside")
    cluster.call(
        "run", "qsub", "-cwd", "-pe", "mpi", "4", "-l", "h=n1|n2", "/mnt/bin/job"
    )
    eventually((cluster.shared / "inside/report.html").exists)
    assert cluster.verdicts("inside") == "pass pass"


def test_a_crashed_node_a_drained_node_and_a_missing_mount(cluster):
    cluster.up("gridengine")
    cluster.plan(STEPS)
    cluster.root("qmod -d all.q@n2")
    cluster.root("umount /mnt/shared", "n3")
    hold = cluster.hold("n4", "filesystem")
    cluster.run("--detach")
    cluster.reach(hold)
    eventually((cluster.shared / "out/jobs/0004/segment-0002").exists)
    cluster.call("crash", "n4")
    cluster.finish()
    assert cluster.verdicts() == "pass incomplete incomplete fail"
    assert 'state "d"' in cluster.findings("n2")
    assert "whether the node mounts it" in cluster.findings("n3")
    assert "node_failure: n4: filesystem.write" in cluster.findings("n4")
    assert cluster.root("shakedown drain /mnt/shared/out --apply") == "qmod -d '*@n4'\n"


def test_a_walltime_kill_and_an_error_state(cluster):
    cluster.up("gridengine")
    cluster.plan(
        STEPS,
        'max-walltime = "15s"\n[[class]]\nname = "a"\nnodes = "n2"\ndirectives = ["-wd /absent"]',
    )
    cluster.hold("n1", "memory")
    cluster.run(nodes="n[1-2]", status=3)
    assert "failed 37" in cluster.findings("n1")
    assert ("n1", "filesystem.write", "ok", []) in cluster.outcomes()
    assert "Eqw" in cluster.findings("n2")
    assert "/absent" in cluster.findings("n2")
    assert cluster.call("run", "qstat").stdout == ""


def test_the_scheduler_itself(cluster):
    cluster.up("gridengine")
    cluster.plan(
        '[[benchmark]]\nname = "scheduler"\noutput = ["shared", "none"]\n'
        '[[benchmark]]\nname = "scheduler"\ncheck = ["accounting", "walltime", "memory"]\nlimit = "5s"\n'
    )
    cluster.shakedown("run", "plan.toml", "--out", "out")
    assert len(cluster.outcomes()) == 15
