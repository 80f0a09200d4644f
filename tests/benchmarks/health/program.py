"""The real program, in a folder of its own."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path


class Program(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="shakedown-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name in ("bin", "tmp"):
            (self.folder / name).mkdir()
        self.environment = os.environ | {
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "TMPDIR": f"{self.folder}/tmp",
        }

    def stand_in(self, name, script):
        (self.folder / "bin" / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.folder / "bin" / name).chmod(0o755)

    def start(self, *words, before=()):
        process = subprocess.Popen(
            [*before, os.environ["SHAKEDOWN_PROGRAM"], *map(str, words)],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status):
        output, self.errors = process.communicate(timeout=200)
        self.assertEqual(process.returncode, status, output + self.errors)
        return output

    def shakedown(self, *words, status=0):
        return self.finish(self.start(*words), status)

    def bench(self, *words, status=0):
        output = self.shakedown("bench", *words, "--json", status=status)
        return json.loads(output)["measurements"]

    def refusal(self, *words):
        self.shakedown(*words, status=2)
        return self.errors

    def run_plan(self, text, status=0):
        """Gives the JSON report."""
        out = f"out{len(list(self.folder.glob('out*')))}"
        (self.folder / "plan.toml").write_text(text)
        self.shakedown(
            "run", "plan.toml", "--scheduler", "local", "--out", out, status=status
        )
        self.finish(
            self.start("report", out, "--format", "json", "-o", f"{out}/json"), status
        )
        return json.loads((self.folder / out / "json").read_text())


def causes(measurements):
    """(cause, part, outcome) for each figure that says something."""
    return [
        (m["provenance"]["cause"], m["part"], m["outcome"])
        for m in measurements
        if "cause" in m["provenance"]
    ]


def details(measurements):
    return "\n".join(m.get("detail", "") for m in measurements)


def findings(report):
    return [finding for node in report["nodes"] for finding in node["findings"]]
