"""Figures of a rule table."""

import os
from itertools import product
from pathlib import Path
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
from pymoo_sparrow._files import atomically
from pymoo_sparrow._text import printable
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.plots.lettering import lettered, n_lines, width_of, wrapped
from pymoo_sparrow.plots.outcomes import MEASURES, colours_of, leading, outcomes_of
from pymoo_sparrow.rules.table import wording
from pymoo_sparrow.rules.table.wording import side_text

# In inches, for type of 9 points: a line's height, and a lower-case letter's width.
_SIZE, _LINE, _LETTER = 9, 0.16, 0.072
_NUMBER_ROOM = 15  # points between the numbers beside dots


def _rule_texts(rules: pd.DataFrame, width: int) -> list[str]:
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return [wrapped(f"{side_text(x)} \N{RIGHTWARDS ARROW} {side_text(y)}", width) for x, y in sides]


def _drawable(rules: pd.DataFrame, top: int | None = None) -> pd.DataFrame:
    """The rules that match a row, or the `top` of those."""
    rules = rules[rules["support"] > 0].reset_index(drop=True)
    if rules.empty:
        raise ValueError("there are no rules to draw")
    return rules if top is None else rules.iloc[leading(rules, _checks.whole("top", top, 1))]


def _stacked(texts: list[str], gap: float = 0.7) -> tuple[np.ndarray, float]:
    """The middles of texts that stand one under another, and their whole height, in inches."""
    heights = _LINE * (np.array(list(map(n_lines, texts))) + gap)
    return heights.cumsum() - heights / 2, float(heights.sum())


def _widest(texts: list[str]) -> float:
    return _LETTER * max(width_of(line) for text in texts for line in text.split("\n"))


def _is_wide(values: pd.Series) -> bool:
    return values.max() > 12 * values.min()


def _colours(figure: Figure, axes: Axes, rules: pd.DataFrame) -> list[Any]:
    """Each rule's, with a key: by its group or its target's value, or else by its lift."""
    if (outcomes := outcomes_of(rules)) is not None:
        colours = colours_of(outcomes)
        handles = [plt.Line2D([], [], color=one, marker="o", lw=0) for one in colours.values()]
        # A leading space keeps matplotlib from hiding a name that starts with an underscore.
        names = [f" {wrapped(name, 24)}" for name in colours]
        figure.legend(handles, names, loc="outside right upper", frameon=False, fontsize=_SIZE)
        return outcomes.map(colours).tolist()
    lift = rules["lift"]
    high = max(lift.max(), 1.01 * lift.min())
    scale = ScalarMappable((LogNorm if _is_wide(lift) else Normalize)(lift.min(), high), "viridis")
    bar = figure.colorbar(scale, ax=axes, label="lift", aspect=30, shrink=0.8)
    _plain_ticks(bar.ax.yaxis, lift, lambda value, _: f"{value:g}")
    return list(scale.to_rgba(lift.to_numpy()))


def _plain_ticks(axis: Any, values: pd.Series, spell: Any) -> None:
    if _is_wide(values):
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if values.max() < 300 * values.min() else (1,))
        )
        axis.set_minor_formatter(NullFormatter())
    axis.set_major_formatter(spell)


def _percent(share: float, _: Any = None) -> str:
    return f"{100 * share:.3g}%"


def _number_dots(axes: Axes, places: np.ndarray) -> None:
    """Each number takes the nearest spot that is clear of the other numbers and of these dots."""
    axes.figure.draw_without_rendering()  # type: ignore[union-attr]
    dots = axes.transData.transform(places) @ [1, 1j] * 72 / axes.figure.dpi
    rings = product(range(1, len(dots) + 2), np.exp(2j * np.pi * (np.arange(8) + 1) / 8))
    offsets, taken = np.array([_NUMBER_ROOM * ring * turn for ring, turn in rings]), list(dots)
    for k, (place, dot) in enumerate(zip(places, dots, strict=True), 1):
        is_clear = (abs((dot + offsets)[:, None] - taken) > 0.99 * _NUMBER_ROOM).all(axis=1)
        taken.append(dot + (offset := offsets[is_clear.argmax()]))
        line = {"arrowstyle": "-", "lw": 0.5, "shrinkA": 0, "shrinkB": 4}
        style: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "size": _SIZE}
        shift = offset.real, offset.imag
        axes.annotate(str(k), place, shift, textcoords="offset points", arrowprops=line, **style)


def plot_front(rules: pd.DataFrame, labels: int = 8) -> Figure:
    """Draw confidence against support, coloured by lift, or by the target's value or the group.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    labels
        How many rules to spell out under the figure: the first findings, or the rules of a front
        that add most hypervolume.
    """
    drawn = _drawable(rules)
    named = _drawable(rules, labels) if labels else drawn[:0]
    texts = _rule_texts(named, 85)
    middles, height = _stacked(texts, gap=0.3)
    figure, (axes, key) = plt.subplots(
        2, figsize=(9, 4.8 + height), height_ratios=(4, height + 0.01), layout="constrained"
    )
    scale = "log" if _is_wide(drawn["support"]) else "linear"
    axes.set(xscale=scale, xlabel="support", ylabel="confidence", axisbelow=True)
    colours = _colours(figure, axes, drawn)
    axes.scatter(drawn["support"], drawn["confidence"], c=colours, s=45, ec="white")
    axes.scatter(named["support"], named["confidence"], s=70, fc="none", ec="black")
    _plain_ticks(axes.xaxis, drawn["support"], _percent)
    axes.yaxis.set_major_formatter(_percent)
    axes.grid(alpha=0.25)
    axes.margins(0.09)
    key.set(ylim=(height + 0.01, 0))
    key.set_axis_off()
    for k, (text, middle) in enumerate(zip(texts, middles, strict=True), 1):
        top = middle - _LINE * n_lines(text) / 2
        key.text(0, top, str(k), va="top", weight="bold", size=_SIZE)
        key.text(0.04, top, text, va="top", size=_SIZE)
    lettered(figure)
    _number_dots(axes, named[["support", "confidence"]].to_numpy())
    return figure


def plot_parallel(rules: pd.DataFrame, top: int = 20) -> Figure:
    """Draw parallel coordinates: a line from each rule's name through its three measures.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: the first findings, or those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    texts = _rule_texts(drawn, 70)
    middles, height = _stacked(texts)
    size = 7 + _widest(texts), max(3.5, 0.8 + 1.05 * height)
    figure, axes = plt.subplots(figsize=size, layout="constrained")
    places = [1 - middles / height]
    for x, name in enumerate(MEASURES, 1):
        values, wide = drawn[name].to_numpy(), _is_wide(drawn[name])
        scaled = np.log(values) if wide else values
        places.append((scaled - scaled.min()) / (np.ptp(scaled) or 1))
        axes.axvline(x, color="0.3", lw=1)
        marks = (np.geomspace if wide else np.linspace)(values.min(), values.max(), 5)
        for y, mark in zip(np.linspace(0, 1, 5 if np.ptp(values) else 1), marks, strict=False):
            text = wording.figure(mark) if name == "lift" else _percent(mark)
            box = {"fc": "white", "ec": "none", "pad": 1}
            axes.text(x + 0.04, y, text, va="center", size=_SIZE, bbox=box)
    for line, colour in zip(np.transpose(places), _colours(figure, axes, drawn), strict=True):
        axes.plot(line, color=colour, lw=1.5)
    axes.set_yticks(places[0], texts, size=_SIZE)
    axes.set_xticks([1, 2, 3], MEASURES)
    axes.set(xlim=(0, 3.45), ylim=(-0.025, 1.025))
    axes.spines[:].set_visible(False)
    return lettered(figure)


def plot_matrix(rules: pd.DataFrame, top: int = 25) -> Figure:
    """Draw antecedents against consequents, as dots sized by confidence.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: the first findings, or those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    across, rights = pd.factorize(drawn["consequents"].map(side_text))
    order = across.argsort(kind="stable")
    down, lefts = pd.factorize(drawn["antecedents"].map(side_text).iloc[order])
    columns, rows = [wrapped(text, 45) for text in rights], [wrapped(text, 55) for text in lefts]
    (xs, width), (ys, height) = _stacked(columns, gap=1), _stacked(rows, gap=1)
    size = 3.2 + max(width, 1.5) + _widest(rows), 1.2 + max(height, 1.5) + _widest(columns)
    figure, axes = plt.subplots(figsize=size, layout="constrained")
    colours = [*map(_colours(figure, axes, drawn).__getitem__, order)]
    areas = 15 + 250 * drawn["confidence"].iloc[order]
    axes.scatter(xs[across[order]], ys[down], s=areas, c=colours, zorder=3)
    axes.set_xticks(xs, columns, rotation=90, size=_SIZE, multialignment="right")
    axes.set_yticks(ys, rows, size=_SIZE)
    axes.set(xlim=(0, width), ylim=(height, 0), xlabel="then", ylabel="if")
    axes.set_title("Area: confidence", size="medium")
    axes.grid(alpha=0.3)
    return lettered(figure)


def _around(texts: list[str]) -> tuple[np.ndarray, float]:
    """Places in inches, down an oval's right side and up its left, with room for level text."""
    half = (len(texts) + 1) // 2
    sides = [_stacked(texts[:half]), _stacked(texts[half:])]
    height = max(3.0, *(own for _, own in sides))
    ys = np.append(
        *(
            sign * (1 - 2 * mid / (own or 1))
            for sign, (mid, own) in zip((1, -1), sides, strict=True)
        )
    )
    xs = np.where(np.arange(len(texts)) < half, 2, -2) * np.sqrt(1 - 0.7 * ys**2)
    return xs + 1j * ys * height / 2, height


def plot_graph(rules: pd.DataFrame, top: int = 14) -> Figure:
    """Draw the items on an oval, and each rule as a dot that is joined to its items.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    top
        The most rules to draw: the first findings, or those that add most hypervolume.
    """
    drawn = _drawable(rules, top)
    itemsets = [x | y for x, y in zip(drawn["antecedents"], drawn["consequents"], strict=True)]
    # In order of first mention, so that a rule's items tend to be neighbours.
    items = list(dict.fromkeys(item for one in itemsets for item in sorted(one, key=natural_order)))
    texts = [wrapped(printable(item), 34) for item in items]
    spots, height = _around(texts)
    place = dict(zip(items, spots, strict=True))
    dots = np.array([np.mean([place[item] for item in one]) for one in itemsets])
    dots = 0.62 * dots.real + 0.9j * dots.imag + 0.02 * np.exp(1j * np.arange(len(dots)))
    for _ in range(60):  # push apart the dots that overlap
        apart = dots[:, None] - dots
        dots += 0.3 * (apart / (abs(apart) + 1e-9) * np.maximum(0.36 - abs(apart), 0)).sum(axis=1)

    reach = 2.2 + _widest(texts)
    figure, axes = plt.subplots(figsize=(2 * reach + 2, height + 1), layout="constrained")
    for dot, rule in zip(dots, drawn.to_dict("records"), strict=True):
        ends = [(place[item], dot, "-", "0.65") for item in rule["antecedents"]]
        ends += [(dot, place[item], "-|>", "0.15") for item in rule["consequents"]]
        for start, end, style, colour in ends:
            arrow = {"arrowstyle": style, "color": colour, "shrinkA": 5, "shrinkB": 5}
            axes.annotate(
                "", (end.real, end.imag), (start.real, start.imag), arrowprops=arrow, zorder=1
            )
    areas = 40 + 260 * drawn["confidence"]
    axes.scatter(dots.real, dots.imag, s=areas, c=_colours(figure, axes, drawn), zorder=2)
    axes.scatter(spots.real, spots.imag, s=25, color="0.15", zorder=2)
    for text, spot in zip(texts, spots, strict=True):
        side, shift = ("left", 0.1) if spot.real > 0 else ("right", -0.1)
        axes.text(spot.real + shift, spot.imag, text, size=_SIZE, ha=side, va="center")
    axes.set(xlim=(-reach, reach), ylim=(-height / 2 - 0.15, height / 2 + 0.15))
    axes.set_axis_off()
    axes.set_title("Grey lines: if. Arrows: then. Area: confidence.", size="medium")
    return lettered(figure)


_KINDS: dict[str, Any] = {"front": plot_front, "parallel": plot_parallel}
_KINDS |= {"matrix": plot_matrix, "graph": plot_graph}


def save_picture(rules: pd.DataFrame, path: str | os.PathLike[str], kind: str = "front") -> None:
    """Write one of the rule figures to a file.

    Parameters
    ----------
    rules
        A rule table. Rules that match no row are not drawn.
    path
        The file, whose ending chooses the format: .png, .svg or .pdf.
    kind
        "front", "parallel", "matrix" or "graph".
    """
    path = Path(path).expanduser()
    drawn = _KINDS[_checks.choice("kind", kind, _KINDS)](rules)
    try:
        with atomically(path) as draft:
            drawn.savefig(draft, format=path.suffix[1:], dpi=130)
    finally:
        plt.close(drawn)
