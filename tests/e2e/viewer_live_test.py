"""What only the live viewer does: it loads on demand, and it lists and compares runs."""

import pytest
from selenium.webdriver import Keys

from tests.support.browser import chromium
from tests.support.modules import ADD_ZERO, equal_constants
from tests.support.programs import EXAMPLES, running_server
from tests.support.viewer import DESKTOP, PHONE, Page, live_viewer

# Keeps the answer for one part from the page, until release() is called.
HOLD_BACK = """
const [name, fetchNow] = [encodeURIComponent(arguments[0]), fetch];
const released = new Promise((resolve) => { window.release = resolve; });
window.fetch = async (url) => {
  if (url.endsWith(name)) {
    document.body.classList.add('held');
    await released;
  }
  return fetchNow(url);
};
"""

BOTH_WIDTHS = pytest.mark.parametrize("page", [DESKTOP, PHONE], indirect=True)


@pytest.fixture(scope="module")
def driver():
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(request, driver):
    yield Page(driver, getattr(request, "param", DESKTOP))
    assert driver.get_log("browser") == []


@pytest.fixture(scope="module")
def live(server):
    with live_viewer(server) as url:
        yield url


@pytest.fixture(scope="module")
def builds():
    """The address for a server with two builds of two files, after many other runs."""
    with running_server() as server, live_viewer(server) as url:
        for _ in range(50):
            server.canon("opt", "--canonicalize", stdin=ADD_ZERO, check=True)
        for label, options in (("old", ""), ("new", "=disable-patterns=RemoveStaticCondition")):
            for name in ("simplify.mlir", "narrow.mlir"):
                server.canon("opt", f"--canonicalize{options}", f"--label=build={label}", EXAMPLES / name, check=True)
        yield url


def files(page):
    return [path.split("/")[-1] for path in page.texts(".runs .path")]


@BOTH_WIDTHS
def test_lists_filters_and_opens_runs(page, builds):
    page.load(builds)
    assert len(files(page)) == 50 and page.lost_controls() == []
    page.click("button", "Show older runs")
    assert files(page) == ["narrow.mlir", "simplify.mlir"] * 2 + ["<stdin>"] * 50
    assert "Show older runs" not in page.texts("button")
    page.click(".runs a", "build=old")
    assert files(page) == ["narrow.mlir", "simplify.mlir"]
    page.enter("[name=file]", "simplify.mlir" + Keys.ENTER)
    assert files(page) == ["simplify.mlir"]
    page.click(".runs .path")
    assert page.rows("steps", ".name")[0] == "RemoveStaticCondition"
    page.travel(-1)
    assert files(page) == ["simplify.mlir"]


@BOTH_WIDTHS
def test_compares_two_runs(page, builds):
    page.load(f"{builds}#file=simplify.mlir")
    page.click(".runs tr:first-child input")
    page.click(".runs tr:last-child input")
    page.click("button", "Compare two runs")
    assert page.texts(".page h2") == ["The inputs are the same, and the outputs differ", "They part ways after 0 steps"]
    assert "RemoveStaticCondition 1 0" in page.texts(".figures tr")
    assert "+ %true = arith.constant true" in page.texts("#outputs .added")
    assert page.lost_controls() == []
    page.click("#parting a")
    assert page.text("#details-panel h2").startswith("Step 1: pattern RemoveStaticCondition")


@BOTH_WIDTHS
def test_compares_two_builds(page, builds):
    page.load(builds)
    page.enter("[name=base]", "build=old")
    page.enter("[name=new]", "build=new" + Keys.ENTER)
    assert page.texts(".page h2")[0] == "1 file differs; the builds have 2 in common"
    assert (files(page), page.texts(".files code")) == (["simplify.mlir"], ["RemoveStaticCondition"])
    assert "RemoveStaticCondition 1 0" in page.texts(".figures tr")
    assert page.lost_controls() == []
    page.click(".files [data-side=base] a")
    assert page.text("#details-panel h2").startswith("Step 1: pattern RemoveStaticCondition")


def test_loads_only_what_is_shown(page, server):
    run = server.json("opt", "--canonicalize", stdin=equal_constants(5000))["runId"]
    with live_viewer(server, run) as url:
        page.load(url)
        assert sorted(page.fetched()) == ["input/0", "ops/0", "output/0", "run", "steps/0"]
        page.enter("#input-panel .go-to", "5500" + Keys.ENTER)
        assert page.fetched()[5:] == ["input/5"]


def test_a_late_answer_does_not_overwrite_a_newer_pick(page, server, live):
    run = server.json("opt", "--canonicalize", EXAMPLES / "simplify.mlir")["runId"]
    page.load(f"{live}#run={run}&view=ir")
    page.run(HOLD_BACK, "ir/1")
    page.click("#steps .row", "RemoveStaticCondition", settle=False)
    page.settle("body:not(.held)")
    assert page.text("#ir-panel .caption") == "Loading the IR…"
    page.click("#steps .row", "AddIAddConstant", settle=False)
    page.settle("#ir .rows:empty")
    page.run("release()")
    page.settle()
    assert "ir/1" in page.fetched()
    assert page.text("#ir-panel .caption") == "After step 3, in pass 1, canonicalize"


def test_a_link_to_the_last_run_becomes_one_that_lasts(page, server, live):
    run = server.json("opt", "--canonicalize", stdin=ADD_ZERO)["runId"]
    page.load(f"{live}#run=last&step=1")
    assert page.driver.current_url == f"{live}#run={run}&step=1"


def test_shows_why_a_request_failed(page, server, live):
    page.load(f"{live}#run=0123456789abcdef")
    assert page.text(".page .note") in server.canon("trace", "show", "0123456789abcdef").stderr.decode()
    assert ["404" in each["message"] for each in page.driver.get_log("browser")] == [True]
