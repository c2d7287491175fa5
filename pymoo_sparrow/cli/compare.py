"""`pymoo-sparrow compare`."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages, say
from pymoo_sparrow.options.rules import Answer, Constraints

_OURS = ["RuleSSA", "AWSSA", "SSA", "WOA", "SMA", "ParetoPSO", "ModularPSO", "InvariantSSA"]
_PYMOOS = {"NSGA2": "pymoo.algorithms.moo.nsga2"}
_DEFAULT = ("RuleSSA", "AWSSA", "SSA", "WOA", "SMA", "ParetoPSO", "NSGA2")


def _algorithm(name: str, pop_size: int, sampling: Any) -> Any:
    cls = getattr(import_module(_PYMOOS.get(name, "pymoo_sparrow")), name)
    return cls(pop_size=pop_size) if name in _OURS else cls(pop_size=pop_size, sampling=sampling)


@click.command()
@click.argument("file", required=False, type=options.INPUT)
@click.option(
    "--algorithm",
    "-a",
    "names",
    multiple=True,
    default=_DEFAULT,
    type=click.Choice([*_OURS, *_PYMOOS], case_sensitive=False),
    help="An algorithm to run. Repeatable.",
)
@click.option("--evaluations", default=3000, show_default=True, help="The budget of each run.")
@click.option("--pop-size", default=30, show_default=True, help="Of every algorithm.")
@click.option("--seeds", default=10, show_default=True, help="Runs of each algorithm.")
@click.option("--n-jobs", "-j", default=1, show_default=True, help="Processes; -1 for all cores.")
@click.option("--folder", type=click.Path(file_okay=False), help="Save runs here, and resume.")
@click.option(
    "--output",
    "-o",
    "outputs",
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    callback=options.ending_in(".csv", ".md", ".tex", ".png", ".svg", ".pdf"),
    help="Write the runs (.csv), the table (.md, .tex) or convergence (.png, .svg, .pdf).",
)
@options.scheduler
@options.flags_of(Constraints())
@options.flags_of(Answer(), "objectives")
@options.reading_without_units
@options.itemising()
@options.weighting
def compare(
    file: str | None,
    names: tuple[str, ...],
    evaluations: int,
    pop_size: int,
    seeds: int,
    n_jobs: int,
    folder: str | None,
    outputs: tuple[Path, ...],
    scheduler: str | None,
    **chosen: Any,
) -> None:
    """Compare algorithms on the rules of FILE, by their share of the front's hypervolume.

    Tables are binned by the paper's recipe, and no constraint applies unless given.

    \b
    Examples:
      pymoo-sparrow compare wine.csv
      pymoo-sparrow compare baskets.csv -a RuleSSA -a AWSSA --seeds 20 --folder runs -o table.tex
    """
    with plain_messages():
        from pymoo_sparrow.cli.cluster import connected
        from pymoo_sparrow.cli.results import check_outputs, print_table
        from pymoo_sparrow.rules.optimize.problem import ARMProblem
        from pymoo_sparrow.study import comparing

        check_outputs(outputs, file, chosen["prices"], chosen["categories"])
        problem = ARMProblem(options.data_source(file), **options.given(chosen))
        for note in problem.transactions.notes:
            say(note)
        title = "iris" if file is None else "input" if file == "-" else Path(file).name
        algorithms = {name: _algorithm(name, pop_size, problem.default_sampling) for name in names}
        with connected(scheduler):
            where: dict[str, Any] = {"n_jobs": -1 if scheduler else n_jobs, "folder": folder}
            study = comparing.compare({title: problem}, algorithms, evaluations, seeds, **where)
        if all(study.runs["failure"]):
            raise ValueError("every run failed")
        ranks = study.ranks()
        medians = study.runs.groupby("algorithm")[["hv_share", "igd_plus", "n_points", "seconds"]]
        table = ranks.join(medians.median(), on="algorithm")
        print_table(table)
        say(
            f"Medians of {seeds} runs against the {study.references['front'].iloc[0]} front. "
            f"Friedman's p is {ranks.attrs['p_value']:.2g}; mean ranks further apart than "
            f"{ranks.attrs['critical_difference']:.2f} differ at the 0.05 level."
        )
        for path in outputs:
            _write(study, table, path)
            say(f"Wrote {path}.")


def _write(study: Any, table: Any, path: Path) -> None:
    from pymoo_sparrow._files import atomically
    from pymoo_sparrow.rules.table.storage import to_csv

    texts = {
        ".csv": to_csv(study.runs),
        ".md": study.to_markdown(table),
        ".tex": study.to_latex(table),
    }
    with atomically(path) as draft:
        if path.suffix.lower() in texts:
            draft.write_text(texts[path.suffix.lower()], "utf-8")
        else:
            from pymoo_sparrow.plots import plot_convergence

            plot_convergence(study, metric="hv_share").savefig(draft, dpi=130)
