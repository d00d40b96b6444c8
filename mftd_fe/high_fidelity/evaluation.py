"""What an evaluator says of a design."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Evaluation:
    """Named figures, with `volume_fraction`, `peak_stress` and `compliance` among them, and the governing case."""

    quantities: dict[str, float]
    case: str
