"""Summaries of trials, with 95% confidence intervals and paired tests."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats


class Estimate(NamedTuple):
    """A figure and its interval. With fewer than two values there is no interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "none"
        value, low, high = map(figure, self)
        return value if np.isnan(self.low) or low == high else f"{value} ({low} to {high})"


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    rounded = float(f"{round(value, 6):.3g}") + 0.0
    return (
        f"{rounded:,.0f}" if abs(rounded) >= 100 else np.format_float_positional(rounded, trim="-")
    )


def estimate(values: ArrayLike, statistic: Callable[..., Any] = np.median) -> Estimate:
    """A statistic of the finite values, with a seeded percentile bootstrap interval."""
    sample = np.asarray(values, float)
    sample = sample[np.isfinite(sample)]
    if len(sample) < 2:
        return Estimate(sample[0] if len(sample) else np.nan, np.nan, np.nan)
    options = {"method": "percentile", "n_resamples": 2000, "rng": np.random.default_rng(0)}
    interval = stats.bootstrap((sample,), statistic, **options).confidence_interval
    return Estimate(float(statistic(sample)), float(interval.low), float(interval.high))


def ratio(above: ArrayLike, below: ArrayLike) -> Estimate:
    """The ratio of two paired samples' means, with a bootstrap interval."""
    pairs = np.c_[above, below].astype(float)
    pairs = pairs[np.isfinite(pairs).all(axis=1)]

    def of(rows: Any, axis: int = -1) -> Any:
        sums = pairs[rows.astype(int)].sum(axis=-2)
        return sums[..., 0] / np.where(sums[..., 1] > 0, sums[..., 1], np.nan)

    with warnings.catch_warnings(action="ignore"):  # Without a positive sum there is no interval.
        found = estimate(np.arange(len(pairs)), of)
    return found if len(pairs) != 1 else found._replace(value=float(of(np.zeros(1))))


def proportion(hits: int, trials: int) -> Estimate:
    """A percentage, with Wilson's interval."""
    if not trials:
        return Estimate(np.nan, np.nan, np.nan)
    interval = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    return Estimate(100 * hits / trials, 100 * interval.low, 100 * interval.high)


def paired_p(first: ArrayLike, second: ArrayLike) -> float:
    """The p-value of Wilcoxon's signed-rank test that neither of two paired samples is larger."""
    differences = np.asarray(first, float) - np.asarray(second, float)
    differences = differences[np.isfinite(differences) & (differences != 0)]
    return float(stats.wilcoxon(differences).pvalue) if len(differences) else 1.0


def exponent(sizes: ArrayLike, costs: ArrayLike) -> Estimate:
    """The power of the size that the cost grows with, fitted on logarithms."""
    x, y = np.log(np.asarray(sizes, float)), np.log(np.asarray(costs, float))
    if len(x) < 3 or np.ptp(x) == 0:
        return Estimate(np.nan, np.nan, np.nan)
    fit = stats.linregress(x, y)
    margin = stats.t.ppf(0.975, len(x) - 2) * fit.stderr
    return Estimate(fit.slope, fit.slope - margin, fit.slope + margin)
