import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from treasurehunt.cli import app
from treasurehunt.files import asset


@pytest.mark.parametrize("options", [[], ["--scenario", str(asset("scenarios/dead-end.json"))]])
def test_the_report_agrees_with_the_trials(tmp_path, options):
    command = ["experiment", "pruning", "--quick", "--worlds", "1", "--jobs", "1", "--json"]
    command += ["--out", str(tmp_path), *options]
    summary = json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)
    trials, report = pd.read_csv(tmp_path / "results.csv"), (tmp_path / "report.md").read_text()
    assert (summary["trials"], summary["failed"]) == (len(trials), 0)
    proven = trials[trials["proven"].eq(True)]
    assert {"default", "equivalence", "dominance", "bounds"} <= set(proven["rules"])
    assert (proven["regret"] == 0).all()
    assert trials["regret"].min() == 0 < trials["regret"].max()
    count = (trials["rules"] == "default").sum()
    assert f"proved the optimum in {count} of {count} trials" in report
    for name in ("targets", "obstacles", "resolution", "d_M", "decomposition"):
        assert f"({name}.png)" in report
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")

    refused = CliRunner().invoke(app, [*command, "--seed", "1"])
    assert (refused.exit_code, "other settings (seed)" in refused.stderr) == (2, True)
