import json
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image
from stonesoup.models.measurement.nonlinear import Cartesian2DToBearing
from stonesoup.types.array import StateVector
from stonesoup.types.detection import Detection
from stonesoup.types.hypothesis import SingleHypothesis
from stonesoup.types.prediction import GaussianStatePrediction
from stonesoup.updater.kalman import ExtendedKalmanUpdater
from typer.testing import CliRunner

from treasurehunt import InputError, tracking
from treasurehunt.chase_file import load_chase
from treasurehunt.cli import app
from treasurehunt.files import asset
from treasurehunt.tracking import (
    InformationFilter,
    LinearSensor,
    Measurement,
    ParticleFilter,
    Target,
    steering,
)

TARGET = Target(velocity=[0.3, -0.1], noise=[[0.5, 0.1], [0.1, 0.3]])


def linear_measurements(rng, steps=12):
    truth = TARGET.mean + np.cumsum(
        rng.multivariate_normal(TARGET.velocity, TARGET.noise, steps), 0
    )
    return [
        Measurement(agent, step, tuple(way), way @ truth[step - 1] + rng.normal(0, 0.5))
        for step in range(1, steps + 1)
        for agent, way in enumerate(rng.normal(size=(rng.integers(3), 2)))
    ]


def kalman(measurements, steps=12):
    mean, covariance = TARGET.mean, TARGET.covariance
    for step in range(1, steps + 1):
        mean, covariance = mean + TARGET.velocity, covariance + TARGET.noise
        for _, _, way, value in (m for m in measurements if m.step == step):
            gain = covariance @ way / (way @ covariance @ way + 0.3)
            mean, covariance = (
                mean + gain * (value - mean @ way),
                covariance - np.outer(gain, way) @ covariance,
            )
    return mean, covariance


def feed(fusion, measurements, rng, steps=12):
    """Each twice, up to five steps late, in any order."""
    post = [(min(m.step + rng.integers(6), steps), rng.random(), m) for m in 2 * measurements]
    for step in range(1, steps + 1):
        fusion.advance()
        for _, _, m in sorted(entry for entry in post if entry[0] == step):
            fusion.receive([m])
    return fusion


@pytest.mark.parametrize("seed", range(20))
def test_with_a_linear_sensor_any_order_equals_the_kalman_filter(seed):
    rng = np.random.default_rng(seed)
    measurements = linear_measurements(rng)
    fusion = feed(InformationFilter(TARGET, LinearSensor()), measurements, rng)
    for ours, theirs in zip(fusion.estimate, kalman(measurements), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-9)
    assert (fusion.used, fusion.duplicates, fusion.dropped) == (len(measurements),) * 2 + (0,)


def test_so_does_the_particle_filter_but_for_its_sampling():
    rng = np.random.default_rng(0)
    measurements = linear_measurements(rng)
    fusion = feed(ParticleFilter(TARGET, LinearSensor(), particles=40_000), measurements, rng)
    for ours, theirs in zip(fusion.estimate, kalman(measurements), strict=True):
        assert ours == pytest.approx(theirs, abs=0.06)


def test_in_order_it_is_stone_soups_extended_kalman_filter():
    done = tracking.track(fusion="no-delay", seed=3)

    class Ranges(Cartesian2DToBearing):
        places = None
        ndim_meas = property(lambda self: len(self.places))

        def function(self, state, noise=False, **_):
            offsets = np.asarray(state.state_vector, float).T[None] - self.places[:, None]
            return np.linalg.norm(offsets, axis=-1).view(type(state.state_vector))

    target, (mean, covariance) = done.chase.target, done.estimates[0]
    for step, arrived in enumerate(done.arrivals[1:36], 1):
        when, seen = datetime(2020, 1, 1) + timedelta(step), [m for m in arrived if m.value]
        state = GaussianStatePrediction(mean + target.velocity, covariance + target.noise, when)
        if seen:
            model = Ranges(ndim_state=2, mapping=(0, 1), noise_covar=0.3 * np.eye(len(seen)))
            model.places = np.array([m.place for m in seen])
            reading = Detection(StateVector([m.value for m in seen]), when, measurement_model=model)
            state = ExtendedKalmanUpdater(model).update(SingleHypothesis(state, reading))
        mean, covariance = np.ravel(state.mean).astype(float), np.array(state.covar)
        assert done.estimates[step].mean == pytest.approx(mean, abs=1e-3)
        assert done.estimates[step].covariance == pytest.approx(covariance, abs=1e-3)


@pytest.mark.parametrize("kind", [InformationFilter, ParticleFilter])
def test_what_is_too_old_is_counted_and_what_is_wrong_changes_nothing(kind):
    fusion = kind(TARGET, window=2)
    for _ in range(5):
        fusion.advance()
    before, good = fusion.estimate.mean, Measurement("a", 3, (0, 0), 9.0)
    fusion.receive([Measurement("a", 2, (0, 0), 9.0)] * 2)
    for bad in (good._replace(step=6), good._replace(value=float("nan"))):
        with pytest.raises(InputError):
            fusion.receive([good, bad])
    assert (fusion.used, fusion.dropped, fusion.duplicates) == (0, 1, 1)
    assert np.array_equal(fusion.estimate.mean, before)
    fusion.receive([good])
    assert fusion.used == 1 and not np.allclose(fusion.estimate.mean, before)


@pytest.mark.parametrize("reward_of", [steering.slope_reward, steering.entropy_reward])
def test_the_strategies_slopes_match_finite_differences(reward_of):
    belief, places = (
        tracking.Gaussian(TARGET.mean, TARGET.covariance),
        np.random.default_rng(0).uniform(5, 13, (2, 8, 2)),
    )
    reward = reward_of(steering.Situation([], belief, TARGET, 10, None))
    nudges = 1e-6 * np.eye(places.size).reshape(-1, *places.shape)
    numeric = [(reward(places + n)[0] - reward(places - n)[0]) / 2e-6 for n in nudges]
    assert reward(places)[1].ravel() == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize("strategy", steering.STRATEGIES)
def test_agents_keep_their_speed_and_turn_rate_and_close_in(strategy):
    done = tracking.track(
        tracking.Chase(target=Target(velocity=[0, 0], noise=0.01 * np.eye(2)), steps=20),
        strategy=strategy,
    )
    steps = np.diff(done.paths, axis=1)
    assert (
        abs(steps[..., 2]).max() <= 90 + 1e-9 and 0.45 <= np.hypot(*steps[..., :2].T).min() <= 0.5
    )
    assert np.hypot(*(done.paths[:, -1, :2] - done.truth[-1]).T).max() < 7


def test_over_200_runs_ours_loses_a_quarter_as_many_tracks_and_is_honest():
    ours = [tracking.track(seed=seed) for seed in range(200)]
    theirs = [tracking.track(None, "information", "maximum-slope", seed) for seed in range(200)]
    assert np.array_equal(ours[0].truth, theirs[0].truth)
    assert 4 * sum(run.lost for run in ours) <= sum(run.lost for run in theirs)
    assert 1.5 <= np.mean([run.normalised_errors[1:] for run in ours]) <= 2.6


def test_on_the_same_flights_late_measurements_beat_discarding_them():
    runs = [tracking.track(fusion="information", seed=seed) for seed in range(20)]
    assert runs[0].refiltered("information").errors == pytest.approx(runs[0].errors)
    errors = [
        np.mean([run.refiltered(name).errors for run in runs])
        for name in ("no-delay", "information", "discard")
    ]
    assert errors == sorted(errors) and runs[0].refiltered("discard").dropped > 50


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_the_command_runs_and_animates_the_dissertations_settings(tmp_path):
    found = json.loads(invoke("search", "track", "--gif", tmp_path / "t.gif", "--json").stdout)
    assert found["final_error"] == tracking.track().errors[-1]
    assert Image.open(tmp_path / "t.gif").n_frames == 36
    text = asset("search/chase.json").read_text().replace("[0, 2]]", "[0, -2]]")
    (tmp_path / "bad.json").write_text(text)
    with pytest.raises(InputError, match=r"bad\.json: the target's covariance must be"):
        load_chase(tmp_path / "bad.json")


def test_the_study_runs_and_reports(tmp_path):
    result = invoke("experiment", "tracking", "--runs=2", "--jobs=1", "--out", tmp_path)
    assert "of 2 tracks" in result.stdout and len(list(tmp_path.glob("*.png"))) == 2
