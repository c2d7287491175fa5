"""The `pymoo-sparrow` command. Heavy imports wait until a command runs, so `--help` is quick."""

import click

from pymoo_sparrow import __version__
from pymoo_sparrow.cli.apply import recommend, score
from pymoo_sparrow.cli.compare import compare
from pymoo_sparrow.cli.contrast import contrast
from pymoo_sparrow.cli.hide import hide
from pymoo_sparrow.cli.messages import OneLineErrors
from pymoo_sparrow.cli.mine import mine


@click.group(cls=OneLineErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="pymoo-sparrow")
def main() -> None:
    """Find association rules, with no thresholds to guess and no noise.

    \b
    Examples:
      pymoo-sparrow mine
      pymoo-sparrow mine baskets.csv -o rules.json
      pymoo-sparrow score rules.json new.csv
    """


for command in (mine, contrast, score, recommend, hide, compare):
    main.add_command(command)
