"""The constraint that pushes a mutant away from the population: sum_e v_e density_e reference_e <= bound sum_e v_e."""

from dataclasses import dataclass

from mftd_fe.arrays import Floats


@dataclass(frozen=True, eq=False)
class Overlap:
    """`reference` is the population's mean density. The paper's `bound` is the same for every volume."""

    reference: Floats
    bound: float = 0.01

    @classmethod
    def scaled(cls, reference: Floats, volume_fraction: float, share: float = 0.5) -> "Overlap":
        """At most `share` of the design's own material may lie on the reference."""
        return cls(reference, share * volume_fraction)

    def weights(self, volumes: Floats) -> Floats:
        """The overlap is weights . density."""
        return self.reference * volumes / volumes.sum()
