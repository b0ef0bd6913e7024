"""Options that several `demining` commands have."""

from typing import Annotated

import typer

from treasurehunt.terminal import option

Measure = Annotated[
    str,
    option(
        "NAME",
        "What a look is valued by: entropy, discrimination, renyi, hellinger, fisher, "
        "information-potential, quadratic-entropy or cost.",
    ),
]
Alpha = Annotated[float, typer.Option(min=0, max=1000, metavar="A", help="The order of renyi.")]
MISS = typer.Option(
    min=1, max=1e9, metavar="N", help="A missed mine weighs this many false alarms."
)
MissCost = Annotated[float, MISS]
Budget = Annotated[float | None, option("METRES", "Gain most within this, per robot.")]
