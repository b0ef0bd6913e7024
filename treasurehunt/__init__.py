"""Decide where a sensor should go next."""

from typing import TYPE_CHECKING

from treasurehunt.exports import lazy_exports

_HOMES = {
    "drawing.cells": ["draw_cells", "draw_cspace"],
    "drawing.diagrams": ["draw_diagram", "to_dot"],
    "drawing.plans": ["draw_plan"],
    "errors": ["InputError", "NoRouteError"],
    "geometry.cells": ["Cells", "channel_poses", "decompose"],
    "geometry.cspace": ["c_free", "c_obstacles", "c_targets"],
    "geometry.shorten": ["shorten"],
    "geometry.verify": ["PathError", "verify"],
    "geometry.world": ["Robot", "World"],
    "information.fusion": ["dempster_shafer"],
    "information.measures": ["Measure"],
    "information.sensor": ["SensorModel"],
    "information.shared": ["SharedHypothesis"],
    "model_file": ["load_model", "load_network", "save_model"],
    "planar.planner": ["plan", "roadmap"],
    "planar.scenario": ["PlanarPlan", "PlanarRoute", "Scenario"],
    "planning.benefit": ["AdditiveBenefit", "Benefit", "Look"],
    "planning.decisions": ["DecisionTree"],
    "planning.hunt": ["Hunt", "Weights"],
    "planning.influence": ["InfluenceDiagram"],
    "planning.plan": ["Measurement", "Plan", "Route", "Skipped"],
    "planning.solve": ["solve"],
    "planning.tree": ["ConnectivityTree", "connectivity_tree"],
    "scenario_file": ["load_scenario", "plan_document", "scenario_document"],
}

if TYPE_CHECKING:
    from treasurehunt.drawing.cells import draw_cells as draw_cells
    from treasurehunt.drawing.cells import draw_cspace as draw_cspace
    from treasurehunt.drawing.diagrams import draw_diagram as draw_diagram
    from treasurehunt.drawing.diagrams import to_dot as to_dot
    from treasurehunt.drawing.plans import draw_plan as draw_plan
    from treasurehunt.errors import InputError as InputError
    from treasurehunt.errors import NoRouteError as NoRouteError
    from treasurehunt.geometry.cells import Cells as Cells
    from treasurehunt.geometry.cells import channel_poses as channel_poses
    from treasurehunt.geometry.cells import decompose as decompose
    from treasurehunt.geometry.cspace import c_free as c_free
    from treasurehunt.geometry.cspace import c_obstacles as c_obstacles
    from treasurehunt.geometry.cspace import c_targets as c_targets
    from treasurehunt.geometry.shorten import shorten as shorten
    from treasurehunt.geometry.verify import PathError as PathError
    from treasurehunt.geometry.verify import verify as verify
    from treasurehunt.geometry.world import Robot as Robot
    from treasurehunt.geometry.world import World as World
    from treasurehunt.information.fusion import dempster_shafer as dempster_shafer
    from treasurehunt.information.measures import Measure as Measure
    from treasurehunt.information.sensor import SensorModel as SensorModel
    from treasurehunt.information.shared import SharedHypothesis as SharedHypothesis
    from treasurehunt.model_file import load_model as load_model
    from treasurehunt.model_file import load_network as load_network
    from treasurehunt.model_file import save_model as save_model
    from treasurehunt.planar.planner import plan as plan
    from treasurehunt.planar.planner import roadmap as roadmap
    from treasurehunt.planar.scenario import PlanarPlan as PlanarPlan
    from treasurehunt.planar.scenario import PlanarRoute as PlanarRoute
    from treasurehunt.planar.scenario import Scenario as Scenario
    from treasurehunt.planning.benefit import AdditiveBenefit as AdditiveBenefit
    from treasurehunt.planning.benefit import Benefit as Benefit
    from treasurehunt.planning.benefit import Look as Look
    from treasurehunt.planning.decisions import DecisionTree as DecisionTree
    from treasurehunt.planning.hunt import Hunt as Hunt
    from treasurehunt.planning.hunt import Weights as Weights
    from treasurehunt.planning.influence import InfluenceDiagram as InfluenceDiagram
    from treasurehunt.planning.plan import Measurement as Measurement
    from treasurehunt.planning.plan import Plan as Plan
    from treasurehunt.planning.plan import Route as Route
    from treasurehunt.planning.plan import Skipped as Skipped
    from treasurehunt.planning.solve import solve as solve
    from treasurehunt.planning.tree import ConnectivityTree as ConnectivityTree
    from treasurehunt.planning.tree import connectivity_tree as connectivity_tree
    from treasurehunt.scenario_file import load_scenario as load_scenario
    from treasurehunt.scenario_file import plan_document as plan_document
    from treasurehunt.scenario_file import scenario_document as scenario_document
else:
    __all__, __getattr__, __dir__ = lazy_exports(__name__, _HOMES)
