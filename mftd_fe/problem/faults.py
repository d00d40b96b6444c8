"""Gathering all that is wrong with a problem, so that the user hears of it at once."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches

from mftd_fe.errors import InputError


@dataclass
class Faults:
    """What is wrong with the file called `name`: a line for each fault, which starts with its key."""

    name: str
    lines: list[str] = field(default_factory=list)

    def add(self, key: str, message: str) -> None:
        self.lines.append(f"{key}: {message}")

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Record an InputError from the block against `key`, and carry on after the block."""
        try:
            yield
        except InputError as error:
            self.add(key, str(error).removeprefix(f"{key}: "))

    def __str__(self) -> str:
        return "\n  ".join([f"{self.name}: {counted(len(self.lines), 'problem')}", *self.lines])

    def raise_if_any(self) -> None:
        if self.lines:
            raise InputError(str(self))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known word nearest to a misspelt one, or nothing."""
    spellings = {name.lower(): name for name in known}
    return "".join(f' Did you mean "{spellings[match]}"?' for match in get_close_matches(word.lower(), spellings, 1))
