"""Reads one run's reports as other tools would, and checks that they all say what its JSON report says."""

import csv
import json
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def check_csv(file, report):
    with file.open(encoding="utf-8-sig", newline="") as text:
        rows = list(csv.DictReader(text, strict=True))
    for row, figure in zip(rows, report["figures"], strict=True):
        assert None not in row and None not in row.values(), row
        assert (float(row["value"]) if row["value"] else None) == figure["value"], row
        assert (row["verdict"], row["outcome"]) == (
            figure["verdict"],
            figure["outcome"],
        ), row
        datetime.strptime(row["time"], "%Y-%m-%dT%H:%M:%S%z")
        for column in ("node", "metric", "unit", "part", "parameters", "peers"):
            assert (
                not row[column].startswith(tuple("=+-@")) and not row[column].isdigit()
            ), row
        if figure["node"].isprintable():
            assert row["node"].removeprefix("'") == figure["node"], row


def check_junit(file, report):
    verdicts = {}
    for suite in ElementTree.parse(file).getroot():
        results = [
            case[0].tag if len(case) else "pass" for case in suite.iter("testcase")
        ]
        counts = Counter(results)
        stated = [
            int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")
        ]
        assert stated == [
            len(results),
            counts["failure"],
            counts["error"],
            counts["skipped"],
        ], suite.attrib
        verdicts[suite.get("name")] = [
            {"failure": "fail", "error": "incomplete"}.get(tag, tag) for tag in results
        ]
    assert verdicts == {
        "run": [report["verdict"]],
        "clauses": [
            "skipped"
            if clause["advisory"] and clause["verdict"] != "pass"
            else clause["verdict"]
            for clause in report["criteria"]
        ],
        "nodes": [node["verdict"] for node in report["nodes"]],
    }, verdicts


def check_prometheus(file, report):
    # promtool lets a series be repeated, and node_exporter then drops the file.
    samples = [
        line.rsplit(" ", 1)
        for line in file.read_text("utf-8").split("\n")
        if line[:1] not in "#"
    ]
    assert len(dict(samples)) == len(samples)
    held = [
        name
        for name, value in samples
        if name.startswith("shakedown_node_verdict") and value == "1"
    ]
    assert [name.split('"')[-2] for name in held] == [
        node["verdict"] for node in report["nodes"]
    ]


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    whole = json.loads((folder / "json").read_text("utf-8"), parse_constant=refuse)
    check_csv(folder / "csv", whole)
    check_junit(folder / "junit", whole)
    check_prometheus(folder / "prometheus", whole)
