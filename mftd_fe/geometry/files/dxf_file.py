"""DXF drawings, whose loose curves bound the part and whose layers are its groups."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import ezdxf
import numpy as np
from ezdxf import entities
from ezdxf.document import Drawing as Document
from ezdxf.math import arc_angle_span_deg
from scipy.interpolate import BSpline
from scipy.spatial import KDTree

from mftd_fe.arrays import Floats
from mftd_fe.errors import InputError
from mftd_fe.geometry.curves import Curve
from mftd_fe.geometry.drawing import Drawing, Group, Selection
from mftd_fe.geometry.files.chaining import GAP, bodies, chain, lie_along, one_body
from mftd_fe.geometry.fitting import ACCURACY, PROBES, fit_curves
from mftd_fe.geometry.placement import Placement
from mftd_fe.problem.faults import suggestion
from mftd_fe.problem.schema import Source

DXF_UNITS = {"in": 1, "ft": 2, "mm": 4, "cm": 5, "m": 6, "um": 13}
"""The values of $INSUNITS."""

type SpaceCurve = Callable[[Floats], Floats]


def read_dxf(source: Source) -> Drawing:
    try:
        document = ezdxf.readfile(source.file)
    except (OSError, ezdxf.DXFError, StopIteration, ValueError) as error:
        raise InputError(f"it is cut short, or is not DXF: {error}") from error
    code = document.header.get("$INSUNITS", 0)
    declared = next((unit for unit, value in DXF_UNITS.items() if value == code), None)
    if code and not declared and not source.file_unit:
        raise InputError(f"its unit, $INSUNITS = {code}, is none of {', '.join(DXF_UNITS)}. Set geometry.file_unit")

    layers, left_out = _layers(document, source.layers)
    scale = source.scale_for(declared)
    points = scale * np.concatenate([at(PROBES) for drawn in layers.values() for at in drawn])
    placement, extent = Placement.through(points), float(np.ptp(points, axis=0).max())

    def in_plane(at: SpaceCurve) -> list[Curve]:
        return fit_curves(lambda t: placement.to_plane(scale * at(t)), ACCURACY * extent)

    curves = {layer: [curve for at in drawn for curve in in_plane(at)] for layer, drawn in layers.items()}
    drawn = [curve for own in curves.values() for curve in own]
    distinct = _distinct(drawn, GAP / 10 * extent)
    try:
        found = bodies(chain(distinct, GAP * extent))
    except InputError as error:
        advice = f". To read only some of its layers, set geometry.layers from {list(layers)}" if layers else ""
        raise InputError(f"{error}{advice if len(layers) > 1 else ''}") from error
    outline = one_body(found, source.inside)

    notes = [f"left out of the drawing: {', '.join(f'{n} x {what}' for what, n in left_out.items())}"] * bool(left_out)
    if not len(document.modelspace()):
        notes.append("its model space is empty, so its sheet was read: check that the sheet's scale is 1:1")
    if len(distinct) < len(drawn):
        notes.append(f"curves that were drawn twice count once: {len(drawn) - len(distinct)}")
    ends = np.array([point for curve in distinct for point in (curve.start, curve.end)])
    if (widest := KDTree(ends).query(ends, k=2)[0].max()) > ACCURACY * extent:
        notes.append(f"gaps of up to {widest:.2g} between its curves were closed")
    groups = tuple(
        Group(layer, None, Selection(tuple(lie_along(outline.curves, own, GAP * extent))))
        for layer, own in curves.items()
    )
    return Drawing(outline, groups, placement, declared, notes=tuple(notes))


def _layers(document: Document, wanted: Sequence[str]) -> tuple[dict[str, list[SpaceCurve]], Counter[str]]:
    """The curves on each layer that is wanted, or else is shown; and a count of what is left out."""
    hidden = {layer.dxf.name for layer in document.layers if layer.is_off() or layer.is_frozen()}
    layers, left_out, names = defaultdict(list), Counter[str](), {}
    for layer, entity in _exploded(document.modelspace() or document.active_layout(), "0"):
        names[layer] = True
        if layer not in wanted if wanted else layer in hidden:
            left_out[f"entity on the {'' if wanted else 'hidden '}layer {layer}"] += 1
        elif at := _space_curve(entity):
            layers[layer].append(at)
        else:
            left_out[entity.dxftype()] += 1
    for name in wanted:
        if name not in names:
            raise InputError(f'it has no layer named "{name}".{suggestion(name, names)} It has: {", ".join(names)}')
    if not layers:
        raise InputError(f"it shows no line, arc, circle, ellipse, polyline or spline. It has: {dict(left_out)}")
    return layers, left_out


def _exploded(drawn: Iterable[entities.DXFGraphic], outer_layer: str) -> Iterator[tuple[str, entities.DXFGraphic]]:
    """The pieces of blocks and polylines, each with its layer. In a block, layer 0 means that of the block."""
    for entity in drawn:
        layer = outer_layer if entity.dxf.layer == "0" else entity.dxf.layer
        if isinstance(entity, entities.Insert) and entity.mcount > 1:
            yield from _exploded(entity.multi_insert(), layer)
        elif isinstance(entity, entities.Insert | entities.LWPolyline | entities.Polyline):
            yield from _exploded(entity.virtual_entities(), layer)
        else:
            yield layer, entity


def _space_curve(entity: entities.DXFGraphic) -> SpaceCurve | None:
    """The entity's points over [0, 1], if it is a curve."""
    dxf = entity.dxf
    if isinstance(entity, entities.Line):
        return lambda t: np.array(dxf.start) + np.outer(t, np.array(dxf.end - dxf.start))
    if isinstance(entity, entities.Circle):
        start, end = (dxf.start_angle, dxf.end_angle) if isinstance(entity, entities.Arc) else (0, 360)
        return lambda t: np.array([point.xyz for point in entity.vertices(start + t * arc_angle_span_deg(start, end))])
    if isinstance(entity, entities.Ellipse):
        ellipse = entity.construction_tool()
        return lambda t: np.array([p.xyz for p in ellipse.vertices(ellipse.start_param + t * ellipse.param_span)])
    if isinstance(entity, entities.Spline):
        spline = entity.construction_tool()
        knots, controls = np.array(spline.knots()), np.array([(*point.xyz, 1) for point in spline.control_points])
        homogeneous = BSpline(knots, controls * np.array(spline.weights() or [1])[:, None], spline.degree)

        def at(t: Floats) -> Floats:
            points = homogeneous(np.interp(t, [0, 1], knots[[spline.degree, -1 - spline.degree]]))
            return points[:, :3] / points[:, 3:]

        return at
    return None


def _distinct(curves: Sequence[Curve], tolerance: float) -> list[Curve]:
    forwards = np.array([curve.at([0, 1 / 3, 2 / 3, 1]) for curve in curves])
    both_ways = np.concatenate([forwards, forwards[:, ::-1]]).reshape(-1, 8)
    twins = KDTree(both_ways).query_pairs(tolerance, output_type="ndarray") % len(curves)
    repeats = set(twins[twins[:, 0] != twins[:, 1]].max(axis=1))
    return [curve for index, curve in enumerate(curves) if index not in repeats]
