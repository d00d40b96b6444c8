"""The units of length that a problem may be stated in."""

from typing import Literal

type Unit = Literal["um", "mm", "cm", "m", "in", "ft"]

MILLIMETRES: dict[str, float] = {"um": 1e-3, "mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4, "ft": 304.8}
