"""The nodes, elements and sets of a deck. meshio drops sets made of sets, surfaces and parts, so they are read here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from meshio import CellBlock
from scipy.spatial.transform import Rotation

from mftd_fe.arrays import Floats, Indices
from mftd_fe.errors import InputError
from mftd_fe.geometry.files.cells import SOLID_FACES, CellSet, corners, family
from mftd_fe.geometry.files.keywords import Keyword, number

ELEMENT_TYPES = {
    r"(?:CPS|CPEG?|S|M3D|DC2D)([34689])\D?\w*": {3: "triangle", 4: "quad", 6: "triangle6", 8: "quad8", 9: "quad9"},
    r"STRI([36])5?": {3: "triangle", 6: "triangle6"},
    r"C3D(4|6|8|10|15|20)[A-Z]*": {4: "tetra", 10: "tetra10", 6: "wedge", 8: "hexahedron", 20: "hexahedron20"},
    r"T[23]D([23])H?": {2: "line", 3: "line3"},
}

MESH_KEYWORDS = {"NODE", "ELEMENT", "NSET", "ELSET", "SURFACE"} | {
    prefix + name for prefix in ("", "END") for name in ("PART", "INSTANCE", "ASSEMBLY")
}


@dataclass
class Deck:
    """Sets are keyed by their name in capitals, and hold the deck's own numbers.

    An assembly numbers its nodes apart from its part's, so theirs are kept negative.
    """

    nodes: dict[int, list[float]] = field(default_factory=dict)
    elements: list[tuple[str, Indices]] = field(default_factory=list)
    element_types: set[str] = field(default_factory=set)
    sets: dict[str, dict[str, list[int]]] = field(default_factory=lambda: {"NSET": {}, "ELSET": {}})
    surfaces: dict[str, list[tuple[list[int], int]]] = field(default_factory=dict)
    spelling: dict[str, str] = field(default_factory=dict)
    instance: str = ""
    scope: str = ""

    @staticmethod
    def of(keywords: Sequence[Keyword]) -> "Deck":
        deck, instances = Deck(), [keyword for keyword in keywords if keyword.name == "INSTANCE"]
        if len(instances) > 1:
            raise InputError(f"it is an assembly of {len(instances)} instances. A problem has one part")
        deck.instance = instances[0].options.get("NAME", "") if instances else ""
        skipping = False
        for keyword in keywords:
            if keyword.name == "PART" and instances:
                skipping = keyword.option("NAME") != instances[0].option("PART")
            skipping &= keyword.name != "ENDPART"
            if keyword.name in MESH_KEYWORDS and not skipping:
                with keyword.reading():
                    deck._read(keyword)
        if not deck.nodes or not deck.elements:
            raise InputError(f"it has no {'*ELEMENT' if deck.nodes else '*NODE'} data: is it cut short?")
        for instance in instances:
            with instance.reading():
                deck._move([[number(entry) for entry in row] for row in instance.rows])
        return deck

    def _read(self, keyword: Keyword) -> None:
        sign = -1 if self.instance and not self.scope else 1
        match keyword.name:
            case "PART" | "INSTANCE":
                self.scope = f"{self.instance}." if self.instance else ""
            case "ENDPART" | "ENDINSTANCE":
                self.scope = ""
            case "NODE":
                if any(len(row) < 2 for row in keyword.rows):
                    raise InputError("each line needs a number and coordinates, with commas between them")
                nodes = {sign * int(row[0]): [*map(number, row[1:4]), 0, 0][:3] for row in keyword.rows}
                self.nodes |= nodes
                self._extend("NSET", keyword, list(nodes))
            case "ELEMENT":
                self._read_elements(keyword)
            case "NSET" | "ELSET":
                self._extend(keyword.name, keyword, self._listed(keyword))
            case "SURFACE" if keyword.option("TYPE") in ("", "ELEMENT"):
                # Only numbered sides are edges, or faces of solids. The others are faces of shells.
                sides = [(row[0], re.fullmatch(r"[SE]([1-6])", "".join(row[1:]).upper())) for row in keyword.rows]
                if all(side for _, side in sides):
                    edges = [(self.members("ELSET", name), int(side[1])) for name, side in sides if side]
                    self.surfaces[self._key(keyword.options["NAME"])] = edges

    def _read_elements(self, keyword: Keyword) -> None:
        name = keyword.options["TYPE"].upper()
        for pattern, kinds in ELEMENT_TYPES.items():
            if (match := re.fullmatch(pattern, name)) and (count := int(match[1])) in kinds:
                break
        else:
            raise InputError(f"elements of type {name} cannot be read: only plane, shell, membrane and solid ones can")
        numbers = np.array(",".join(keyword.lines).replace(",", " ").split(), int)
        if len(numbers) % (count + 1):
            raise InputError(f"it is cut short: each {name} needs its number and {count} nodes")
        rows = numbers.reshape(-1, count + 1)
        self.elements.append((kinds[count], rows[:, [0, 1, 3, 2]] if kinds[count] == "line3" else rows))
        self.element_types.add(name)
        self._extend("ELSET", keyword, rows[:, 0].tolist())

    def _listed(self, keyword: Keyword) -> list[int]:
        prefix = f"{self.instance}." if "INSTANCE" in keyword.options else ""
        if "GENERATE" in keyword.options:
            ranges = (range(int(row[0]), int(row[1]) + 1, int("".join(row[2:3]) or 1)) for row in keyword.rows)
            entries = [str(member) for members in ranges for member in members]
        else:
            entries = [entry for row in keyword.rows for entry in row if entry]
        if keyword.name == "NSET" and "ELSET" in keyword.options:
            wanted = self.members("ELSET", prefix + keyword.options["ELSET"])
            return [int(node) for _, rows in self.elements for node in rows[np.isin(rows[:, 0], wanted), 1:].ravel()]
        return [member for entry in entries for member in self.members(keyword.name, prefix + entry)]

    def _key(self, name: str) -> str:
        self.spelling.setdefault((self.scope + name).upper(), self.scope + name)
        return (self.scope + name).upper()

    def _extend(self, kind: str, keyword: Keyword, members: list[int]) -> None:
        if kind in keyword.options or kind == keyword.name:
            self.sets[kind].setdefault(self._key(keyword.options[kind]), []).extend(members)

    def _move(self, rows: list[list[float]]) -> None:
        """An instance's first line shifts it, and its second turns it about the line through two points."""
        own = [node for node in self.nodes if node > 0]
        points = np.array([self.nodes[node] for node in own]) + ([*rows[0], 0, 0][:3] if rows else 0)
        if rows[1:]:
            start, end = np.reshape(rows[1][:6], (2, 3))
            turn = Rotation.from_rotvec(rows[1][6] * (end - start) / np.linalg.norm(end - start), degrees=True)
            points = start + turn.apply(points - start)
        self.nodes |= zip(own, points.tolist(), strict=True)

    def members(self, kind: str, label: str) -> list[int]:
        """What a label names: one node or element, or a set of them."""
        key = (self.scope + label).upper()
        if (bare := key.removeprefix(f"{self.instance.upper()}.")).isdigit():
            return [-int(bare) if self.instance and bare == key and kind == "NSET" else int(bare)]
        if key not in self.sets[kind]:
            raise InputError(f'there is no {kind} named "{label}"')
        return self.sets[kind][key]

    @cached_property
    def points(self) -> Floats:
        return np.array(list(self.nodes.values()), float)

    @cached_property
    def _sorted_nodes(self) -> tuple[Indices, Indices]:
        numbers = np.array(list(self.nodes))
        return np.sort(numbers), np.argsort(numbers)

    def rows_of(self, nodes: Sequence[int] | Indices) -> Indices:
        """Where the nodes with these numbers are among `points`."""
        numbers, order = self._sorted_nodes
        places = np.searchsorted(numbers, nodes).clip(max=len(numbers) - 1)
        if (missing := np.asarray(nodes)[numbers[places] != nodes]).size:
            raise InputError(f"node {missing[0]} is used but never defined: is the deck cut short?")
        return order[places]

    @cached_property
    def blocks(self) -> list[CellBlock]:
        return [CellBlock(kind, self.rows_of(rows[:, 1:])) for kind, rows in self.elements]

    def blocks_of(self, elements: Sequence[int]) -> list[CellBlock]:
        pairs = zip(self.blocks, self.elements, strict=True)
        return [CellBlock(block.type, block.data[np.isin(rows[:, 0], elements)]) for block, (_, rows) in pairs]

    def sides_of(self, sides: Sequence[tuple[Sequence[int], int]]) -> list[CellBlock]:
        """Some elements' sides, numbered from 1: the edges of plane ones, and the faces of solid ones."""
        found = []
        for block, side in ((block, side) for own, side in sides for block in self.blocks_of(own)):
            if block.dim == 2:
                found.append(CellBlock("line", np.roll(corners(block), 1 - side, axis=1)[:, :2]))
            for face in SOLID_FACES.get(family(block), [])[side - 1 : side]:
                found.append(CellBlock("quad" if len(face) == 4 else "triangle", block.data[:, face]))
        return found

    def cell_sets(self) -> list[CellSet]:
        return [
            *(CellSet(self.spelling[key], nodes=self.rows_of(own)) for key, own in self.sets["NSET"].items()),
            *(CellSet(self.spelling[key], blocks=self.blocks_of(own)) for key, own in self.sets["ELSET"].items()),
            *(CellSet(self.spelling[key], blocks=self.sides_of(own)) for key, own in self.surfaces.items()),
        ]
