"""The viewer's page of one run, in a real browser: from a file and live, at desktop and phone widths."""

import re
from itertools import product

import pytest
from selenium.webdriver import Keys

from tests.support.browser import chromium
from tests.support.lowering import TOSA_TO_LLVM
from tests.support.modules import ADD_ZERO, CALLED_LOOP, DYNAMIC_XOR, TOSA_MODEL, add_chain, equal_constants
from tests.support.programs import EXAMPLES, scratch_folder
from tests.support.viewer import DESKTOP, PHONE, TABLET, Page, live_viewer

MODES = ("file", "live")
SIMPLIFY = (EXAMPLES / "simplify.mlir").read_bytes()
LOCATIONS = (EXAMPLES / "locations.mlir").read_bytes()
LOWERING = f"--pass-pipeline={TOSA_TO_LLVM}"

# Both the root's operand and the constant that it leaves dead lie far above it.
FAR_ROOT = (b"func.func private @use(i32)\nfunc.func @f(%x: i32) -> i32 {\n  %two = arith.constant 2 : i32\n"
            b"  %five = arith.constant 5 : i32\n  %inner = arith.addi %x, %two : i32\n"
            + b"  func.call @use(%x) : (i32) -> ()\n" * 200
            + b"  %outer = arith.addi %inner, %five : i32\n  %again = arith.addi %outer, %five : i32\n"
            b"  return %again : i32\n}\n")

# SPIR-V takes the addition, and then has no type for the product.
HALF_LEGAL = b"""func.func @square(%x: i8, %w: i32) -> (i8, i32) {
  %v = arith.addi %w, %w : i32
  %y = arith.muli %x, %x : i8
  return %y, %v : i8, i32
}
"""

# The first branch can go straight to the last block, and the block that it skips has another predecessor.
DETOUR = b"""llvm.func @a()
llvm.func @b()
func.func @f(%c: i1) {
  cf.cond_br %c, ^hop, ^work
^work:
  llvm.call @a() : () -> ()
  llvm.br ^hop
^hop:
  cf.br ^end
^end:
  llvm.call @b() : () -> ()
  cf.cond_br %c, ^work, ^out
^out:
  return
}
"""

CROWDED = """func.func @f(%x: i32, %p: i1) -> i32 {
  %a = arith.muli %x, %x {note = "é😀😀😀😀😀😀"} : i32  %b = arith.subi %a, %x : i32
  %c = arith.divsi %b,
                   %a {continued} : i32
  %d = scf.if %p -> i32 {
    %e = arith.divui %c, %x : i32
    scf.yield %e : i32
  } else {
    scf.yield %c : i32
  }
  return %d : i32
}
""".encode()


@pytest.fixture(scope="module")
def driver():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="module")
def address(server):
    """Makes a run, or finds it again, and returns the address of its page."""
    runs = {}
    with live_viewer(server) as live, scratch_folder() as folder:
        def find(mode, flags, stdin):
            if (flags, stdin) not in runs:
                runs[flags, stdin] = server.json("opt", *flags, stdin=stdin)["runId"]
            run = runs[flags, stdin]
            file = folder / f"{run}.html"
            if mode == "file" and not file.exists():
                server.canon("trace", "view", run, "-o", file, check=True)
            return run, f"{live}#run={run}" if mode == "live" else file.as_uri()

        yield find


@pytest.fixture(params=list(product(MODES, (DESKTOP, PHONE))), ids=lambda each: f"{each[0]}-{each[1]}")
def view(request, driver, address):
    mode, width = request.param

    def open_page(stdin, *flags):
        page = Page(driver, width)
        page.run_id, url = address(mode, flags or ("--canonicalize",), stdin)
        page.load(url)
        return page

    yield open_page
    assert driver.get_log("browser") == []


def views(*modes_and_widths):
    return pytest.mark.parametrize("view", modes_and_widths, indirect=True, ids=lambda each: f"{each[0]}-{each[1]}")


def details(page, selector):
    page.show("details")
    return page.texts(f"#details-panel {selector}")


def test_an_output_op_shows_its_origins_with_their_reasons(view):
    page = view(LOCATIONS)
    page.pick("output", "%c6_i32 = arith.constant 6")
    assert [text.split("loc")[1] for text in page.rows("input", ".row.lit")] == ['("lhs")', '("rhs")', '("mul")']
    assert details(page, "h2") == ["arith.constant stands for 3 input ops"]
    assert [re.sub(r"step \d+", "step N", row) for row in details(page, "tr")] == [
        'input line 11 arith.muli "mul" replaced in step N (fold)',
        'input line 9 arith.constant "lhs" left-dead in step N (fold)',
        'input line 10 arith.constant "rhs" left-dead in step N (fold)',
    ]
    assert page.rows("steps") == ['fold:arith.muli "mul"']


def test_an_input_op_shows_its_fate_and_what_was_tried(view):
    page = view(SIMPLIFY)
    page.pick("input", "%a = arith.addi")
    assert page.rows("input", ".row.picked") == ["%a = arith.addi %x, %two : i32"]
    assert page.rows("output", ".row.lit") == [
        "%c7_i32 = arith.constant 7 : i32", "%0 = arith.addi %arg0, %c7_i32 : i32"]
    assert details(page, "h2") == ["arith.addi is absorbed: it is gone, but other ops stand for it"]
    if not page.texts("#why-not[open]"):
        assert "attempts/0" not in page.fetched()
        page.click("#why-not summary")
    reason = "There's no operation that defines operand 0 of castedOp0"
    assert f"AddIAddConstant declined: {reason}" in page.texts(".attempt")


@views(("file", DESKTOP), ("live", PHONE))
def test_origins_and_fates_are_those_of_why_and_fate(view, server):
    page = view(TOSA_MODEL, LOWERING)

    def ask(query, line):
        return server.json("trace", query, page.run_id, str(line))

    def visit(op, side):
        """Returns the op that each row leads to with the row's text, and the steps that are listed."""
        page.run("location.hash = arguments[0]", f"run={page.run_id}&op={op['id']}&side={side}")
        page.settle()
        while details(page, "> button"):
            page.click("#details-panel > button")
        rows = page.run("""return [...document.querySelectorAll('.ops tr')].map(
            (row) => [Number(/op=(\\d+)/.exec(row.querySelector('[href*="op="]').hash)[1]), row.textContent])""")
        return rows, int(page.run("return document.getElementById('step-count').textContent").split()[0])

    seen = set()
    for line in (1, 2, *range(3, 140, 11)):
        for answer in ask("why", line)["ancestries"][:1]:
            rows, steps = visit(answer["op"], "output")
            assert [op for op, _ in rows] == [each["op"]["id"] for each in answer["origins"]]
            assert steps == len(answer["steps"])
            for (_, text), origin in zip(rows, answer["origins"]):
                reason = origin["reason"].removeprefix("REASON_").lower().replace("_", "-")
                assert (f"{reason} in step {origin['step']} " if origin["step"] else "untouched") in text
                assert ("inferred" in text) == origin["inferred"]
                seen.add((reason, origin["inferred"]))
    assert len(seen) > 2 and {inferred for _, inferred in seen} == {False, True}

    for line in (1, 2, 3, 5, 6, 7, 8, 9):
        [answer] = ask("fate", line)["descents"]
        rows, steps = visit(answer["op"], "input")
        assert [op for op, _ in rows] == [each["id"] for each in answer["descendants"]]
        assert steps == len(answer["steps"])
        assert answer["fate"].removeprefix("OP_FATE_").lower() in details(page, "h2")[0]
        assert bool(details(page, ".doubt")) == answer["inferred"]


def test_a_guess_does_not_look_like_a_fact(view):
    page = view(CALLED_LOOP, "--lower-affine", "--convert-scf-to-cf", "--finalize-memref-to-llvm")
    page.pick("output", "unrealized_conversion_cast")
    assert any("inferred" in row for row in details(page, "tr"))
    page.show("input")
    guess = page.style("#input .row:is(.inferred, .unknown)", "background-image")
    page.pick("output", "arith.addf")
    assert details(page, "tr")[0].endswith("untouched")
    page.show("input")
    assert page.style("#input .row.lit", "background-image") == "none" != guess
    page.click("#show-help")
    assert page.style("#legend .inferred", "background-image") != "none"
    assert "The origin is not known, but lies within this op" in page.texts("#legend dd")


def test_finds_ops_and_whole_values_and_goes_to_lines(view):
    page = view(add_chain(1500))
    page.enter("#input-panel .find", "%v14")
    assert (page.text("#input-panel .matches .count"), page.numbers("#input .cursor")) == ("1 of 2", [16])
    page.press(Keys.ENTER)
    assert page.rows("input", ".cursor") == ["%v15 = arith.addi %v14, %k : i64"]
    page.enter("#input-panel .find", "%v1499")
    page.click("#input-panel .matches [aria-label^=Previous]")
    assert (page.text("#input-panel .matches .count"), page.numbers("#input .cursor")) == ("2 of 2", [1502])
    assert page.texts("#input .match.current") == ["%v1499"]

    page.enter("#input-panel .go-to", "1030" + Keys.ENTER)
    assert page.rows("input", ".cursor") == ["%v1028 = arith.addi %v1027, %k : i64"]

    page.show("output")
    page.enter("#output-panel .find", "ARITH.addi")
    assert page.rows("output", ".match") == ["arith.addi"]
    page.press("x")
    assert page.text("#output-panel .matches .count") == "no match"


def test_goes_through_the_highlighted_lines(view):
    page = view(FAR_ROOT)
    page.pick("output", "arith.constant 12")
    page.show("input")
    assert page.text("#input-panel .stops .count") == "5 highlights"
    visited = []
    for direction in ("Next", "Next", "Next", "Next", "Previous"):
        page.click(f"#input-panel .stops [aria-label^={direction}]")
        visited += page.numbers("#input .cursor.lit")
    assert visited == [3, 4, 5, 206, 5]
    page.press("n", "n")
    assert page.numbers("#input .cursor.lit") == [207]


def test_a_step_scrolls_to_its_root(view):
    page = view(FAR_ROOT)
    page.pick("steps", "AddIAddConstant")
    assert page.numbers("#input .row.picked") == [206]
    assert page.text("#input-panel .stops .count") == "3 highlights"
    assert details(page, ".removed")[0] == "- %outer = arith.addi %inner, %five : i32"


def test_a_step_on_a_created_op_scrolls_to_its_first_origin(view):
    page = view(b"\n" * 200 + CALLED_LOOP, "--lower-affine", "--convert-scf-to-cf")
    page.pick("steps", "scf.for")
    assert page.rows("input", ".row.picked") == ["affine.for %i = 0 to 8 {", "}"]


def test_a_link_restores_the_view_and_history_works(view):
    page = view(SIMPLIFY, "--canonicalize", "--cse")
    links = {}
    for panel, text in (("output", "%0 = arith.addi"), ("steps", "AddIAddConstant"), ("passes", "cse")):
        page.pick(panel, text)
        links[page.driver.current_url] = details(page, "h2")
    headings = list(links.values())
    assert headings == [["arith.addi stands for 7 input ops"], ["Step 3: pattern AddIAddConstant in canonicalize"],
                        ["Pass 2 of 2: cse"]]
    page.travel(-2)
    assert details(page, "h2") == headings[0]
    page.travel(1)
    assert details(page, "h2") == headings[1]

    page.click("#copy-link")
    page.enter("#input-panel .find")
    page.paste()
    assert page.run("return document.activeElement.value") == list(links)[1]

    for url, heading in links.items():
        page.load(url)
        assert details(page, "h2") == heading
    page.load(list(links)[1].replace("step=3", "step=99"))
    assert page.text("#notice-text") == "This run has no step 99."


def test_a_parse_error_leads_to_its_line(view):
    page = view(b"\n" * 300 + b"func.func @f() {\n  return %oops : i32\n}\n")
    assert page.text("#outcome") == "parse-failed"
    assert page.text("#diagnostics-panel .message") == "use of undeclared SSA value name"
    assert page.text("#diagnostics-panel .culprit") == "%oops"
    page.click("#diagnostics-panel .link")
    assert page.numbers("#input .cursor") == [302]


def test_a_run_that_did_not_converge_is_not_ok(view):
    page = view(SIMPLIFY, "--canonicalize=max-iterations=1")
    assert page.text("#outcome") == "did not converge: stopped by max-iterations"
    assert page.text("#diagnostics-panel .message") == "did not converge within max-iterations=1"
    assert page.texts("#diagnostics-panel .link") == []
    assert view(SIMPLIFY, "--allow-unregistered-dialect").text("#outcome") == "ok"


def test_says_what_a_recovery_left_out_and_why(view):
    page = view(DYNAMIC_XOR.replace(b"%v : tensor<?xi8>\n", b'%v : tensor<?xi8> loc("model.py":70:3)\n'))
    assert page.text("#outcome") == "1 rewrite left out"
    assert page.text(".recovery .message").startswith("fold:arith.xori on arith.xori built invalid IR (a dense")
    page.click(".recovery .link", "model.py:70:3")
    assert page.numbers("#input .cursor") == [2]
    assert page.rows("steps") == ["fold:arith.xori left out: invalid-ir model.py :70:3"]


def test_a_failed_legalization_has_its_notes_and_steps(view):
    page = view(HALF_LEGAL, "--convert-arith-to-spirv=emulate-lt-32-bit-scalar-types=false")
    assert page.text("#outcome") == "pass-failed"
    assert "lacks the capability Int8" in page.texts("#diagnostics-panel .message")[-1]
    assert page.rows("passes", ".badge") == ["failed"]
    page.show("diagnostics")
    page.click(".rolled-back-steps a")
    assert details(page, ".title .badge") == ["rolled back"]
    page.show("diagnostics")
    page.click(".failed-steps a")
    assert page.rows("input", ".row.picked") == ["%y = arith.muli %x, %x : i8"]
    assert details(page, ".message")[0].startswith("failed to legalize operation 'arith.muli'")


def test_shows_verdicts_and_counterexamples(view):
    page = view((EXAMPLES / "narrow_loop.mlir").read_bytes(), "--canonicalize", "--check-rewrites")
    assert page.text("#outcome") == "1 miscompile"
    assert page.rows("steps", ".badge") == ["refuted", "proved", "proved", "proved", "proved"]
    page.pick("steps", "refuted")
    assert details(page, ".verdict") == ["refuted: a miscompile"]
    assert details(page, ".counterexample") == [
        "it changes what @count computes inputs: %arg0 = 6 : i32 before: result 0 is 8 after: result 0 is 6"]


def test_each_pass_has_its_steps_diff_and_ir(view):
    # The first op that cse removes renumbers all later values.
    chain = "".join(f"  %v{i + 1} = arith.muli %v{i}, %x : i32\n" for i in range(30))
    text = f"""func.func @f(%x: i32) -> i32 {{
      %zero = arith.constant 0 : i32
      %a = arith.divsi %x, %x : i32
      %b = arith.divsi %x, %x : i32
      %v0 = arith.subi %x, %b : i32
      {chain}
      %sum = arith.addi %v30, %zero : i32
      %all = arith.ori %sum, %a : i32
      return %all : i32
    }}"""
    page = view(text.encode(), "--cse", "--canonicalize", "--convert-arith-to-llvm")
    assert page.rows("passes", ".name") == ["cse", "canonicalize", "convert-arith-to-llvm"]
    page.pick("passes", "cse")
    assert page.text("#diff-panel .caption") == "Pass 1, cse: 2 lines removed, 1 added"
    assert page.rows("diff", ":is(.removed, .added)") == [
        "- %1 = arith.divsi %arg0, %arg0 : i32",
        "- %2 = arith.subi %arg0, %1 : i32",
        "+ %1 = arith.subi %arg0, %0 : i32",
    ]
    page.press("]")
    assert page.rows("steps", ".name") == ["fold:arith.addi", "dead-op"]
    assert page.rows("diff", ".removed")[0] == "- %c0_i32 = arith.constant 0 : i32"
    assert page.rows("ir")[2] == "%0 = arith.divsi %arg0, %arg0 : i32"
    page.press("]")
    assert page.rows("ir")[2] == "%0 = llvm.sdiv %arg0, %arg0 : i32"


def test_a_nested_pass_is_one_row_with_all_its_functions(view):
    texts = [ADD_ZERO.replace(b"func @", b"func @copy%d_" % index) for index in range(3)]
    page = view(b"".join(texts), "-p=builtin.module(func.func(cse,canonicalize,cse),symbol-dce)")
    assert page.rows("passes") == [
        "cse func.func 3", "canonicalize func.func 6", "cse func.func 3", "symbol-dce 1"]
    page.pick("passes", "canonicalize")
    assert page.rows("steps", ".name") == ["fold:arith.addi", "dead-op"] * 3
    assert page.text("#diff-panel .caption") == "Pass 2, canonicalize on func.func: 9 lines removed, 3 added"
    assert [row.split("_")[0] for row in page.rows("ir") if "@" in row] == [f"func.func @copy{i}" for i in range(3)]


def test_a_pass_diff_keeps_the_modules_of_a_split_input_apart(view):
    page = view(CALLED_LOOP + b"// -----\noops\n// -----\n" + ADD_ZERO, "--split-input-file", "--cse", "--canonicalize")
    assert page.rows("passes", ".name") == ["cse", "canonicalize"]
    page.pick("passes", "cse")
    assert page.text("#diff-panel .caption") == "Pass 1, cse: no change"
    page.press("]")
    assert page.text("#diff-panel .caption") == "Pass 2, canonicalize: 3 lines removed, 1 added"
    page.pick("input", "oops")
    assert page.rows("input", ".row.picked") == []


def test_a_pass_diff_shows_a_branch_that_leads_elsewhere(view):
    page = view(DETOUR)
    page.pick("passes", "canonicalize")
    assert page.rows("diff", ":is(.removed, .added)") == [
        "- cf.cond_br %arg0, ^bb2, ^bb1", "+ cf.cond_br %arg0, ^bb3, ^bb1"]


def test_steps_can_be_filtered_by_a_whole_line_number(view):
    page = view(add_chain(30))
    page.show("steps")
    page.enter("#filter", "pattern >:2")
    assert page.rows("steps") == []
    page.enter("#filter", "pattern >:20")
    assert page.rows("steps", ".position") == [":20:10"]


def test_steps_can_be_filtered_by_words_and_by_the_chart(view):
    page = view(LOCATIONS)
    page.show("steps")
    page.enter("#filter", "FOLD")
    assert page.rows("steps", ".name") == ["fold:arith.muli", "fold:arith.addi"]
    page.enter("#filter", "pattern outer", Keys.ESCAPE, Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    assert page.rows("steps", ".name") == ["AddIAddConstant", "ComposeReassociativeReshapeOps@tensor.collapse_shape"]
    assert details(page, ".removed")[0].startswith("- %b = tensor.collapse_shape")
    page.pick("patterns", "AddIAddConstant1")
    assert page.rows("steps", ".name") == ["AddIAddConstant"]
    page.click("#step-scope button")
    assert len(page.rows("steps")) > 10


@views(*product(MODES, (DESKTOP, TABLET, PHONE)))
def test_no_control_is_lost(view, folder):
    name = folder / ("a-long-name-" * 12 + ".mlir")
    name.write_bytes(SIMPLIFY + DYNAMIC_XOR)
    page = view(b"", "--canonicalize=max-iterations=1", "--cse", name)
    page.pick("output", "%0 = arith.addi")
    for panel in ("input", "output", "diff", "ir", "passes", "patterns", "steps", "details", "diagnostics"):
        page.show(panel)
        assert page.texts(f"#{panel}-panel") and page.lost_controls() == []


def test_ops_can_be_picked_by_keyboard(view):
    page = view(CROWDED)
    page.press("i", Keys.ARROW_DOWN * 2, Keys.ENTER)
    assert details(page, "h2") == ["arith.muli is kept"]
    page.press(Keys.ENTER)
    assert details(page, "h2") == ["arith.subi is kept"]
    page.press("o", "/", "divui", Keys.ESCAPE, Keys.ENTER)
    assert details(page, "h2") == ["arith.divui stands for 1 input op"]


def test_a_click_picks_the_op_that_the_text_belongs_to(view):
    page = view(CROWDED)
    for text, op in (("i32  %b", "arith.muli"), ("%b = ", "arith.subi"), ("continued", "arith.divsi"),
                     ("else", "scf.if")):
        page.pick("input", text)
        assert details(page, "h2") == [f"{op} is kept"]


def test_selected_text_stays_put_on_scrolling(view):
    page = view(add_chain(1500))
    page.drag("#input .row", "%v3 =", "%v5 =")
    selected = page.run("return getSelection().toString()")
    assert "%v4 = arith.addi %v3, %k : i64\n" in selected and page.texts("#input .row.picked") == []
    for top in (60, 25_000, 0):
        page.scroll("input", top)
        assert page.run("return getSelection().toString()") == selected


def test_a_long_path_does_not_hide_the_line(view):
    path = "/a/very/long/path" * 20 + "/" + "model" * 20 + ".py"
    page = view(ADD_ZERO.replace(b"%zero : i32", f'%zero : i32 loc("{path}":1234:56)'.encode()))
    assert page.rows("steps", ".position")[0] == ":1234:56"
    assert page.is_uncovered("#steps .position")


def test_a_long_line_is_cut_between_characters(view):
    lines = [f'"a.b"() {{note = "{"x" * shift}{"😀" * 600}"}} : () -> ()' for shift in range(4)]
    page = view("\n".join(lines).encode(), "--canonicalize", "--allow-unregistered-dialect")
    rows = page.rows("input", ".row:has(.cut)")
    assert len(rows) == 4 and all(row.endswith("😀") and line.startswith(row) for row, line in zip(rows, lines))


def test_text_from_the_ir_stays_text(view, folder):
    markup = "</script><!--<script><img src=x onerror=document.title=1>@PARTS@&amp;"
    name = folder / "<b>a.mlir"
    name.write_text(f"""// {markup}
        func.func @f(%x: i32) -> i32 {{
          %a = arith.xori %x, %x {{note = "{markup}"}} : i32 loc("{markup}")
          return %a : i32
        }}""")
    page = view(b"", "--canonicalize", f"--label=note={markup}", name)
    assert f"note={markup}" in details(page, "dd")
    assert page.rows("input")[0] == f"// {markup}"
    page.pick("steps", markup)
    assert markup in details(page, ".removed")[0]
    assert page.texts("h1") == [str(name)]
    assert page.run("return document.querySelectorAll('img, b').length") == 0


def test_a_large_run_has_elements_only_for_what_is_in_view(view):
    page = view(equal_constants(5000))
    page.pick("output", "arith.constant 7")
    page.show("input")
    assert page.text("#input-panel .stops .count") == "5,000 highlights"
    page.scroll("input", 1e9)
    assert "%c4999 = arith.constant 7 : i32" in page.rows("input", ".row.lit")
    assert page.run("return document.querySelectorAll('.row, tr').length") < 500


@views(("file", DESKTOP))
def test_reaches_every_line_of_a_text_that_is_taller_than_an_element_may_be(view):
    page = view(b"\n" * 1_800_000 + ADD_ZERO)
    page.scroll("input", 1e9)
    assert page.numbers("#input .row")[-1] >= 1_800_005
    page.enter("#input-panel .go-to", "1234567" + Keys.ENTER, Keys.ARROW_DOWN)
    assert page.numbers("#input .cursor") == [1_234_568]


@views(("file", DESKTOP))
def test_the_theme_follows_the_system_until_it_is_chosen(view):
    page = view(ADD_ZERO)
    backgrounds = []
    for scheme in ("light", "dark"):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        backgrounds.append(page.style("body", "background-color"))
    page.run("document.getElementById('theme').focus()")
    page.press("L")
    page.load(page.driver.current_url)
    assert page.style("body", "background-color") == backgrounds[0] != backgrounds[1]
