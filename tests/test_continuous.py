from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate
from typer.testing import CliRunner

from treasurehunt import InputError, continuous
from treasurehunt.cli import app
from treasurehunt.continuous import Aircraft, Channel, FlightPlan, FlightSearch, negotiate
from treasurehunt.continuous.negotiation import Negotiator
from treasurehunt.continuous.value import Valuer
from treasurehunt.search import Motion, Objective, receding

AIMS = [
    Objective(name, 0.9, beta, 0.7) for name in ("let", "dtr", "detection") for beta in (0, 0.8)
]
NDH = Objective("detection", heuristic=0.8)


def random_case(seed):
    rng = np.random.default_rng(seed)
    aircraft = [
        Aircraft(
            *rng.uniform(-1, 9, 2),
            rng.uniform(0, 360),
            *rng.uniform([0.5, 20, 0.5, 0.7], [1.5, 90, 1, 2]),
        )
        for _ in range(1 + seed % 3)
    ]
    kernel = 0.95 * rng.dirichlet(np.ones(9), (7, 9)).reshape(7, 9, 3, 3)
    motion = Motion.from_kernel((7, 9), kernel, every=1 + seed % 4 // 2) if seed % 2 else None
    turns = rng.uniform(-0.3, 0.3, (len(aircraft), 6))
    turns[0, 2] = 0  # where equation 5.2 divides by zero
    return FlightSearch(rng.random((7, 9)), aircraft, 6, motion), turns


def by_the_equations(search, aim, turns):
    """5.1 integrated numerically, and 5.3 to 5.9."""
    cells = np.indices(search.prior.shape)[::-1].reshape(2, -1).T
    states = [[a.x, a.y, np.radians(a.heading)] for a in search.aircraft]
    belief, unfound, found = search.prior.ravel(), [], []
    for look in range(search.horizon):
        if search.motion and look and look % search.motion.every == 0:
            belief = belief @ search.motion.transitions.toarray()
        before, far = belief.sum(), 1
        for n, a in enumerate(search.aircraft):
            rates = lambda _, s: [a.speed * np.cos(s[2]), a.speed * np.sin(s[2]), turns[n, look]]  # noqa: B023, E731
            states[n] = integrate.solve_ivp(rates, (0, 1), states[n], rtol=1e-9, atol=1e-9).y[:, -1]
            away = np.hypot(*(cells - states[n][:2]).T)
            belief = belief * (1 - a.peak * np.exp(-a.decay * (away / a.reach) ** 2))
            far = far * (1 - aim.strength * aim.heuristic ** (away / a.speed))
        found.append(before - belief.sum())
    found += [belief @ (1 - far)] * (aim.heuristic > 0)
    unfound = 1 - np.cumsum(found)
    return {
        "let": len(found) - unfound.sum(),
        "dtr": found @ aim.discount ** np.arange(len(found)),
        "detection": 1 - unfound[-1],
    }[aim.name]


@pytest.mark.parametrize("aim", AIMS)
@pytest.mark.parametrize("seed", range(6))
def test_values_follow_the_equations_and_slopes_match_finite_differences(seed, aim):
    search, turns = random_case(seed)
    valuer = Valuer(search, aim)
    value, slopes = valuer(turns)
    assert value == pytest.approx(by_the_equations(search, aim, turns), abs=1e-5)
    nudges = 1e-6 * np.eye(turns.size).reshape(-1, *turns.shape)
    numeric = [(valuer(turns + nudge)[0] - valuer(turns - nudge)[0]) / 2e-6 for nudge in nudges]
    assert slopes.ravel() == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize("seed", [1, 2, 5])
def test_what_the_others_tell_is_all_that_an_aircraft_needs(seed):
    (search, turns), aim = random_case(seed), AIMS[1]
    others = Valuer(replace(search, aircraft=search.aircraft[1:]), aim).misses(turns[1:])
    value, slopes = Valuer(replace(search, aircraft=search.aircraft[:1]), aim, others)(turns[:1])
    whole, all_slopes = Valuer(search, aim)(turns)
    assert [value, *slopes[0]] == pytest.approx([whole, *all_slopes[0]], abs=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_a_receding_plan_keeps_the_turn_rate_and_its_parts_add_up(seed):
    search, _ = random_case(seed)
    turns = receding(search, NDH, lambda s, aim: continuous.plan_flight(s, aim).turns, 4, 1)
    assert (
        np.degrees(abs(turns)).max(axis=1) <= [a.turn_rate + 1e-9 for a in search.aircraft]
    ).all()
    whole = FlightPlan.of(search, NDH, turns).curve
    rest = FlightPlan.of(search.rest(turns[:, :3]), NDH, turns[:, 3:]).curve
    gained = whole[3:] - whole[2]
    assert rest / rest[-1] == pytest.approx(gained / gained[-1])


@pytest.mark.parametrize("name", "ABCDE")
def test_the_default_is_as_good_as_5000_steps_of_steepest_descent(name):
    search, aim = continuous.scenario(name), Objective()
    theirs = [
        FlightPlan.of(search, aim, continuous.steepest_descent(search, aim, seed)).value
        for seed in range(3)
    ]
    ours = [continuous.plan_flight(search, aim, seed=seed).value for seed in range(3)]
    assert np.mean(ours) >= np.mean(theirs) > 0


def test_the_planner_leads_a_drifting_target():
    prior = np.zeros((21, 21))
    prior[10, 4] = 1
    still = FlightSearch(prior, [Aircraft(10, 2, 90)], 12)
    moving = replace(still, motion=Motion.from_drift(prior.shape, 0, 1.0))
    unaware = FlightPlan.of(moving, Objective(), continuous.plan_flight(still).turns)
    assert continuous.plan_flight(moving).detection > max(0.9, 2 * unaware.detection)


@pytest.mark.parametrize(("channel", "least"), [(Channel(), 0.98), (Channel(0.3, 3), 0.95)])
@pytest.mark.parametrize("name", "CDE")
def test_negotiation_comes_close_to_the_central_plan(name, channel, least):
    search = continuous.scenario(name)
    central = continuous.plan_flight(search, NDH, effort=20).value
    assert negotiate(search, NDH, channel).plan.value >= least * central


def test_aircraft_that_hear_nothing_crowd_and_a_silent_ones_ground_is_taken_over():
    prior = np.zeros((25, 25))
    prior[11:13, 3:5], prior[11:13, 20:22] = 0.7, 0.3
    search = FlightSearch(prior, [Aircraft(9, 12, 180), Aircraft(13, 12, 90)], 20)
    both, deaf = (negotiate(search, NDH, channel) for channel in (Channel(), Channel(loss=1)))
    assert both.plan.detection > 0.95 and deaf.plan.detection < 0.75
    western = int(both.plan.paths[:, -1, 0].argmin())
    left = negotiate(search, NDH, Channel(silent={western: 15}))
    assert left.flying == [1 - western] and left.plan.detection > 0.65


def test_a_message_that_was_overtaken_is_ignored():
    search = continuous.scenario("A")
    sender = Negotiator(1, search, NDH)
    new = sender.reply(5, calm=True)
    old = new._replace(round=2, misses=0 * new.misses)
    plans = []
    for messages in ([new], [new, old]):
        receiver = Negotiator(0, search, NDH)
        for message in messages:
            receiver.hear(message, 6)
        for now in range(6, 14):
            receiver.reply(now, calm=False)
        plans.append(receiver.turns)
    assert np.array_equal(*plans)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Aircraft(0, float("nan")),
        lambda: Aircraft(0, 0, speed=0),
        lambda: Aircraft(0, 0, peak=2),
        lambda: Channel(loss=30),
        lambda: FlightSearch(np.zeros((3, 3)), [Aircraft(0, 0)], 5),
        lambda: negotiate(continuous.scenario("A"), NDH, Channel(silent={0: 1})),
        lambda: continuous.plan_flight(FlightSearch(np.ones((900, 900)), [Aircraft(0, 0)], 99)),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(InputError):
        make()


def test_the_study_runs_and_reports(tmp_path):
    words = ["experiment", "continuous", "--quick", "--runs=1", "--jobs=1", f"--out={tmp_path}"]
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert "failed" not in result.stdout and "share of the central objective" in result.stdout
    assert len(list(tmp_path.glob("*.png"))) == 6
