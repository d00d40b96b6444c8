"""Displacements under the loads, given a way to solve with the supported stiffness matrix. Pins are handled here."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import null_space

from mftd_fe.arrays import Floats
from mftd_fe.errors import Infeasible
from mftd_fe.geometry.statics import bearing_forces, bore_axes
from mftd_fe.physics.assembly import unknowns_of
from mftd_fe.physics.conditions import Conditions, Contact


def pin_spread(pin: Contact, node_count: int) -> Floats:
    """Nodal forces for a unit reaction along each axis, as a cosine pressure that both pushes and pulls.

    In space a reaction along the bore is spread evenly, and two more columns keep the bore from tilting.
    """
    axes, dimension = bore_axes(pin.normals, pin.weights), pin.normals.shape[1]
    pressures = (pin.normals[:, :, None] * pin.normals[:, None, :] + axes.T @ axes) * pin.weights[:, None, None]
    forces = pressures @ np.linalg.inv(pressures.sum(axis=0))
    for axis in axes:
        along = pin.points @ axis - np.average(pin.points @ axis, weights=pin.weights)
        tilts = (along / np.abs(along).max())[:, None, None] * (forces @ null_space(axes))
        forces = np.concatenate([forces, tilts - forces @ tilts.sum(axis=0)], axis=2)
    return pin.to_nodes(forces.reshape(len(forces), -1), node_count).reshape(dimension * node_count, -1)


class Equilibrium:
    """`solve` applies the inverse of K + conditions.springs to columns.

    A pin holds its bore's centre still, by Lagrange multipliers, and leaves the bore free to turn and to deform.
    """

    def __init__(self, conditions: Conditions, solve: Callable[[Floats], Floats]) -> None:
        self._solve, self._pins = solve, conditions.pins
        self._dimension = dimension = conditions.held[0].points.shape[1]
        if self._pins:
            size, sprung = len(conditions.forces), unknowns_of(conditions.anchors, dimension)
            anchors = np.zeros((size, len(sprung)))
            anchors[sprung, range(len(sprung))] = 1
            spreads = [pin_spread(pin, size // dimension) for pin in self._pins]
            self._spreads = np.hstack([spread[:, :dimension] for spread in spreads])
            self._border = np.hstack([self._spreads, *(spread[:, dimension:] for spread in spreads), anchors])
            self._influence = solve(self._border)
            springs = np.diag(
                np.repeat([0, 1 / conditions.stiffness], [len(self._border.T) - len(sprung), len(sprung)])
            )
            self._schur = np.linalg.pinv(self._border.T @ self._influence - springs, rtol=1e-14, hermitian=True)

    def respond(self, forces: Floats) -> Floats:
        """The linear, symmetric response to columns of forces: what adjoints and derivatives use."""
        return self._respond(forces)[0] if self._pins else self._solve(forces)

    def settle(self, forces: Floats) -> tuple[Floats, Floats]:
        """Displacements by (unknown, case), with each pin pushing on one side only; and (pin, axis, case) reactions."""
        if not self._pins:
            return self._solve(forces), np.empty((0, self._dimension, forces.shape[1]))
        displacements, reactions = self._respond(forces)
        for _ in range(50):
            earlier = reactions
            displacements, reactions = self._respond(forces + self.one_sided(reactions))
            if np.abs(reactions - earlier).max() <= 1e-6 * np.abs(forces).sum(axis=0).max():
                return displacements, reactions.reshape(len(self._pins), self._dimension, -1)
        raise Infeasible("the reactions of its pins do not settle")

    def _respond(self, forces: Floats) -> tuple[Floats, Floats]:
        free = self._solve(forces)
        multipliers = -self._schur @ (self._border.T @ free)
        return free + self._influence @ multipliers, multipliers[: self._spreads.shape[1]]

    def one_sided(self, reactions: Floats) -> Floats | float:
        """The self-balanced forces that turn each pin's radial spread into a bearing pressure."""
        if not self._pins:
            return 0.0
        change = -self._spreads @ reactions.reshape(self._spreads.shape[1], -1)
        for pin, by_case in zip(self._pins, reactions.reshape(len(self._pins), self._dimension, -1), strict=True):
            for case, reaction in enumerate(by_case.T):
                pushes = bearing_forces(reaction, pin.normals, pin.weights)
                pushes += np.outer(pin.weights / pin.weights.sum(), reaction - pushes.sum(axis=0))
                change[:, case] += pin.to_nodes(pushes, len(change) // self._dimension).ravel()
        return change
