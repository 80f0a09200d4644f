"""Where scripts/setup.sh gets its packages, on a system that has only the programs that a test gives it."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2]
BASICS = (
    "cat cksum cp cut dirname echo getconf grep head mkdir realpath rm sed sort xargs"
)
# It is called as: env create --quiet --prefix PREFIX --file FILE
CONDA = 'mkdir -p "$5" && cat "$7" >>"$HOME/asked" && echo "$CONDA_OVERRIDE_GLIBC" >>"$HOME/calls"'


class SetUp(unittest.TestCase):
    def setUp(self):
        self.home = Path(tempfile.mkdtemp()).resolve()
        self.addCleanup(shutil.rmtree, self.home)
        (self.home / "bin").mkdir()
        for name in BASICS.split():
            (self.home / "bin" / name).symlink_to(shutil.which(name))
        self.checkout = self.home / "checkout"
        shutil.copytree(SOURCES / "scripts", self.checkout / "scripts")
        shutil.copy(SOURCES / "environment.yml", self.checkout)

    def give(self, name, script):
        (self.home / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.home / "bin" / name).chmod(0o755)

    def provide(self, **variables):
        """As a user without root. Its output is the build folder, then the environment's."""
        script = 'set -euo pipefail; source scripts/setup.sh; may_be_root() { false; }; provide build; printf "%s\\n" "$build_dir" "${conda_prefix:-}"'
        environment = {
            "PATH": str(self.home / "bin"),
            "HOME": str(self.home),
            **variables,
        }
        words = [shutil.which("bash"), "-c", script]
        return subprocess.run(
            words,
            cwd=self.checkout,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )

    def test_without_conda_it_says_what_would_do(self):
        done = self.provide()
        self.assertEqual(done.returncode, 2)
        for words in ("micromamba, mamba or conda", "libopenmpi-dev", "bundle"):
            self.assertIn(words, done.stderr)
        self.assertNotIn("chromium", done.stderr)

    def test_installed_debian_packages_come_before_conda(self):
        self.give("dpkg-query", "echo installed")
        self.give("apt-get", "exit 1")
        self.give("conda", CONDA)
        self.assertEqual(self.provide().stdout.split(), [f"{self.checkout}/build"])

    def test_the_environment_is_made_once_and_again_when_its_list_changes(self):
        self.give("conda", CONDA)
        for _ in range(2):
            self.assertEqual(
                self.provide().stdout.split()[0], f"{self.checkout}/build-conda"
            )
        self.assertEqual((self.home / "calls").read_text(), "2.28\n")
        with (self.checkout / "environment.yml").open("a") as file:
            file.write("  - another\n")
        self.provide()
        self.assertIn("another", (self.home / "asked").read_text())

    def test_a_failed_creation_is_tried_again(self):
        self.give("mamba", 'mkdir -p "$5"; exit 1')
        self.assertEqual(self.provide().returncode, 2)
        self.give("mamba", CONDA)
        self.assertEqual(self.provide().returncode, 0)
        self.assertTrue((self.home / "calls").exists())

    def test_the_environment_avoids_a_path_with_a_space(self):
        self.give("micromamba", CONDA)
        self.checkout = self.checkout.rename(self.home / "my checkout")
        self.assertEqual(
            Path(self.provide().stdout.splitlines()[1]).parent,
            self.home / ".cache/shakedown",
        )

    def test_a_sites_mpi_keeps_open_mpi_out(self):
        self.give("micromamba", CONDA)
        self.assertIn(
            'no program "mpicxx"', self.provide(SHAKEDOWN_MPICXX="mpicxx").stderr
        )
        self.give("mpicxx", "true")
        self.assertEqual(self.provide(SHAKEDOWN_MPICXX="mpicxx").returncode, 0)
        self.assertIn("libhwloc", (self.home / "asked").read_text())
        self.assertNotIn("openmpi", (self.home / "asked").read_text())
