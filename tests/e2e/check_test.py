import re

import pytest

from tests.support.modules import ADD_ZERO, CALLED_LOOP, DYNAMIC_XOR, TOSA_MODEL, UNRANKED_SUB, many_functions
from tests.support.programs import BIN, EXAMPLES, mlir_opt, running_server

NARROW_LOOP = EXAMPLES / "narrow_loop.mlir"


def function(arguments, result, body):
    return f"func.func @f({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n".encode()


def check(server, module, *flags):
    """Returns the response, and the check of each step."""
    response = server.json("opt", "--check-rewrites", "--show-steps", *(flags or ["--canonicalize"]), stdin=module)
    return response, [step["check"] for step in response["trace"].get("steps", [])]


def verdicts(checks):
    return {each["verdict"].removeprefix("VERDICT_").lower() for each in checks}


def replacing(folder, op, operands, replacement):
    """A PDL pattern that replaces `op` with one of its operands."""
    names = [f"%x{number}" for number in range(operands)]
    (folder / "wrong.pdl").write_text(
        "pdl.pattern @Wrong : benefit(9) {\n"
        + "".join(f"{name} = operand\n" for name in names)
        + f'%types = types\n%op = operation "{op}"({", ".join(names)} : {", ".join(["!pdl.value"] * operands)})'
        + f" -> (%types : !pdl.range<type>)\nrewrite %op {{ replace %op with (%x{replacement} : !pdl.value) }}\n}}"
    )
    return "--canonicalize", f"--pdl-patterns={folder}/wrong.pdl"


WRONG = {
    "poison": function(
        "%x: i64", "i8", "%y = arith.trunci %x : i64 to i32\n%r = arith.trunci %y overflow<nuw> : i32 to i8"
    ),
    "rounding": function("%x: i64", "f32", "%y = arith.uitofp %x : i64 to f64\n%r = arith.truncf %y : f64 to f32"),
    "zero": function(
        "%z: complex<f64>",
        "complex<f64>",
        "%zero = complex.constant [0.0, 0.0] : complex<f64>\n" "%r = complex.add %z, %zero : complex<f64>",
    ),
    "mask": function(
        "%v: vector<1xi32>, %m: vector<1xi1>",
        "i32",
        "%r = vector.mask %m { vector.reduction <add>, %v : vector<1xi32> into i32 } : vector<1xi1> -> i32",
    ),
    "loop": NARROW_LOOP.read_bytes(),
    "effects": (EXAMPLES / "miscompiled.mlir").read_bytes(),
}

SOUND = {
    "overflow": function(
        "%x: i16, %y: i16", "i16", "%p = arith.muli %x, %y overflow<nuw> : i16\n%r = arith.divui %p, %y : i16"
    ),
    "poison": function("%c: i1, %x: f32", "f32", "%p = ub.poison : f32\n%r = arith.select %c, %p, %x : f32"),
    "fastmath": function(
        "%x: f64",
        "f64",
        "%y = arith.truncf %x fastmath<contract> : f64 to f16\n" "%r = arith.extf %y fastmath<contract> : f16 to f64",
    ),
    "nan": function(
        "%x: f64, %y: f64",
        "i64",
        "%a = arith.negf %x : f64\n%b = arith.negf %y : f64\n"
        "%q = arith.divf %a, %b : f64\n%r = arith.bitcast %q : f64 to i64",
    ),
    "condition": function(
        "%c: i1, %d: i1",
        "i1",
        "%r = scf.if %c -> i1 {\nvector.print %c : i1\nscf.yield %d : i1\n" "} else {\nscf.yield %c : i1\n}",
    ),
    "dead store": function(
        "%x: i32",
        "i32",
        "%m = memref.alloc() : memref<i32>\nmemref.store %x, %m[] : memref<i32>\n" "%r = arith.addi %x, %x : i32",
    ),
    "large tensors": function(
        "%t: tensor<4096x4096xf32>",
        "tensor<4096x4096xf32>",
        "".join(
            f"%{to} = tosa.transpose %{of} {{perms = array<i32: 1, 0>}} "
            ": (tensor<4096x4096xf32>) -> tensor<4096x4096xf32>\n"
            for of, to in ("tu", "ur")
        ),
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_miscompile_is_refuted_and_can_be_left_out(server, name):
    response, checks = check(server, WRONG[name])
    assert [each["verdict"] for each in checks].count("VERDICT_REFUTED") == 1
    [warning] = response["diagnostics"]
    assert warning["severity"] == "SEVERITY_WARNING" and "miscompile" in warning["message"]
    assert [note["message"].split(":")[0] for note in warning["notes"]] == ["inputs", "before", "after"]

    response, checks = check(server, WRONG[name], "--canonicalize", "--check-rewrites=skip")
    assert response["outcome"] == "OUTCOME_OK" and verdicts(checks) <= {"proved", "tested"}
    assert {each["cause"] for each in response["recoveries"]} == {"CAUSE_MISCOMPILE"}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_rewrite_gets_a_verdict_and_no_alarm(server, name):
    response, checks = check(server, SOUND[name])
    assert checks and verdicts(checks) <= {"proved", "tested"} and not response["diagnostics"]


def test_the_three_modes(server):
    plain = mlir_opt("--canonicalize", NARROW_LOOP).stdout
    warned = server.canon("opt", "--canonicalize", "--check-rewrites", NARROW_LOOP)
    assert (warned.returncode, warned.stdout) == (0, plain) and b"scf.for" not in plain
    assert re.search(rb"narrow_loop.mlir:7:\d+: warning: miscompile.* on 'scf.for'", warned.stderr)
    start, before, after = map(int, re.findall(rb"(?:%arg0 =|result 0 is) (-?\d+)", warned.stderr))
    assert (before, after) == (start + 2, start)

    failed = server.canon("opt", "--canonicalize", "--check-rewrites=error", NARROW_LOOP)
    assert (failed.returncode, failed.stdout) == (1, b"") and b"error: miscompile" in failed.stderr
    skipped = server.canon("opt", "--canonicalize", "--check-rewrites=skip", NARROW_LOOP)
    assert skipped.returncode == 0 and b"scf.for" in skipped.stdout and b"is a miscompile" in skipped.stderr
    assert server.canon("opt", "--canonicalize", NARROW_LOOP).stderr == b""
    assert b"warn" in server.canon("opt", "--check-rewrites=always", NARROW_LOOP).stderr


@pytest.mark.parametrize(
    "flags",
    [
        ("--canonicalize", "--mlir-pass-statistics"),
        ("--pass-pipeline=builtin.module(func.func(cse,canonicalize))",),
        ("--inline",),
    ],
)
def test_a_miscompile_is_found_in_any_driver(server, flags):
    assert "refuted" in verdicts(check(server, NARROW_LOOP.read_bytes(), *flags)[1])
    assert b"scf.for" in server.canon("opt", *flags, "--check-rewrites=skip", NARROW_LOOP).stdout


@pytest.mark.parametrize(
    "module, passes",
    [
        (many_functions(2, 40), "--cse"),
        (many_functions(2, 40), "--sccp"),
        (many_functions(2, 40), "--convert-arith-to-llvm"),
        (CALLED_LOOP, "--lower-affine"),
        (CALLED_LOOP, "--affine-loop-invariant-code-motion"),
        (NARROW_LOOP.read_bytes(), "--convert-scf-to-cf"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_other_passes_are_checked(server, module, passes):
    response, checks = check(server, module, passes)
    assert verdicts(checks) <= {"proved", "tested"} and not response["diagnostics"]


def test_a_pass_that_miscompiles_by_itself_is_named_and_cannot_be_left_out(server):
    # For a negative bound, the loop over the remainder starts below zero and runs.
    module = b"""// The alarm is at the function.
    func.func @fill(%x: i32, %n: index, %m: memref<i32>) {
      affine.for %i = 0 to %n {
        affine.store %x, %m[] : memref<i32>
      }
      return
    }"""
    result = server.canon(
        "opt", "--check-rewrites=skip", "-p", "builtin.module(func.func(affine-loop-unroll))", stdin=module
    )
    assert result.returncode == 1
    assert re.search(rb":2:5: error: miscompile.* the pass affine-loop-unroll changes what @fill", result.stderr)


DOUBTFUL = {
    # The pass knows the only argument that the callee gets.
    "--int-range-optimizations": b"""func.func private @callee(%x: i32) -> i32 {
      %y = arith.muli %x, %x : i32
      return %y : i32
    }
    func.func @caller() -> i32 {
      %two = arith.constant 2 : i32
      %r = call @callee(%two) : (i32) -> i32
      return %r : i32
    }""",
    # Many prints of scalars show the same text.
    "--convert-vector-to-scf": b"""func.func @f(%v: vector<2xi32>) {
      vector.print %v : vector<2xi32>
      return
    }""",
    # The divisor may be zero.
    "--lower-affine": function(
        "%x: index, %y: index", "index", "%r = affine.apply affine_map<()[x, y] -> (x mod y)>()[%x, %y]"
    ),
    "--convert-arith-to-llvm": function("%x: i8, %y: i8", "i8", "%r = arith.remsi %x, %y : i8"),
    "--convert-vector-to-llvm": function("%n: index", "vector<4xi1>", "%r = vector.create_mask %n : vector<4xi1>"),
    # Only the inside of an op without semantics changes.
    "--convert-scf-to-cf": b"""func.func @f(%c: i1) {
      acc.serial {
        scf.if %c { vector.print %c : i1 }
        acc.yield
      }
      return
    }""",
}


@pytest.mark.parametrize("passes", DOUBTFUL)
def test_a_difference_that_may_be_right_raises_no_alarm(server, passes):
    response, checks = check(server, DOUBTFUL[passes], passes)
    assert checks and "refuted" not in verdicts(checks)
    assert {each["severity"] for each in response["diagnostics"]} <= {"SEVERITY_NOTE"}


NARROWING = "%t = arith.index_cast %n : index to i8\n%r = arith.index_cast %t : i8 to index"


@pytest.mark.parametrize(
    "arguments, context",
    [
        (
            "%n: index, %i: index",
            """%w = arith.constant dense_resource<blob> : tensor<4xf32>
            %e = tensor.extract %w[%i] : tensor<4xf32>
            vector.print %e : f32""",
        ),
        ("%n: index {llvm.noundef}, %unused: memref<2xvector<4xf32>>", ""),
        ("%p: !llvm.ptr", "%x = llvm.load %p : !llvm.ptr -> i32\n%n = index.casts %x : i32 to index"),
        ("%m: tensor<?xf32>", "%zero = arith.constant 0 : index\n%n = tensor.dim %m, %zero : tensor<?xf32>"),
    ],
    ids=["weights", "arguments", "load", "size"],
)
def test_the_code_around_a_miscompile_does_not_hide_it(server, arguments, context):
    assert "refuted" in verdicts(check(server, function(arguments, "index", f"{context}\n{NARROWING}"))[1])


def test_a_step_that_no_test_reaches_is_not_tested(server):
    module = f"""func.func @f(%n: index, %k: i32, %m: memref<index>) {{
      %key = arith.constant 1234567 : i32
      %square = arith.muli %k, %k : i32
      %never = arith.cmpi eq, %square, %key : i32
      scf.if %never {{
        {NARROWING}
        memref.store %r, %m[] : memref<index>
      }}
      return
    }}"""
    response, checks = check(server, module.encode())
    assert checks[0]["gap"] == "CHECK_GAP_INCONCLUSIVE"
    assert "step 1 is not checked" in response["diagnostics"][0]["message"]


@pytest.mark.parametrize(
    "op, operands, body",
    [
        ("llvm.freeze", 1, "%s = llvm.shl %x, %x : i64\n%r = llvm.freeze %s : i64"),
        ("llvm.and", 2, "%u = llvm.mlir.undef : i64\n%r = llvm.and %u, %x : i64"),
    ],
)
def test_room_in_the_semantics_carries_no_proof(server, folder, op, operands, body):
    checks = check(server, function("%x: i64", "i64", body), *replacing(folder, op, operands, 0))[1]
    assert checks[0]["verdict"] != "VERDICT_PROVED"


def test_a_miscompile_that_passes_through_invalid_ir_is_left_out(server):
    module = function(
        "%v: vector<4xi32>, %t: tensor<4xi32>, %m: vector<4xi1>",
        "vector<4xi32>",
        """%pad = arith.constant 7 : i32
        %i = arith.constant 0 : index
        %w = vector.transfer_write %v, %t[%i] {in_bounds = [true]} : vector<4xi32>, tensor<4xi32>
        %r = vector.mask %m {
          vector.transfer_read %w[%i], %pad {in_bounds = [true]} : tensor<4xi32>, vector<4xi32>
        } : vector<4xi1> -> vector<4xi32>""",
    )
    assert b"vector.mask" not in mlir_opt("--canonicalize", stdin=module).stdout
    assert b"vector.mask" in server.canon("opt", "--canonicalize", "--check-rewrites=skip", stdin=module).stdout


def test_a_counterexample_that_only_the_solver_finds(server, folder):
    module = function(
        "%x: i32, %y: i32",
        "i32",
        "%key = arith.constant 1234567 : i32\n%odd = arith.constant 77 : i32\n"
        "%hash = arith.muli %x, %odd : i32\n%hit = arith.cmpi eq, %hash, %key : i32\n"
        "%r = arith.select %hit, %y, %x : i32",
    )
    [example] = [
        each["counterexample"]
        for each in check(server, module, *replacing(folder, "arith.select", 3, 2))[1]
        if "counterexample" in each
    ]
    assert int(example["after"]) * 77 % 2**32 == 1234567


def test_a_wrong_value_is_found_before_code_that_runs_too_long(server, folder):
    module = b"""func.func @f(%m: memref<100000x100000xf32>, %x: f32) {
      affine.for %i = 0 to 100000 {
        affine.for %j = 0 to 100000 {
          %old = affine.load %m[%i, %j] : memref<100000x100000xf32>
          %new = arith.subf %old, %x : f32
          affine.store %new, %m[%i, %j] : memref<100000x100000xf32>
        }
      }
      return
    }"""
    assert "refuted" in verdicts(check(server, module, *replacing(folder, "arith.subf", 2, 0))[1])


def test_a_rewrite_of_an_op_without_semantics_is_not_checked(server):
    module = function("%x: i32", "i32", "%zero = spirv.Constant 0 : i32\n%r = spirv.IAdd %x, %zero : i32")
    response, checks = check(server, module)
    assert checks[0] == {
        "verdict": "VERDICT_NOT_CHECKED",
        "gap": "CHECK_GAP_NO_SEMANTICS",
        "opsWithoutSemantics": ["spirv.IAdd"],
    }
    assert response["summary"]["checks"]["missingSemantics"] == [{"op": "spirv.IAdd", "steps": "1"}]
    assert (
        b"ops without semantics: spirv.IAdd (1)"
        in server.canon("opt", "--canonicalize", "--check-rewrites", stdin=module).stderr
    )


def test_a_plugin_gives_its_ops_semantics(folder):
    flips = function(
        "%x: i8",
        "i8",
        '%y = "lamp.flip"(%x) : (i8) -> i8\n%z = "lamp.flip"(%y) : (i8) -> i8\n%r = arith.addi %z, %x : i8',
    )
    with running_server(f"--load-dialect-plugin={BIN}/docs/examples/dialect/lamp.so") as server:
        assert verdicts(check(server, flips)[1]) == {"proved"}
        once = flips.replace(b"%z, %x", b"%y, %x")
        assert "refuted" in verdicts(check(server, once, *replacing(folder, "lamp.flip", 1, 0))[1])


def test_a_lost_attribute_is_a_note(server):
    module = function(
        "%x: i32",
        "i32",
        "%one = arith.constant 1 : i32\n%y = arith.addi %x, %one : i32\n" "%r = arith.addi %y, %one {my.hint} : i32",
    )
    [note] = check(server, module)[0]["diagnostics"]
    assert note["severity"] == "SEVERITY_NOTE" and note["location"]["line"] == 4
    assert "AddIAddConstant" in note["message"] and "'my.hint'" in note["message"]
    assert server.canon("opt", "--canonicalize", stdin=module).stderr == b""


@pytest.mark.parametrize("module", [DYNAMIC_XOR, UNRANKED_SUB, TOSA_MODEL, many_functions(300, 30)], ids=range(4))
def test_checking_changes_neither_the_output_nor_a_recovery(server, module):
    plain, checked = (server.json("opt", "--canonicalize", *flag, stdin=module) for flag in ([], ["--check-rewrites"]))
    assert (checked["output"], checked.get("recoveries")) == (plain["output"], plain.get("recoveries"))
    assert sum(map(int, checked["summary"]["checks"]["verdicts"].values())) == int(checked["summary"].get("steps", 0))
    assert "checks" not in plain["summary"]


def test_the_verdicts_are_stored_with_the_run(server, folder):
    (folder / "zero.mlir").write_bytes(ADD_ZERO)
    batch = server.canon(
        "batch",
        "--check-rewrites",
        "--label=suite=stored",
        f"--out-dir={folder}/out",
        folder / "zero.mlir",
        NARROW_LOOP,
    )
    assert re.search(rb"rewrites: \d+ proved, \d+ tested, 1 refuted, 0 not checked", batch.stdout + batch.stderr)
    stats = server.canon("trace", "stats", "--label=suite=stored").stdout
    assert re.search(rb"fold:arith.addi +1 +1 +1 +0 +0 +0\n", stats) and b"1 refuted" in stats

    server.canon("opt", "--canonicalize", "--check-rewrites", NARROW_LOOP)
    assert re.search(
        rb"on scf.for .*\[refuted: a miscompile\]\n  inputs: %arg0",
        server.canon("trace", "show", "last", "--diff").stdout,
    )
    server.canon("opt", "--canonicalize", "--check-rewrites", EXAMPLES / "simplify.mlir")
    assert b"[proved]" in server.canon("trace", "why", "last", "4").stdout
