"""Figures of a rule table."""

import math
import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from pymoo_sparrow import _checks
from pymoo_sparrow._text import for_plot
from pymoo_sparrow.algorithms.thinning import most_telling
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.rules.table.wording import side_text

_COLOURS = "viridis"
_MEASURES = ["support", "confidence", "lift"]


def _label(text: Any, width: int, lines: int = 2) -> str:
    wrapped = textwrap.wrap(str(text), width, max_lines=lines, placeholder="...")
    return "\n".join(map(for_plot, wrapped))


def _rule_text(rule: Any) -> str:
    return f"{side_text(rule['antecedents'])} \N{RIGHTWARDS ARROW} {side_text(rule['consequents'])}"


def _drawable(rules: pd.DataFrame, top: int | None = None) -> pd.DataFrame:
    """The rules that match a row; or the `top`: the first findings, or those that span a front."""
    rules = rules[rules["support"] > 0]
    if rules.empty:
        raise ValueError("there are no rules to draw")
    if top is not None and rules.attrs.get("select") == "findings":
        return rules[: _checks.whole("top", top, 1)]
    if top is not None:
        rules = rules.iloc[most_telling(rules[_MEASURES].to_numpy(), _checks.whole("top", top, 1))]
    return rules.sort_values("support", ascending=False, kind="stable")


def _is_wide(values: pd.Series) -> bool:
    return values.max() > 12 * values.min()


def _lift_colours(figure: Figure, axes: Axes, lift: pd.Series) -> dict[str, Any]:
    high = max(lift.max(), 1.01 * lift.min())
    norm = LogNorm(lift.min(), high) if _is_wide(lift) else Normalize(lift.min(), high)
    bar = figure.colorbar(
        ScalarMappable(norm, _COLOURS), ax=axes, label="lift", aspect=30, shrink=0.8
    )
    _plain_ticks(bar.ax.yaxis, lift, lambda value, _: f"{value:g}")
    return {"norm": norm, "cmap": _COLOURS}


def _plain_ticks(axis: Any, values: pd.Series, spell: Any) -> None:
    if _is_wide(values):
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if values.max() < 300 * values.min() else (1,))
        )
        axis.set_minor_formatter(NullFormatter())
    axis.set_major_formatter(spell)


def _percent(share: float, _: Any = None) -> str:
    return f"{100 * share:.3g}%"


def plot_front(rules: pd.DataFrame, labels: int = 8) -> Figure:
    """Draw confidence against support, coloured by lift.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    labels
        How many rules to spell out under the figure: those that add most hypervolume.
    """
    drawn = _drawable(rules)
    named = _drawable(rules, labels) if labels else drawn[:0]
    texts = [_label(_rule_text(rule), 105) for rule in named.to_dict("records")]
    key_height = 0.19 * sum(text.count("\n") + 1 for text in texts)
    figure, (axes, key) = plt.subplots(
        2,
        figsize=(8.5, 4.6 + key_height),
        height_ratios=(4, key_height + 0.01),
        layout="constrained",
    )
    axes.set(
        xscale="log" if _is_wide(drawn["support"]) else "linear",
        xlabel="support",
        ylabel="confidence",
    )
    colours = _lift_colours(figure, axes, drawn["lift"])
    axes.scatter(
        drawn["support"], drawn["confidence"], c=drawn["lift"], s=45, ec="white", **colours
    )
    _plain_ticks(axes.xaxis, drawn["support"], _percent)
    axes.yaxis.set_major_formatter(_percent)
    axes.grid(alpha=0.25)
    axes.margins(0.07)
    axes.set_axisbelow(True)
    key.set_axis_off()
    line = 0.0
    for k, (text, rule) in enumerate(zip(texts, named.to_dict("records"), strict=True), 1):
        place = rule["support"], rule["confidence"]
        axes.scatter(*place, s=70, fc="none", ec="black")
        axes.annotate(
            str(k), place, (5, 5 if k % 2 else -12), textcoords="offset points", weight="bold"
        )
        key.text(0, 1 - line, str(k), va="top", weight="bold", size=9)
        key.text(0.03, 1 - line, text, va="top", size=9)
        line += 0.19 * (text.count("\n") + 1) / key_height
    return figure


def plot_parallel(rules: pd.DataFrame, top: int = 20) -> Figure:
    """Draw parallel coordinates: a line from each rule's name through its three measures.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    figure, axes = plt.subplots(figsize=(11, max(3.5, 1 + 0.36 * len(drawn))), layout="constrained")
    places = [np.linspace(1, 0, len(drawn))]
    for x, name in enumerate(_MEASURES, 1):
        values, wide = drawn[name].to_numpy(), _is_wide(drawn[name])
        scaled = np.log(values) if wide else values
        places.append((scaled - scaled.min()) / (np.ptp(scaled) or 1))
        axes.axvline(x, color="0.3", lw=1)
        marks = (np.geomspace if wide else np.linspace)(values.min(), values.max(), 5)
        for y, mark in zip(np.linspace(0, 1, 5 if np.ptp(values) else 1), marks, strict=False):
            text = f"{mark:.3g}" if name == "lift" else _percent(mark)
            axes.text(
                x + 0.04, y, text, va="center", size=9, bbox={"fc": "white", "ec": "none", "pad": 1}
            )
    colours = _lift_colours(figure, axes, drawn["lift"])
    for line, lift in zip(np.transpose(places), drawn["lift"], strict=True):
        axes.plot(line, color=plt.get_cmap(_COLOURS)(colours["norm"](lift)), lw=1.5)
    axes.set_yticks(
        places[0], [_label(_rule_text(rule), 70) for rule in drawn.to_dict("records")], size=8
    )
    axes.set_xticks([1, 2, 3], _MEASURES)
    axes.set_xlim(0, 3.35)
    axes.spines[:].set_visible(False)
    return figure


def plot_matrix(rules: pd.DataFrame, top: int = 25) -> Figure:
    """Draw antecedents against consequents, as dots sized by confidence and coloured by lift.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    across, rights = pd.factorize(drawn["consequents"].map(side_text))
    drawn, across = drawn.iloc[across.argsort(kind="stable")], np.sort(across)
    down, lefts = pd.factorize(drawn["antecedents"].map(side_text))
    size = (6.5 + 0.42 * len(rights), 3 + 0.33 * len(lefts))
    figure, axes = plt.subplots(figsize=size, layout="constrained")
    colours = _lift_colours(figure, axes, drawn["lift"])
    axes.scatter(
        across, down, s=15 + 250 * drawn["confidence"], c=drawn["lift"], zorder=3, **colours
    )
    axes.set_xticks(range(len(rights)), [_label(text, 36) for text in rights], rotation=90, size=8)
    axes.set_yticks(range(len(lefts)), [_label(text, 55) for text in lefts], size=8)
    axes.set(
        xlim=(-0.6, len(rights) - 0.4), ylim=(len(lefts) - 0.4, -0.6), xlabel="then", ylabel="if"
    )
    axes.set_title("Area: confidence", size="medium")
    axes.grid(alpha=0.3)
    return figure


def plot_graph(rules: pd.DataFrame, top: int = 14) -> Figure:
    """Draw the items on a circle, and each rule as a dot that is joined to its items.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    itemsets = [
        left | right for left, right in zip(drawn["antecedents"], drawn["consequents"], strict=True)
    ]
    # In order of first mention, so that a rule's items tend to be neighbours.
    items = list(dict.fromkeys(item for one in itemsets for item in sorted(one, key=natural_order)))
    turns = np.exp(2j * math.pi * (np.arange(len(items)) + 0.25) / len(items))
    place = dict(zip(items, turns, strict=True))
    dots = 0.8 * np.array([np.mean([place[item] for item in one]) for one in itemsets])
    dots += 0.01 * np.exp(1j * np.arange(len(dots)))
    for _ in range(60):  # push apart the dots that overlap
        apart = dots[:, None] - dots
        dots += 0.3 * (apart / (abs(apart) + 1e-9) * np.maximum(0.17 - abs(apart), 0)).sum(axis=1)

    figure, axes = plt.subplots(figsize=(11, 8), layout="constrained")
    for dot, rule in zip(dots, drawn.to_dict("records"), strict=True):
        ends = [(place[item], dot, "-", "0.65") for item in rule["antecedents"]]
        ends += [(dot, place[item], "-|>", "0.15") for item in rule["consequents"]]
        for start, end, style, colour in ends:
            arrow = {"arrowstyle": style, "color": colour, "shrinkA": 5, "shrinkB": 5}
            axes.annotate(
                "", (end.real, end.imag), (start.real, start.imag), arrowprops=arrow, zorder=1
            )
    colours = _lift_colours(figure, axes, drawn["lift"])
    axes.scatter(
        dots.real, dots.imag, s=40 + 260 * drawn["confidence"], c=drawn["lift"], zorder=2, **colours
    )
    axes.scatter(turns.real, turns.imag, s=25, color="0.15", zorder=2)
    for item, turn in place.items():
        right = turn.real >= 0
        tilt = 0.6 * math.degrees(math.asin(turn.imag)) * (1 if right else -1)
        align: dict[str, Any] = {
            "ha": "left" if right else "right",
            "va": "center",
            "rotation_mode": "anchor",
        }
        axes.text(
            1.05 * turn.real, 1.05 * turn.imag, _label(item, 26), size=9, rotation=tilt, **align
        )
    axes.set(xlim=(-1.75, 1.75), ylim=(-1.5, 1.5), aspect="equal")
    axes.set_axis_off()
    axes.set_title("Grey lines: if. Arrows: then. Area: confidence.", size="medium")
    return figure
