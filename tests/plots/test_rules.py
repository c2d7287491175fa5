"""Figures of rules."""

import matplotlib.pyplot as plt
import pytest

from pymoo_sparrow import mine_rules, plots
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
