"""Options that take a point of two or three coordinates. Click wants a fixed count, so they reach it as one word."""

import re
from itertools import takewhile
from typing import Any

from typer.core import TyperCommand

from mftd_fe.errors import InputError

POINT = "X Y [Z]"
"""The metavar that marks such an option. Its type is text."""

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class CommandWithPoints(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        names = {name for option in self.params if option.metavar == POINT for name in option.opts}
        joined, rest = [], list(args)
        while rest:
            joined.append(rest.pop(0))
            if joined[-1] in names and (numbers := list(takewhile(NUMBER.fullmatch, rest))):
                rest[: len(numbers)] = [" ".join(numbers)]
        return super().parse_args(ctx, joined)


def point_in(text: str | None) -> tuple[float, ...] | None:
    if text is None:
        return None
    if len(words := text.split()) not in (2, 3) or not all(map(NUMBER.fullmatch, words)):
        raise InputError(f'"{text}" is no point: give two numbers, or three in a solid')
    return tuple(map(float, words))
