import shutil
import subprocess
import sys

from conftest import HERE, eventually

CONFIGS = HERE.parent.parent / "configs"
QUICK = '[scheduler]\npoll-every = "1s"\nsettle = "4s"\n'
BRIEFLY = (('"6m"', '"1s"\nthreads = 1'), ('"2m"', '"0.5s"'))


def example(name, *changes):
    text = (CONFIGS / f"site-{name}.toml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    return text


def steps(text):
    return text[text.index("[[benchmark]]") :]


def record(cluster, node, *faults):
    tree = cluster.folder / "home" / node
    shutil.rmtree(tree, ignore_errors=True)
    script = HERE.parent / "benchmarks/health/recorded_node.py"
    words = [sys.executable, script, tree, *faults, "--serial", node[1:]]
    subprocess.run(words, check=True)


def causes(cluster, out="out"):
    return sorted(
        (node["name"], finding["cause"], finding["metric"])
        for node in cluster.report(out)["nodes"]
        for finding in node["findings"]
        if finding["verdict"] != "pass"
    )


def test_as_a_prolog_health_drains_only_for_a_hard_fault(cluster):
    cluster.up("slurm")
    record(cluster, "n1")
    record(cluster, "n2", "wrong_governor", "low_limit", "missing_dimm")
    record(cluster, "n3", "narrow_link")
    record(cluster, "n4", "missing_gpu")
    cluster.install(
        "prolog",
        """#!/bin/sh
export HWLOC_FSROOT=/mnt/home/$SLURMD_NODENAME
exec /mnt/bin/shakedown bench health --gpus 4 --lookup-time 1 --host unknown.test >/tmp/health
""",
    )
    cluster.root("echo Prolog=/mnt/bin/prolog >>/etc/slurm/slurm.conf")
    cluster.root("scontrol reconfigure")
    for node in ("n3", "n4"):
        cluster.call("run", "sbatch", "-w", node, "--no-requeue", "--wrap", "true")
    ran = cluster.call("run", "srun", "-l", "-w", "n[1-2]", "cat", "/tmp/health").stdout
    for remark in ("powersave on cpu3", "locked memory", "numa1 has", "unknown.test"):
        assert remark in ran
    eventually(lambda: cluster.root("sinfo -h -t drain -o %N") == "n[3-4]\n")
    assert "Prolog error" in cluster.root("sinfo -h -n n3 -o %E")
    assert "has 8 lanes" in cluster.root("cat /tmp/health", "n3")

    # In a run, the rest of the class says what to expect.
    cluster.root("scontrol update nodename=n[3-4] state=resume")
    cluster.install("prolog", "#!/bin/sh\n")
    record(cluster, "n2", "missing_dimm")
    eventually(lambda: cluster.root("sinfo -h -t idle -o %N") == "n[1-4]\n")
    setup = 'setup = ["export HWLOC_FSROOT=/mnt/home/$(hostname)"]'
    cluster.plan('[[benchmark]]\nname = "health"\nlookup-time = 60', setup)
    cluster.run(status=1)
    assert [(node, cause) for node, cause, _ in causes(cluster)] == [
        ("n2", "missing_dimm"),
        ("n3", "narrow_link"),
        ("n4", "missing_gpu"),
    ]


def test_as_a_health_check_program_it_drains_by_the_documented_script(cluster):
    cluster.up("slurm")
    for node in ("n1", "n2", "n3"):
        record(cluster, node, "wrong_governor")
    record(cluster, "n4", "missing_dimm")
    page = (HERE.parent.parent / "docs/health.md").read_text()
    script = page.split("```sh\n")[2].split("```")[0].replace("/var/log", "/tmp")
    program = "HWLOC_FSROOT=/mnt/home/$SLURMD_NODENAME /mnt"
    cluster.install("check", script.replace("/opt/shakedown", program))
    settings = "HealthCheckProgram=/mnt/bin/check HealthCheckInterval=2"
    cluster.root(f"printf '%s\\n' {settings} >>/etc/slurm/slurm.conf")
    cluster.root("scontrol reconfigure")
    eventually(lambda: cluster.root("sinfo -h -t drain -o %N").strip())
    eventually(lambda: "powersave" in cluster.root("cat /tmp/*health || true", "n1"))
    assert cluster.root("sinfo -h -t drain -o '%N %E'") == "n4 shakedown health\n"


def test_the_site_checks_find_what_is_broken_and_nothing_else(cluster):
    cluster.up("slurm", "sshd")
    (cluster.shared / "scratch").mkdir()
    (cluster.shared / "scratch").chmod(0o777)
    for host in ("head", "n1", "n3"):
        cluster.mount(host, "/mnt/scratch", "shared/scratch")
    for name in ("gcc", "openmpi"):
        file = cluster.folder / "home/modules" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text("#%Module\n")
    (cluster.folder / "home/.profile").write_text("module use ~/modules\n")
    (cluster.shared / "plan.toml").write_text(
        QUICK
        + steps(example("software"))
        + steps(example("access", ('" /scratch', '" /mnt/scratch'), ("4 GiB", "1 MiB")))
        + steps(example("ssh"))
        + steps(example("slurm")).split("# Every core")[0]
        + '[[benchmark]]\nname = "command"\nlabel = "all"\nscope = "all"\nrun = "exit 1"'
    )
    cluster.run(nodes="n[1-3]", status=1)
    assert [one for one in causes(cluster) if one[1] != "not_run"] == [
        ("cluster", "wrong_status", "command.all.time"),
        ("n2", "wrong_status", "command.paths.time"),
    ]
    outcomes = cluster.outcomes()
    assert ("n1", "command.mpi.time", "ok", ["n3"]) in outcomes
    for label in ("interactive", "ssh", "login-paths", "login-memory"):
        assert ("scheduler", f"command.{label}.time", "ok", []) in outcomes
    assert list((cluster.shared / "scratch").iterdir()) == []


def test_a_skewed_clock_and_what_slurm_reports(cluster):
    cluster.up("slurm")
    cluster.plan('[[benchmark]]\nname = "clock"')
    cluster.install(
        "holder",
        '#!/bin/sh\n[ "$(hostname)" != n1 ] || set -- faketime -f +30s "$@"\nexec "$@"\n',
    )
    cluster.run(nodes="n[1-3]", status=1)
    assert causes(cluster) == [("n1", "clock_skew", "clock.skew")]
    assert "30 s ahead" in cluster.findings("n1")

    # The nodes' declared memory is fiction, and a second of load is too little to judge by.
    step = example("slurm", *BRIEFLY).split("# Every core")[1].split("\n", 1)[1]
    cluster.plan(step)
    cluster.run(nodes="n2", out="slurm", status=1)
    assert "2 GiB is reported" in cluster.findings("n2", "slurm")
    assert all(m["samples"] for m in cluster.report("slurm")["measurements"])


def test_what_grid_engine_reports(cluster):
    cluster.up("gridengine")
    cluster.plan(example("gridengine", *BRIEFLY), "cores = 1")
    cluster.run(nodes="n1", status=None)
    for metric in ("cores", "memory"):
        assert ("n1", f"monitoring.{metric}", "ok", []) in cluster.outcomes()
    assert all(m["samples"] for m in cluster.report()["measurements"])
