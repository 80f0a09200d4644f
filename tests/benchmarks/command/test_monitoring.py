from program import Program, causes, details
from recorded_node import Node


class Monitoring(Program):
    def monitor(self, report, before="0.01", kernel="3.90", status=0):
        """The node has 4 cores with 8 threads, and 514,000 MiB."""
        root = self.folder / f"node{len(list(self.folder.glob('node*')))}"
        Node(root).write("proc", {"loadavg": f"9.00 {kernel} 0.50 1/100 1"})
        self.environment["HWLOC_FSROOT"] = str(root)
        self.stand_in(
            "scontrol",
            f"if [ -e {root}/asked ]; then echo {report}; else touch {root}/asked; echo CPULoad={before}; fi",
        )
        words = ("--seconds", 0.1, "--lag", 0.05, "--threads", 1)
        return self.bench("monitoring", *words, status=status)

    def test_a_true_report_passes(self):
        for cores in (4, 8):
            found = self.monitor(f"CPUTot={cores} CPULoad=3.75 RealMemory=500000")
            self.assertEqual([m["value"] for m in found], [cores, 3.75, 500000 << 20])

    def test_each_untruth_is_named(self):
        for report, metric in [
            ("CPUTot=6 CPULoad=3.9 RealMemory=500000", "cores"),
            ("CPUTot=8 CPULoad=0.01 RealMemory=500000", "load"),
            ("CPUTot=8 CPULoad=9 RealMemory=500000", "load"),
            ("CPUTot=8 CPULoad=3.9 RealMemory=1", "memory"),
            ("CPUTot=8 CPULoad=3.9 RealMemory=550000", "memory"),
        ]:
            with self.subTest(report):
                found = self.monitor(report, status=1)
                self.assertEqual(causes(found), [("wrong_monitoring", "", "error")])
                (wrong,) = (m["metric"] for m in found if m["outcome"] != "ok")
                self.assertEqual(wrong, f"monitoring.{metric}")

    def test_what_cannot_be_told_does_not_pass(self):
        rest = "CPUTot=8 RealMemory=500000"
        for found, words in [
            (self.monitor(f"{rest} CPULoad=3.9", before="3.9", status=3), "too little"),
            (self.monitor(f"{rest} CPULoad=0", kernel="0.1", status=3), "too little"),
            (self.monitor(f"{rest} CPULoad=N/A", status=3), '"N/A"'),
            (self.monitor("down; exit 1", status=3), '"down"'),
        ]:
            self.assertIn(words, details(found))
        self.assertIn(
            "longer than lag", self.refusal("bench", "monitoring", "--seconds", 5)
        )
