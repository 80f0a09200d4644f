"""The examples that need no batch system. tests/cluster/test_site.py runs the others."""

import shutil
from pathlib import Path

from program import Program, findings

CONFIGS = Path(__file__).resolve().parents[3] / "configs"


def example(name, *changes):
    text = (CONFIGS / f"site-{name}.toml").read_text()
    for old, new in changes:
        assert old in text
        text = text.replace(old, str(new))
    return text


def failed(report):
    return {one["metric"] for one in findings(report) if one["verdict"] == "fail"}


class SiteChecks(Program):
    def test_tape(self):
        tape = self.folder / "tape"
        tape.mkdir()
        plan = example("tape", ("/pnfs/site/tape", tape))
        stage = f'cp "$1" "$2"; echo ONLINE_AND_NEARLINE > "{tape}/.(get)(${{2##*/}})(locality)"'
        self.stand_in("dccp", stage)
        self.run_plan(plan)
        self.stand_in("dccp", f'{stage}; [ "$2" != received ] || truncate -s -1 "$2"')
        self.assertIn("command.tape.time", failed(self.run_plan(plan, status=1)))
        self.assertEqual(list(tape.glob("shakedown*")), [])

    def test_hpl(self):
        (self.folder / "hpl").mkdir()
        plan = example("hpl")
        lines = """T/V                N    NB     P     Q               Time                 Gflops
WR11C2R4       29184   192     2     2              34.13             {}e+03
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   2.3e-03 ...... {}"""
        for rate, check, cause in [
            ("1.2000", "PASSED", None),
            ("0.9000", "PASSED", "below_min"),
            ("1.2000", "FAILED", "wrong_output"),
        ]:
            self.stand_in("mpirun", f"echo '{lines.format(rate, check)}'")
            found = findings(self.run_plan(plan, status=1 if cause else 0))
            failures = {one["cause"] for one in found if one["verdict"] == "fail"}
            self.assertEqual(failures, {cause} - {None})

    def test_compilers(self):
        for program in ("gcc", "g++", "gfortran"):
            if not shutil.which(program):
                self.skipTest(f"there is no {program}")
        steps = example("software").split("[[benchmark]]")
        plan = "[[benchmark]]".join([steps[0], *steps[2:5]])
        report = self.run_plan(plan)
        self.assertEqual(
            [m["metric"] for m in report["measurements"] if m["outcome"] == "ok"],
            ["command.c.time", "command.cxx.time", "command.fortran.time"],
        )
        self.stand_in("gfortran", "echo no licence; exit 1")
        self.assertEqual(
            failed(self.run_plan(plan, status=1)), {"command.fortran.time"}
        )
