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
    centre: Vector
    radius: Positive
    inner_radius: Positive | None = None

    @model_validator(mode="after")
    def _has_width(self) -> Self:
        if self.inner_radius is not None and self.inner_radius >= self.radius:
            raise ValueError(f"inner_radius {self.inner_radius} must be below radius {self.radius}")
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
