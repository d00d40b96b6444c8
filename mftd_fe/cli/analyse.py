"""The `analyse` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from mftd_fe.cli.define import Trust


def analyse(
    problem: Annotated[Path, Argument(help="The problem file.")],
    part: Annotated[
        Path | None, Option(metavar="FILE", help="A part's CAD or mesh file. Default: the whole space.")
    ] = None,
    at: Annotated[tuple[float, float] | None, Option(metavar="X Y", help="Also give the stress at this point.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON in place of text.")] = False,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a key of the problem file.")
    ] = None,
    trust: Trust = False,
) -> None:
    """Refine a mesh of the design space, or of a part, until its peak stress settles."""
    from mftd_fe.geometry.building import read_model
    from mftd_fe.report.appraisal_lines import appraisal_lines

    _, model = read_model(problem, overrides or (), trust)
    from mftd_fe.high_fidelity.appraisal import appraise

    result = appraise(model, part, at)
    print(json.dumps(result, indent=2) if as_json else "\n".join(appraisal_lines(result)))
