"""Boundary refinement: lower a shape's peak stress at a given volume, by moving the splines that will be exported."""

from contextlib import suppress

import numpy as np

from mftd_fe.errors import Infeasible
from mftd_fe.geometry.shape import Shape
from mftd_fe.high_fidelity.aim import STRENGTH, Aim
from mftd_fe.high_fidelity.bounds import Bounds
from mftd_fe.high_fidelity.carving import stubs
from mftd_fe.high_fidelity.fitted import mesh_shape
from mftd_fe.high_fidelity.iterate import Iterate
from mftd_fe.high_fidelity.tracing import Tracer

STRIDE = 0.6
"""The reach of a long step, in grains."""

SETTLING = (0.3, 0.18, 0.1, 0.05)
"""The reaches of the steps that follow, which remove the error that long steps leave."""

REFIT_EVERY = 3
STALLED = 0.004
"""Long steps end when those between two refits gain less than this."""

FAR = 0.1
"""While a bound is missed by more than this, the peak says little of where it will end."""


class Refinement:
    """`best` is the best shape so far that keeps its limits, and the volume and `bounds` if any does.

    `analyses` counts them all.
    """

    def __init__(
        self,
        tracer: Tracer,
        shape: Shape,
        volume_fraction: float,
        fineness: float = 1,
        bounds: Bounds | None = None,
        aim: Aim = STRENGTH,
    ) -> None:
        self._bounds, self._aim = bounds, aim
        self._tracer, self.site, self._fineness = tracer, tracer.site, fineness
        self._area = volume_fraction * tracer.site.model.full_area
        self.analyses, self._caution = 0, 1.0
        self.best: Iterate | None = None
        self.current = self._visit(shape)

    def travel(self, steps: int, bar: float = np.inf) -> bool:
        """Take at most `steps` long steps. Give up, and say so with False, once the peak will not get below `bar`."""
        expected: list[float] = []
        for count in range(1, steps + 1):
            peak = self._advance(STRIDE, refit=count % REFIT_EVERY == 0)
            if (
                peak is None
                or abs(self.current.shape.outline.area / self._area - 1) > 0.01
                or self.current.shortfall > FAR
            ):
                continue
            expected.append(peak)
            if len(expected) > REFIT_EVERY:
                gain = min(expected[:-REFIT_EVERY]) - min(expected[-REFIT_EVERY:])
                if min(expected) - 3 * max(gain, 0) > bar:
                    return False
                if gain < STALLED * peak:
                    break
        return True

    def settle(self, reaches: tuple[float, ...] = SETTLING) -> None:
        for reach in reaches:
            self._advance(reach)
        for _ in range(4):
            if self.current.violation or self.current.shortfall or self.current.shape.outline.area > self._area:
                self._advance(min(0.08 + 2 * self.current.violation + 3 * self.current.shortfall, 0.3))

    def trial(self, reach: float, aim: Aim) -> Iterate:
        """Where a short step with another aim would lead."""
        return self._visit(self.current.step(self._area, reach, aim)[0], keep_mesh=True)

    def _advance(self, reach: float, refit: bool = False) -> float | None:
        """Step, and return the peak that was expected. A step that breaks the shape makes the next ones shorter."""
        try:
            shape, expected = self.current.step(self._area, reach * self._caution, self._aim)
            if refit:
                dead = stubs(self.site, self.current.analysis)
                shape = shape.refitted() if dead.is_empty else self._tracer.shape(shape.outline.polygon - dead)
            self.current = self._visit(shape, keep_mesh=reach < 0.15)
        except Infeasible:
            self._caution /= 2
            return None
        self._caution = min(1, 1.5 * self._caution)
        return expected

    def _visit(self, shape: Shape, keep_mesh: bool = False) -> Iterate:
        iterate = None
        # Short steps move the mesh, since the noise of a new one would outweigh them.
        if keep_mesh and list(map(type, shape.outline.curves)) == list(map(type, self.current.shape.outline.curves)):
            with suppress(Infeasible):
                iterate = Iterate(self.site, shape, self.current.fitted.moved_to(shape.outline.curves), self._bounds)
        iterate = iterate or Iterate(self.site, shape, mesh_shape(self.site, shape, self._fineness), self._bounds)
        self.analyses += 1
        if not iterate.violation and (self.best is None or self._rank(iterate) < self._rank(self.best)):
            self.best = iterate
        return iterate

    def _rank(self, iterate: Iterate) -> tuple[bool, float, float]:
        excess = max(iterate.shape.outline.area / self._area, 1)
        return excess > 1, iterate.shortfall, iterate.analysis.peak_stress * excess**2
