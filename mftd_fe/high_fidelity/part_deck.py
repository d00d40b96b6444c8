"""A part with its supports and loads, for another solver to check."""

from itertools import islice
from pathlib import Path

from mftd_fe.geometry.model import Model
from mftd_fe.geometry.reading import read_outline
from mftd_fe.geometry.triangulation import NO_POINTS
from mftd_fe.high_fidelity.convergence import finer_analyses
from mftd_fe.high_fidelity.singularities import part_zones
from mftd_fe.physics.calculix import write_deck


def write_part_deck(model: Model, part: Path, path: Path) -> None:
    """On the second mesh of its verification, the first that is finer where the stress is high."""
    outline = read_outline(part, model.unit, placement=model.placement)
    _, analysis = islice(finer_analyses(model, outline, part_zones(model), NO_POINTS), 2)
    write_deck(analysis.solution, path)
