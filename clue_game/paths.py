"""The paper's Tables 5.1 and 5.2: a connectivity tree of the board, and paths by weight."""

import treasurehunt as th
from clue_game.game import Game
from clue_game.players.evidence import evidence_tables
from clue_game.players.icp import RoomBenefit, route_tree
from clue_game.rules import Setup

SWEEP = ((0, 0), (0, 6), (10, 6), (12, 0), (20, 3.5), (40, 3.5))


def describe_paths(start: str, goal: str, seed: int) -> list[str]:
    """For the third player at the start of a game by the thesis's rules."""
    view = Game(Setup.of(3, "thesis"), seed).view(2)
    benefit, sweep = RoomBenefit(evidence_tables(view.notes)[2]), []
    for gain, cost in SWEEP:
        tree = route_tree(view.board, start, goal, benefit, th.Weights(gain, cost, 1))
        policy = th.InfluenceDiagram(tree).policy()
        looks = frozenset(look for step in policy for look in step.looks)
        steps = gain * benefit.value(looks) - cost * len(looks) - sum(s.reward for s in policy)
        path = ", ".join(f"{step.cell}{'*' if step.looks else ''}" for step in policy[1:])
        sweep.append(
            f"| {gain:3g} | {cost:3g} | {benefit.value(looks):4.2f} | {len(looks):5} "
            f"| {steps:5.0f} | {path} |"
        )
    lengths = tree.labels.distance[tree.leaves]
    branches = zip(lengths, tree.branches(), strict=True)
    return [
        f"From the {start} to the {goal}, holding {', '.join(view.hand)}.",
        "",
        "The connectivity tree's branches, with their steps:",
        *(f"{length:4.0f}  {', '.join(map(str, cells[1:]))}" for length, cells in branches),
        "",
        "The influence diagram's paths; a star is a suggestion:",
        "",
        "| w_B | w_J | Bits | Tests | Steps | Path |",
        "|----:|----:|-----:|------:|------:|------|",
        *sweep,
    ]
