"""Plots of a study: the history of the hypervolume, each variant's best and worst front, and the VAE's losses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mftd_fe.arrays import Floats
from mftd_fe.report.front_picture import ACCENT, FAINT, INK

COLUMNS = 3


@dataclass(frozen=True, eq=False)
class Score:
    """A finished trial, measured to the study's reference point.

    `front` has the delivered designs inside that point, since one that barely holds would flatten a plot of the rest.
    `hypervolume` is theirs, and `history` has each generation's, as the search measured it. If the study has
    levels, `means` has the mean best figure within them: each generation's, then that of the delivered designs.
    """

    seed: int
    front: Floats
    fidelity: str
    hypervolume: float
    history: Floats
    evaluations: list[int]
    seconds: float
    folder: str
    losses: Sequence[Floats] = ()
    means: Sequence[float] = ()

    @property
    def mean_best(self) -> float:
        return self.means[-1]

    @property
    def relative_history(self) -> Floats:
        return self.history / (self.history[0] or np.nan)

    @property
    def relative_hypervolume(self) -> float:
        return float(self.relative_history[-1])


type Scores = Mapping[str, Sequence[Score]]


def draw_histories(scores: Scores) -> Figure:
    """Each variant's mean, within the range of its trials. A trial that stopped early keeps its last value."""
    figure = Figure(figsize=(11, 4.8), dpi=120, layout="constrained")
    panels = {"history": "hypervolume", "relative_history": "hypervolume relative to generation 0"}
    for axes, (measure, label) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        _draw_ranges(axes, [[getattr(each, measure) for each in variant] for variant in scores.values()])
        axes.set(xlabel="generation", ylabel=label)
    _add_legend(figure, list(scores), "mean and range of the trials")
    return figure


def draw_losses(scores: Scores) -> Figure:
    """For the variants that train a VAE. A training that stopped early keeps its last value."""
    figure = Figure(figsize=(7, 4.8), dpi=120, layout="constrained")
    curves = {name: [curve for each in variant for curve in each.losses] for name, variant in scores.items()}
    names, axes = [name for name in curves if curves[name]], figure.subplots()
    _draw_ranges(axes, [curves[name] for name in names])
    axes.set(xlabel="epoch", ylabel="loss for the mean image", yscale="log")
    _add_legend(figure, names, "mean and range of the trainings")
    return figure


def _draw_ranges(axes: Axes, groups: Sequence[Sequence[Floats]]) -> None:
    for curves in groups:
        count = max(map(len, curves))
        rows = np.array([np.pad(curve, (0, count - len(curve)), "edge") for curve in curves])
        (line,) = axes.plot(rows.mean(axis=0), marker="o", markersize=4, markevery=[-1])
        axes.fill_between(range(count), rows.min(axis=0), rows.max(axis=0), color=line.get_color(), alpha=0.2, lw=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(color=FAINT)


def _add_legend(figure: Figure, names: Sequence[str], title: str) -> None:
    lines = figure.axes[0].lines
    legend = figure.legend(lines, [""] * len(names), loc="outside upper center", ncols=COLUMNS, title=title)
    # Given as labels, names with a dollar sign would be typeset, and those that start with "_" left out.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)


def draw_fronts(scores: Scores, objectives: Sequence[str]) -> Figure:
    """The first two objectives of the trials with the most and the least hypervolume, on common axes."""
    across, up, *_ = objectives
    columns = min(len(scores), COLUMNS)
    rows = -(-len(scores) // columns)
    figure = Figure(figsize=(max(7, 5 * columns), 4.5 * rows), dpi=120, layout="constrained")
    for place, (name, variant) in enumerate(scores.items(), 1):
        first = figure.axes[0] if figure.axes else None
        axes = figure.add_subplot(rows, columns, place, sharex=first, sharey=first)
        worst, best = (pick(variant, key=lambda each: each.hypervolume) for pick in (min, max))
        for word, trial, marker, colour in ("best", best, "o", INK), ("worst", worst, "x", ACCENT):
            label = f"{word}: seed {trial.seed}, hypervolume {trial.hypervolume:.4g}"
            axes.plot(*trial.front.T[:2], marker, color=colour, markersize=5, label=label)
        axes.set_title(f"{name} ({best.fidelity})", parse_math=False)
        axes.set_xlabel(across.replace("_", " "), parse_math=False)
        axes.set_ylabel(up.replace("_", " "), parse_math=False)
        axes.grid(color=FAINT)
        axes.legend(title="designs inside the reference point")
    return figure
