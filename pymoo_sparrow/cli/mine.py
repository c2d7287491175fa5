"""`pymoo-sparrow mine`."""

from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages
from pymoo_sparrow.options.rules import ANALYST, Answer, Effort


@click.command()
@click.argument("file", required=False, type=options.INPUT)
@options.rule_output
@options.flags_of(ANALYST)
@click.option("--front", is_flag=True, help="The Pareto front: short for --select front.")
@options.flags_of(Answer())
@options.show_all
@options.flags_of(Effort(), "max_work", "seed", "progress", "n_jobs")
@options.scheduler
@options.reading
@options.itemising()
@options.weighting
def mine(
    file: str | None,
    outputs: tuple[Path, ...],
    form: str,
    plot: str,
    scheduler: str | None,
    show_all: bool,
    **chosen: Any,
) -> None:
    """Find the few rules of a table or of baskets that each tell something new.

    FILE is CSV or TSV (compressed too), Excel, Parquet, ARFF, KEEL, FIMI or SPMF; "-" is standard
    input. Without it, the Iris sample is mined. By default a rule has at most 4 items, matches at
    least 2 rows, and is significant, given the others, at alpha 0.05.

    \b
    Examples:
      pymoo-sparrow mine baskets.csv
      pymoo-sparrow mine titanic.csv --target Survived -o report.html
      pymoo-sparrow mine orders.xlsx --id order --item product -o rules.json
      pymoo-sparrow mine small.csv --front --alpha none --max-len none --min-count 1
    """
    with plain_messages():
        from pymoo_sparrow.cli import cluster
        from pymoo_sparrow.cli.results import check_outputs, deliver
        from pymoo_sparrow.rules.mining import mine_rules

        check_outputs(outputs, file, chosen["prices"], chosen["categories"])
        given = options.given(chosen)
        with cluster.connected(scheduler):
            data = cluster.read_on_workers(file, given) if scheduler else None
            rules = mine_rules(options.data_source(file) if data is None else data, **given)
        deliver(rules, outputs, form, plot, show_all)
