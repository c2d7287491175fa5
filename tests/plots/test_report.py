"""The HTML report, in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By

from pymoo_sparrow import mine_rules
from pymoo_sparrow.plots import save_report
from tests.samples import MARKUP, linked_table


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


def show(browser, rules, tmp_path):
    save_report(rules, tmp_path / "report.html")
    browser.get((tmp_path / "report.html").as_uri())
    assert browser.get_log("browser") == []
    return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)


def test_the_table_sorts_and_searches_and_the_front_answers(browser, tmp_path):
    rules = mine_rules(linked_table(0).assign(id=range(400)))
    find = show(browser, rules, tmp_path)
    assert len(find("circle")) == len(find("#rules tr")) == len(rules)
    assert "Left out as identifiers: id." in find("ul")[0].text
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0

    for descending in (True, False):
        next(heading for heading in find("th") if heading.text.startswith("lift")).click()
        lifts = [float(cell.text) for cell in find("#rules td:nth-child(5)")]
        assert lifts == sorted(lifts, reverse=descending)

    webdriver.ActionChains(browser).move_to_element(find("circle")[-1]).perform()
    assert find("#pointed")[0].text == find("tr.chosen .words")[0].text
    assert find("#pointed")[0].text.startswith("Of the rows with")

    find("#search")[0].send_keys("KIND=P")
    expected = sum(
        "kind=p" in x | y for x, y in zip(rules["antecedents"], rules["consequents"], strict=True)
    )
    assert 0 < sum(row.is_displayed() for row in find("#rules tr")) == expected < len(rules)


def test_markup_stays_text(browser, tmp_path):
    find = show(browser, mine_rules([MARKUP[:2], MARKUP[2:4]] * 30), tmp_path)
    assert {item.text for item in find(".item")} == set(MARKUP[:4])
    assert browser.title == "Association rules" and not find("b")


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
def test_an_empty_report_says_why(browser, tmp_path):
    assert (
        "no row holds two items"
        in show(browser, mine_rules([["a"], ["b"]]), tmp_path)("body")[0].text
    )
