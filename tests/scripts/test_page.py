"""The page's controls, in a real browser that has no network."""

import csv
import shutil

import made_up
import pytest
from conftest import BUILD, run, succeeds, wait_until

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
    find('button[value="none"]', figure)[0].click()
    boxes["tree/shm"].click()
    assert before - shown() == {"counter", "x<b>", "core-to-core latency"}

    table = find("table")[0]
    orders = []
    for _ in range(2):
        find("th button", table)[2].click()
        orders.append([cell.text for cell in find("td:nth-child(3)", table)])
    assert orders == [["1,200", "3,000", "10,000"], ["10,000", "3,000", "1,200"]]
    assert window.get_log("browser") == []


def test_a_lone_copy_gives_its_figures_and_tables_and_fits_a_phone_and_paper(browser, tmp_path):
    window, _ = browser
    results = made_up.write_two_sockets(tmp_path / "node", [2, 128])
    succeeds(run(BUILD / "barrier-plot", results, "-a", "all", "-o", tmp_path / "plots"))
    figure = (tmp_path / "plots/ranking.pdf").read_bytes()
    lone, saved = (
        shutil.move(tmp_path / "plots/index.html", tmp_path / "a.html"),
        tmp_path / "saved",
    )
    shutil.rmtree(tmp_path / "plots")
    window.execute_cdp_cmd(
        "Page.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(saved)}
    )
    window.get(lone.as_uri())
    for name, at in (("ranking.pdf", 0), ("table.csv", 1)):
        window.find_elements("css selector", f'a[download="{name}"]')[at].click()
        wait_until(lambda: (saved / name).exists() and (saved / name).stat().st_size)
    assert (saved / "ranking.pdf").read_bytes() == figure
    row = next(csv.DictReader((saved / "table.csv").open()))
    assert float(row["ci_ns_low"]) < float(row["median_ns"]) < float(row["ci_ns_high"])

    def narrow_to(width):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        window.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    narrow_to(390)
    corner = """const box = document.querySelectorAll('.rows')[1];
        box.scrollIntoView(); box.scrollTo(300, 200);
        const frame = box.getBoundingClientRect();
        const name = box.querySelector('th.name').getBoundingClientRect();
        const cell = box.querySelector('td.name').getBoundingClientRect();
        const gaps = [cell.x - frame.x, name.y - frame.y];
        return [box.scrollLeft > 0, box.scrollTop > 0, ...gaps.map(gap => Math.abs(gap) < 2)];"""
    assert window.execute_script(corner) == [True] * 4
    assert window.execute_script("return document.documentElement.scrollWidth") <= 390

    narrow_to(700)  # A4 within its margins.
    window.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    parts = window.find_elements("css selector", "table, svg")
    assert max(part.rect["x"] + part.rect["width"] for part in parts) <= 700
