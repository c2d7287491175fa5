"""`pymoo-sparrow score` and `pymoo-sparrow recommend`."""

from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages, say
from pymoo_sparrow.options.rules import Answer, Applying

_RULES = click.argument("rules", type=click.Path(exists=True, dir_okay=False))


@click.command()
@_RULES
@click.argument("file", type=options.INPUT)
@options.rule_output
@options.flags_of(Applying(), "rows")
@options.flags_of(Answer(), "measures")
@options.reading_without_units
@options.weighting
def score(
    rules: str, file: str, outputs: tuple[Path, ...], form: str, plot: str, **chosen: Any
) -> None:
    """Measure saved RULES on the data in FILE.

    \b
    Examples:
      pymoo-sparrow score rules.json next-month.csv
      pymoo-sparrow score rules.json next-month.csv --rows -o scored.json
    """
    with plain_messages():
        from pymoo_sparrow.cli.results import check_outputs, deliver
        from pymoo_sparrow.rules.table.applying import score_rules

        check_outputs(outputs, rules, file, chosen["prices"])
        table = score_rules(rules, options.data_source(file), **options.given(chosen))
        deliver(table, outputs, form, plot)


@click.command()
@_RULES
@click.argument("file", required=False, type=options.INPUT)
@click.option(
    "--basket",
    "-b",
    multiple=True,
    metavar="ITEM",
    help="An item of one basket, in place of FILE. Repeatable.",
)
@options.flags_of(Applying(), "top")
@options.output(*options.RULE_FILES)
@options.reading_without_units
def recommend(
    rules: str,
    file: str | None,
    basket: tuple[str, ...],
    outputs: tuple[Path, ...],
    form: str,
    **chosen: Any,
) -> None:
    """Suggest items for each basket in FILE, from saved RULES.

    \b
    Examples:
      pymoo-sparrow recommend rules.json baskets.csv --top 3
      pymoo-sparrow recommend rules.json -b yogurt -b curd
    """
    if (file is None) == (not basket):
        raise click.UsageError("give either FILE or --basket")
    with plain_messages():
        from pymoo_sparrow.cli.results import check_outputs, deliver
        from pymoo_sparrow.rules.table import recommending

        check_outputs(outputs, rules, file)
        baskets = [basket] if basket else options.data_source(file)
        table = recommending.recommend(rules, baskets, **options.given(chosen))
        deliver(table, outputs, form)
        if table.empty:
            say("Nothing to recommend: the rules have nothing to add to these rows.")
