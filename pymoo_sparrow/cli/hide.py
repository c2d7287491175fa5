"""`pymoo-sparrow hide`."""

import re
from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages, say
from pymoo_sparrow.options.rules import Effort, Hiding

_SHOWN_RULES = 10
# Each stands outside quotation marks.
_AND, _ARROW = (re.compile(f'{sign}(?=[^"]*(?:"[^"]*"[^"]*)*$)') for sign in (" & ", "->"))


def _sides(_context: Any, _option: Any, texts: tuple[str, ...]) -> list[list[list[str]]]:
    rules = [[_AND.split(side) for side in _ARROW.split(text)] for text in texts]
    if any(len(sides) != 2 for sides in rules):
        raise click.BadParameter("write a rule like 'tea & jam -> bun'")
    return [[[_bare(x.strip()) for x in side if x.strip()] for side in one] for one in rules]


def _bare(item: str) -> str:
    return item[1:-1] if len(item) > 1 and item[0] == item[-1] == '"' else item


@click.command()
@click.argument("file", type=options.INPUT)
@click.option(
    "--rule",
    "-r",
    "typed",
    multiple=True,
    callback=_sides,
    metavar="'A & B -> C'",
    help='A rule to hide. An item that holds " & " goes in double quotes. Repeatable.',
)
@click.option(
    "--rules", type=click.Path(exists=True, dir_okay=False), help="A file that mine saved."
)
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The new file to share.",
)
@options.flags_of(Hiding())
@click.option("--trade-off", default=0, help="Which of the listed trade-offs to take.")
@click.option("--max-work", type=float, help="The search's budget, in units of about a second.")
@options.flags_of(Effort(), "seed")
@options.reading_without_units
def hide(
    file: str, typed: list[Any], rules: str | None, output: Path, trade_off: int, **chosen: Any
) -> None:
    """Delete a few items from the data in FILE, so that some rules cannot be mined from it.

    With thresholds, each rule then fails one of them, but still shows at lower ones. Without, its
    lift is no longer significant. This is not anonymisation.

    \b
    Examples:
      pymoo-sparrow hide baskets.csv -r 'liquor -> bottled beer' -o shared.csv
      pymoo-sparrow hide baskets.csv --rules secret.json --min-support 0.005 -o shared.csv
    """
    if bool(typed) == bool(rules):
        raise click.UsageError("give either --rule or --rules")
    with plain_messages():
        from pymoo_sparrow.cli.results import check_outputs, print_table
        from pymoo_sparrow.data.editing.writing import check_ending
        from pymoo_sparrow.rules.sharing import hide_rules

        check_outputs([output], file, rules)
        check_ending(output, Path(file))
        result = hide_rules(options.data_source(file), rules or typed, **options.given(chosen))
        result = result.choose(trade_off) if trade_off else result
        result.save(output)
        for note in result.notes:
            say(note)
        print_table(result.trade_offs.rename_axis("trade-off").reset_index().map("{:,}".format))
        tables = {"Hidden": result.sensitive, "Lost": result.lost, "Ghost": result.ghosts}
        for title, table in tables.items():
            if len(table):
                click.echo(f"\n{title} rules ({min(len(table), _SHOWN_RULES)} of {len(table):,}):")
                print_table(table[:_SHOWN_RULES])
        if result.deletions.empty:
            say("No deletion was needed: these rules already fail. They may show at lower levels.")
        say(f"Wrote {output}, with {len(result.deletions):,} deletions: trade-off {trade_off}.")
