"""report.html: one file that holds its data, its style, its scripts and Plotly."""

import json
from collections.abc import Mapping
from html import escape
from importlib.resources import files
from string import Template

from plotly.colors import sequential
from plotly.offline import get_plotlyjs

SCRIPTS = ("text.js", "plots.js", "front.js", "part.js", "search.js")
DRAWING_SCRIPTS = {2: ("plane.js",), 3: ("unpack.js", "solid.js")}


def page(title: str, data: Mapping[str, object], dimension: int) -> str:
    """The scripts know `data` as RUN."""

    def read(name: str) -> str:
        return (files(__package__) / "page_files" / name).read_text(encoding="utf-8")

    # A name from the user's files must not be able to end the script.
    run = json.dumps({**data, "colours": sequential.Turbo[1:]}, separators=(",", ":")).replace("<", "\\u003c")
    scripts = map(read, [*SCRIPTS, *DRAWING_SCRIPTS[dimension], "main.js"])
    return Template(read("page.html")).substitute(
        title=escape(title),
        style=read("page.css"),
        plotly=get_plotlyjs(),
        script="\n".join(['"use strict";', f"const RUN = {run};", *scripts]),
    )
