"""Any geometry file, read by its suffix."""


from mftd_fe.geometry.drawing import Drawing
from mftd_fe.geometry.geo_file import read_geo
from mftd_fe.problem.schema import Source


def read_drawing(source: Source, trust: bool = False) -> Drawing:
    return read_geo(source, trust)
