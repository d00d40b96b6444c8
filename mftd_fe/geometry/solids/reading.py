"""Any file of a solid, read by its suffix."""

from functools import partial

from mftd_fe.geometry.reading import cad_readers, read_by_suffix
from mftd_fe.geometry.solids.cad import cad_drawing
from mftd_fe.geometry.solids.drawing import Request, SolidDrawing
from mftd_fe.problem.schema import Source

SURVEY = 3000
"""About how many tetrahedra it takes to see what a file holds."""


def read_solid_drawing(source: Source, request: Request, trust: bool = False) -> SolidDrawing:
    """With `trust`, a .geo file may run commands and use other files."""
    return read_by_suffix(source, cad_readers(partial(cad_drawing, request=request), trust))
