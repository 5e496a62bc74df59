"""The page that `canon trace view` writes, in a real browser."""

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from tests.support.browser import chromium
from tests.support.modules import DYNAMIC_XOR, equal_constants
from tests.support.programs import EXAMPLES, wait_until


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent.trim())"
        return self.driver.execute_script(script, selector)

    def click(self, selector, text):
        self.driver.find_elements(By.CSS_SELECTOR, selector)[
            next(index for index, each in enumerate(self.texts(selector)) if text in each)
        ].click()


@pytest.fixture(scope="module")
def driver():
    with chromium() as opened:
        yield opened


@pytest.fixture
def view(server, driver, folder):
    def open_page(*flags, stdin=b""):
        server.canon("opt", "--canonicalize", *flags, stdin=stdin)
        server.canon("trace", "view", "last", "-o", folder / "run.html", check=True)
        driver.get((folder / "run.html").as_uri())
        return Page(driver)

    yield open_page
    assert driver.get_log("browser") == []


def test_an_output_op_lights_up_its_origins(view):
    page = view(EXAMPLES / "locations.mlir")
    page.click("#output .row", "arith.constant 6")
    assert [text.split("loc")[1] for text in page.texts("#input .related")] == ['("lhs")', '("rhs")', '("mul")']
    assert page.texts("#detail-title") == ["arith.constant stands for 3 input ops"]
    assert page.texts("#steps .row") == ['fold:arith.muli  arith.muli  "mul"']


def test_an_input_op_lights_up_its_descendants(view):
    page = view(EXAMPLES / "locations.mlir")
    page.click("#input .row", '"second"')
    assert page.texts("#output .related") == ["%c9_i32 = arith.constant 9 : i32"]
    assert page.texts("#input .picked") == ['%b = arith.constant 9 : i32 loc("second")']


def test_steps_can_be_filtered_and_each_has_a_diff(view):
    page = view(EXAMPLES / "locations.mlir")
    page.find("#filter").send_keys("FOLD")
    assert len(page.texts("#steps .row")) == 2
    page.click("#steps .row", "fold:arith.muli")
    assert page.texts("#detail .removed")[0] == "- %c = arith.muli %a, %b : i32"
    assert "arith.constant 6" in page.texts("#detail .added")[0]
    page.find("#steps").send_keys(Keys.ARROW_DOWN)
    assert page.texts("#detail .removed")[0] == "- %c = arith.addi %a, %a : i32"


def test_the_chart_counts_patterns_and_filters_by_them(view):
    page = view(EXAMPLES / "locations.mlir")
    page.click(".bar", "AddIAddConstant1")
    assert page.texts("#steps .row") == ['AddIAddConstant  arith.addi  "outer"']
    page.find("#reset").click()
    assert len(page.texts("#steps .row")) > 10


def test_text_from_the_ir_stays_text(view, folder):
    markup = "</script><!--<script><img src=x onerror=document.title=1>@RUN@&amp;"
    name = folder / "<b>a.mlir"
    name.write_text(f"""// {markup}
        func.func @f(%x: i32) -> i32 {{
          %a = arith.xori %x, %x {{note = "{markup}"}} : i32 loc("{markup}")
          return %a : i32
        }}""")
    page = view(name)
    page.click("#steps .row", markup)
    assert page.texts("#input .row")[0] == f"// {markup}"
    assert markup in page.texts("#detail .removed")[0]
    assert page.texts("#name") == [str(name)]
    assert page.texts("img, b") == []


def test_a_run_that_failed_shows_its_input(view):
    page = view(stdin=b"oops")
    assert page.texts("#input .row") == ["oops"]
    assert "parse-failed" in page.texts("#summary")[0]


def test_a_large_run_has_elements_only_for_what_is_in_view(view):
    page = view(stdin=equal_constants(10_000))
    page.click("#output .row", "arith.constant 7")
    assert page.texts("#input-note") == ["10,000 lines lit"]
    page.driver.execute_script("document.getElementById('input').scrollTop = 1e9")
    wait_until(lambda: "%c9999 = arith.constant 7 : i32" in page.texts("#input .related"))
    assert len(page.texts(".row")) < 200


def test_lists_the_rewrites_that_were_left_out(view):
    page = view(stdin=DYNAMIC_XOR)
    assert page.texts("header button") == ["1 rewrite left out"]
    [row] = page.texts("#detail .row")
    assert "invalid-ir: fold:arith.xori on arith.xori at <stdin>:2:11" in row
