"""An Abaqus or CalculiX deck, split into its keywords."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mftd_fe.errors import InputError


@dataclass
class Keyword:
    """`name` and the keys of `options` are in capitals and without spaces, as neither matters in a deck."""

    name: str
    options: dict[str, str]
    written: str
    place: str
    lines: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[list[str]]:
        return [[entry.strip(' \t"') for entry in line.rstrip(", \t").split(",")] for line in self.lines]

    def option(self, key: str) -> str:
        """An option's value in capitals, or nothing."""
        return self.options.get(key, "").upper()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blame this keyword for data that cannot be parsed."""
        try:
            yield
        except (ValueError, IndexError, KeyError, InputError) as error:
            causes: dict[type, str] = {KeyError: f"{error} is missing", IndexError: "a line is too short"}
            raise InputError(f"{self.written} at {self.place}: {causes.get(type(error), error)}") from error


def number(text: str) -> float:
    """Fortran's numbers: a blank is zero, and the exponent may follow a D."""
    return float(text.upper().replace("D", "E") or 0)


def read_keywords(path: Path) -> list[Keyword]:
    keywords: list[Keyword] = []
    _read_into(keywords, path, (path.resolve(),))
    if not keywords:
        raise InputError("it is not a deck: no line starts with a keyword such as *NODE")
    return keywords


def _read_into(keywords: list[Keyword], path: Path, parents: tuple[Path, ...]) -> None:
    lines = enumerate(map(str.strip, path.read_text("utf-8-sig", "replace").splitlines()), start=1)
    for count, line in lines:
        if not line or line.startswith("**"):
            continue
        if not line.startswith("*"):
            if keywords:
                keywords[-1].lines.append(line)
            elif len(parents) == 1:
                raise InputError(f"line {count} comes before any keyword. Start a comment with **")
            continue
        written, *options = (part.strip() for part in line.split(","))
        pairs = (option.partition("=") for option in options if option)
        keyword = Keyword(
            "".join(written[1:].upper().split()),
            {"".join(key.upper().split()): value.strip(' \t"') for key, _, value in pairs},
            written,
            f"line {count}" + f" of {path.name}" * (len(parents) > 1),
        )
        if keyword.name != "INCLUDE":
            keywords.append(keyword)
        if "INPUT" in keyword.options:
            included = (path.parent / keyword.options["INPUT"].replace("\\", "/")).resolve()
            if included in parents or not included.is_file():
                raise InputError(f"{written} at {keyword.place}: {included} is missing, or includes itself")
            _read_into(keywords, included, (*parents, included))
