"""The report on rules, and figures of rules and studies. Each `plot_` gives a matplotlib figure."""

from pymoo_sparrow.plots.page import report, save_report
from pymoo_sparrow.plots.rules import (
    plot_front,
    plot_graph,
    plot_matrix,
    plot_parallel,
    save_picture,
)
from pymoo_sparrow.plots.studies import (
    plot_boxes,
    plot_convergence,
    plot_critical_difference,
    plot_fronts,
)

__all__ = [
    "plot_boxes",
    "plot_convergence",
    "plot_critical_difference",
    "plot_front",
    "plot_fronts",
    "plot_graph",
    "plot_matrix",
    "plot_parallel",
    "report",
    "save_picture",
    "save_report",
]
