"""`pymoo-sparrow compare`."""

import ast
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from pymoo_sparrow.cli import options
from pymoo_sparrow.cli.messages import plain_messages, say
from pymoo_sparrow.options.rules import Answer, Constraints
from pymoo_sparrow.options.swarms import Flock

_OURS = ["RuleSSA", "AWSSA", "SSA", "WOA", "SMA", "ParetoPSO", "ModularPSO", "InvariantSSA"]
_PYMOOS = {"NSGA2": "pymoo.algorithms.moo.nsga2", "DE": "pymoo.algorithms.soo.nonconvex.de"}
_METRICS = ["hypervolume", "hv_share", "igd_plus", "best", "gap"]
_THE_PAPERS = ("AWSSA", "SSA", "ParetoPSO", "WOA", "SMA")


def _algorithm(name: str, pop_size: int | None, are_rules: bool) -> Any:
    from pymoo_sparrow.rules.optimize.sampling import RowSampling

    cls = getattr(import_module(_PYMOOS.get(name, "pymoo_sparrow")), name)
    size = pop_size if pop_size is not None or name == "InvariantSSA" else Flock.pop_size
    return cls(
        pop_size=size, **{"sampling": RowSampling()} if are_rules and name in _PYMOOS else {}
    )


def _is_file(source: str) -> bool:
    return source == "-" or Path(source).exists()


def _test_problem(source: str) -> Any:
    """From a name such as "zdt1" or "dtlz2:n_var=14,n_obj=5"."""
    from pymoo.problems import get_problem

    from pymoo_sparrow.study.iohprofiler.problems import SUITE_NAME, IOHProblem

    name, _, settings = source.partition(":")
    try:
        pairs = (one.split("=") for one in settings.split(",") if one)
        keywords = {key.strip(): ast.literal_eval(value) for key, value in pairs}
    except ValueError, SyntaxError:
        raise click.UsageError(f"{source!r} is no file, nor like dtlz2:n_var=14,n_obj=5") from None
    try:
        return (IOHProblem.named if SUITE_NAME.fullmatch(name) else get_problem)(name, **keywords)
    except Exception as error:
        if type(error) is Exception:  # pymoo's way to say that it does not know the name
            raise click.UsageError(
                f"{source!r} is neither a file nor a problem of pymoo's"
            ) from None
        raise click.UsageError(f"{source}: {error}") from None


def _problems(sources: tuple[str, ...], chosen: dict[str, Any]) -> dict[str, Any]:
    from pymoo_sparrow.rules.optimize.problem import ARMProblem

    if chosen and sources and not any(map(_is_file, sources)):
        raise click.UsageError("options for rules apply only to files")
    tests = {source: _test_problem(source) for source in sources if not _is_file(source)}
    problems = {}
    for source in sources or [None]:
        title = "iris" if source is None else "input" if source == "-" else Path(source).name
        title = str(source) if title in problems else title
        problems[title] = tests.get(str(source)) or ARMProblem(
            options.data_source(source), **chosen
        )
        for note in () if source in tests else problems[title].transactions.notes:
            say(note)
    return problems


@click.command()
@click.argument("sources", nargs=-1, metavar="[FILE|PROBLEM]...")
@click.option(
    "--algorithm",
    "-a",
    "names",
    multiple=True,
    type=click.Choice([*_OURS, *_PYMOOS], case_sensitive=False),
    help="An algorithm to run. Repeatable.",
)
@click.option("--evaluations", default=3000, show_default=True, help="The budget of each run.")
@click.option(
    "--pop-size", type=int, help="Of every algorithm; by default 30, or InvariantSSA's own."
)
@click.option("--seeds", default=10, show_default=True, help="Runs of each algorithm.")
@click.option("--metric", type=click.Choice(_METRICS), help="What to rank by.")
@click.option("--against", help="What the marks in a table of problems refer to.")
@click.option("--section", type=click.Path(file_okay=False), help="Write a paper's results here.")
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
    sources: tuple[str, ...],
    names: tuple[str, ...],
    evaluations: int,
    pop_size: int | None,
    seeds: int,
    metric: str | None,
    against: str | None,
    section: str | None,
    n_jobs: int,
    folder: str | None,
    outputs: tuple[Path, ...],
    scheduler: str | None,
    **chosen: Any,
) -> None:
    """Compare algorithms on the rules of each FILE, or on each PROBLEM of pymoo's or ioh's.

    With neither, it makes the paper's comparison on the Iris sample. Tables are binned by the
    paper's recipe, and no constraint applies unless given.

    \b
    Examples:
      pymoo-sparrow compare baskets.csv -a RuleSSA -a AWSSA --seeds 20 --folder runs -o table.tex
      pymoo-sparrow compare zdt1 zdt3 dtlz2:n_var=14,n_obj=5 --section results
      pymoo-sparrow compare bbob3 cec2022-4:n_var=20 -a InvariantSSA -a DE
    """
    with plain_messages():
        from pymoo_sparrow import _checks
        from pymoo_sparrow.cli.cluster import connected
        from pymoo_sparrow.cli.results import check_outputs
        from pymoo_sparrow.study import comparing

        files = list(filter(_is_file, sources))
        check_outputs(outputs, *files, chosen["prices"], chosen["categories"])
        problems, are_rules = _problems(sources, options.given(chosen)), len(files) == len(sources)
        peer = "NSGA2" if any(one.n_obj > 1 for one in problems.values()) else "DE"
        usual = ("RuleSSA" if are_rules else "InvariantSSA", *_THE_PAPERS, peer)
        names = names or (usual if sources else _THE_PAPERS)
        against = {name.lower(): name for name in names}.get((against or "").lower(), against)
        against = _checks.choice("against", against or names[0], names)
        algorithms = {name: _algorithm(name, pop_size, are_rules) for name in names}
        with connected(scheduler):
            where: dict[str, Any] = {"n_jobs": -1 if scheduler else n_jobs, "folder": folder}
            study = comparing.compare(problems, algorithms, evaluations, seeds, **where)
        if all(study.runs["failure"]):
            raise ValueError("every run failed")
        table = _show(study, metric, against)
        for path in outputs:
            _write(study, table, metric, path)
            say(f"Wrote {path}.")
        if section:
            from pymoo_sparrow.plots import save_results

            save_results(study, section, metric=metric, against=against)
            say(f"Wrote results.tex, results.md and their figures to {section}.")


def _show(study: Any, metric: str | None, against: str) -> Any:
    """On one problem, a row for each algorithm; on several, the field's usual table."""
    from pymoo_sparrow.cli.results import print_table

    if len(study.problems) > 1:
        table = study.table(metric, against=against)
        print_table(table.reset_index())
        say(table.attrs["caption"].replace(", with the best in bold", ""))
        return table
    ranks, (yardstick,) = study.ranks(metric), study.yardsticks.values()
    shown = ["hv_share", "igd_plus", "n_points"] if yardstick.n_obj > 1 else ["best"]
    medians = study.runs.groupby("algorithm")[[*shown, "seconds"]].median()
    if study.has_unequal_evaluations:
        medians["at equal time"] = study.within().runs.groupby("algorithm")[shown[0]].median()
    print_table(table := ranks.join(medians, on="algorithm"))
    front = f" against the {yardstick.stated()['front']} front" * (yardstick.n_obj > 1)
    say(
        f"Medians of {study.runs['seed'].nunique()} runs{front}. "
        f"Friedman's p is {ranks.attrs['p_value']:.2g}; mean ranks further apart than "
        f"{ranks.attrs['critical_difference']:.2f} differ at the 0.05 level."
    )
    for note in study.notes:
        say(note)
    return table


def _write(study: Any, table: Any, metric: str | None, path: Path) -> None:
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

            are_fronts = all(one.n_obj > 1 for one in study.yardsticks.values())
            shown = metric or ("hv_share" if are_fronts else None)
            plot_convergence(study, metric=shown).savefig(draft, dpi=130)
