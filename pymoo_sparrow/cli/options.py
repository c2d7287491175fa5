"""Options that several commands share. An option that is not given is left to the library."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
INPUT = click.Path(exists=True, dir_okay=False, allow_dash=True)


class OrNone(click.ParamType):
    """A number, or the word "none" to lift a limit."""

    def __init__(self, kind: click.ParamType) -> None:
        self.kind, self.name = kind, f"{kind.name}|none"

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return None if str(value).lower() == "none" else self.kind.convert(value, param, ctx)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def several(*flags: str, metavar: str = "COLUMN", help: str) -> Decorator:
    return click.option(*flags, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options on the command line, as the library's keywords."""
    source = click.get_current_context().get_parameter_source
    chosen: dict[str, Any] = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in options.items()
        if source(name) is click.core.ParameterSource.COMMANDLINE
    }
    if len({"utility", "amounts", "prices"} & set(chosen)) > 1 or {"negate", "negative"} <= set(
        chosen
    ):
        raise click.UsageError(
            "give one of --utility, --amounts, --prices; and one of --negate, --negative"
        )
    if chosen.pop("negative", False):
        chosen["negate"] = True
    if chosen.pop("amounts", False):
        chosen["utility"] = True
    if "prices" in chosen:
        from pymoo_sparrow.data.load import read_prices

        chosen["utility"] = read_prices(chosen.pop("prices"))
    return chosen


def data_source(file: str | None) -> Any:
    """A path; standard input for "-"; scikit-learn's Iris for no file."""
    if file is not None:
        return sys.stdin.buffer if file == "-" else file
    from sklearn.datasets import load_iris

    click.echo("No file given: using the Iris sample.", err=True)
    iris = load_iris(as_frame=True)
    return iris.data.assign(species=iris.target_names[iris.target])


def _separator(_context: Any, _option: Any, value: str | None) -> str | None:
    return "\t" if value in ("tab", "\\t") else value


reading = together(
    click.option(
        "--shape",
        type=click.Choice(["table", "onehot", "baskets", "long"]),
        help="How the data is laid out, if that is not clear.",
    ),
    several("--id", help="Long shape: a column that identifies the basket."),
    click.option("--item", metavar="COLUMN", help="Long shape: the column of items."),
    click.option("--sep", callback=_separator, help="The separator: one character, or 'tab'."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--header/--no-header", default=None, help="Whether the first row has names."),
    click.option("--dayfirst/--monthfirst", default=None, help="How to read 01/02/2024."),
    click.option("--encoding", help="The file's encoding, if not UTF-8 (such as cp1252)."),
    click.option("--sheet", help="The sheet of a workbook. [default: the largest]"),
)

worth = together(
    click.option("--weights", metavar="COLUMN", help="Each row's weight."),
    click.option("--time", metavar="COLUMN", help="Each row's time: recent rows weigh more."),
    click.option(
        "--half-life", type=float, help="The age, in days for dates, that halves a weight."
    ),
    click.option("--decay", type=float, help="Or the rate: a weight is exp(-decay * age)."),
    click.option("--now", help="The time of full weight. [default: the latest]"),
    several("--utility", help="Long shape: a line is worth the product of these."),
    click.option(
        "--amounts", is_flag=True, help="The data's own numbers (as in SPMF) are utilities."
    ),
    click.option(
        "--prices",
        type=click.Path(exists=True, dir_okay=False),
        help="A table of each item and its worth.",
    ),
)

measures = several(
    "--measure", "measures", metavar="NAME", help="Add a column; also 'mlxtend', 'all'."
)

itemising = together(
    click.option(
        "--numeric",
        type=click.Choice(["intervals", "bins", "fuzzy"]),
        help="How numbers become items.",
    ),
    click.option("--membership-threshold", type=float, help="Fuzzy: lower memberships count as 0."),
    click.option("--negative", is_flag=True, help="Add 'not X' for the common items."),
    several("--negate", metavar="COLUMN|ITEM", help="Add 'not X' for these."),
    several("--ignore", help="Leave this column out."),
    several("--keep", help="Use this column, though it looks like an identifier or a copy."),
    several("--categorical", help="This column's numbers are codes."),
    click.option("--recipe", type=click.Choice(["analyst", "paper"]), help="Defaults for binning."),
    click.option("--binning", type=click.Choice(["quantile", "width"]), help="How bins are cut."),
    click.option("--bins", type=int, help="Bins or fuzzy sets for a numeric column."),
    click.option("--max-levels", type=int, help="A column with no more values is not binned."),
)

plot = click.option(
    "--plot",
    type=click.Choice(["front", "parallel", "matrix", "graph"]),
    default="front",
    help="What a .png, .svg or .pdf output shows. [default: front]",
)

scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")

_NAME = "COLUMN|ITEM"
constraints = together(
    several("--objective", "objectives", metavar="NAME", help="A measure to maximise."),
    several(
        "--target", "-t", metavar=_NAME, help="Conclude on this; each value has its own front."
    ),
    click.option("--per-consequent", is_flag=True, help="A front for each one-item consequent."),
    several("--antecedents", metavar=_NAME, help="Allow only these on the left."),
    several("--consequents", metavar=_NAME, help="Allow only these on the right."),
    several("--not-antecedents", metavar=_NAME, help="Bar these from the left."),
    several("--not-consequents", metavar=_NAME, help="Bar these from the right."),
    click.option("--alpha", type=OrNone(click.FLOAT), help="Chance of any false discovery."),
    click.option("--max-len", type=OrNone(click.INT), help="Most items in a rule."),
    click.option("--min-count", type=int, help="Fewest rows that a rule must match."),
    click.option("--min-support", type=float, help="Least share of rows, from 0 to 1."),
    click.option("--max-support", type=float, help="Greatest share of rows: finds rare rules."),
    click.option("--min-confidence", type=float, help="Least confidence, from 0 to 1."),
)


def ending_in(*suffixes: str) -> Callable[..., tuple[Path, ...]]:
    def check(_context: Any, _option: Any, paths: tuple[Path, ...]) -> tuple[Path, ...]:
        for path in paths:
            if path.suffix.lower() not in suffixes:
                raise click.BadParameter(f"{path.name!r} must end in {', '.join(suffixes)}")
        return paths

    return check


def output(*suffixes: str) -> Decorator:
    return together(
        click.option(
            "--output",
            "-o",
            "outputs",
            multiple=True,
            type=click.Path(dir_okay=False, path_type=Path),
            callback=ending_in(*suffixes),
            help=f"Also write a file: {', '.join(suffixes)}. Repeatable.",
        ),
        click.option(
            "--format",
            "form",
            type=click.Choice(["table", "csv", "json"]),
            default="table",
            help="What goes to standard output.",
        ),
    )
