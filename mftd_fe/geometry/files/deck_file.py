"""A deck as a drawing, with the rest of the problem that it states."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mftd_fe.geometry.drawing import Drawing, Stated
from mftd_fe.geometry.files.cells import CellSet
from mftd_fe.geometry.files.deck import MESH_KEYWORDS, Deck
from mftd_fe.geometry.files.deck_conditions import LOAD_KEYWORDS, Body, Conditions, Table
from mftd_fe.geometry.files.keywords import Keyword, number, read_keywords
from mftd_fe.geometry.files.meshed_body import MeshedBody
from mftd_fe.problem.schema import Source

SECTIONS = ("SOLIDSECTION", "SHELLSECTION", "MEMBRANESECTION")

OTHER_PROCEDURES = {"FREQUENCY", "BUCKLE", "DYNAMIC", "MODALDYNAMIC", "STEADYSTATEDYNAMICS", "HEATTRANSFER"}

USED = {
    *MESH_KEYWORDS,
    *SECTIONS,
    *LOAD_KEYWORDS,
    *("BOUNDARY", "MATERIAL", "ELASTIC", "DENSITY", "STEP", "STATIC", "ENDSTEP", "LOADCASE", "ENDLOADCASE"),
}


def read_deck(source: Source) -> Drawing:
    keywords = read_keywords(source.file)
    deck = Deck.of(keywords)
    body = MeshedBody.of(deck.points, deck.blocks, source)
    stated, sets = stated_in(keywords, deck, body)
    if body.sheet.thickness:
        stated.tables["geometry"].pop("thickness", None)
    return replace(body.drawing(sets), stated=stated)


def stated_in(keywords: Sequence[Keyword], deck: Deck, body: Body) -> tuple[Stated, list[CellSet]]:
    """The problem that the deck states, and its sets with those that the problem needs."""
    conditions = _conditions(keywords, deck, body)
    left_out = conditions.left_out
    material, thickness = _section(keywords, left_out)
    if unused := dict.fromkeys(keyword.written.upper() for keyword in keywords if keyword.name not in USED):
        left_out.append(f"the keywords {', '.join(unused)}")
    if any(block.dim == 1 for block in deck.blocks):
        left_out.append("the stiffness of truss elements, which only mark edges here")
    if len(body.axes) == 3 and any(block.dim == 2 for block in deck.blocks):
        left_out.append("the stiffness of plane and shell elements, which only mark faces here")

    named = len(conditions.cases) > 1
    tables = {
        "geometry": {
            **({"thickness": thickness} if thickness and len(body.axes) == 2 else {}),
            **(
                {"plane": "strain"}
                if any(name.startswith("CPE") for name in deck.element_types) and len(body.axes) == 2
                else {}
            ),
        },
        "material": material,
        "support": list(conditions.supports()),
        "load": [load | ({"case": case} if named else {}) for case, own in conditions.cases.items() for load in own],
    }
    return Stated(tables, tuple(left_out)), [*deck.cell_sets(), *conditions.sets]


def _conditions(keywords: Sequence[Keyword], deck: Deck, body: Body) -> Conditions:
    conditions, name, steps = Conditions(deck, body), "", 0
    is_static, lasts = True, True
    for keyword in keywords:
        with keyword.reading():
            if keyword.name in ("STEP", "LOADCASE"):
                steps += keyword.name == "STEP"
                name, is_static = keyword.options.get("NAME", f"step {steps}"), True
                lasts = keyword.name == "STEP" and "PERTURBATION" not in keyword.options
            elif keyword.name in OTHER_PROCEDURES:
                is_static = False
            elif keyword.name in (*LOAD_KEYWORDS, "BOUNDARY") and not is_static:
                conditions.left_out.append(f"{keyword.written} at {keyword.place}: its step is not static")
            elif keyword.name in LOAD_KEYWORDS:
                conditions.load(keyword)
            elif keyword.name == "BOUNDARY":
                if conditions.cases:
                    conditions.left_out.append(f"the timing of {keyword.written} at {keyword.place}: it holds always")
                conditions.hold(keyword)
            elif keyword.name in ("ENDSTEP", "ENDLOADCASE"):
                conditions.end_step(name, lasts)
    conditions.end_step(name)
    return conditions


def _section(keywords: Sequence[Keyword], left_out: list[str]) -> tuple[Table, float | None]:
    """The material and the thickness of the first section, or else the first material."""
    materials: dict[str, dict[str, Any]] = {}
    sections: dict[tuple[str, float], Keyword] = {}
    material: Table = {}
    for keyword in keywords:
        with keyword.reading():
            if keyword.name == "MATERIAL":
                material = materials.setdefault(keyword.option("NAME"), {})
            elif keyword.name == "ELASTIC" and keyword.option("TYPE") not in ("", "ISO", "ISOTROPIC"):
                left_out.append(f"{keyword.written} at {keyword.place}: the material must be isotropic")
            elif keyword.name in ("ELASTIC", "DENSITY"):
                keys = ("young", "poisson") if keyword.name == "ELASTIC" else ("density",)
                material |= zip(keys, map(number, [*keyword.rows[0], ""]), strict=False)
                if keyword.rows[1:]:
                    left_out.append(f"{keyword.written} at {keyword.place}: all temperatures but the first")
            elif keyword.name in SECTIONS:
                # The solvers take a blank thickness as 1.
                thickness = number(keyword.rows[0][0]) if keyword.rows else 0
                sections.setdefault((keyword.option("MATERIAL"), thickness or 1.0), keyword)
    for keyword in list(sections.values())[1:]:
        left_out.append(f"{keyword.written} at {keyword.place}: a part has one material and thickness, the first")
    if not sections and len(materials) > 1:
        left_out.append(f"the materials {', '.join(list(materials)[1:])}: a part has one, the first")
    name, chosen = next(iter(sections), (next(iter(materials), ""), None))
    return materials.get(name, {}), chosen
