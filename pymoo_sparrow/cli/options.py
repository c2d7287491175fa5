"""The library's options as flags, and those that only commands have.

An option that is not given is left to the library.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.options.data import Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import Option, Options

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
INPUT = click.Path(exists=True, allow_dash=True)
_RIVALS = [("utility", "amounts", "prices"), ("negate", "negative"), ("select", "front")]
_RIVALS += [("hierarchy", "categories")]


class OrWords(click.ParamType):
    """A number, or a word such as "none"."""

    def __init__(self, kind: type, words: tuple[str | None, ...]) -> None:
        self.kind = click.types.convert_type(kind)
        self.words = {str(word).lower(): word for word in words}
        self.name = "|".join([self.kind.name, *self.words])

    def get_metavar(self, param: Any, ctx: Any) -> str:
        return "|".join([self.kind.name.upper(), *self.words])

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        word = str(value).lower()
        return self.words[word] if word in self.words else self.kind.convert(value, param, ctx)


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def _flag(name: str, declared: Option, default: Any) -> Decorator:
    values, spelled, help = declared.values, name.replace("_", "-"), declared.help
    flags, settings = declared.flags or (f"--{spelled}",), dict[str, Any]()
    if values.type is bool:
        if default is None and not declared.flags:
            flags = (f"--{spelled}/--no-{spelled}",)
        settings |= {"is_flag": True, "default": None}
    elif values.several:
        settings, help = {"multiple": True, "type": values.type}, f"{help} Repeatable."
    else:
        settings["type"] = click.Choice(values.choices) if values.choices else values.type
        if declared.words and default is not None:
            settings["type"] = OrWords(values.type, declared.words)
        if default is not None:
            help += f" [default: {default}]"
    return click.option(*flags, name, metavar=values.metavar, help=help, **settings)


def flags_of(defaults: Options, *names: str, but: str = "") -> Decorator:
    """A flag for each of a group's options, or for the named ones."""
    declared = {name: one for name, one in defaults.declared() if name in names or not names}
    declared.pop(but, None)
    return together(*(_flag(name, one, getattr(defaults, name)) for name, one in declared.items()))


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options on the command line, as the library's keywords."""
    source = click.get_current_context().get_parameter_source
    chosen: dict[str, Any] = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in options.items()
        if source(name) is click.core.ParameterSource.COMMANDLINE
    }
    for rivals in _RIVALS:
        if len(set(rivals) & set(chosen)) > 1:
            raise click.UsageError(f"give only one of --{', --'.join(rivals)}")
    if chosen.pop("negative", False):
        chosen["negate"] = True
    if chosen.pop("front", False):
        chosen["select"] = "front"
    if chosen.pop("amounts", False):
        chosen["utility"] = True
    if "prices" in chosen:
        chosen["utility"] = _read_prices(chosen.pop("prices"))
    if "categories" in chosen:
        chosen["hierarchy"] = _read_table(chosen.pop("categories"))
    return chosen


def data_source(file: str | None) -> Any:
    """A path; standard input for "-"; Fisher's Iris for no file."""
    if file is not None:
        return sys.stdin.buffer if file == "-" else file
    import pandas as pd

    click.echo("No file given: using the Iris sample.", err=True)
    return pd.read_csv(Path(__file__).with_name("iris.csv"))


def _read_table(path: str) -> Any:
    from pymoo_sparrow.data.files import read_file

    return read_file(path, Reading(shape="table")).content


def _read_prices(path: str) -> dict[Any, float]:
    table = _read_table(path)
    if table.shape[1] != 2 or table.dtypes.iloc[1].kind not in "iuf":
        raise ValueError("a table of prices needs two columns: the item, and a number")
    return dict(table.itertuples(index=False))


def itemising(but: str = "") -> Decorator:
    return together(
        flags_of(Itemising(), but=but),
        click.option("--negative", is_flag=True, help="Add 'not X' for the common items."),
        click.option(
            "--categories",
            type=click.Path(exists=True, dir_okay=False),
            help="A table of each item and its categories, the narrowest first.",
        ),
    )


reading, reading_without_units = flags_of(Reading()), flags_of(Reading(), but="unit")
weighting = together(
    flags_of(Weighting()),
    click.option(
        "--amounts", is_flag=True, help="The data's own numbers (as in SPMF) are utilities."
    ),
    click.option(
        "--prices",
        type=click.Path(exists=True, dir_okay=False),
        help="A table of each item and its worth.",
    ),
)

plot = click.option(
    "--plot",
    type=click.Choice(["front", "parallel", "matrix", "graph"]),
    default="front",
    help="What a .png, .svg or .pdf output shows. [default: front]",
)

scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")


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


RULE_FILES = ".csv", ".json", ".xlsx", ".parquet"
rule_output = together(output(*RULE_FILES, ".html", ".png", ".svg", ".pdf"), plot)
show_all = click.option(
    "--all", "show_all", is_flag=True, help="On a terminal, show every rule, not just the first."
)
