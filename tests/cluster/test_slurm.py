from conftest import ACROSS_NODES, HERE, STEPS, eventually


def test_a_walltime_kill_blames_nobody_and_the_rest_goes_on(cluster):
    cluster.up("slurm")
    cluster.plan(STEPS, 'max-walltime = "1m"')
    cluster.hold("n1", "memory")
    cluster.run(nodes="n[1-2]", status=3)
    assert cluster.verdicts() == "incomplete pass"
    assert "TimeLimit" in cluster.findings("n1")
    assert ("n1", "filesystem.write", "ok", []) in cluster.outcomes()


def test_a_crashed_node_a_drained_node_and_a_missing_mount(cluster):
    cluster.up("slurm")
    cluster.plan(STEPS + ACROSS_NODES)
    cluster.root("scontrol update nodename=n2 state=drain reason='bad DIMM'")
    cluster.root("umount /mnt/shared", "n3")
    hold = cluster.hold("n4", "filesystem")
    cluster.run("--detach")
    cluster.reach(hold)
    eventually((cluster.shared / "out/jobs/0004/segment-0002").exists)
    cluster.call("crash", "n4")
    cluster.finish()
    assert cluster.verdicts() == "incomplete incomplete incomplete fail"
    assert "no healthy node was left" in cluster.findings("n1")
    assert "bad DIMM" in cluster.findings("n2")
    assert "whether the node mounts it" in cluster.findings("n3")
    assert "node_failure: n4: filesystem.write" in cluster.findings("n4")
    assert ("n4", "memory.triad", "ok", []) in cluster.outcomes()

    # Only the failed node is drained, and only by an operator.
    assert cluster.shakedown("drain", "out").stdout.count("scontrol") == 1
    cluster.shakedown("drain", "out", "--apply", status=3)
    cluster.root("shakedown drain /mnt/shared/out --apply")
    assert "shakedown: filesystem" in cluster.root("sinfo -h -n n4 -o %E")
    assert cluster.root("sinfo -h -n n2 -o %E") == "bad DIMM\n"

    cluster.root("scontrol update nodename=n2 state=resume")
    cluster.root("mount --bind /run/cluster/shared /mnt/shared", "n3")
    eventually(lambda: cluster.root("sinfo -h -n n2 -o %T") == "idle\n")
    cluster.shakedown("resume", "out", status=1)
    assert cluster.verdicts() == "pass pass pass fail"
    assert ("n1", "dslash.wilson.rate", "ok", ["n2", "n3"]) in cluster.outcomes()
    assert (cluster.shared / "out/results-1.h5").exists()


def test_mpi_across_nodes_gives_the_same_when_the_controller_is_killed_three_times(
    cluster,
):
    cluster.up("slurm")
    cluster.plan(STEPS + ACROSS_NODES)
    assert "through slurm" in cluster.run(out="calm").stderr
    assert ("n3", "network.latency", "ok", ["n4"]) in cluster.outcomes("calm")
    assert ("n1", "dslash.wilson.rate", "ok", ["n2", "n3", "n4"]) in cluster.outcomes(
        "calm"
    )

    holds = [
        cluster.hold("n2", "filesystem"),
        cluster.hold("n3", "network"),
        cluster.hold("n1", "dslash"),
    ]
    cluster.run("--detach")
    for hold in holds:
        cluster.reach(hold)
        assert (
            "already has a controller"
            in cluster.shakedown("resume", "out", status=2).stderr
        )
        cluster.kill_controller()
        cluster.shakedown("resume", "out", "--detach")
        hold.unlink()
    cluster.finish()
    assert cluster.outcomes() == cluster.outcomes("calm")
    # Slurm numbers its jobs from 1: seven for each run.
    assert (
        cluster.call("run", "sbatch", "--parsable", "--hold", "--wrap=true").stdout
        == "15\n"
    )


def test_a_submit_limit_and_a_submit_that_times_out_yet_runs(cluster):
    cluster.up("accounting", "slurm")
    cluster.plan(STEPS)
    cluster.root("sacctmgr -i modify qos normal set MaxSubmitJobsPerUser=1")
    assert "QOSMaxSubmitJobPerUserLimit" in cluster.run(out="limited").stderr
    cluster.root("sacctmgr -i modify qos normal set MaxSubmitJobsPerUser=-1")

    # The first submission finds slurmctld stopped, which reads it only after sbatch has given up.
    cluster.install(
        "sbatch",
        """#!/bin/sh
[ -e ~/asked ] || { touch ~/asked; until [ -e ~/stopped ]; do sleep 0.1; done; }
/usr/bin/sbatch "$@" || { touch ~/gave-up; exit 1; }""",
    )
    cluster.plan(STEPS, settle="20s")
    cluster.run("--detach", nodes="n[1-2]")
    eventually((cluster.folder / "home/asked").exists)
    cluster.root("kill -STOP $(cat /run/slurmctld.pid); touch /mnt/home/stopped")
    eventually((cluster.folder / "home/gave-up").exists)
    cluster.root("kill -CONT $(cat /run/slurmctld.pid)")
    cluster.finish()
    assert "timed out" in (cluster.shared / "out/controller.log").read_text()
    assert cluster.verdicts() == "pass pass"
    name = f"sd{cluster.journal()[0]['run']}-1"
    assert len(cluster.root(f"squeue -h -t all -n {name}").splitlines()) == 1


def test_the_scheduler_itself(cluster):
    cluster.up("accounting", "slurm")
    cluster.plan(
        '[[benchmark]]\nname = "scheduler"\noutput = ["shared", "none"]\n'
        '[[benchmark]]\nname = "scheduler"\ncheck = ["accounting", "memory"]\n',
        settle="10s",
    )
    assert (
        "breaks a job's memory limit on purpose"
        in cluster.shakedown("run", "plan.toml", "--dry-run").stdout
    )
    cluster.shakedown("run", "plan.toml", "--out", "out")
    assert len(cluster.outcomes()) == 14
    assert cluster.root("squeue -h") == ""


def test_jobs_that_cannot_start_end_and_cancel_leaves_nothing(cluster):
    cluster.up("slurm")
    cluster.root("scontrol create partitionname=short nodes=n1 maxtime=1")
    cluster.plan(
        STEPS,
        '[[class]]\nname = "a"\nnodes = "n1"\nqueue = "short"\nmax-walltime = "1h"\n[[class]]\nname = "b"\nnodes = "n2"\nqueue = "x"',
    )
    cluster.run(nodes="n[1-3]", out="limits", status=3)
    assert "PartitionTimeLimit" in cluster.findings("n1", "limits")
    assert "invalid partition" in cluster.findings("n2", "limits")
    assert cluster.verdicts("limits") == "incomplete incomplete pass"

    cluster.plan(STEPS)
    cluster.call("run", "sbatch", "-w", "n2", "-o", "/dev/null", "--wrap=sleep 600")
    hold = cluster.hold("n1", "filesystem")
    cluster.run("--detach", nodes="n[1-2]")
    cluster.reach(hold)
    assert "n2: waiting" in cluster.shakedown("status", "out").stdout
    cluster.shakedown("cancel", "out", status=3)
    assert cluster.verdicts() == "incomplete incomplete"
    assert ("n1", "memory.triad", "ok", []) in cluster.outcomes()
    assert cluster.root("squeue -h -t pending,running -o %j") == "wrap\n"


def test_init_a_reservation_and_an_allocation(cluster):
    cluster.up("slurm")
    assert "--scheduler local" in cluster.shakedown("run", status=2).stderr
    cluster.shakedown("init")
    dry = cluster.shakedown(
        "run", "acceptance", "--site", "site.toml", "--nodes", "all", "--dry-run"
    )
    assert dry.stdout.count("--exclusive") == 7
    assert 'max-walltime = "36000 s"' in dry.stdout

    cluster.plan(STEPS + ACROSS_NODES)
    cluster.call(
        "run",
        "sbatch",
        "--wait",
        "-w",
        "n[1-2]",
        "--exclusive",
        "--wrap=shakedown run plan.toml --out inside",
    )
    assert ("n2", "network.latency", "ok", ["n1"]) in cluster.outcomes("inside")
    assert cluster.report("inside")["inventory"]["n2"]["hostname"] == "n2"

    cluster.root(
        "scontrol create reservation=fix starttime=now duration=60 user=tester flags=maint nodes=n[2-4]"
    )
    eventually(lambda: "maint" in cluster.root("sinfo -h -n n3 -o %T"))
    cluster.plan(
        STEPS + ACROSS_NODES,
        'reservation = "fix"\nlauncher = ["srun", "--mpi=pmix", "--overcommit", "-n", "{ranks}"]',
    )
    advice = cluster.run(nodes="n[3-4]").stderr
    cluster.root(advice.split("To return to service: ")[1].splitlines()[0])
    assert "Nodes=n2 " in cluster.root("scontrol show reservation fix")


def test_the_custom_scheduler_of_the_manual(cluster):
    cluster.up("slurm")
    manual = (HERE.parent.parent / "docs/schedulers.md").read_text()
    cluster.plan(
        STEPS + ACROSS_NODES, manual[manual.index('name = "custom"') :].split("```")[0]
    )
    cluster.run(nodes="n[1-2]")
    assert ("n1", "network.latency", "ok", ["n2"]) in cluster.outcomes()
