import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from typer.testing import CliRunner

import treasurehunt as th
from treasurehunt import search as mts
from treasurehunt.cli import app
from treasurehunt.search import tables
from treasurehunt.search.objectives import Utility

OBJECTIVES = [
    mts.Objective(name, heuristic=beta) for beta in (0, 0.7) for name in ("detection", "let", "dtr")
]
SCENARIO = {"prior": [[0, 1, 0], [2, 0, 3]], "agents": [[0, 0]], "horizon": 3, "moves": 4}


def random_search(seed, agents=None, horizon=None, shape=(3, 4)):
    rng, cells = np.random.default_rng(seed), shape[0] * shape[1]
    agents = agents or 1 + seed % 2
    matrix = rng.random((cells, cells)) * (rng.random((cells, cells)) < 4 / cells)
    matrix *= rng.uniform(0.8, 1, (cells, 1)) / (matrix.sum(axis=1, keepdims=True) + 1e-9)
    motion = mts.Motion(sparse.csr_array(matrix), int(rng.integers(1, 3)))
    return mts.GridSearch(
        rng.random(shape) ** 4,
        [(int(rng.integers(shape[0])), 0) for _ in range(agents)],
        horizon or (4 if agents == 1 else 2),
        int(rng.choice([4, 8])),
        bool(rng.integers(2)),
        [1.0, 0.6, rng.random((3, 3)), rng.random((1, 3))][rng.integers(4)],
        motion if rng.random() < 0.6 else None,
        [(1, 2)],
    )


def allowed(search, a, b):
    down, across = abs(a[0] - b[0]), abs(a[1] - b[1])
    size = down + across if search.moves == 4 else max(down, across)
    return (size == 1 or (size == 0 and search.stay)) and tuple(b) not in search.blocked


def by_hand(search, objective, paths):
    """The objective as the dissertation writes it, with dense matrices; and the curve."""
    belief, window, (row, column) = (
        search.prior.copy(),
        search.window,
        np.indices(search.prior.shape),
    )
    found = []
    for look in range(search.horizon):
        if search.motion and look and look % search.motion.every == 0:
            belief = (belief.ravel() @ search.motion.transitions.toarray()).reshape(belief.shape)
        before = belief.sum()
        for path, ((down, across), chance) in itertools.product(paths, np.ndenumerate(window)):
            at = (
                path[look][0] + down - len(window) // 2,
                path[look][1] + across - window.shape[1] // 2,
            )
            belief[(row == at[0]) & (column == at[1])] *= 1 - chance
        found.append(before - belief.sum())
    far = [
        objective.heuristic ** np.hypot(row - path[-1][0], column - path[-1][1]) for path in paths
    ]
    extra = (
        [(belief * (1 - np.prod(1 - np.array(far), axis=0))).sum()] if objective.heuristic else []
    )
    curve = np.cumsum(found + extra)
    values = {
        "detection": curve[-1],
        "let": curve.sum(),
        "dtr": (found + extra) @ 0.8 ** np.arange(len(curve)),
    }
    return values[objective.name], curve[: search.horizon]


def every_plan(search):
    walks = []
    for start in search.agents:
        paths = [[start]]
        for _ in range(search.horizon):
            paths = [
                [*p, c]
                for p in paths
                for c in np.ndindex(search.prior.shape)
                if allowed(search, p[-1], c)
            ]
        walks.append([path[1:] for path in paths])
    return np.array(list(itertools.product(*walks)))


def check(search, objective, plan):
    assert plan.paths.shape == (len(search.agents), search.horizon, 2)
    for start, path in zip(search.agents, plan.paths.tolist(), strict=True):
        assert all(allowed(search, a, b) for a, b in itertools.pairwise([start, *path]))
    value, curve = by_hand(search, objective, plan.paths)
    assert plan.value == pytest.approx(value) and plan.curve == pytest.approx(curve)
    assert plan.bound >= plan.value


@pytest.mark.parametrize("seed", range(120))
def test_the_default_proves_the_optimum_of_brute_force(seed):
    search, objective = random_search(seed), OBJECTIVES[seed // 2 % 6]
    plan, plans = mts.plan_grid(search, objective), every_plan(search)
    check(search, objective, plan)
    best = plans[Utility(search, objective)(search.numbers(plans)).argmax()]
    assert plan.optimal and plan.value == pytest.approx(by_hand(search, objective, best)[0])


@pytest.mark.parametrize("seed", range(40))
def test_branch_and_bound_finds_the_optimum_with_no_first_plan(seed):
    from treasurehunt.search.exact import Exact

    search, objective = random_search(seed), OBJECTIVES[seed // 2 % 6]
    utility, t, best = Utility(search, objective), tables.make_tables(search, objective), 0.0
    top = utility(search.numbers(every_plan(search))).max()
    exact = Exact(t, utility.weights, search.moves == 8, 2)
    while not exact.finished:
        assert max(best, exact.ceiling) >= top - 1e-12
        if (paths := exact.next_above(best, 50)) is not None:
            best = max(best, utility.of(t.cells[paths]))
    assert best == pytest.approx(top)


def test_eagles_search_of_1984_has_its_published_optimum():
    rows = np.zeros((9, 9))
    for cell, other in itertools.product(np.ndindex(3, 3), repeat=2):
        rows[3 * cell[0] + cell[1], 3 * other[0] + other[1]] = (
            np.abs(np.subtract(cell, other)).sum() == 1
        )
    rows = 0.6 * rows / rows.sum(axis=1, keepdims=True) + 0.4 * np.eye(9)
    prior = np.eye(9)[8].reshape(3, 3)
    search = mts.GridSearch(prior, [(0, 0)], 10, 4, True, motion=mts.Motion(rows))
    plan = mts.plan_grid(search, mts.Objective("detection"))
    assert plan.optimal and round(plan.detection, 4) == 0.7786


def test_the_two_boxes_of_2_4_1():
    still = mts.GridSearch([[0.5, 0.5]], [(0, 0)], 2, stay=True)
    assert still.after(np.array([[0]])).prior.tolist() == [[0, 1]]
    motion = mts.Motion(np.array([[0.8, 0.2], [0.6, 0.4]]))
    blind = mts.GridSearch([[0.5, 0.5]], [(0, 0)], 99, stay=True, glimpse=0, motion=motion)
    assert blind.after(np.zeros((1, 1), int)).prior[0] == pytest.approx([0.7, 0.3])
    assert blind.after(np.zeros((1, 50), int)).prior[0] == pytest.approx([0.75, 0.25])


def test_the_hallway_of_3_1_1_shows_proposition_3_1():
    def hallway(*paths):
        prior, walls = [[0.1, 0], [0.5, 0.2], [0.2, 0]], [(0, 1), (2, 1)]
        search = mts.GridSearch(prior, [(0, 0)] * len(paths), 4, stay=True, blocked=walls)
        return mts.GridPlan.of(search, mts.Objective(), np.array(paths))

    plans = hallway([0, 2, 3, 4]), hallway([0, 3, 2, 4]), hallway([0, 2, 4, 4], [0, 3, 4, 4])
    assert [1 + plan.expected_time for plan in plans] == pytest.approx([2.5, 2.8, 2.1])
    assert [plan.detection for plan in plans] == pytest.approx([1, 1, 1])


def test_condition_3_16_says_when_most_detection_is_also_least_time():
    outcomes = set()
    for seed in range(0, 40, 2):
        search = random_search(seed)
        most, soonest = (
            mts.plan_grid(search, mts.Objective(name)) for name in ("detection", "let")
        )
        holds = (
            most.detection - soonest.detection >= (soonest.curve - most.curve)[:-1].sum() - 1e-12
        )
        assert holds == (most.expected_time <= soonest.expected_time + 1e-12)
        outcomes.add(holds)
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(12))
def test_simulated_targets_are_found_as_predicted(seed):
    search = random_search(seed, 2, 8)
    plan = mts.GridPlan.of(search, mts.Objective(), mts.random_walk(search, mts.Objective(), seed))
    assert mts.simulated_curve(search, plan.paths, 40_000) == pytest.approx(plan.curve, abs=0.01)


@pytest.mark.parametrize(
    "planner", [mts.random_walk, mts.greedy, mts.depth_limited, mts.cross_entropy]
)
@pytest.mark.parametrize("seed", range(4))
def test_the_papers_planners_give_valid_plans_within_our_bound(planner, seed):
    search, objective = random_search(seed, 1, 7), mts.Objective()
    plan = mts.GridPlan.of(search, objective, planner(search, objective, seed))
    check(search, objective, plan)
    assert plan.value <= mts.plan_grid(search, objective).bound + 1e-9


@pytest.mark.parametrize("agents", [[(0, 0)], [(0, 0), (3, 1)]])
def test_constraint_programming_agrees_with_branch_and_bound(agents):
    search, dtr = (
        mts.GridSearch(np.random.default_rng(0).random((4, 4)), agents, 5),
        mts.Objective("dtr"),
    )
    paths, proven = mts.constraint_programme(search, dtr)
    assert proven and Utility(search, dtr).of(paths) == pytest.approx(
        mts.plan_grid(search, dtr).value
    )
    paths, _ = mts.constraint_programme(search, dtr, all_different=True)
    assert len(set(paths.ravel())) == paths.size


def test_the_default_escapes_scenario_b_and_a_short_sight_needs_the_heuristic():
    search = mts.scenario("B", 48)

    def ahead(objective):
        return search.curve(mts.receding(search, objective, mts.cross_entropy, 4))[-1]

    assert mts.plan_grid(search, effort=0.05).detection > 0.6
    assert ahead(mts.Objective(heuristic=0.9)) > 0.5 > ahead(mts.Objective())


def test_a_search_too_large_for_the_tables_is_planned_in_parts(monkeypatch):
    monkeypatch.setattr(tables, "MAX_CARRIED", 100_000)
    search = mts.scenario("G", 24)
    plan = mts.plan_grid(search, effort=0.05)
    check(search, mts.Objective(), plan)
    assert not plan.optimal and plan.detection > 0.3


def test_a_drift_moves_the_mean_by_just_that_much():
    matrix = mts.Motion.from_drift((9, 9), 1.3, -0.4, spread=0.3).transitions
    moved = matrix[[40]].toarray().reshape(9, 9)
    assert [(moved * axis).sum() for axis in np.indices((9, 9))] == pytest.approx([5.3, 3.6])
    assert matrix[[80]].sum() < 0.2


def test_an_agent_that_cannot_move_has_no_route():
    with pytest.raises(th.NoRouteError, match="cannot keep moving"):
        mts.plan_grid(mts.GridSearch([[1, 1]], [(0, 0)], 2, blocked=[(0, 1)]))


@pytest.fixture
def run(tmp_path):
    def run(change, *options):
        (tmp_path / "s.json").write_text(json.dumps(SCENARIO | change))
        command = ["search", "grid", str(tmp_path / "s.json"), *map(str, options)]
        return CliRunner().invoke(app, command, catch_exceptions=False)

    return run


def test_the_command_prints_the_plan(run, tmp_path):
    plan = json.loads(run({}, "--json", "--picture", tmp_path / "p.svg").stdout)
    assert plan["paths"] == [[[1, 0], [1, 1], [1, 2]]] and plan["optimal"]
    assert (plan["detection"], plan["expected_time"]) == pytest.approx((5 / 6, 1.5))
    assert "<svg" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prior": [[0, 0]]}, "no mass"),
        ({"prior": [[1, -1]]}, "-1.0 at [0, 1]"),
        ({"prior": [[1, 1], [1]]}, "prior: row 1"),
        ({"agents": [[2, 0]]}, "off the grid"),
        ({"glimpse": 1.2}, "from 0 to 1"),
        ({"horizon": 10**6}, "2,000 looks"),
        ({"motion": {"transitions": [[1, 0, 0.7], [1, 2, 0.5]]}}, "from cell 1 add up to 1.2"),
        ({"motion": {"transitions": [[1, 6, 1]]}}, "transitions[0]"),
    ],
)
def test_bad_scenarios_name_the_cause(run, change, message):
    result = run(change)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_the_experiment_reports_its_trials(tmp_path):
    command = [
        "experiment",
        "search",
        "--quick",
        "--runs",
        "2",
        "--jobs",
        "1",
        "--out",
        str(tmp_path),
    ]
    assert CliRunner().invoke(app, command, catch_exceptions=False).exit_code == 0
    trials, report = pd.read_csv(tmp_path / "results.csv"), (tmp_path / "report.md").read_text()
    assert (trials["status"] == "ok").all() and trials["simulation_error"].max() < 0.03
    assert all(f"({part}.png)" in report for part in trials["part"])
