from conftest import ACROSS_NODES, STEPS


def test_a_rack_without_a_scheduler_outlives_its_controller_and_its_mount(cluster):
    cluster.up("sshd")
    cluster.plan(STEPS + ACROSS_NODES, 'name = "ssh"', settle="10s")
    cluster.call("crash", "n4")
    hold = cluster.hold("n1", "memory")
    cluster.run("--detach")
    cluster.reach(hold)
    cluster.kill_controller()
    cluster.shakedown("resume", "out", "--detach")

    # The node goes on measuring while it cannot reach the run's directory.
    cluster.root("umount -l /mnt/shared", "n1")
    later = cluster.hold("n1", "filesystem")
    hold.unlink()
    cluster.reach(later)
    later.unlink()
    assert not (cluster.shared / "out/jobs/0001/segment-0002").exists()
    cluster.root("mount --bind /run/cluster/shared /mnt/shared", "n1")

    cluster.finish()
    assert cluster.verdicts() == "pass pass pass incomplete"
    assert "ssh: connect to host n4" in cluster.findings("n4")
    assert ("n1", "dslash.wilson.rate", "ok", ["n2", "n3"]) in cluster.outcomes()
    assert cluster.count("submitted") == 6


def test_a_drained_node_is_tested_and_cancelled_by_ssh(cluster):
    cluster.up("slurm", "sshd")
    cluster.root("scontrol update nodename=n2 state=drain reason=repair")
    cluster.plan(STEPS)
    hold = cluster.hold("n2", "filesystem")
    cluster.run("--scheduler", "ssh", "--detach", nodes="n2")
    cluster.reach(hold)
    cluster.kill_controller()
    cluster.shakedown("cancel", "out", status=3)
    assert "shakedown" not in cluster.root("ps -eo comm", "n2")

    hold.unlink()
    advice = cluster.shakedown("resume", "out").stderr
    cluster.root(advice.split("To return to service: ")[1].splitlines()[0])
    assert cluster.root("sinfo -h -n n2 -o %T").startswith("idle")
