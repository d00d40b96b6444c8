"""Statistics of a variant's trials. A figure that the trials cannot give is NaN."""

import math
from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

from scipy import stats

CONFIDENCE = 0.95


class Spread(NamedTuple):
    trials: int
    mean: float
    deviation: float
    min: float
    max: float
    prediction_low: float
    prediction_high: float


class Welch(NamedTuple):
    difference: float
    t: float
    degrees_of_freedom: float
    p: float


def spread(sample: Sequence[float]) -> Spread:
    """The prediction interval, mean +- t(n - 1) s sqrt(1 + 1/n), is for one more trial from a normal distribution."""
    count = len(sample)
    if any(map(math.isnan, sample)):
        return Spread(count, *[math.nan] * 6)
    # These two are exact, so equal trials have no deviation at all.
    centre, deviation = mean(sample), stdev(sample) if count > 1 else math.nan
    reach = float(stats.t.ppf((1 + CONFIDENCE) / 2, count - 1)) * deviation * math.sqrt(1 + 1 / count)
    return Spread(count, centre, deviation, min(sample), max(sample), centre - reach, centre + reach)


def welch(first: Spread, second: Spread) -> Welch:
    """The two-sided t-test of equal means, without assuming equal variances."""
    difference = first.mean - second.mean
    if not first.deviation + second.deviation > 0:
        return Welch(difference, math.nan, math.nan, math.nan)
    a, b = (each.deviation**2 / each.trials for each in (first, second))
    t, freedom = difference / math.sqrt(a + b), (a + b) ** 2 / (a**2 / (first.trials - 1) + b**2 / (second.trials - 1))
    return Welch(difference, t, freedom, float(2 * stats.t.sf(abs(t), freedom)))
