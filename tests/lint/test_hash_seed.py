"""The order of a set differs from one process to the next, and must never reach a finding."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import bayesreport as br
from bayesreport.result import to_json

ROOT = Path(__file__).parents[2]
SIX_FAULTS = (ROOT / "tests/lint/data/six-faults.md").read_text("utf-8")
OUTPUT = "## Output\n\n```\n   mean  sd  r_hat\nb  0.4  0.1  1.24\n```"
# Sentences that name several levels leave the matching a choice.
QUOTED = [
    f"The posterior mean yield of {one} plots was {size} kg above that of {other} plots, unlike {third} ones."
    for one, other, third in [("loam", "clay", "sand"), ("sand", "clay", "peat"), ("peat", "loam", "sand")]
    for size in ("2.0 (95% CrI 1.2 to 2.8)", "4.6 (95% CrI 3.8 to 5.4)", "6.0")
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    soils = ["clay", "loam", "sand", "peat"]
    rows = (f"{soils[at % 4]},{10 + 2 * (at % 4) + (at * 7 % 5 - 2) / 2}\n" for at in range(40))
    (folder / "plots.csv").write_text("soil,yield\n" + "".join(rows))
    data, model = br.read_table(folder / "plots.csv"), br.Regression("yield ~ soil")
    result = br.Analysis(data=data, model=model, asks=[br.Estimate("soil")], repair=False).run()
    (folder / "result.json").write_bytes(to_json(result))
    (folder / "paper.md").write_text("\n\n".join([SIX_FAULTS, *QUOTED, OUTPUT]), "utf-8")
    return folder


@pytest.mark.parametrize("more", [[], ["--against", "result.json"]], ids=["alone", "against"])
def test_findings_do_not_depend_on_the_hash_seed(more, folder):
    command = [sys.executable, "-m", "bayesreport", "lint", "--format", "json", "paper.md", *more]
    first, second = (
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONHASHSEED": seed}, capture_output=True)
        for seed in ("1", "2")
    )
    assert (first.stdout, first.stderr) == (second.stdout, second.stderr)
    rules = {finding["rule"] for finding in json.loads(first.stdout)}
    assert len(rules) > 6 and ("stale-number" in rules) == bool(more)
