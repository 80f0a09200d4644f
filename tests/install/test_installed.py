"""`cmake --install`, and the installed tree after a move to a path with a space."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path


def output(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, (
        f"{words} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
    )
    return done.stdout


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        output(
            os.environ["CMAKE"],
            "--install",
            os.environ["SHAKEDOWN_BUILD"],
            "--prefix",
            cls.folder / "first",
        )
        cls.prefix = (cls.folder / "first").rename(cls.folder / "site apps")
        cls.program = cls.prefix / "bin/shakedown"

    def listed_in_help(self, *command):
        """The flags and the commands that --help shows."""
        options, _, commands = re.sub(
            "(?i)subcommands:", "\0", output(self.program, *command, "--help")
        ).partition("\0")
        flags = re.findall(r"(?m)^ +(?:-\w, *)?(--[\w-]+)", options)
        return set(flags), set(re.findall(r"(?m)^  ([a-z][\w-]*)", commands))

    def offers(self, *words):
        script = shlex.quote(
            str(self.prefix / "share/bash-completion/completions/shakedown")
        )
        ask = f'source {script}; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _shakedown; printf "%s\\n" "${{COMPREPLY[@]}}"'
        return set(
            output("bash", "-c", ask, "-", "shakedown", *words, cwd=self.prefix).split()
        )

    def test_ranks_start_although_another_mpirun_is_first_on_the_path(self):
        (self.folder / "other").mkdir()
        (self.folder / "other/mpirun").symlink_to(shutil.which("false"))
        (self.folder / "plan.toml").write_text(
            '[[benchmark]]\nname = "network"\nseconds = 0.01\nmax-size = 8\n'
        )
        environment = {
            "PATH": f"{self.folder}/other:/usr/bin:/bin",
            "HOME": str(self.folder),
        }
        output(
            self.program,
            "run",
            "plan.toml",
            "--scheduler=local",
            "--out=run",
            cwd=self.folder,
            env=environment,
        )
        self.assertIn(
            "network.latency",
            output(self.program, "report", self.folder / "run", "--format=json"),
        )

    def test_completion_offers_what_help_lists(self):
        for command in (
            [],
            ["run"],
            ["trend"],
            ["bench"],
            ["bench", "cg"],
            ["bench", "filesystem"],
        ):
            flags, commands = self.listed_in_help(*command)
            self.assertEqual(self.offers(*command, "--"), flags)
            if commands:
                self.assertEqual(self.offers(*command, ""), commands)
        self.assertIn("run", self.offers(""))
        self.assertNotIn("agent", self.offers(""))

    def test_completion_offers_values(self):
        self.assertEqual(self.offers("run", "--dry-run", "b"), {"burnin", "bin"})
        self.assertEqual(
            self.offers("run", "quick", "--scheduler", "s"), {"slurm", "ssh"}
        )
        self.assertEqual(
            self.offers("report", "run", "--format", "=", "j"), {"json", "junit"}
        )
        self.assertLessEqual(
            {"text", "prometheus"}, self.offers("report", "--format", "=")
        )
        self.assertEqual(self.offers("bench", "cg", "--operator", "as"), {"asqtad"})
        self.assertEqual(self.offers("run", "--nodes", ""), set())

    @unittest.skipUnless(shutil.which("man"), "man is not installed")
    def test_man_page_has_every_command_and_renders_without_warnings(self):
        environment = {"PATH": f"{self.prefix}/bin:/usr/bin:/bin", "MANWIDTH": "80"}
        page = output("sh", "-c", "man --warnings shakedown 2>&1", env=environment)
        self.assertNotIn("warning:", page)
        for command in self.listed_in_help()[1]:
            self.assertIn(f"shakedown {command}", page)
        for benchmark in self.listed_in_help("bench")[1]:
            self.assertIn(f"shakedown bench {benchmark}", page)
        for text in (
            "shakedown run [PLAN] [OPTIONS]",
            "-o, --output FILE",
            "3 incomplete",
            "--operator <choice>",
        ):
            self.assertIn(text, page)
        self.assertNotIn("--launched-ranks", page)

    @unittest.skipUnless(
        shutil.which("modulecmd"), "Environment Modules is not installed"
    )
    def test_module_loads_and_unloads_in_place_and_through_a_link(self):
        own = self.prefix / "share/modulefiles"
        version = output(self.program, "--version").split()[1]
        (self.folder / "modules/shakedown").mkdir(parents=True)
        (self.folder / "modules/shakedown" / version).symlink_to(
            own / "shakedown" / version
        )
        script = 'for verb in load unload; do eval "$(modulecmd bash $verb shakedown)"; echo "$PATH"; done'
        for folder in (own, self.folder / "modules"):
            path = os.environ["PATH"]
            loaded, unloaded = output(
                "bash", "-c", script, env={"PATH": path, "MODULEPATH": str(folder)}
            ).splitlines()
            self.assertEqual(loaded.split(":")[0], f"{self.prefix}/bin")
            self.assertNotIn(str(self.prefix), unloaded)

    def test_the_licence_is_installed_and_the_manuals_links_hold(self):
        documents = self.prefix / "share/doc/shakedown"
        self.assertIn("BSD 3-Clause", (documents / "LICENSE").read_text())
        links = re.findall(r"\]\(([^)#:]+)[)#]", (documents / "README.md").read_text())
        self.assertTrue(links)
        self.assertEqual(
            [link for link in links if not (documents / link).exists()], []
        )
