"""Writes the /sys and /proc of a made-up node, for HWLOC_FSROOT.

    recorded_node.py DIR [--cores N] [--serial N] [FAULT...]

It has two sockets with eight DIMMs of 32 GiB each, four GPUs, an InfiniBand adapter and a drive. The first two GPUs
and the adapter share a PCIe switch. The GPUs are idle, so their links are slow.
"""

import argparse
from pathlib import Path

FAULTS = [
    "missing_dimm",
    "far_memory",
    "missing_gpu",
    "narrow_link",
    "narrow_switch",
    "narrow_slot",
    "wrong_governor",
    "all_powersave",
    "no_driver",
    "dead_gpu",
    "no_edac",
    "no_smt",
    "old_bios",
    "low_limit",
    "renumbered",
]


class Node:
    def __init__(self, root, *faults, cores=2, serial=1):
        """`cores` are in each socket."""
        assert set(faults) <= set(FAULTS)
        self.root, self.faults, self.cores, self.serial = (
            Path(root),
            faults,
            cores,
            serial,
        )
        self.cpus = range(2 * cores * (1 if "no_smt" in faults else 2))
        self.processors()
        self.memory()
        self.devices()
        locked = 65536 if "low_limit" in faults else "unlimited"
        self.write(
            "proc",
            {
                "stat": "cpu  10 0 10 1000 0 0 0 0 0 0",
                "self/limits": f"Max processes             {2060000 + serial}  2060000  processes\n"
                "Max open files            1024       524288     files\n"
                f"Max locked memory         {locked}  {locked}  bytes",
            },
        )
        old = "old_bios" in faults
        self.write(
            "sys/class/dmi/id",
            {
                "bios_version": "2.9" if old else "2.10",
                "bios_date": "01/02/2025" if old else "03/04/2026",
                "board_serial": f"B{serial}",
            },
        )

    def write(self, folder, files):
        for name, text in files.items():
            path = self.root / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            # A check may be reading it.
            fresh = path.with_name(".new")
            fresh.write_text(f"{text}\n")
            fresh.rename(path)

    def on_socket(self, socket):
        return [cpu for cpu in self.cpus if cpu // self.cores % 2 == socket]

    @staticmethod
    def mask(cpus):
        bits = sum(1 << cpu for cpu in cpus)
        words = range(bits.bit_length() // 32, -1, -1)
        return ",".join(f"{bits >> 32 * word & 0xFFFFFFFF:08x}" for word in words)

    def processors(self):
        top = "sys/devices/system/cpu"
        self.write(top, {"online": f"0-{self.cpus[-1]}"})
        for cpu in self.cpus:
            socket = cpu // self.cores % 2
            core = self.mask(self.cpus[cpu % (2 * self.cores) :: 2 * self.cores])
            package = self.mask(self.on_socket(socket))
            slow = "all_powersave" in self.faults or (
                "wrong_governor" in self.faults and cpu == 3
            )
            self.write(
                f"{top}/cpu{cpu}",
                {
                    "topology/physical_package_id": socket,
                    "topology/core_id": cpu % self.cores,
                    "topology/thread_siblings": core,
                    "topology/core_siblings": package,
                    "cpufreq/scaling_driver": "acpi-cpufreq",
                    "cpufreq/scaling_governor": "powersave" if slow else "performance",
                },
            )
            caches = [(1, "Data", 32), (1, "Instruction", 32), (2, "Unified", 1024)]
            for index, (level, kind, size) in enumerate(
                [*caches, (3, "Unified", 32768)]
            ):
                self.write(
                    f"{top}/cpu{cpu}/cache/index{index}",
                    {
                        "level": level,
                        "type": kind,
                        "size": f"{size}K",
                        "shared_cpu_map": package if level == 3 else core,
                    },
                )
        entry = "processor\t: {}\nvendor_id\t: AuthenticAMD\nmodel name\t: Example 9000\nmicrocode\t: 0xa101148\n"
        self.write("proc", {"cpuinfo": "\n".join(map(entry.format, self.cpus))})

    def memory(self):
        total = 0
        self.write("sys/devices/system/node", {"online": "0-1"})
        for socket in (0, 1):
            slots = list(range(8))
            if socket == 1 and "missing_dimm" in self.faults:
                slots.remove(5)
            # Less the kernel's page structures, what the firmware keeps, and what varies from boot to boot.
            kib = (
                (len(slots) << 25) * 63 // 64
                - (0 if socket else 1_900_000)
                - self.serial * 7919 % 90_000
            )
            total += kib
            self.write(
                f"sys/devices/system/node/node{socket}",
                {
                    "cpumap": self.mask(self.on_socket(socket)),
                    "meminfo": f"Node {socket} MemTotal:       {kib} kB",
                },
            )
            if "no_edac" in self.faults:
                continue
            controller = f"sys/devices/system/edac/mc/mc{socket}"
            self.write(controller, {"ce_count": 0, "ue_count": 0})
            for slot in slots:
                label = f"DIMM_{'AB'[socket]}{slot}"
                self.write(
                    f"{controller}/dimm{slot}", {"size": 32768, "dimm_label": label}
                )
                self.errors(socket, slot)
        if "far_memory" in self.faults:
            total += 1 << 27
            self.write("sys/devices/system/node", {"online": "0-2"})
            far = {"cpumap": "0", "meminfo": f"Node 2 MemTotal:       {1 << 27} kB"}
            self.write("sys/devices/system/node/node2", far)
        self.write("proc", {"meminfo": f"MemTotal:       {total} kB"})

    def errors(self, socket, slot, corrected=0, uncorrected=0):
        """Of the one DIMM of its socket that has any."""
        self.write(
            f"sys/devices/system/edac/mc/mc{socket}",
            {
                f"dimm{slot}/dimm_ce_count": corrected,
                f"dimm{slot}/dimm_ue_count": uncorrected,
                "ce_count": corrected,
                "ue_count": uncorrected,
            },
        )

    def device(self, above, bus, code, socket, driver, lanes=16, most=16, more=None):
        """Gives the folder, below `above`. `code` is the class, the vendor and the device."""
        address = f"0000:{bus + (8 if 'renumbered' in self.faults else 0):02x}:00.0"
        folder = f"{above}/{address}"
        kind, vendor, model = code.split()
        files = {
            "class": f"0x{kind}00",
            "vendor": f"0x{vendor}",
            "device": f"0x{model}",
            "numa_node": socket,
            "local_cpulist": ",".join(map(str, self.on_socket(socket))),
            "local_cpus": self.mask(self.on_socket(socket)),
            "current_link_width": lanes,
            "max_link_width": most,
            "current_link_speed": f"{2.5 if vendor == '10de' else 32.0} GT/s PCIe",
            "max_link_speed": "32.0 GT/s PCIe",
        }
        self.write(f"sys/devices/{folder}", files | (more or {}))
        listing = self.root / "sys/bus/pci/devices"
        listing.mkdir(parents=True, exist_ok=True)
        (listing / address).symlink_to(f"../../../devices/{folder}")
        if driver:
            (listing / address / "driver").symlink_to(f"../drivers/{driver}")
        return folder

    def devices(self):
        def port(above, bus, socket, lanes=16, most=16):
            return self.device(
                above, bus, "0604 1022 14ab", socket, "pcieport", lanes, most
            )

        def lanes_unless(fault):
            return 8 if fault in self.faults else 16

        gpu = "0302 10de 2330"
        lanes = lanes_unless("narrow_switch")
        switch = port(port("pci0000:10", 0x10, 0, lanes), 0x11, 0, lanes)
        self.device(port(switch, 0x12, 0), 0x13, gpu, 0, "nvidia")
        if "missing_gpu" not in self.faults:
            self.device(port(switch, 0x14, 0), 0x15, gpu, 0, "nvidia")
        adapter = {
            "infiniband/mlx5_0/node_guid": f"a088:c203:0000:{self.serial:04x}",
            "infiniband/mlx5_0/fw_ver": "28.39.1002",
        }
        self.device(
            port(switch, 0x16, 0), 0x17, "0207 15b3 1021", 0, "mlx5_core", more=adapter
        )
        lanes = lanes_unless("narrow_link")
        driver = "" if "no_driver" in self.faults else "nvidia"
        self.device(port("pci0000:80", 0x80, 1, lanes), 0x81, gpu, 1, driver, lanes)
        lanes = lanes_unless("narrow_slot")
        last = self.device(
            port("pci0000:90", 0x90, 1, lanes, lanes), 0x91, gpu, 1, "nvidia", lanes
        )
        if "dead_gpu" in self.faults:
            self.write(f"sys/devices/{last}", {"current_link_width": 63})
            (self.root / f"sys/devices/{last}/config").write_bytes(b"\xff" * 64)
        drive = {"nvme/nvme0/serial": f"S{self.serial}", "nvme/nvme0/model": "Drive"}
        self.device(
            port("pci0000:a0", 0xA0, 1, 4),
            0xA1,
            "0108 144d a826",
            1,
            "nvme",
            4,
            4,
            drive,
        )
        # The management controller's display is no GPU.
        self.device("pci0000:c0", 0xC0, "0300 1a03 2000", 0, "ast", 1, 1)
        self.write("sys/module", {"nvidia/version": "550.54.15"})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("faults", nargs="*", help=", ".join(FAULTS))
    parser.add_argument("--cores", type=int, default=2, help="in each socket")
    parser.add_argument("--serial", type=int, default=1)
    given = parser.parse_args()
    Node(given.folder, *given.faults, cores=given.cores, serial=given.serial)
