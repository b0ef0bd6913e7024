import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import treasurehunt as th
from treasurehunt import files
from treasurehunt.cli import app

DEAD_END = json.loads(files.asset("scenarios/dead-end.json").read_text())
TARGET, ROBOT = DEAD_END["targets"][0], DEAD_END["robot"]


@pytest.fixture
def run(tmp_path):
    def run(scenario, *options):
        text = scenario if isinstance(scenario, str) else json.dumps(DEAD_END | scenario)
        (tmp_path / "s.json").write_text(text, encoding="utf-8")
        command = ["plan", str(tmp_path / "s.json"), "--effort", "0.05", *options]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return run


def test_json_is_all_that_is_printed(run):
    result = run({}, "--json")
    plan = json.loads(result.stdout)
    assert result.stderr == ""
    assert plan["routes"][0]["poses"][0] == DEAD_END["start"]
    assert [taken["target"] for taken in plan["routes"][0]["measurements"]] == ["T1"]
    assert plan["profit"] == pytest.approx(20 * 0.95 - 1 - plan["distance"])
    assert plan["graph_bound"] >= plan["profit"]


def test_an_empty_plan_is_explained_and_drawn(run, tmp_path):
    result = run({"weights": {"benefit": 0.1}}, "--picture", str(tmp_path / "p.svg"))
    assert "Not measured (costs more than it gives): T1, T2" in result.stdout
    assert "<svg" in (tmp_path / "p.svg").read_text()


def test_a_sensor_and_evidence_stand_in_for_benefits(run):
    network, evidence = files.asset("networks/gpr-ir.json"), {"ir_shape": "cylinder"}
    target = {"id": "T1", "shape": TARGET["shape"], "evidence": evidence}
    scenario = {"sensor": {"network": str(network)}, "targets": [target], "measure_all": True}
    plan = json.loads(run(scenario, "--json").stdout)
    gains = th.load_model(network).benefits({"T1": evidence})["T1"]
    assert plan["benefit"] == pytest.approx(max(gains.values()))
    assert plan["routes"][0]["measurements"][0]["mode"] == max(gains, key=gains.get)


def test_case_and_a_byte_order_mark_change_nothing(run):
    shouting = {key.upper(): value for key, value in DEAD_END.items()}
    assert run("\ufeff" + json.dumps(shouting), "--json").stdout == run({}, "--json").stdout


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "keys and values"),
        ('{"budget": 1, "budget": 2}', '"budget" is given twice'),
        ({"workspace": None}, "workspace: this key is missing"),
        ({"obstacles": ["POLYGON ((0 0"]}, "obstacles[0]: this is neither WKT"),
        ({"targets": [TARGET, TARGET]}, "targets[1]: the id T1 is used twice"),
        ({"targets": [TARGET | {"benefit": "high"}]}, "targets[0].benefit: input should be"),
        ({"targets": [TARGET | {"benefit": None}]}, 'targets[0]: give a "benefit"'),
        ({"robot": ROBOT | {"clearence": 1}}, 'did you mean "clearance"'),
        ({"robot": ROBOT | {"drive": "car"}}, "holonomic or differential"),
        ({"budjet": 10}, 'did you mean "budget"'),
        ({"start": [1, 2]}, "start[2]"),
        ({"budget": float("nan")}, "budget"),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_cause(run, scenario, message):
    result = run(scenario, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "s.json: " in result.stderr
    assert message in result.stderr


def test_no_route_is_status_3(run):
    result = run({"obstacles": ["LINESTRING (9 0, 9 12)"]})
    assert result.exit_code == 3
    assert "blocked" in result.stderr


def test_an_oversized_file_is_refused(run, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100)
    assert "over the limit" in run({}).stderr


def test_a_failed_write_spoils_no_earlier_result(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(TypeError):
        files.write_files({tmp_path / "a": b"new", tmp_path / "b": None})
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_help_needs_no_heavy_library():
    code = "import sys, treasurehunt.cli, demining.cli; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"numpy", "numba", "shapely", "pgmpy", "matplotlib"} & set(loaded.stdout.split())


def test_every_public_name_loads():
    assert [getattr(th, name).__name__ for name in th.__all__] == th.__all__
