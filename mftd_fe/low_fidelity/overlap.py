"""The constraint that pushes a mutant away from the population: sum_e v_e density_e reference_e <= bound sum_e v_e."""

from dataclasses import dataclass

from mftd_fe.arrays import Floats
from mftd_fe.low_fidelity.subproblem import PRICE


@dataclass(frozen=True, eq=False)
class Overlap:
    """`reference` is the population's mean density. The paper's `bound` is the same for every volume.

    The bound gives way where moving 1% of the material off the reference would add more than `price` % to the
    compliance. Held strictly, the paper's bound leaves the L-bracket's mutants in pieces.
    """

    reference: Floats
    bound: float = 0.01
    price: float = 3.5

    @classmethod
    def scaled(cls, reference: Floats, volume_fraction: float, share: float = 0.5) -> "Overlap":
        """At most `share` of the design's own material may lie on the reference."""
        return cls(reference, share * volume_fraction)

    def limit(self, volumes: Floats) -> tuple[Floats, float]:
        """(weights, bound) for weights . density <= bound, both scaled so that MMA charges `price` for an excess."""
        scale = self.price / PRICE
        return scale * self.reference * volumes / volumes.sum(), scale * self.bound
