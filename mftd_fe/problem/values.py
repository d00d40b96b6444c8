"""The kinds of value that the tables of a problem file share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def _two_components(value: object) -> object:
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise ValueError(f"{value} must be two numbers, [x, y], since the problem is plane")
    return value


def as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


type Number = Annotated[float, Field(strict=True)]
type Positive = Annotated[float, Field(gt=0, strict=True)]
type Vector = Annotated[tuple[Number, Number], BeforeValidator(_two_components)]

ONE_OR_MORE = BeforeValidator(as_list)
