"""A deck's supports and loads, as tables of a problem file."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from mftd_fe.arrays import Floats, Indices, Mask
from mftd_fe.geometry.files.cells import CellSet
from mftd_fe.geometry.files.deck import Deck
from mftd_fe.geometry.files.keywords import Keyword, number

type Table = dict[str, Any]

NAMED_RESTRAINTS = {
    "ENCASTRE": [0, 1, 2],
    "PINNED": [0, 1, 2],
    "XSYMM": [0],
    "YSYMM": [1],
    "ZSYMM": [2],
    "XASYMM": [1, 2],
    "YASYMM": [0, 2],
    "ZASYMM": [0, 1],
}

LOAD_KEYWORDS = ("CLOAD", "DLOAD", "DSLOAD")


class Body(Protocol):
    """The mesh of a plane part or of a solid. `axes` are its own, in space, and `merged` has each node's stand-in."""

    @property
    def points(self) -> Floats: ...

    @property
    def axes(self) -> Floats: ...

    @property
    def merged(self) -> Indices: ...

    @property
    def in_cells(self) -> Mask: ...

    def runs(self, nodes: Indices) -> list[Indices]: ...

    def are_bores(self, nodes: Indices) -> bool: ...


@dataclass
class Conditions:
    """Takes the keywords in order. `sets` gains a set wherever the deck lists bare nodes or sides.

    As in the solvers, a load stays from step to step until one on the same place replaces it, or OP=NEW clears it.
    """

    deck: Deck
    body: Body
    sets: list[CellSet] = field(default_factory=list)
    cases: dict[str, list[Table]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    _held: defaultdict[str | int, set[int]] = field(default_factory=lambda: defaultdict(set))
    _earlier: dict[tuple[str, str, str], Floats] = field(default_factory=dict)
    _current: dict[tuple[str, str, str], Floats] = field(default_factory=dict)

    def _skip(self, keyword: Keyword, row: list[str], why: str) -> None:
        self.left_out.append(f'{keyword.written} at {keyword.place}, "{", ".join(row)}": {why}')

    @property
    def _kind(self) -> str:
        return "solid" if len(self.body.axes) == 3 else "plane"

    def _nodes(self, label: str) -> Indices:
        return np.unique(self.deck.rows_of(self.deck.members("NSET", label)))

    def _is_attached(self, keyword: Keyword, row: list[str]) -> bool:
        if not (attached := self.body.in_cells[self.body.merged[self._nodes(row[0])]].all()):
            self._skip(keyword, row, f"it acts on nodes that are not in the {self._kind} mesh")
        return bool(attached)

    def hold(self, keyword: Keyword) -> None:
        for row in keyword.rows:
            label, first, last, value = [*row, "", ""][:4]
            axes = NAMED_RESTRAINTS.get(first.upper()) or range(int(first) - 1, min(int(last or first), 3))
            in_plane = self.body.axes[:, list(axes)]
            reach = (in_plane**2).sum(axis=1)
            if reach.max() < 1e-6:
                continue
            if number(value):
                self._skip(keyword, row, "a support cannot be given a displacement")
            elif np.abs(reach - reach.round()).max() > 1e-6:
                self._skip(keyword, row, "its direction is oblique to the part's axes")
            elif self._is_attached(keyword, row):
                key = label.upper() if label.upper() in self.deck.sets["NSET"] else int(self._nodes(label)[0])
                self._held[key] |= set(np.flatnonzero(reach > 0.5).tolist())

    def supports(self) -> Iterator[Table]:
        kinds = sorted({tuple(sorted(held)) for held in self._held.values()}, key=lambda axes: (-len(axes), axes))
        for axes in map(set, kinds):
            fix = {"fix": ["xyz"[axis] for axis in sorted(axes)]} if axes != {0, 1} or self._kind == "solid" else {}
            labels = [label for label, held in self._held.items() if held == axes]
            yield from ({"on": self.deck.spelling[label], **fix} for label in labels if isinstance(label, str))
            if nodes := [label for label in labels if isinstance(label, int)]:
                # An edge's end may be held in a second direction too, and is still part of that edge.
                clamped = [label for label, held in self._held.items() if isinstance(label, int) and held > axes]
                runs = [run for run in self.body.runs(np.array(nodes + clamped)) if np.isin(run, nodes).any()]
                yield {"on": self._named("held nodes", np.concatenate(runs)), **fix}

    def _named(self, name: str, nodes: Indices) -> str:
        """The deck's set of just these nodes, or else a new one."""
        for key, members in self.deck.sets["NSET"].items():
            if len(members) == len(nodes) and np.array_equal(self._nodes(key), np.sort(nodes)):
                return self.deck.spelling[key]
        self.sets.append(CellSet(f"{name} {len(self.sets) + 1}", nodes=nodes))
        return self.sets[-1].name

    def load(self, keyword: Keyword) -> None:
        if keyword.option("OP") == "NEW":
            self._earlier = {key: value for key, value in self._earlier.items() if key[0] != keyword.name}
        if "AMPLITUDE" in keyword.options:
            self.left_out.append(f"the amplitude of {keyword.written} at {keyword.place}: its full value is used")
        for row in keyword.rows:
            if (amount := self._amount(keyword, row)) is not None:
                key = (keyword.name, row[0].upper(), row[1].upper())
                self._current[key] = self._current.get(key, 0) + amount

    def _amount(self, keyword: Keyword, row: list[str]) -> Floats | None:
        """A pressure, or a vector along the body's axes."""
        kind, size = row[1].upper(), number(row[2])
        if keyword.name == "CLOAD" and kind in ("1", "2", "3"):
            if not self._is_attached(keyword, row):
                return None
            direction = np.eye(3)[int(kind) - 1]
        elif kind == "GRAV" or (kind == "TRVEC" and row[0].upper() in self.deck.surfaces):
            direction = np.array([*map(number, row[3:6]), 0, 0][:3])
            if kind == "GRAV" and row[0] and self._share(row[0]) < 1:
                self._skip(keyword, row, "gravity acts on the whole part or not at all")
                return None
        elif self._is_side_pressure(keyword.name, row[0], kind):
            return np.array([size])
        else:
            self._skip(keyword, row, f"this kind of load has no counterpart on a {self._kind} part")
            return None
        vector = self.body.axes @ direction / np.linalg.norm(direction)
        if size and vector @ vector < 1 - 1e-9:
            self._skip(keyword, row, "it acts out of the plane")
            return None
        return size * vector

    def _share(self, label: str) -> float:
        faces = sum(len(block) for block in self.deck.blocks_of(self.deck.members("ELSET", label)) if block.dim > 1)
        return faces / sum(len(block) for block in self.deck.blocks if block.dim > 1)

    def _is_side_pressure(self, keyword: str, label: str, kind: str) -> bool:
        """On a shell, or on a solid that is taken as a plate, a pressure may act across the plane."""
        if self._kind == "plane" and not all(name.startswith(("CP", "T")) for name in self.deck.element_types):
            return False
        if kind == "P":
            return label.upper() in self.deck.surfaces
        pattern = "P[1-6]" if self._kind == "solid" else "P[1-4]"
        return keyword == "DLOAD" and bool(re.fullmatch(pattern, kind)) and bool(self.deck.members("ELSET", label))

    def end_step(self, name: str, lasts: bool = True) -> None:
        """Make a load case of the step, unless it has no loads or changes none. `lasts` keeps them for the next."""
        loads = self._earlier | self._current
        if self._current and (tables := list(self._tables(loads))):
            self.cases[name if name not in self.cases else f"{name} {len(self.cases) + 1}"] = tables
        self._earlier, self._current = loads if lasts else self._earlier, {}

    def _tables(self, loads: dict[tuple[str, str, str], Floats]) -> Iterator[Table]:
        forces, sides = np.zeros_like(self.body.points), defaultdict(list)
        for (keyword, label, kind), amount in loads.items():
            if keyword == "CLOAD":
                forces[self._nodes(label)] += amount
            elif not amount.any():
                continue
            elif kind == "GRAV":
                yield {"gravity": amount.tolist()}
            elif kind == "TRVEC":
                yield {"on": self.deck.spelling[label], "traction": amount.tolist()}
            elif kind == "P":
                yield {"on": self.deck.spelling[label], "pressure": amount.item()}
            else:
                sides[amount.item()].append((self.deck.members("ELSET", label), int(kind[1])))
        for pressure, own in sides.items():
            by_side = [([e for elements, s in own if s == side for e in elements], side) for side in range(1, 7)]
            self.sets.append(CellSet(f"pressed sides {len(self.sets) + 1}", blocks=self.deck.sides_of(by_side)))
            yield {"on": self.sets[-1].name, "pressure": pressure}
        if forces.any():
            for run in self.body.runs(np.flatnonzero(forces.any(axis=1))):
                yield from self._nodal_forces(run, forces[run])

    def _nodal_forces(self, nodes: Indices, forces: Floats) -> Iterator[Table]:
        """Like forces on neighbouring nodes stand for a load along that edge, with the same resultant."""
        total, points = forces.sum(axis=0), self.body.points[self.body.merged[nodes]]
        shares = forces @ total
        askew = np.linalg.norm(forces * (total @ total) - np.outer(shares, total), axis=1).max()
        # The corners of a solid's quadratic faces take a negative share of an even load.
        opposed = shares.min() <= (
            -0.51 * shares.max() if "hexahedron20" in dict(self.deck.elements) and self._kind == "solid" else 0
        )
        if len(nodes) == 1 or opposed or askew > 1e-4 * shares.max() * np.linalg.norm(total):
            for point, force in zip(points, forces, strict=True):
                yield {"on": {"point": point.tolist()}, "force": force.tolist()}
            return
        yield {
            "on": self._named("loaded nodes", nodes),
            "force": total.tolist(),
            "at": (shares @ points / shares.sum()).tolist(),
            **({"distribution": "uniform"} if self.body.are_bores(nodes) else {}),
        }
