"""Figures of rules."""

import os
from itertools import combinations

import matplotlib.pyplot as plt
import pytest
from matplotlib.font_manager import findSystemFonts

from pymoo_sparrow import mine_rules, plots, score_rules
from tests.samples import ODD

pytestmark = pytest.mark.parametrize(
    "draw", [plots.plot_front, plots.plot_parallel, plots.plot_matrix, plots.plot_graph]
)


@pytest.fixture(scope="module")
def rules():
    return mine_rules(ODD * 30, per_consequent=True)


def drawn_text(figure):
    figure.canvas.draw()  # raises if "$a_1^$" is taken for mathematics
    plt.close(figure)
    return "\n".join(text.get_text() for text in figure.findobj(plt.Text))


def test_figures_draw_users_text_as_text(rules, draw):
    odd = rules[rules["antecedents"].map(lambda side: bool(side & {"$a_1^$", "[red]\x1b[2J"}))]
    for drawn in (odd[odd["consequents"] == {"$a_1^$"}][:1], odd):
        text = drawn_text(draw(drawn))
        assert r"\$a_1^\$" in text and r"[red]\x1b[2J" in text
    text = drawn_text(draw(rules))
    assert "\x1b" not in text and text.count("$") == text.count(r"\$")


def test_no_rules_are_an_error(rules, draw):
    with pytest.raises(ValueError, match="no rules to draw"):
        draw(rules[:0])


def boxes_of(figure):
    """Of the users' texts, which are in capitals."""
    figure.canvas.draw()
    plt.close(figure)
    own = [text for text in figure.findobj(plt.Text) if "SPOTTY" in text.get_text()]
    return [(text, text.get_window_extent()) for text in own if text.get_visible()]


def test_long_names_are_whole_and_clear_of_each_other(draw):
    names = [
        f"SET OF {k} RED SPOTTY PAPER CUPS WITH WHITE HANGING HEART SPOTTY LIDS" for k in range(60)
    ]
    baskets = [names[k : k + 3] for k in range(0, 60, 3) for _ in range(10 + k)]
    typed = [(set(names[k : k + 2]), {names[k + 2]}) for k in range(0, 60, 3)]
    figure = draw(score_rules(typed, baskets))
    texts, boxes = zip(*boxes_of(figure), strict=True)
    words = " ".join(text.get_text() for text in texts).split()
    assert words.count("SET") == words.count("LIDS") >= 24
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.get_points())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_targets_values_have_colours_of_their_own(draw):
    figure = draw(mine_rules([["a", "x"], ["b", "y"], ["c"]] * 30, target=["x", "y"]))
    (legend,) = figure.legends
    plt.close(figure)
    assert sorted(text.get_text().strip() for text in legend.texts) == ["x", "y"]
    assert len({handle.get_color() for handle in legend.legend_handles}) == 2


@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_and_japanese_are_drawn_in_an_installed_font(draw):
    if not any("CJK" in path for path in findSystemFonts()):
        assert not os.environ.get("CI"), "CI must have a font for them"
        pytest.skip("needs a font such as Noto Sans CJK")
    assert "おにぎり" in drawn_text(draw(mine_rules([["绿茶", "おにぎり"], ["水"]] * 30)))
