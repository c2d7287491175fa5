"""A paper's results section: the tables and figures of some studies, in LaTeX and Markdown."""

import os
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from pymoo_sparrow._files import atomically
from pymoo_sparrow._text import for_latex, for_markdown
from pymoo_sparrow.plots.comparisons.finals import plot_boxes, plot_critical_difference
from pymoo_sparrow.plots.comparisons.fronts import plot_attainment, plot_attainment_difference
from pymoo_sparrow.plots.comparisons.progress import plot_convergence, plot_ecdf

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study

# A name for its file or label, the table or figure, and its caption.
Exhibit = tuple[str, pd.DataFrame | Figure, str]
_DOCUMENT = r"""\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
\begin{document}
\input{results}
\end{document}
"""
# Shrinks only what is too wide.
_FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%" + "\n%s}"
_FLOAT = "\\begin{%s}[!htbp]\n\\centering\\small\n%s\n\\end{%s}\n"
_FONTS: Any = {"pdf.fonttype": 42}  # many journals refuse Type 3
_ROWS_A_PAGE = 45
_HEADINGS = {"r_plus": "R+", "r_minus": "R\N{MINUS SIGN}", "p_value": "p", "p_holm": "p (Holm)"}


def _successes(study: "Study") -> pd.DataFrame:
    rows = study.success().set_index(["problem", "algorithm"])
    cells = [
        f"{rate:.0%}" + f" ({ert:,.0f})" * (rate > 0) for _, rate, ert in rows.itertuples(False)
    ]
    table = pd.Series(cells, rows.index).unstack().loc[study.problems, study.algorithms]
    table.attrs["footer"] = 0
    return table


def _tables(study: "Study", metric: str | None, against: str, centre: str) -> Iterator[Exhibit]:
    table = study.table(metric, against=against, centre=centre)
    yield "results", table, table.attrs["caption"]
    if study.has_unequal_evaluations:
        table = study.within().table(metric, against=against, centre=centre)
        yield (
            "equal-time",
            table,
            "The same at equal time, which is that of the quickest algorithm.",
        )
    if len(study.problems) > 1 and len(study.algorithms) > 1:
        yield (
            "signed-ranks",
            study.signed_ranks(metric, against=against)
            .drop(columns="algorithm")
            .rename(columns=_HEADINGS),
            "Wilcoxon's signed-rank test across the problems' medians. R+ sums the ranks of the "
            f"problems on which {against} is ahead.",
        )
    n_objectives = {min(yardstick.n_obj, 2) for yardstick in study.yardsticks.values()}
    goals = {
        1: "comes within 1e-8 of the best known value",
        2: "has 95% of the front's hypervolume",
    }
    yield (
        "success",
        _successes(study),
        f"How often a run {' or '.join(goals[n] for n in sorted(n_objectives))}, and the expected "
        "running time in evaluations.",
    )
    if "covered" in study.runs:
        yield (
            "rule-sets",
            study.rule_sets(),
            "The rule sets, as means over the runs: their size, their rules' mean measures and "
            "length, and the share of rows that hold all the items of some rule.",
        )


def _figures(study: "Study", metric: str | None, against: str) -> Iterator[Exhibit]:
    yield (
        "convergence",
        plot_convergence(study, metric=metric),
        "The median run, and the quartiles.",
    )
    yield "boxes", plot_boxes(study, metric=metric), "The final values of the runs."
    yield "ecdf", plot_ecdf(study), "The share of targets reached, over all problems and runs."
    others = [name for name in study.ranks(metric)["algorithm"] if name != against]
    if others:
        is_by_run = study.ranks(metric).attrs["blocks"] == "runs"
        caption = f"Mean ranks of {'single runs' if is_by_run else 'the medians'}. A bar joins "
        caption += "algorithms that Nemenyi's test cannot tell apart."
        yield "ranks", plot_critical_difference(study, metric), caption
    for problem, yardstick in study.yardsticks.items():
        if yardstick.n_obj > 1 and study.values(problem).gt(0).all(axis=None):
            ends = 0, yardstick.n_obj - 1
            caption = f"What half the runs attain on {problem}, between the best and the worst."
            yield "attainment", plot_attainment(study, problem, ends), caption
            for rival in others[:1]:
                figure = plot_attainment_difference(study, against, rival, problem, ends)
                caption = (
                    f"Where {against} and its strongest rival differ, with their median surfaces."
                )
                yield "attainment-difference", figure, caption
            break


def save_results(
    studies: "Study | Mapping[str, Study]",
    folder: str | os.PathLike[str],
    *,
    metric: str | None = None,
    against: str | None = None,
    centre: str = "mean",
) -> None:
    """Write a results section, as `results.tex` and `results.md`, with its figures beside them.

    `preview.tex` is a document around it, for pdfLaTeX. In a paper, `results.tex` needs graphicx.

    Parameters
    ----------
    studies
        What `compare` returned, or a dict of such by the heading of each one's subsection.
    folder
        Where the files go. Those of an earlier call are replaced.
    metric, against, centre
        As for `Study.table`.
    """
    folder, latex, markdown = Path(folder), [r"\section{Results}"], ["# Results\n"]
    folder.mkdir(parents=True, exist_ok=True)
    named = studies if isinstance(studies, Mapping) else {"": studies}
    for number, (heading, study) in enumerate(named.items(), 1):
        if heading:
            latex.append(rf"\subsection{{{for_latex(heading)}}}")
            markdown.append(f"## {for_markdown(heading)}\n")
        own = against or study.algorithms[0]
        for name, exhibit, caption in chain(
            _tables(study, metric, own, centre), _figures(study, metric, own)
        ):
            stem = f"study-{number}-{name}"
            head = rf"\caption{{{for_latex(caption)}}}"
            if isinstance(exhibit, Figure):
                for suffix in (".pdf", ".png"):
                    with atomically(folder / f"{stem}{suffix}") as draft, plt.rc_context(_FONTS):
                        exhibit.savefig(draft, dpi=130)
                plt.close(exhibit)
                picture = _FITTED % rf"\includegraphics[scale=0.7]{{{stem}.pdf}}"
                latex.append(_FLOAT % ("figure", f"{picture}\n{head}\\label{{{stem}}}", "figure"))
                markdown.append(f"![{name}]({stem}.png)\n\n{for_markdown(caption)}\n")
                continue
            for start in range(0, len(exhibit), _ROWS_A_PAGE):
                part = exhibit[start : start + _ROWS_A_PAGE]
                part.attrs = exhibit.attrs if start + _ROWS_A_PAGE >= len(exhibit) else {}
                top = r"\caption{Continued.}" if start else rf"{head}\label{{{stem}}}"
                body = f"{top}\\smallskip\n{_FITTED % study.to_latex(part).rstrip()}"
                latex.append(_FLOAT % ("table", body, "table"))
            markdown.append(f"{for_markdown(caption)}\n\n{study.to_markdown(exhibit)}")
        latex.append(r"\clearpage")
    texts = {"results.tex": latex, "results.md": markdown, "preview.tex": [_DOCUMENT]}
    for name, lines in texts.items():
        with atomically(folder / name) as draft:
            draft.write_text("\n".join(lines), "utf-8")
