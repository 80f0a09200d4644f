#!/usr/bin/python3
"""Flips one bit of a running burn-in from outside, many times, and counts how often it ends in wrong_answer and exit 1.

Each burn-in is a child of this script, which writes to it through /proc/PID/mem. Its arrays are the mappings that it
has advised for huge pages, told apart by what they hold. Exits with 1 unless 19 in 20 are caught in links, sources and
memory-test words. Flips in outputs are only counted, since many land in numbers that are never read again.
"""

import argparse
import array
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KINDS = ("links", "sources", "memory", "outputs")
SECONDS = 2.0
HEAD_BYTES = 4096


def kind_of(data: bytes) -> str:
    head = data[:HEAD_BYTES]
    # Fields other than the source start some way into their mappings.
    if not any(head):
        return "outputs"
    for numbers in (array.array("f", head), array.array("d", head)):
        if all(abs(number) <= 1 for number in numbers):
            seeded = all(number * 2**23 % 2 == 1 for number in numbers)
            return "sources" if seeded else "links"
    return "memory"


def find_arrays(pid: int, memory: int) -> dict[str, list[range]]:
    """The addresses in use in each array, by kind."""
    found: dict[str, list[range]] = {kind: [] for kind in KINDS}
    maps = Path(f"/proc/{pid}/smaps").read_text()
    for first, last, flags in re.findall(
        r"^(\w+)-(\w+) .*?^VmFlags:(.*?)$", maps, re.MULTILINE | re.DOTALL
    ):
        if not {"hg", "wr"} <= set(flags.split()):
            continue
        start = int(first, 16)
        data = os.pread(memory, int(last, 16) - start, start).rstrip(b"\0")
        if data:
            unused = len(data) - len(data.lstrip(b"\0"))
            found[kind_of(data)].append(range(start + unused, start + len(data)))
    return found


def flip(pid: int, kind: str, chance: random.Random) -> int:
    """Returns the bit's place in its 64-bit word."""
    with open(f"/proc/{pid}/mem", "r+b", buffering=0) as file:
        memory = file.fileno()
        arrays = find_arrays(pid, memory)[kind]
        if not arrays:
            raise RuntimeError(f"found no {kind} in process {pid}")
        address = chance.choice(chance.choice(arrays))
        bit = chance.randrange(8)
        os.pwrite(memory, bytes([os.pread(memory, 1, address)[0] ^ 1 << bit]), address)
    return address % 8 * 8 + bit


def disturb(
    child: subprocess.Popen[str], log: Path, kind: str, chance: random.Random
) -> int | None:
    """Flips a bit while the load is on. Gives nothing if a busy machine made us too late."""
    while "burning in" not in log.read_text():
        if child.poll() is not None and "burning in" not in log.read_text():
            sys.exit(f"no burn-in began: {log.read_text()}")
        time.sleep(0.02)
    time.sleep(chance.uniform(0, SECONDS))
    # While it stands still, nothing can change the byte between our read and our write.
    child.send_signal(signal.SIGSTOP)
    if child.returncode is not None:
        return None
    try:
        os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return None if "checking" in log.read_text() else flip(child.pid, kind, chance)
    finally:
        child.send_signal(signal.SIGCONT)


def trial(command: list[str], kind: str, chance: random.Random) -> tuple[bool, bool]:
    """Whether the flip was caught, and whether the finding named the bit."""
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, text=True
        ) as child,
    ):
        bit = disturb(child, Path(log.name), kind, chance)
        output = child.communicate()[0]
    if bit is None:
        return trial(command, kind, chance)
    details = [
        measurement["detail"]
        for measurement in json.loads(output)["measurements"]
        if measurement["outcome"] == "wrong_answer"
    ]
    print(f"{kind}, bit {bit}: {'; '.join(details) or 'missed'}", file=sys.stderr)
    caught = child.returncode == 1 and bool(details)
    return caught, caught and any(f"{1 << bit:#018x}" in text for text in details)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    program = Path(__file__).resolve().parent.parent / "build/bin/shakedown"
    parser.add_argument("--program", default=str(program))
    parser.add_argument("--flips", type=int, default=20, help="of each kind")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1, help="of the places and times")
    options = parser.parse_args()
    if options.flips < 1:
        parser.error("--flips must be at least 1")
    # One cycle, with no wait before it.
    command = [options.program, "bench", "burnin", "--json", "--cycle=8", "--unison"]
    command += ["--gpus=0"]
    command += [f"--seconds={SECONDS}", f"--threads={options.threads}", "--memory=8MiB"]

    passed = True
    for kind in options.kinds:
        chance = random.Random(f"{options.seed} {kind}")
        results = [trial(command, kind, chance) for _ in range(options.flips)]
        caught, named = (sum(column) for column in zip(*results, strict=True))
        print(f"{kind}: {caught} of {options.flips} caught, {named} with the bit named")
        passed &= kind == "outputs" or 20 * caught >= 19 * options.flips
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
