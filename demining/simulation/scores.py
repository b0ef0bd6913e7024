"""How a simulated survey did: the efficiencies of Cai 2008, 6.4, and what it missed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

import treasurehunt as th
from demining.evidence import default_model
from demining.nodes import FEATURES, GPR_MODES, GROUND, STATES
from demining.simulation.minefield import Case, Minefield
from demining.simulation.run import Run
from treasurehunt.arrays import Bools, Floats
from treasurehunt.geometry.shapes import outlines
from treasurehunt.geometry.world import to_radians
from treasurehunt.information.entropy import entropy
from treasurehunt.terminal import counted

FUSIONS = ("bayes", "dempster-shafer")
EFFICIENCIES = {
    "targets": "targets",
    "classified": "more classified correctly",
    "error": "less error",
    "bits": "bits",
}
STEP = 0.05  # metres between the poses at which the body is checked against the mines


def fused(cases: Sequence[Case], fusion: str = "bayes") -> Floats:
    """Each case's chance of being a mine."""
    if fusion not in FUSIONS:
        raise th.InputError(f"the fusion is {' or '.join(FUSIONS)}, not {fusion!r}")
    model = default_model()
    chances = model.posterior(cases)[:, 0]
    looked = [[m for m in GPR_MODES if ("gpr_size", m) in case] for case in cases]
    for count in {*map(len, looked)} - {0} if fusion != "bayes" else ():
        rows = [row for row, modes in enumerate(looked) if len(modes) == count]
        infrared = [{k: v for k, v in cases[row].items() if k in STATES} for row in rows]
        radar = [
            [
                {k: v for k, v in cases[row].items() if k in GROUND or k[1] == looked[row][look]}
                for row in rows
            ]
            for look in range(count)
        ]
        chances[rows] = th.dempster_shafer(model, list(FEATURES), infrared, *radar)[:, 0]
    return chances


def beliefs(run: Run, fusion: str = "bayes") -> tuple[list[int], Floats, Floats]:
    """The objects that any sensor saw, and their chances before and after the radar."""
    field = run.minefield
    cases = {n: field.case(n) for n in (*field.seen, *(look.target for look in run.looks))}
    before = fused(list(cases.values()))
    for look in run.looks:
        cases[look.target] |= run.reading(look)
    return list(cases), before, fused(list(cases.values()), fusion)


def gains(before: Floats, after: Floats, mine: Bools) -> dict[str, float]:
    """The sums whose rates per metre are η_y, η_J and η_H."""
    return {
        "classified": int(((after > 0.5) == mine).sum() - ((before > 0.5) == mine).sum()),
        "error": float((np.abs(mine - before) - np.abs(mine - after)).sum()),
        "bits": float(
            (entropy(np.c_[before, 1 - before]) - entropy(np.c_[after, 1 - after])).sum()
        ),
    }


def totals(run: Run, fusion: str = "bayes") -> dict[str, float]:
    known, before, after = beliefs(run, fusion)
    return {
        "distance": run.distance,
        "targets": len({look.target for look in run.looks}),
        **gains(before, after, run.minefield.mines[known]),
        "expected_bits": _expected_bits(run),
        "drove_over": sum(drove_over(run).values()),
    }


def dense(path: Floats, robot: th.Robot, step: float) -> tuple[Floats, Floats]:
    """Poses in radians a step apart along a path in degrees; and how far on its own poses are."""
    path = to_radians(path)
    along = np.r_[0.0, np.cumsum(robot.legs(path))]
    marks = np.r_[np.arange(0, along[-1], step), along[-1]]
    return np.column_stack([np.interp(marks, along, column) for column in path.T]), along


def drove_over(run: Run) -> dict[int, int]:
    """For each mine that a body passed over, how many times."""
    field, passes = run.minefield, np.zeros(len(run.minefield.places), int)
    mines = np.flatnonzero(field.mines)
    points, radii = shapely.points(field.places[mines]), field.truth["size_cm"][mines] / 200
    for path in run.paths:
        bodies = outlines(run.robot.body, dense(path, run.robot, STEP)[0])
        mine, pose = np.reshape(shapely.STRtree(bodies).query(points, "dwithin", radii), (2, -1))
        touches = np.sort(mine * (len(bodies) + 1) + pose)
        first = touches[np.diff(touches, prepend=-2) > 1] // (len(bodies) + 1)
        np.add.at(passes, mines[first], 1)
    return {number: int(passes[number]) for number in np.flatnonzero(passes).tolist()}


def figures(run: Run, fusion: str, miss_cost: float) -> dict[str, Any]:
    field, sums, (known, _, chances) = run.minefield, totals(run, fusion), beliefs(run, fusion)
    mine, flagged = field.mines[known], miss_cost * chances >= 1 - chances
    unseen = sorted(set(np.flatnonzero(field.mines).tolist()) - set(known))
    missed = [_described(field, n, "seen by no sensor") for n in unseen]
    missed += [_described(field, n, "ranked low") for n in np.array(known, int)[mine & ~flagged]]
    return {
        "synthetic": True,
        "objects": len(field.places),
        "mines": int(field.mines.sum()),
        "seen_by_ir": len(field.seen),
        "mines_unseen_by_ir": int(field.mines.sum() - field.mines[field.seen].sum()),
        "found_by_gpr": len(known) - len(field.seen),
        "looks": len(run.looks),
        "replans": run.replans,
        "stranded": run.stranded,
        **sums,
        "per_metre": {name: sums[name] / (sums["distance"] or 1) for name in EFFICIENCIES},
        "confusion": _confusion(mine, chances > 0.5),
        "confusion_by_cost": _confusion(mine, flagged),
        "missed_mines": missed,
    }


def summary(found: dict[str, Any], miss_cost: float) -> list[str]:
    rates = ", ".join(f"{found['per_metre'][key]:.3f} {text}" for key, text in EFFICIENCIES.items())
    unseen = sum(mine["why"] == "seen by no sensor" for mine in found["missed_mines"])
    lines = [
        f"A simulated field of {counted(found['objects'], 'object')}, {found['mines']} of them "
        f"mines. IR saw {found['seen_by_ir']} of the objects, among them "
        f"{found['mines'] - found['mines_unseen_by_ir']} of the mines.",
        f"Measured {counted(found['targets'], 'target')} in {found['distance']:,.0f} m with "
        f"{counted(found['looks'], 'look')}, found {found['found_by_gpr']} that IR had not, and "
        f"planned again {counted(found['replans'], 'time')}.",
        f"Per metre: {rates}.",
        f"{'':12}{'By the likelier class':>24}{f'If a miss weighs {miss_cost:g}':>30}",
        f"{'':12}{'mine':>12}{'clutter':>12}{'investigate':>15}{'lower priority':>15}",
    ]
    for truth in ("mine", "clutter"):
        likelier, by_cost = (found[key][truth] for key in ("confusion", "confusion_by_cost"))
        cells = (
            "{mine:12}{clutter:12}".format(**likelier),
            "{mine:15}{clutter:15}".format(**by_cost),
        )
        lines.append(f"{'  Is ' + truth:12}{''.join(cells)}")
    lines.append(
        f"Missed {counted(len(found['missed_mines']), 'mine')}: {unseen} that no sensor saw, and "
        f"{len(found['missed_mines']) - unseen} ranked low."
    )
    lines.append(f"Drove over a mine {counted(found['drove_over'], 'time')}.")
    if found["stranded"]:
        lines.append(f"{counted(found['stranded'], 'robot')} found no way on, and stopped.")
    return [*lines, "The field, the readings and the sensor tables are synthetic."]


def _expected_bits(run: Run) -> float:
    """Of each target's first look, which does not depend on the luck of the readings."""
    firsts = {look.target: look.mode for look in reversed(run.looks)}
    benefits = default_model().benefits({n: run.minefield.case(n) for n in firsts})
    return sum(benefits[number][mode] for number, mode in firsts.items())


def _confusion(mine: Bools, called: Bools) -> dict[str, dict[str, int]]:
    """By what objects are, and then by what they are called."""
    return {
        truth: {"mine": int((are & called).sum()), "clutter": int((are & ~called).sum())}
        for truth, are in (("mine", mine), ("clutter", ~mine))
    }


def _described(field: Minefield, number: int, why: str) -> dict[str, Any]:
    (x, y), kind = field.places[number].round(2).tolist(), field.truth["kind"][number]
    depth = round(float(field.truth["depth_cm"][number]), 1)
    return {"kind": STATES["kind"][kind], "x": x, "y": y, "depth_cm": depth, "why": why}
