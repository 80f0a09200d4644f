import json
import random
import time
from pathlib import Path

from program import Program, causes, details, findings

RATE = r"""rate = { pattern = 'rate (\S+)', unit = "GFlop/s" }"""


def values(measurements):
    return {m["metric"].split(".")[-1]: m["value"] for m in measurements}


def eventually(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(process):
    try:
        return " Z " in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return True


class Command(Program):
    def command(self, script, *words, status=0):
        return self.bench("command", "--run", script, *words, status=status)

    def test_figures_are_read_in_base_units_from_both_streams(self):
        metrics = r"""
            rate = { pattern = 'rate (\S+)', unit = "GFlop/s" }
            time = { pattern = 'took (.*)', unit = "s" }
            link = { pattern = 'link (\d+)', unit = "Gb/s" }
            speed = { pattern = '(\S+) ns/day$', unit = "ns/day", better = "higher" }
        """
        script = r"printf 'rate 1\rrate +1.5D+03\r\n\377\0 link 200\n7.5 ns/day'; echo took 12 ms >&2"
        found = self.command(script, "--metrics", metrics, "--label", "app")
        self.assertEqual(
            [(m["metric"], m["value"], m["unit"]) for m in found[1:]],
            [
                ("command.app.rate", 1.5e12, "flop/s"),
                ("command.app.time", 0.012, "s"),
                ("command.app.link", 25e9, "B/s"),
                ("command.app.speed", 7.5, "ns/day"),
            ],
        )
        self.assertEqual(found[0]["metric"], "command.app.wall_time")

    def test_take_gives_the_same_however_the_output_is_cut(self):
        chance = random.Random(1)
        takes = ["first", "last", "min", "max", "sum", "median"]
        metrics = "\n".join(
            f"{take} = {{ pattern = '^x (.+)', take = '{take}' }}" for take in takes
        )
        for size in (1, 7, 4093, 70001):
            numbers = [chance.randrange(-(10**9), 10**9) for _ in range(999)]
            lines = (f"x {n}\n{'-' * chance.randrange(150)}\n" for n in numbers)
            (self.folder / "output").write_text("".join(lines))
            found = values(
                self.command(
                    f"dd if=output bs={size} status=none", "--metrics", metrics
                )
            )
            ordered = sorted(numbers)
            self.assertEqual(
                [found[take] for take in takes],
                [
                    numbers[0],
                    numbers[-1],
                    ordered[0],
                    ordered[-1],
                    sum(numbers),
                    ordered[499],
                ],
            )

    def test_each_way_to_fail_has_its_cause_and_no_figure(self):
        checks = ("--metrics", RATE, "--expect", "^PASSED", "--reject", "FAILED")
        for script, cause, outcome, words in [
            ("echo PASSED rate 1; exit 3", "wrong_status", "error", "with status 3"),
            ("false | cat; echo PASSED rate 1", "wrong_status", "error", "status 1"),
            ("echo PASSED rate 1; kill -KILL $$", "wrong_status", "error", "signal 9"),
            ("no-such-program", "wrong_status", "error", "not found"),
            ("echo rate 1", "wrong_output", "wrong_answer", '"^PASSED"'),
            (
                "echo PASSED rate 1; echo 2 FAILED >&2",
                "wrong_output",
                "wrong_answer",
                "2 FAILED",
            ),
            ("echo PASSED", "no_figure", "error", "no line of the output matches"),
            ("echo PASSED rate nan; echo rate 1", "no_figure", "error", '"nan"'),
            ("echo PASSED rate 1,234.5", "no_figure", "error", '"1,234.5"'),
        ]:
            with self.subTest(script):
                found = self.command(script, *checks, status=1)
                self.assertEqual(causes(found)[-1], (cause, "", outcome))
                self.assertIsNone(found[-1]["value"])
                self.assertIn(words, details(found))
        self.command("exit 3", "--status", 3)
        self.command("true", "--status", 3, status=1)

    def test_endless_output_ends_at_the_time_out_in_little_memory(self):
        words = ("bench", "command", "--run", "yes; true", "--timeout", 1, "--json")
        small = ("bash", "-c", 'ulimit -d 200000; exec "$@"', "bash")
        for more in ((), ("--reject", "n")):
            output = self.finish(self.start(*words, *more, before=small), 1)
            found = json.loads(output)["measurements"]
            self.assertEqual(causes(found), [("timeout", "", "timeout")])
            self.assertLess(len(self.errors), 200_000)

    def test_a_long_line_is_read_and_an_endless_one_never_passes(self):
        line = r"head -c 3000000 /dev/zero | tr '\0' a; echo ' rate 2'"
        found = self.command(line, "--metrics", RATE, "--reject", "(a|aa)*(a*)*b")
        self.assertEqual(values(found)["rate"], 2e9)
        found = self.command("cat /dev/zero", "--reject", "x", status=3)
        self.assertIn("limit of 16 MiB", details(found))

    def test_nothing_outlives_it(self):
        script = 'touch "$SHAKEDOWN_SCRATCH/x"; sleep 600 & echo $! > new; mv new child; wait'
        process = self.start("bench", "command", "--run", script)
        eventually((self.folder / "child").exists)
        process.terminate()
        self.finish(process, 3)
        eventually(lambda: is_gone((self.folder / "child").read_text().strip()))
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_text_stays_text(self):
        odd = self.folder / 'it\'s $(touch made) "here"'
        odd.mkdir()
        found = self.command(
            r"touch x; printf '\033[2J'; false", "--directory", odd, status=1
        )
        self.assertEqual([path.name for path in odd.iterdir()], ["x"])
        self.assertFalse((self.folder / "made").exists())
        self.assertNotIn("\033", details(found) + self.errors)

    def test_it_runs_once_for_several_hosts(self):
        script = 'echo "$SHAKEDOWN_NODES $SHAKEDOWN_HOSTS" | cat - "$SHAKEDOWN_HOSTFILE" >> seen'
        found = self.command(script, "--scope", "all", "--hosts", "n[1-2]")
        self.assertEqual((self.folder / "seen").read_text(), "2 n1,n2\nn1\nn2\n")
        self.assertEqual(
            [(m["node"], m["peers"]) for m in found], [("n1", ["n2"]), ("n2", ["n1"])]
        )

    def test_a_plan_judges_and_retests_its_metrics(self):
        plan = f"""
            [[benchmark]]
            name = "command"
            label = "app"
            directory = "."
            run = '''
            echo >> runs
            echo "rate $(wc -l < runs)"
            '''
            metrics.{RATE}
            [[criterion]]
            metric = "command.app.rate"
            min = "2.5 GFlop/s"
        """
        report = self.run_plan("\ufeff" + plan.replace("\n", "\r\n"), status=1)
        (missed,) = (one for one in findings(report) if one["cause"] == "below_min")
        self.assertEqual(missed["measured"], 2e9)
        self.assertEqual((self.folder / "runs").read_text(), "\n" * 3)
        self.finish(self.start(before=("bash", "-c", self.pasted(missed))), 0)
        self.assertEqual((self.folder / "runs").read_text(), "\n" * 4)

    @staticmethod
    def pasted(finding):
        return 'shakedown() { "$0" "$@"; }; ' + finding["command"]

    def test_a_plan_gives_its_time_out_to_the_command(self):
        plan = "[[benchmark]]\nname = 'command'\nrun = 'echo stuck; sleep 600'\ntimeout = '1s'"
        (found,) = findings(self.run_plan(plan, status=1))
        self.assertEqual(found["cause"], "timeout")
        self.assertIn("stopped after 1 s", found["message"])

    def test_a_bad_plan_is_refused_with_its_place_before_anything_runs(self):
        for line, words in [
            ("expect = '(a'", "malformed"),
            ("label = 'a.b'", "letters, digits"),
            ("metrics.a = { pattern = 'x' }", "one group"),
            ("metrics.a = { patern = '(x)' }", 'did you mean "pattern"'),
            ("metrics.a = { pattern = '(x)', unit = 'gb/s' }", "bits or bytes"),
            ("metrics.a = { pattern = '(x)', better = 'more' }", "higher"),
            ("metrics.a = { pattern = '(x)', take = 'lats' }", '"last"'),
            ("metrics.a = '(x)'", "must be a table"),
        ]:
            with self.subTest(line):
                plan = f"[[benchmark]]\nname = 'command'\nrun = 'touch ran'\n{line}"
                (self.folder / "plan.toml").write_text(plan)
                message = self.refusal("run", "plan.toml", "--scheduler", "local")
                self.assertIn("plan.toml:4", message)
                self.assertIn(words, message)
                self.assertFalse((self.folder / "runs").exists())
