"""`pymoo-sparrow hide`."""

from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages, say
from pymoo_sparrow.options.rules import Effort, Hiding

_SHOWN_RULES = 10


def _sides(_context: Any, _option: Any, texts: tuple[str, ...]) -> list[list[list[str]]]:
    rules = [[side.split(" & ") for side in text.split("->")] for text in texts]
    if any(len(sides) != 2 for sides in rules):
        raise click.BadParameter("write a rule like 'tea & jam -> bun'")
    return [[[item.strip() for item in side if item.strip()] for side in one] for one in rules]


@click.command()
@click.argument("file", type=options.INPUT)
@click.option(
    "--rule",
    "-r",
    "typed",
    multiple=True,
    callback=_sides,
    metavar="'A & B -> C'",
    help="A rule to hide. Repeatable.",
)
@click.option("--rules", type=click.Path(exists=True, dir_okay=False), help="A file of such rules.")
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
        print_table(result.trade_offs.rename_axis("trade-off").reset_index())
        for title, table in (("Lost", result.lost), ("Ghost", result.ghosts)):
            if len(table):
                click.echo(f"\n{title} rules ({min(len(table), _SHOWN_RULES)} of {len(table):,}):")
                print_table(table[:_SHOWN_RULES])
        say(f"Wrote {output}, with {len(result.deletions):,} deletions: trade-off {trade_off}.")
