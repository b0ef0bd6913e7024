"""Minimum time search: finding a lost, moving target with a team (Lanillos 2013)."""

from typing import TYPE_CHECKING

from treasurehunt.exports import lazy_exports

_HOMES = {
    "constraint": ["constraint_programme"],
    "grid": ["GridSearch", "ranged_sensor"],
    "horizon": ["receding"],
    "motion": ["Motion"],
    "objectives": ["Objective"],
    "planner": ["GridPlan", "plan_grid"],
    "rivals": ["cross_entropy", "depth_limited", "greedy", "random_walk"],
    "scenarios": ["scenario"],
    "simulation": ["simulated_curve"],
}

if TYPE_CHECKING:
    from treasurehunt.search.constraint import constraint_programme as constraint_programme
    from treasurehunt.search.grid import GridSearch as GridSearch
    from treasurehunt.search.grid import ranged_sensor as ranged_sensor
    from treasurehunt.search.horizon import receding as receding
    from treasurehunt.search.motion import Motion as Motion
    from treasurehunt.search.objectives import Objective as Objective
    from treasurehunt.search.planner import GridPlan as GridPlan
    from treasurehunt.search.planner import plan_grid as plan_grid
    from treasurehunt.search.rivals import cross_entropy as cross_entropy
    from treasurehunt.search.rivals import depth_limited as depth_limited
    from treasurehunt.search.rivals import greedy as greedy
    from treasurehunt.search.rivals import random_walk as random_walk
    from treasurehunt.search.scenarios import scenario as scenario
    from treasurehunt.search.simulation import simulated_curve as simulated_curve
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, _HOMES)
