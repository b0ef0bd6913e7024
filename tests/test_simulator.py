import json
from dataclasses import replace

import numpy as np
import pytest
import shapely
from oracles import at, densely
from PIL import Image
from typer.testing import CliRunner

import treasurehunt as th
from demining.cli import app
from demining.evidence import default_model
from demining.experiments import baselines, studies
from demining.rover import Rover
from demining.simulation import physics, population, run, scores
from demining.simulation.minefield import random_minefield
from demining.simulation.training import learn_network
from treasurehunt.information.calibration import calibration_error, reliability
from treasurehunt.information.measures import MEASURES


def buried(count=4000, **fixed):
    rng = np.random.default_rng(0)
    p = population.objects(count, rng) | population.ground(count, rng) | population.sky(count, rng)
    return p | {name: np.full(count, value) for name, value in fixed.items()}, rng


def test_soil_formulas_give_published_values():
    assert physics.attenuation(30, 25) == pytest.approx(10.1, abs=0.05)
    assert physics.permittivity(np.array([0, 0.4])) == pytest.approx([3.03, 25.2], abs=0.05)


def test_infrared_is_blind_below_12_cm_and_misses_things_above():
    p, rng = buried()
    seen = physics.infrared(p, rng)["ir_seen"] == 0
    assert not seen[p["depth_cm"] > 12].any() and 0.4 < seen[p["depth_cm"] <= 12].mean() < 0.95


def test_wet_clay_weakens_the_radar_and_high_frequencies_most():
    def signal(mode, **ground):
        p, rng = buried(depth_cm=15.0, size_cm=30.0, **ground)
        return physics.radar(p, np.full(4000, mode), rng)["gpr_signal"].mean()

    dry, wet = {"water": 0.05, "soil_composition": 0}, {"water": 0.3, "soil_composition": 3}
    assert signal(1, **dry) > signal(0, **wet) > signal(1, **wet)


def test_the_bundled_network_is_what_the_simulator_teaches():
    learned = learn_network(150_000, seed=1)
    for name in ("kind", "size", "gpr_metal", "ir_size"):
        ours, bundled = (model.network.nodes[name].table for model in (learned, default_model()))
        assert ours == pytest.approx(bundled, abs=0.04)


def test_on_unseen_fields_the_default_is_calibrated_and_foresees_its_gain():
    rng = np.random.default_rng(99)
    fields = [random_minefield(seed, 40, 200) for seed in rng.integers(2**32, size=150).tolist()]
    rows = [studies._fusion(field, "one look", "bayes") for field in fields if field.seen]
    table = sum(np.array(row["reliability"].split(), float) for row in rows).reshape(3, -1)
    assert calibration_error(table) <= 0.03
    predicted, real = (sum(row[key] for row in rows) for key in ("predicted_bits", "bits"))
    assert predicted == pytest.approx(real, rel=0.1)


def test_dempster_shafer_is_less_well_calibrated_after_three_looks():
    field = random_minefield(3, 2500, 9000)
    cases = [field.case(n) for n in field.seen]
    for mode in default_model().modes:
        cases = [case | field.read(n, mode) for n, case in zip(field.seen, cases, strict=True)]
    exact, other = (
        calibration_error(reliability(scores.fused(cases, name), field.mines[field.seen]))
        for name in scores.FUSIONS
    )
    assert exact < other


def test_the_plan_does_not_depend_on_what_is_hidden():
    field = random_minefield(1, 30, 250)
    truth = field.truth | {name: field.truth[name][::-1] for name in ("class", "kind", "depth_cm")}
    one, other = (
        run.simulate(f, Rover(), th.Measure(), effort=0.02)
        for f in (field, replace(field, truth=truth))
    )
    assert one.looks == other.looks and np.array_equal(one.paths[0], other.paths[0])


@pytest.mark.parametrize(("seed", "robots", "budget"), [(4, 1, None), (5, 2, 45), (7, 1, 60)])
def test_a_replanned_run_keeps_off_all_that_is_known_and_its_scores_recount(seed, robots, budget):
    field, rover = random_minefield(seed, 70, 330, 0.04), Rover(position_error=0.05, clearance=0.2)
    done = run.simulate(field, rover, th.Measure(), budget=budget, robots=robots, effort=0.03)
    assert len({(look.target, look.mode) for look in done.looks}) == len(done.looks)
    assert len(done.looks) > len({look.target for look in done.looks})
    world, passes = field.world(done.robot, []), 0
    for number, path in enumerate(done.paths):
        th.verify(world, path)
        assert done.stranded or path[-1, :2] == pytest.approx(field.goal[:2])
        bodies = [at(rover.body, pose) for pose in densely(world, path, 0.03)[0]]
        for mine in np.flatnonzero(field.mines):
            over = shapely.dwithin(
                bodies, shapely.Point(field.places[mine]), field.truth["size_cm"][mine] / 200
            )
            passes += (np.diff(over.astype(int), prepend=0) == 1).sum()
        for look in (look for look in done.looks if look.robot == number):
            spot = shapely.Point(field.places[look.target])
            assert at(rover.field_of_view, path[look.step]).contains(spot)
            later = [at(rover.body, pose) for pose in densely(world, path[look.step :], 0.1)[0]]
            assert not (look.found and shapely.intersects(later, spot).any())
    found = scores.figures(done, "bayes", 20)
    assert found["drove_over"] == pytest.approx(passes, abs=1)
    assert found["mines"] == found["confusion_by_cost"]["mine"]["mine"] + len(found["missed_mines"])


def test_a_find_in_the_way_is_gone_round():
    fields = (random_minefield(seed, 110, 330, 0.0) for seed in range(8))
    rover = Rover(position_error=0.05, clearance=0.2)
    assert any(run.simulate(field, rover, th.Measure(), effort=0.02).replans for field in fields)


@pytest.mark.parametrize("name", [*baselines.BASELINES, baselines.NEAREST])
@pytest.mark.parametrize("budget", [None, 30])
def test_baselines_see_what_they_claim_and_keep_their_budget(name, budget):
    field = random_minefield(2, 40, 330)
    scenario = replace(studies._scenario(field, studies.ROBOT), budget=budget)
    route = baselines.baseline(name, scenario)
    for taken in route.measurements:
        view = at(studies.ROBOT.field_of_view, route.poses[taken.step])
        assert view.dwithin(scenario.world.targets[taken.target], 1e-6)
    assert route.distance <= (budget or np.inf)
    if budget is None and name in ("complete coverage", baselines.NEAREST):
        assert len(route.measurements) == len(field.seen)


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_drives_a_survey(measure):
    result = invoke(
        "simulate", "--objects=20", "--effort=0.01", "--budget=40", "--json", f"--measure={measure}"
    )
    found = json.loads(result.stdout)
    assert found["targets"] > 0 and found["per_metre"]["bits"] == found["bits"] / found["distance"]


def test_a_survey_is_animated_and_never_called_safe(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr("demining.simulation.pictures.FRAMES", 6)
    result = invoke(
        "simulate", "--objects=20", "--effort=0.01", "--watch", "--gif", tmp_path / "a.gif"
    )
    assert "synthetic" in result.stdout and "safe" not in result.stdout
    assert Image.open(tmp_path / "a.gif").n_frames == 6


def test_a_field_in_which_ir_sees_nothing_is_reported():
    seed = next(seed for seed in range(50) if not random_minefield(seed, 1, 500).seen)
    assert (
        json.loads(invoke("simulate", "--objects=1", "--json", "--seed", seed).stdout)["looks"] == 0
    )


def test_every_study_runs_and_reports(tmp_path, monkeypatch):
    small = lambda seed, objects=170, **rest: random_minefield(seed, objects // 10, 200, **rest)  # noqa: E731
    monkeypatch.setattr(
        studies, "random_minefield", lambda seed, *_, **options: small(seed, **options)
    )
    monkeypatch.setattr("demining.experiments.figures.random_minefield", small)
    monkeypatch.setattr(baselines, "SWEEPS", 10)
    result = invoke(
        "experiment", "all", "--quick", "--fields=1", "--jobs=1", "--json", "--out", tmp_path
    )
    found = json.loads(result.stdout)
    assert found["failed"] == 0 and len(found["findings"]) == len(studies.STUDIES)
    assert {path.stem for path in tmp_path.glob("*.png")} == set(studies.STUDIES)
    assert "; 1.8 |" in (tmp_path / "report.md").read_text()


def test_a_robot_that_cannot_cross_the_field_comes_back():
    field = random_minefield(1, 30, 500)
    (path,) = run.simulate(field, Rover(), th.Measure(), budget=15, effort=0.02).paths
    assert path[-1, :2] == pytest.approx(field.start[:2])
