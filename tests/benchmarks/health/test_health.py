import json
import subprocess
import sys

from program import Program, causes, details, findings
from recorded_node import Node

QUICK = ("--seconds", "0.1", "--lookup-time", "100")
AS_BOUGHT = (
    *("--cores", "4", "--memory", "512 GiB", "--dimms", "16"),
    *("--gpus", "4", "--adapters", "1", "--governor", "performance"),
)


class Health(Program):
    def setUp(self):
        super().setUp()
        # No lookup leaves this machine.
        self.stand_in("getent", "exit 0")

    def node(self, *faults, **more):
        root = self.folder / f"node{len(list(self.folder.glob('node*')))}"
        self.environment["HWLOC_FSROOT"] = str(root)
        return Node(root, *faults, **more)

    def health(self, *words, status=0):
        return self.bench("health", *QUICK, *words, status=status)

    def test_a_sound_node_has_no_finding_and_shows_its_inventory(self):
        self.node()
        found = self.health("--strict", *AS_BOUGHT)
        self.assertEqual(causes(found), [])
        inventory = {key: str(value) for key, value in found[0]["provenance"].items()}
        for key, value in {
            "cpu.sockets": "2",
            "cpu.smt": "on",
            "cpu.microcode": "0xa101148",
            "dimm.mc1/dimm5.label": "DIMM_B5",
            "gpu.0000:81:00.0.socket": "1",
            "gpu.0000:13:00.0.link": "32 GT/s",
            "adapter.0000:17:00.0.guid": "a088:c203:0000:0001",
            "adapter.0000:17:00.0.firmware": "28.39.1002",
            "adapter.0000:17:00.0.socket": "0",
            "nvme.0000:a1:00.0.serial": "S1",
            "driver.nvidia": "550.54.15",
        }.items():
            self.assertEqual(inventory[key], value, key)

    def test_each_fault_gets_its_finding_and_no_other(self):
        # The last column is the exit status when nothing is expected; None if it then goes unseen.
        for fault, cause, part, words, alone in [
            ("missing_dimm", "missing_dimm", "numa1", "numa1 has 220.5 GiB", 0),
            ("missing_gpu", "missing_gpu", "", "and 4 are expected", None),
            ("narrow_link", "narrow_link", "0000:81:00.0", "has 8 lanes", 1),
            ("narrow_switch", "narrow_link", "0000:11:00.0", "and adapter 0000:17", 1),
            ("wrong_governor", "wrong_governor", "", "powersave on cpu3,", 0),
            ("all_powersave", "wrong_governor", "", "powersave on cpu[0-7]", 0),
            ("no_driver", "no_driver", "0000:81:00.0", "has no driver", 1),
            ("dead_gpu", "dead_device", "0000:91:00.0", "no longer answers", 1),
        ]:
            with self.subTest(fault):
                self.node(fault)
                found = self.health(*AS_BOUGHT, status=1)
                self.assertEqual(causes(found), [(cause, part, "error")])
                self.assertIn(words, details(found))
                seen = [] if alone is None else [(cause, part, ["ok", "error"][alone])]
                self.assertEqual(causes(self.health(status=alone or 0)), seen)

    def test_a_run_gives_the_same_finding(self):
        self.node("narrow_link")
        plan = (
            "[[benchmark]]\nname = 'health'\nlookup-time = 100\nexpect.cpu.smt = 'on'"
        )
        found = findings(self.run_plan(plan, status=1))
        self.assertEqual(
            [(one["cause"], one["part"]) for one in found],
            [("narrow_link", "0000:81:00.0")],
        )

    def test_only_strict_fails_on_soft_faults_or_is_incomplete(self):
        self.node("low_limit", "narrow_slot")
        slot = ("narrow_slot", "0000:91:00.0", "ok")
        self.assertEqual(causes(self.health()), [slot, ("low_limit", "", "ok")])
        self.assertEqual(
            causes(self.health("--strict", status=1)),
            [slot, ("low_limit", "", "error")],
        )
        self.assertIn(
            "open files", details(self.health("--open-files", 4096, status=1))
        )
        self.node("no_edac")
        self.health("--dimms", "16")
        self.health("--dimms", "16", "--strict", status=3)
        self.health("--strict")
        self.run_plan("[[benchmark]]\nname = 'health'\ndimms = 16", status=3)

    def test_memory_in_gigabytes_does_not_hide_a_missing_dimm(self):
        self.node()
        self.assertIn("DIMMs come in GiB", details(self.health("--memory", "512 GB")))
        found = self.health("--memory", "544 GiB", status=1)
        self.assertEqual(causes(found), [("missing_dimm", "", "error")])

    def test_nor_does_memory_without_cores(self):
        self.node("far_memory")
        self.health("--memory", "512 GiB", "--strict")
        self.health("--memory", "544 GiB", status=1)

    def test_errors_that_rose_since_the_last_check(self):
        node = self.node()
        state = ("--state", self.folder / "state")
        node.errors(1, 2, corrected=5)
        old = [("corrected_errors", "mc1/dimm2", "ok")]
        self.assertEqual(causes(self.health("--strict", *state)), old)
        node.errors(1, 2, corrected=12)
        found = self.health("--strict", *state, status=1)
        self.assertEqual(causes(found), [("rising_errors", "mc1/dimm2", "error")])
        self.assertIn("(DIMM_B2) has had 12 corrected errors", details(found))
        self.assertIn("7 of them since the last check", details(found))
        self.assertEqual(causes(self.health("--strict", *state)), old)

        node.errors(1, 2, uncorrected=1)
        self.assertEqual(
            causes(self.health(status=1)),
            [("uncorrected_errors", "mc1/dimm2", "error")],
        )

    def test_errors_that_rise_while_it_watches(self):
        node = self.node()
        process = self.start("bench", "health", *QUICK[2:], "--seconds", 1, "--json")
        count = 0
        while process.poll() is None:
            count += 1
            node.errors(0, 7, corrected=count)
            try:
                output, _ = process.communicate(timeout=0.02)
            except subprocess.TimeoutExpired:
                output = None
        found = json.loads(output or process.communicate()[0])["measurements"]
        self.assertEqual(causes(found), [("rising_errors", "mc0/dimm7", "ok")])

    def test_the_state_file_is_never_someone_elses_nor_a_reason_to_drain(self):
        self.node()
        (self.folder / "notes").write_text("mine")
        self.assertIn("name a new", self.refusal("bench", "health", "--state", "notes"))
        self.assertEqual((self.folder / "notes").read_text(), "mine")
        self.assertIn("were not kept", details(self.health("--state", "absent/state")))

    def test_any_fact_can_be_expected(self):
        self.node("old_bios")
        self.health("--expect", '{ cpu.smt = "on", "memory.bytes" = "512 GiB" }')
        found = self.health("--expect", 'bios.version = "2.10"', status=1)
        self.assertEqual(
            causes(found), [("inventory_differs", "bios.version", "error")]
        )
        found = self.health("--strict", "--expect", 'cpu.smtt = "on"', status=3)
        self.assertIn('did you mean "cpu.smt"', details(found))
        self.assertIn(
            "in quotes",
            self.refusal("bench", "health", "--expect", "bios.version=2.10"),
        )

    def test_a_lookup_that_hangs_or_fails_drains_nothing(self):
        self.node()
        self.stand_in("getent", "exec sleep 600")
        self.assertEqual(causes(self.bench("health")), [("slow_lookup", "", "ok")] * 2)
        self.stand_in("getent", '[ "$2 $3" != "passwd --nobody" ]')
        found = self.health("--strict", "--user=--nobody", status=1)
        self.assertEqual(causes(found), [("failed_lookup", "", "error")])

    def test_stray_load_is_named_by_process(self):
        name = "open('/proc/self/comm', 'w').write('a) (b')"
        busy = subprocess.Popen([sys.executable, "-c", f"{name}\nwhile True: pass"])
        self.addCleanup(busy.wait)
        self.addCleanup(busy.kill)
        # Of this machine's processes, the check is shown only that one.
        node = self.node()
        (node.root / "proc/stat").unlink()
        for name in ("stat", str(busy.pid)):
            (node.root / "proc" / name).symlink_to(f"/proc/{name}")
        found = self.bench(
            "health", *QUICK[2:], "--seconds", 0.5, "--max-load", 0.1, status=1
        )
        self.assertEqual(causes(found), [("stray_load", "", "error")])
        self.assertIn(f"a) (b (process {busy.pid},", details(found))
