"""The forms that `on` takes."""

from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from mftd_fe.problem.values import ONE_OR_MORE, Positive, Table, Vector


class Box(Table):
    box: tuple[Vector, Vector]


class Near(Table):
    near: Vector


class Point(Table):
    point: Vector


class Disc(Table):
    """In a solid it is a ball, or with an `axis` a cylinder, which is endless unless it has a `length`."""

    centre: Vector
    radius: Positive
    inner_radius: Positive | None = None
    axis: Vector | None = None
    length: Annotated[float, Field(ge=0, strict=True)] | None = None

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.inner_radius is not None and self.inner_radius >= self.radius:
            raise ValueError(f"inner_radius {self.inner_radius} must be below radius {self.radius}")
        if self.axis is not None and (len(self.axis) < 3 or not any(self.axis)):
            raise ValueError("`axis` makes a cylinder in a solid, and must be three numbers that are not all zero")
        if self.length is not None and self.axis is None:
            raise ValueError("`length` is that of a cylinder, and needs `axis`")
        return self


FORMS: dict[str, type[Table]] = {form.__name__: form for form in (Box, Near, Point, Disc)}


def _form(value: object) -> str | None:
    if isinstance(value, dict):
        return next((name for name, form in FORMS.items() if value.keys() & form.model_fields), None)
    return {str: "Name", int: "Number"}.get(type(value), type(value).__name__)


type Selector = Annotated[
    Annotated[str, Tag("Name")]
    | Annotated[int, Tag("Number")]
    | Annotated[Box, Tag("Box")]
    | Annotated[Near, Tag("Near")]
    | Annotated[Point, Tag("Point")]
    | Annotated[Disc, Tag("Disc")],
    Discriminator(
        _form,
        custom_error_type="selector",
        custom_error_message="Input should be a group's name or number, { box = [[x0, y0], [x1, y1]] }, "
        "{ near = [x, y] }, { point = [x, y] } or { centre = [x, y], radius = r }",
    ),
]
type Selectors = Annotated[tuple[Selector, ...], ONE_OR_MORE, Field(min_length=1)]
