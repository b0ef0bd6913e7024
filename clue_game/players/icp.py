"""The paper's intelligent computer player (Cai 2008, 5.3.3 and 5.3.6)."""

import functools

import networkx as nx
import numpy as np

import treasurehunt as th
from clue_game.board import Board, Place
from clue_game.events import Suggest
from clue_game.players.bayes import SURE, BayesPlayer
from clue_game.players.evidence import Table
from clue_game.view import View
from treasurehunt.information.entropy import entropy, expected_entropy_reduction

WEIGHTS = th.Weights(benefit=10, measurement=0, distance=1)  # Entering a room ends a move anyway.
CHANGE = 0.03  # in the rooms' chances, beyond which to plan again
START = "start"


class RoomBenefit:
    """The bits about the hidden room from learning who holds some rooms (Figure 5.8)."""

    def __init__(self, table: Table) -> None:
        deals, chances = table.deals()
        outcomes = np.zeros_like(deals)  # per room: 0 for neither player, or 1 + its holder
        np.put_along_axis(outcomes, deals[:, 1:], 1 + table.holders, axis=1)
        self._outcomes, index = np.unique(outcomes, axis=0, return_inverse=True)
        self._chances, self._rooms = np.bincount(index, chances), table.names
        prior = np.bincount(self._outcomes.argmin(axis=1), self._chances)
        self.looks = tuple(th.Look(room) for room, p in zip(self._rooms, prior, strict=True) if p)
        self.bits = float(entropy(prior.astype(float)))
        self._known: dict[frozenset[th.Look], float] = {}

    def value(self, looks: frozenset[th.Look]) -> float:
        if looks not in self._known:
            digits = [4**n * (th.Look(room) in looks) for n, room in enumerate(self._rooms)]
            answer = np.unique(self._outcomes @ digits, return_inverse=True)[1]
            joint = np.zeros((len(self._rooms), answer.max() + 1))
            np.add.at(joint, (self._outcomes.argmin(axis=1), answer), self._chances)
            self._known[looks] = float(expected_entropy_reduction(joint))
        return self._known[looks]

    def bound(self, looks: frozenset[th.Look]) -> float:
        return self.value(looks)


@functools.cache
def steps_from(board: Board, place: Place) -> dict[str, int]:
    """To each other room, by the corridors or a passage, without crossing a third room."""
    corridors = nx.DiGraph({square: board.neighbours[square] for square in [*board.squares, place]})
    steps = nx.single_source_shortest_path_length(corridors, place)
    steps |= {board.passages[place]: 1} if place in board.passages else {}
    return {room: steps[room] for room in board.rooms if room in steps and room != place}


def route_tree(
    board: Board, place: Place, goal: str, benefit: RoomBenefit, weights: th.Weights
) -> th.ConnectivityTree:
    """The connectivity tree from a place to a room. Each room is an observation cell."""
    graph = nx.DiGraph()
    graph.add_nodes_from((room, {"sees": [room]}) for room in board.rooms)
    for node, where in [(START, place), *zip(board.rooms, board.rooms, strict=True)]:
        arcs = ((node, room, steps) for room, steps in steps_from(board, where).items())
        graph.add_weighted_edges_from(arcs, "distance")
    # No detour can pay that costs more than all there is to learn.
    direct = nx.shortest_path_length(graph, START, goal, "distance")
    budget = direct + weights.benefit * benefit.bits / weights.distance
    hunt = th.Hunt.from_networkx(graph, benefit, START, goal, weights, budget)
    return th.connectivity_tree(hunt, ["equivalence", "dominance"])


class IntelligentPlayer(BayesPlayer):
    """Follows the influence diagram's policy to the likeliest room, suggesting on the way."""

    _stops: tuple[str, ...] = ()
    _planned_for: tuple[float, ...] = ()

    def rooms(self, view: View) -> list[str]:
        chances = self.chances(view)[2]
        if max(chances.values()) >= SURE:
            return super().rooms(view)
        if view.phase == "begin":
            self._keep_plan_current(view, chances)
        return list(self._stops[:1]) or [self.likeliest(view, 2)]

    def suggest(self, view: View) -> tuple[str, str]:
        self._stops = tuple(room for room in self._stops if room != view.place)
        return super().suggest(view)

    def _keep_plan_current(self, view: View, chances: dict[str, float]) -> None:
        now, brought = tuple(chances.values()), view.may(Suggest)
        if brought and chances.get(str(view.place)):
            self._stops, self._planned_for = (str(view.place),), ()
        elif (
            brought
            or not self._stops
            or np.abs(np.subtract(now, self._planned_for)).sum() / 2 > CHANGE
        ):
            goal = self.likeliest(view, 2)
            tree = route_tree(view.board, view.place, goal, RoomBenefit(self.tables[2]), WEIGHTS)
            policy = th.InfluenceDiagram(tree).policy()
            tests = [str(look.target) for step in policy for look in step.looks]
            self._stops, self._planned_for = (*tests, goal), now
