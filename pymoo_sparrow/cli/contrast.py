"""`pymoo-sparrow contrast`."""

from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages
from pymoo_sparrow.options.rules import ANALYST, Answer, Effort, Grouping


@click.command()
@click.argument("file", type=options.INPUT)
@options.flags_of(Grouping())
@options.rule_output
@options.flags_of(ANALYST, but="per_consequent")
@options.flags_of(Answer(), "max_rules", "measures")
@options.show_all
@options.flags_of(Effort(), "max_work", "seed", "progress", "n_jobs")
@options.reading
@options.itemising(but="membership_threshold")
def contrast(
    file: str, outputs: tuple[Path, ...], form: str, plot: str, show_all: bool, **chosen: Any
) -> None:
    """Find the rules whose strength differs between groups, or between periods of a date.

    Each rule's figures are those in its group, beside its confidence elsewhere.

    \b
    Examples:
      pymoo-sparrow contrast customers.csv --by region -o report.html
      pymoo-sparrow contrast orders.csv --id order --item product --by date --period month
    """
    with plain_messages():
        from pymoo_sparrow.cli.results import check_outputs, deliver
        from pymoo_sparrow.rules.contrasting import contrast_rules

        check_outputs(outputs, file, chosen["categories"])
        rules = contrast_rules(options.data_source(file), **options.given(chosen))
        deliver(rules, outputs, form, plot, show_all)
