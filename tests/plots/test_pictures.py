"""Pictures of rules, as files."""

import matplotlib.pyplot as plt
import pytest

from pymoo_sparrow import mine_rules, plots


def test_a_picture_is_saved_under_a_plain_name_and_a_refusal_leaves_nothing(tmp_path):
    rules, open_before = mine_rules([["tea", "jam"]] * 30 + [["bun"]] * 50), plt.get_fignums()
    plots.save_picture(rules, str(tmp_path / "p.PNG"))
    assert (tmp_path / "p.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(ValueError, match="kind must be one of 'front'"):
        plots.save_picture(rules, tmp_path / "q.png", "bars")
    with pytest.raises(ValueError, match="not supported"):
        plots.save_picture(rules, tmp_path / "q")
    assert len(list(tmp_path.iterdir())) == 1 and plt.get_fignums() == open_before
