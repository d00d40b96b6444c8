"""Measuring a finished trial to the study's reference point."""

from collections.abc import Mapping, Sequence

import moocore
import numpy as np

from mftd_fe.arrays import Floats
from mftd_fe.evolution.loop import front_values
from mftd_fe.report.study_pictures import Score
from mftd_fe.runs.studies.trial import Trial


def score(trial: Trial, reference: Mapping[str, float], levels: Sequence[float]) -> Score:
    checkpoint, results, goal = trial.folder.checkpoint(), trial.results(), trial.recipe.goal
    if not checkpoint:
        raise OSError(f"{trial.folder.path} has lost its checkpoint. The same command makes it again")
    point = [reference[objective.name] for objective in goal.objectives]
    maximise = [objective.maximise for objective in goal.objectives]

    def hypervolume(front: Floats) -> float:
        return float(moocore.hypervolume(front, ref=point, maximise=maximise)) if len(front) else 0.0

    population, delivered = checkpoint.population, front_values(results.designs, goal)
    inside = np.where(maximise, delivered > point, delivered < point).all(axis=1)
    return Score(
        seed=trial.problem.search.seed,
        front=delivered[inside],
        fidelity=results.designs[0].fidelity,
        hypervolume=hypervolume(delivered),
        history=np.array([hypervolume(front) for front in population.fronts]),
        evaluations=np.cumsum([record.evaluations for record in population.history]).tolist(),
        seconds=results.seconds,
        folder=f"{trial.folder.path.parent.name}/{trial.folder.path.name}",
        losses=population.losses,
        means=[mean_best(front, levels, maximise) for front in (*population.fronts, delivered)] if levels else [],
    )


def mean_best(front: Floats, levels: Sequence[float], maximise: Sequence[bool]) -> float:
    """Over the levels of the first objective, the mean of the best second one within each. NaN if one has no design."""
    signs = np.where(maximise[:2], -1, 1)
    costs, limits = signs * front[:, :2], signs[0] * np.array(levels)
    # A design of just that level may pass it by rounding.
    within = costs[:, 0] <= (limits + 1e-9 * np.abs(limits))[:, None]
    mean = np.where(within, costs[:, 1], np.inf).min(axis=1, initial=np.inf).mean()
    return float(signs[1] * mean) if np.isfinite(mean) else np.nan
