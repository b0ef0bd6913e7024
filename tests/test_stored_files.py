"""Files in each format that a release has written. They must open unchanged."""

import json
from pathlib import Path

import pytest
from sites import write_table
from typer.testing import CliRunner

import treasurehunt as th
from demining.cli import app

STORED = Path(__file__).parent / "stored"


def test_a_model_in_format_1():
    assert th.load_model(STORED / "model-1.json").posterior([{"echo": "strong"}])[
        0, 0
    ] == pytest.approx(0.5)


def test_a_survey_in_format_1_keeps_its_readings_and_its_model(tmp_path):
    table = write_table(tmp_path / "r.csv", [["id", "echo"], ["A2", "weak"]])
    words = ["update", STORED / "survey-1", "--readings", table, "--out", tmp_path / "next"]
    result = CliRunner().invoke(app, [*map(str, words), "--effort=0", "--json"])
    chances = {row["id"]: row["mine_probability"] for row in json.loads(result.stdout)["ranked"]}
    assert chances == pytest.approx({"A1": 0.5, "A2": 1 / 22, "Ü3": 0.25}, rel=1e-3)
