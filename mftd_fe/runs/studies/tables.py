"""A study's tables, each a heading and its rows."""

import math
from collections.abc import Sequence
from itertools import combinations

from mftd_fe.report.gallery_picture import Gallery
from mftd_fe.report.study_pictures import Scores
from mftd_fe.runs.studies.statistics import Spread, Welch, spread, welch

MEASURES = ("hypervolume", "relative_hypervolume")

type Rows = list[Sequence[object]]


def tables(scores: Scores) -> dict[str, Rows]:
    """By the names of their files. A figure that cannot be given is None."""
    has_levels = any(each.means for variant in scores.values() for each in variant)
    measures = (*MEASURES, "mean_best") if has_levels else MEASURES
    trials: Rows = [("variant", "seed", *measures, "fidelity", "generations", "evaluations", "seconds", "folder")]
    history: Rows = [("variant", "seed", "generation", "evaluations", *measures)]
    losses: Rows = [("variant", "seed", "training", "epochs", "first_loss", "last_loss")]
    for name, variant in scores.items():
        for each in variant:
            work = len(each.history) - 1, each.evaluations[-1], round(each.seconds, 2)
            figures = [getattr(each, measure) for measure in measures]
            trials.append((name, each.seed, *figures, each.fidelity, *work, each.folder))
            generations = zip(
                each.evaluations, each.history, each.relative_history, *[each.means[:-1]] * has_levels, strict=True
            )
            history += [(name, each.seed, generation, *row) for generation, row in enumerate(generations)]
            losses += [(name, each.seed, n, len(curve), *curve[[0, -1]]) for n, curve in enumerate(each.losses, 1)]
    variants: Rows = [("measure", "variant", *Spread._fields)]
    pairs: Rows = [("measure", "first", "second", *Welch._fields)]
    for measure in measures:
        spreads = {name: spread([getattr(each, measure) for each in variant]) for name, variant in scores.items()}
        variants += [(measure, name, *figures) for name, figures in spreads.items()]
        pairs += [(measure, *pair, *welch(*(spreads[name] for name in pair))) for pair in combinations(spreads, 2)]
    named = {"trials.csv": trials, "history.csv": history, "variants.csv": variants, "pairs.csv": pairs}
    named["losses.csv"] = losses
    return {name: [[_known(cell) for cell in row] for row in rows] for name, rows in named.items()}


def gallery_rows(gallery: Gallery) -> Rows:
    own, outlined = ("volume_fraction", "peak_stress"), ("outlined_volume_fraction", "outlined_stress", "verdict")
    rows: Rows = [("variant", "seed", "within", "id", "fidelity", *own, *outlined)]
    for name, exhibits in gallery.items():
        for volume, each in exhibits.items():
            design, part_volume = each.design, each.part.quantities["volume_fraction"] if each.part else None
            figures = *(design.quantities[key] for key in own), part_volume, each.outlined_stress, each.verdict
            rows.append((name, each.seed, volume, design.id, design.fidelity, *figures))
    return rows


def _known(cell: object) -> object:
    return None if isinstance(cell, float) and math.isnan(cell) else cell
