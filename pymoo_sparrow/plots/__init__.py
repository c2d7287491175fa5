"""The report on rules, and figures of rules and studies. Each `plot_` gives a matplotlib figure."""

from pymoo_sparrow.plots.comparisons.finals import plot_boxes, plot_critical_difference
from pymoo_sparrow.plots.comparisons.fronts import (
    plot_attainment,
    plot_attainment_difference,
    plot_fronts,
)
from pymoo_sparrow.plots.comparisons.progress import plot_convergence, plot_ecdf
from pymoo_sparrow.plots.comparisons.section import save_results
from pymoo_sparrow.plots.page import report, save_report
from pymoo_sparrow.plots.rules import (
    plot_front,
    plot_graph,
    plot_matrix,
    plot_parallel,
    save_picture,
)

__all__ = [
    "plot_attainment",
    "plot_attainment_difference",
    "plot_boxes",
    "plot_convergence",
    "plot_critical_difference",
    "plot_ecdf",
    "plot_front",
    "plot_fronts",
    "plot_graph",
    "plot_matrix",
    "plot_parallel",
    "report",
    "save_picture",
    "save_report",
    "save_results",
]
