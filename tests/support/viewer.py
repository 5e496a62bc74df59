"""Uses the viewer in a browser as a person would: with real clicks and keys, and only on what is in view."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import parse_qs, urlsplit

from selenium import webdriver
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from tests.support.programs import Server

DESKTOP, TABLET, PHONE = 1500, 640, 390

# The page is busy while it waits for a part. Scrolling and resizing take effect only with the next frame.
SETTLE = """
const check = () => requestAnimationFrame(() => setTimeout(
    () => (document.querySelector(arguments[0]) ? check() : arguments[1]())));
check();
"""

# The elements that are displayed, without the rows that a list keeps outside its view.
SHOWN = """
const shown = [...document.querySelectorAll(arguments[0])].filter((each) => {
  const list = each.parentElement.closest('.list')?.getBoundingClientRect();
  const {top, bottom} = each.getBoundingClientRect();
  return each.checkVisibility() && (!list || (top >= list.top - 1 && bottom <= list.bottom + 1));
});
const textOf = (each) => each.innerText.replace(/\\s+/g, ' ').trim();
"""

# Scrolls a piece of text into view, and returns its middle.
LOCATE = SHOWN + """
const element = shown.find((each) => each.textContent.includes(arguments[1]));
if (!element) throw new Error(`no ${arguments[0]} with "${arguments[1]}" in view`);
const list = element.closest('.list');
if (!list) element.scrollIntoView({block: 'nearest'});
const range = document.createRange();
const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
let offset = element.textContent.indexOf(arguments[1]);
while (arguments[1] && walker.nextNode() && offset >= walker.currentNode.length) offset -= walker.currentNode.length;
if (arguments[1] && list?.matches('.code')) {
  range.setStart(walker.currentNode, offset);
  range.setEnd(walker.currentNode, offset + 1);
  list.scrollLeft += range.getBoundingClientRect().left - list.getBoundingClientRect().left - list.clientWidth / 2;
}
const {x, y, width, height} = (range.collapsed ? element : range).getClientRects()[0];
// Chromium starts no selection from between two pixels in the middle of a character.
return [x + Math.min(width / 2, 100), y + height / 2].map(Math.round);
"""

# A person may scroll up and down for an element, but should not have to scroll sideways.
UNCOVERED = """
function isUncovered(element) {
  const sideways = element.getBoundingClientRect().right > document.documentElement.clientWidth;
  element.scrollIntoView({block: 'nearest'});
  const {left, right, top, bottom} = element.getBoundingClientRect();
  return !sideways && right - left >= 12 &&
      [left + 3, right - 3].every((x) => element.contains(document.elementFromPoint(x, (top + bottom) / 2)));
}
"""


class Page:
    def __init__(self, driver: webdriver.Chrome, width: int = DESKTOP):
        self.driver = driver
        metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": width == PHONE}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def load(self, url: str) -> None:
        """Opens a link afresh, as a colleague would."""
        self.driver.get("about:blank")
        self.driver.get(url)
        self.settle()

    def settle(self, unsettled: str = ".busy") -> None:
        self.driver.execute_async_script(SETTLE, unsettled)

    def run(self, script: str, *arguments: object) -> Any:
        return self.driver.execute_script(script, *arguments)  # type: ignore[no-untyped-call]

    def texts(self, selector: str) -> list[str]:
        return list(self.run(SHOWN + "return shown.map(textOf)", selector))

    def text(self, selector: str) -> str:
        [text] = self.texts(selector)
        return text

    def numbers(self, selector: str) -> list[int]:
        """The numbers in the margin of some rows."""
        return list(self.run(SHOWN + "return shown.map((row) => Number(row.firstChild.dataset.number))", selector))

    def style(self, selector: str, name: str) -> str:
        return str(self.driver.find_element(By.CSS_SELECTOR, selector).value_of_css_property(name))

    def mouse(self, kind: str, point: list[float]) -> None:
        event = {"type": kind, "x": point[0], "y": point[1], "button": "left", "clickCount": 1,
                 "buttons": int(kind != "mouseReleased")}
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", event)

    def click(self, selector: str, text: str = "", *, settle: bool = True) -> None:
        """Clicks the first element that has the text. In a pane of IR, it clicks that very text."""
        point = self.run(LOCATE, selector, text)
        self.mouse("mousePressed", point)
        self.mouse("mouseReleased", point)
        if settle:
            self.settle()

    def drag(self, selector: str, start: str, end: str) -> None:
        self.mouse("mousePressed", self.run(LOCATE, selector, start))
        point = self.run(LOCATE, selector, end)
        self.mouse("mouseMoved", point)
        self.mouse("mouseReleased", point)
        self.settle()

    def show(self, panel: str) -> None:
        """Brings a panel to the front."""
        if not self.texts(f"#{panel}-panel"):
            self.click(f"#{panel}-tab")

    def pick(self, panel: str, text: str) -> None:
        self.show(panel)
        self.click(f"#{panel} .row", text)

    def rows(self, panel: str, which: str = ".row") -> list[str]:
        self.show(panel)
        return self.texts(f"#{panel} {which}")

    def press(self, *keys: str) -> None:
        """Waits for the page after each argument, but not between the characters of one."""
        for each in keys:
            ActionChains(self.driver).send_keys(each).perform()  # type: ignore[no-untyped-call]
            self.settle()

    def enter(self, selector: str, *keys: str) -> None:
        """Types over the text of a box."""
        self.click(selector)
        self.run("document.activeElement.select()")
        self.press(*keys)

    def paste(self) -> None:
        self.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {"type": "keyDown", "commands": ["paste"]})

    def scroll(self, panel: str, top: float) -> None:
        self.run("document.getElementById(arguments[0]).scrollTop = arguments[1]", panel, top)
        self.settle()

    def travel(self, entries: int) -> None:
        """Goes back or forward in the browser's history."""
        script = "addEventListener('popstate', () => arguments[1](), {once: true}); history.go(arguments[0])"
        self.driver.execute_async_script(script, entries)
        self.settle()

    def is_uncovered(self, selector: str) -> bool:
        return bool(self.run(SHOWN + UNCOVERED + "return isUncovered(shown[0])", selector))

    def lost_controls(self) -> list[str]:
        """The controls that lie outside the window, under something else, or are too small to use."""
        script = "return shown.filter((each) => !isUncovered(each)).map((each) => each.outerHTML)"
        return list(self.run(SHOWN + UNCOVERED + script, "button, input, select, #all-runs"))

    def fetched(self) -> list[str]:
        """The parts that a live page has asked for."""
        urls = self.run("return performance.getEntriesByType('resource').map(({name}) => name)")
        return [name for url in urls for name in parse_qs(urlsplit(url).query).get("name", [])]


@contextmanager
def live_viewer(server: Server, *arguments: str) -> Iterator[str]:
    """Gives the address that `canon trace view --live` prints."""
    with server.begin("trace", "view", "--live", *arguments, stdin=b"") as client:
        assert client.stdout and client.stderr
        url = client.stdout.readline().decode().strip()
        if not url:
            raise RuntimeError(client.stderr.read().decode())
        yield url
