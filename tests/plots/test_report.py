"""The HTML report, in a real browser."""

import csv
import os
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from pymoo_sparrow import contrast_rules, load_rules, mine_rules, plots, score_rules
from tests.plain import pairs
from tests.rules.questions.test_contrasts import shop
from tests.rules.questions.test_targets import houses
from tests.samples import MARKUP

DOTS = r"""return [...document.querySelectorAll(".dot")].map((dot) => [
    ...["cx", "cy", "r"].map((name) => +dot.firstChild.getAttribute(name)),
    parseInt(dot.ariaLabel.match(/^\d+ rules/)) || 1,
])"""


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1200,1000"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture(params=[(1200, 900), (375, 700)], ids=["desktop", "phone"])
def show(browser, tmp_path, request):
    width, height = request.param
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def opened(rules):
        plots.save_report(rules, tmp_path / "report.html")
        browser.get((tmp_path / "report.html").as_uri())
        fits = "const page = document.documentElement; return page.scrollWidth <= page.clientWidth"
        assert browser.execute_script(fits)
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    yield opened
    assert browser.get_log("browser") == []


def passengers():
    rng = np.random.default_rng(0)
    sex, deck = rng.choice(["male", "female"], 3000), rng.choice(["top", "middle", "low"], 3000)
    odds = np.column_stack(
        (1 + 4 * (sex == "female"), 1 + 4 * (deck == "low"), 1 + 4 * (sex == "male"))
    )
    fate = [rng.choice(["saved", "lost", "unknown"], p=own / own.sum()) for own in odds]
    return pd.DataFrame({"sex": sex, "deck": deck, "fate": fate, "cabin": rng.random(3000)})


@pytest.fixture(scope="module")
def fates():
    return mine_rules(passengers(), target="fate", ignore="cabin", min_confidence=0.25)


@pytest.fixture(scope="module")
def thousands():
    rng = np.random.default_rng(0)
    baskets = [[f"item {k}" for k in rng.choice(60, 12)] for _ in range(300)]
    typed = [({f"item {x}"}, {f"item {y}"}) for x in range(60) for y in range(60) if x != y]
    return score_rules(typed, baskets)


def texts(nodes):
    return [node.text for node in nodes]


def is_in_view(browser, node):
    script = "const { top, bottom } = arguments[0].getBoundingClientRect(); return [top, bottom]"
    top, bottom = browser.execute_script(script, node)
    height = browser.execute_script("return innerHeight")
    return top >= 0 and bottom <= height


def test_it_opens_with_findings_in_words_by_the_targets_values(browser, show, fates):
    find, frame = show(fates), passengers()
    assert sorted(texts(find("h3"))) == ["fate is lost", "fate is saved", "fate is unknown"]
    assert len({heading.value_of_css_property("color") for heading in find("h3")}) == 3
    saved = frame["fate"] == "saved"
    shares = saved[frame["sex"] == "female"].mean(), saved.mean()
    expected = "fate is saved in {:.0%} of rows where sex is female, against {:.0%} of all rows."
    assert expected.format(*shares) in texts(find(".sentence"))
    assert all(texts(find("th small"))) and is_in_view(browser, find(".sentence")[0])
    page = find("body")[0].text
    assert "Left out as asked: cabin." in page and "right at least 25% of the time" in page
    assert not re.search(r"\w_\w|alpha|antecedent|consequent|None|=True|=False", page)
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_it_claims_only_what_is_so(show, tmp_path):
    (tmp_path / "d.csv").write_text("tea,jam,bun\n" + "1,1,0\n0,0,1\n" * 40)
    tested = show(mine_rules(tmp_path / "d.csv"))("body")[0].text
    assert "passed a test" in tested and "in d.csv" in tested and "says otherwise" not in tested
    untested = show(mine_rules(tmp_path / "d.csv", alpha=None))("body")[0].text
    assert "not tested" in untested and not re.search("passed|proven|inding", untested)
    weighed = show(mine_rules(tmp_path / "d.csv", weights=np.arange(80)))("body")[0].text
    assert "(by weight)" in weighed and "share of all baskets" not in weighed


def test_means_and_contrasts_have_their_own_words(show):
    find = show(mine_rules(houses(0), target="price"))
    assert sorted(texts(find("h3"))) == ["Higher price", "Lower price"]
    assert re.fullmatch(
        r"price averages \S+ where .*, against \S+ elsewhere.", find(".sentence")[0].text
    )
    find = show(contrast_rules(shop(0), by="region", ignore="day"))
    assert re.fullmatch(
        r"For region north, \d+% of baskets .* elsewhere.", find(".sentence")[0].text
    )


def test_filters_by_word_item_and_measure(show, fates):
    find = show(fates)
    items = fates["antecedents"].combine(fates["consequents"], frozenset.union)

    def assert_shown(wanted):
        assert 0 < sum(wanted) == len(find("#rules tr")) < len(fates)
        assert find("#shown")[0].text == f"{sum(wanted)} of {len(fates)} rules"
        find("#clear")[0].click()

    find("#search")[0].send_keys("MALE")
    assert_shown(["sex=male" in own for own in items])
    Select(find("#item")[0]).select_by_visible_text("deck")
    assert_shown([any(item.startswith("deck") for item in own) for own in items])
    find("[data-figure=confidence]")[0].send_keys(str(100 * fates["confidence"].mean()))
    assert_shown(fates["confidence"] >= fates["confidence"].mean())
    for descending in (True, False):
        find("th button")[-1].click()
        lifts = list(map(float, texts(find("#rules td:last-child"))))
        assert lifts == sorted(lifts, reverse=descending)


def test_rows_dots_and_the_map_lead_to_each_other(browser, show, fates):
    find = show(fates)
    find(".locate")[-1].click()
    (dot,), words = find(".dot.chosen"), find(".words")[-1].text
    assert is_in_view(browser, dot) and find("#pointed")[0].text == words
    assert "fate" in {name.get_attribute("data-key") for name in find("#map a.chosen")}
    assert find("#map path.chosen")
    dot.click()
    assert words in texts(find(".words")) and is_in_view(browser, find("#shown, tr.chosen")[-1])
    find("#map a[data-key=deck]")[0].click()
    assert all("deck" in text for text in texts(find(".words")))
    find("#findings a")[0].click()
    assert find("tr.chosen .words")[0].text == find(".sentence")[0].text


def test_the_keyboard_reaches_the_chart_and_the_rules(browser, show, fates):
    find = show(fates)
    find("#map a")[-1].send_keys(Keys.TAB)
    assert browser.switch_to.active_element == find(".dot")[0]
    webdriver.ActionChains(browser).send_keys(Keys.ARROW_RIGHT).perform()
    assert browser.switch_to.active_element == find(".dot.chosen")[0] == find(".dot")[1]
    webdriver.ActionChains(browser).send_keys(Keys.ENTER).perform()
    assert browser.switch_to.active_element in find("#listing .locate, #shown")


def test_thousands_of_rules_are_paged_and_no_dot_hides_another(browser, show, thousands):
    find = show(thousands)
    assert len(find("#rules tr")) == 100
    dots = np.array(browser.execute_script(DOTS))
    apart = np.hypot(*(dots[:, None, :2] - dots[:, :2]).T) + 99 * np.eye(len(dots))
    assert (apart >= dots[:, 2, None] + dots[:, 2]).all()
    assert dots[:, 3].sum() == (thousands["support"] > 0).sum()
    find(".dot")[dots[:, 3].argmax()].click()
    assert find("#shown")[0].text == f"{dots[:, 3].max():,.0f} of 3,540 rules"
    find("#chips button")[0].click()
    find("#more")[0].click()
    assert len(find("#rules tr")) == 600


def test_print_has_every_shown_rule_and_no_controls(browser, show, thousands):
    find = show(thousands[:250])
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    shown = (
        len(find("#rules tr")),
        find("#search")[0].is_displayed(),
        find("#chart")[0].is_displayed(),
    )
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})
    assert shown == (250, False, True)


def test_without_javascript_the_findings_and_rules_show(browser, show, fates):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    try:
        find = show(fates)
        assert all(texts(find(".sentence"))) and find("#map")[0].is_displayed()
        assert len(list(filter(None, texts(find(".words"))))) == len(fates)
        assert not find("#search")[0].is_displayed()
    finally:
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})


def test_markup_stays_text_on_the_page_and_in_what_is_saved_or_copied(browser, show, tmp_path):
    frame = pd.DataFrame({"=A1": MARKUP[:2] * 40, "<i>": MARKUP[2:4] * 40})
    rules = mine_rules(frame, target=["=A1", "<i>"], select="front")
    find = show(rules)
    assert f"<i>={MARKUP[3]}" in texts(find(".item")) and not find("i, .item b")
    assert browser.title.startswith("What goes with")
    find("#search")[0].send_keys("=1+2")
    wanted = rules[[any("=1+2" in item for item in x | y) for x, y in pairs(rules)]]
    browser.execute_cdp_cmd(
        "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)}
    )
    find("#save")[0].click()
    WebDriverWait(browser, 30).until(lambda _: (tmp_path / "rules.csv").exists())
    pd.testing.assert_frame_equal(load_rules(tmp_path / "rules.csv"), wanted.reset_index(drop=True))
    cells = list(csv.reader((tmp_path / "rules.csv").read_text("utf-8-sig").splitlines()))
    find("#copy")[0].click()
    browser.execute_script("document.body.append(document.createElement('textarea'))")
    find("textarea")[0].send_keys(Keys.CONTROL, "v")
    pasted = [line.split("\t") for line in find("textarea")[0].get_attribute("value").splitlines()]
    assert len(pasted) == len(cells) == len(wanted) + 1
    assert any(row[0].startswith("'=A1") for row in pasted)
    assert not any(cell.startswith("=") for row in cells + pasted for cell in row)


def test_a_notebook_shows_the_same_page(browser, fates, tmp_path):
    cell = plots.report(fates)._repr_html_()
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{cell}", "utf-8")
    browser.get((tmp_path / "notebook.html").as_uri())
    browser.switch_to.frame(0)
    shown = browser.find_element(By.ID, "shown").text
    browser.switch_to.default_content()
    assert shown == f"{len(fates)} of {len(fates)} rules"


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
def test_an_empty_report_says_why(show):
    assert "no row holds two items" in show(mine_rules([["a"], ["b"]]))("body")[0].text
