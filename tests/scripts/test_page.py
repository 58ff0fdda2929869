"""The page's controls, in a real browser that has no network."""

import shutil

import made_up
import pytest
from conftest import BUILD, run, succeeds

LABEL = "</script></svg><img src=x onerror=alert(1)>'\""


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver", reason="needs selenium")
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs chromedriver")
    options = webdriver.ChromeOptions()
    # As root it has no sandbox.
    for word in ("--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"):
        options.add_argument(word)
    with webdriver.Chrome(
        service=webdriver.chrome.service.Service(driver), options=options
    ) as found:
        found.set_window_size(1200, 1200)
        yield found, webdriver.ActionChains


def test_a_reader_hides_a_series_reads_a_point_and_sorts_a_table(browser, tmp_path):
    window, actions = browser
    times = {"tree": (900, 1200), "counter": (80, 3000), "x<b>": (5000, 10_000)}
    cases = [
        made_up.case(name, ns, ranks=ranks, ci_ns=None)
        for name, pair in times.items()
        for ranks, ns in zip((2, 4), pair)
    ]
    path = made_up.write(tmp_path / "run.json", cases, LABEL)
    succeeds(run(BUILD / "barrier-plot", path, "--title", LABEL, "-o", tmp_path))
    window.get((tmp_path / "index.html").as_uri())

    def find(selector, within=window):
        return within.find_elements("css selector", selector)

    assert find("h1")[0].text == LABEL and not find("img, b")
    figure = find("figure")[0]
    boxes = {label.text: find("input", label)[0] for label in find("label", figure)}
    parts = find(f'[data-series="{boxes["counter/shm"].get_attribute("value")}"]', figure)
    marker = next(markers for part in parts if len(markers := find("use", part)) == 2)[1]
    reading = find("#reading")[0]
    actions(window).move_to_element(marker).perform()
    assert reading.text == "counter/shm, 4 ranks: 3,000 ns"

    def shown():
        return {text.text for text in find("svg text", figure) if text.is_displayed()}

    before = shown()
    boxes["counter/shm"].send_keys(" ")
    actions(window).move_by_offset(1, 0).perform()
    assert before - shown() == {"counter"} and not reading.is_displayed()
    assert not any(part.is_displayed() for part in parts)
    boxes["counter/shm"].click()
    assert shown() == before

    table = find("table")[0]
    orders = []
    for _ in range(2):
        find("th button", table)[2].click()
        orders.append([cell.text for cell in find("td:nth-child(3)", table)])
    assert orders == [["1,200", "3,000", "10,000"], ["10,000", "3,000", "1,200"]]
    assert window.get_log("browser") == []
