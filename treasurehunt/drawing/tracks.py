"""A search and track as it unfolds."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from PIL import Image

from treasurehunt.drawing import animation
from treasurehunt.drawing.plans import INK, ROUTES
from treasurehunt.tracking import Track

PER_SECOND, MAX_FRAMES = 5, 200
WITHIN_95 = 2.448  # standard deviations, in the plane
BELIEF = "#d1342f"


def frames(track: Track) -> Iterator[Image.Image]:
    figure = Figure(figsize=(10, 5.6), dpi=96)
    ground, chart = (
        figure.add_axes(box) for box in ((0.05, 0.15, 0.56, 0.76), (0.68, 0.22, 0.3, 0.62))
    )
    means = np.array([estimate.mean for estimate in track.estimates])
    every = np.r_[track.truth, means, track.paths[..., :2].reshape(-1, 2)]
    ground.plot(*np.array([every.min(axis=0) - 2.5, every.max(axis=0) + 2.5]).T, alpha=0)
    ground.set_aspect("equal", "datalim")
    doubts = np.array([np.trace(estimate.covariance) ** 0.5 for estimate in track.estimates])
    top = 1.1 * max(track.errors.max(), doubts.max())
    chart.set(xlim=(0, len(means) - 1), ylim=(0, top), xlabel="Step", ylabel="Distance")
    chart.spines[["top", "right"]].set_visible(False)

    ellipse = Polygon(np.zeros((3, 2)), fc=f"{BELIEF}30", ec=BELIEF, label="95% of the belief")
    ground.add_artist(ellipse)
    (truth,) = ground.plot([], [], "*-", color=INK, lw=1, ms=12, markevery=[-1], label="Target")
    agents = [
        ground.plot([], [], "o-", color=ROUTES[n % len(ROUTES)], markevery=[-1], label="Agents")[0]
        for n in range(len(track.paths))
    ]
    (error,) = chart.plot([], [], color=INK, label="Error")
    (doubt,) = chart.plot([], [], "--", color=BELIEF, label="Error that the filter expects")
    figure.legend(
        handles=[agents[0], truth, ellipse, error, doubt],
        loc="lower center",
        ncols=5,
        frameon=False,
    )
    caption = figure.text(0.05, 0.94, "", size=12, color=INK)
    steps, turn = (
        np.unique(np.linspace(0, len(means) - 1, MAX_FRAMES).astype(int)),
        np.linspace(0, 2 * np.pi, 60),
    )

    def update(frame: int) -> None:
        step = steps[frame]
        mean, covariance = track.estimates[step]
        ellipse.set_xy(
            mean + WITHIN_95 * np.c_[np.cos(turn), np.sin(turn)] @ np.linalg.cholesky(covariance).T
        )
        for line, path in zip([truth, *agents], [track.truth, *track.paths], strict=True):
            line.set_data(*path[: step + 1, :2].T)
        for line, values in ((error, track.errors), (doubt, doubts)):
            line.set_data(np.arange(step + 1), values[: step + 1])
        ages = ", ".join(str(step - m.step) for m in track.arrivals[step][:12]) or "none"
        caption.set_text(f"Step {step}. Ages of the measurements that arrive: {ages}")

    return animation.frames(
        figure, [ellipse, truth, *agents, error, doubt, caption], update, len(steps)
    )
