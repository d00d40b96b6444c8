"""The tables and values of a problem, as TOML."""

import json
from typing import Any


def toml_lines(table: dict[str, Any]) -> list[str]:
    bare = {key: key if key.isascii() and key.isidentifier() else as_toml(key) for key in table}
    return [f"{bare[key]} = {as_toml(value)}" for key, value in table.items() if value is not None]


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(toml_lines(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False)
