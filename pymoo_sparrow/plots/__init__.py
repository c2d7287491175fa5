"""Figures of rules and of studies. Each function returns a matplotlib `Figure`."""

from pymoo_sparrow.plots.report import save_picture, save_report
from pymoo_sparrow.plots.rules import plot_front, plot_graph, plot_matrix, plot_parallel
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
    "save_picture",
    "save_report",
]
