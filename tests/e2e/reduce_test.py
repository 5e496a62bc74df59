import re
import shlex

import pytest

from tests.support.modules import ADD_ZERO, DYNAMIC_XOR, SELF_FEEDING, UNRANKED_SUB, buried
from tests.support.programs import EXAMPLES, count_ops, mlir_opt

NARROW_LOOP = (EXAMPLES / "narrow_loop.mlir").read_bytes()

WEIGHTS = b"""func.func @secret_model(%v: tensor<?xi8>, %go: i1) -> (tensor<?xi8>, tensor<3xi32>)
    attributes {secret.owner = "me"} {
  %w = arith.constant dense<[271828, 314159, 161803]> : tensor<3xi32>
  cf.cond_br %go, ^loop, ^done(%v : tensor<?xi8>)
^loop:
  %inner = scf.execute_region -> tensor<?xi8> {
    cf.assert %go, "secret message"
    %none = arith.xori %v, %v {secret.layer} : tensor<?xi8>
    scf.yield %none : tensor<?xi8>
  } loc("secret.py":1:1)
  cf.br ^done(%inner : tensor<?xi8>)
^done(%r: tensor<?xi8>):
  return %r, %w : tensor<?xi8>, tensor<3xi32>
}
"""


def reduce(server, module, *flags):
    result = server.canon("reduce", *flags, stdin=module)
    assert result.returncode == 0, result.stderr
    return result.stdout


def run_flags(reproducer):
    tool, file, *flags = shlex.split(reproducer.decode().splitlines()[0].removeprefix("// RUN:"))
    assert (tool, file) == ("mlir-opt", "%s")
    return flags


@pytest.mark.parametrize(
    "module, cause, most",
    [
        (UNRANKED_SUB, "CAUSE_CRASH", 4),
        (DYNAMIC_XOR, "CAUSE_INVALID_IR", 3),
        (SELF_FEEDING, "CAUSE_CYCLE", 3),
        (NARROW_LOOP, "CAUSE_MISCOMPILE", 8),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_it_keeps_what_goes_wrong_and_nothing_else(server, module, cause, most):
    reproducer = reduce(server, buried(module, 2000))
    assert count_ops(reproducer) <= most and b"private_" not in reproducer
    again = server.json("opt", *run_flags(reproducer), "--check-rewrites=skip", stdin=reproducer)
    assert again["recoveries"][0]["cause"] == cause


def test_the_run_line_crashes_mlir_opt(server):
    reproducer = reduce(server, UNRANKED_SUB, "--canonicalize=top-down=false max-iterations=3")
    assert run_flags(reproducer) == ["--canonicalize=max-iterations=3 top-down=false"]
    assert mlir_opt(*run_flags(reproducer), stdin=reproducer).returncode < 0


def test_the_ops_that_compute_a_constant_and_a_needless_flag_go(server):
    module = b"""func.func @f() -> tensor<2xf32> {
      "my.op"() : () -> ()
      %one = "tosa.const"() <{values = dense<1> : tensor<2xi32>}> : () -> tensor<2xi32>
      %true = tosa.equal %one, %one : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi1>
      %r = tosa.cast %true : (tensor<2xi1>) -> tensor<2xf32>
      return %r : tensor<2xf32>
    }"""
    reproducer = reduce(server, module, "--allow-unregistered-dialect")
    assert count_ops(reproducer) == 4 and run_flags(reproducer) == ["--canonicalize"]


def test_the_run_line_keeps_an_option_that_only_canon_has(server):
    reproducer = reduce(server, NARROW_LOOP, "--canonicalize=fold=false")
    assert reproducer.startswith(b"// RUN: canon opt %s --canonicalize=fold=false\n")


def test_few_weights_that_must_stay_get_a_warning(server):
    module = b"%w = arith.constant dense<[1.25, 9.125]> : tensor<2xf32>"
    assert b"some of its weights" in server.canon("reduce", "--test=grep -q 9.125", stdin=module).stderr


def test_regions_branches_weights_and_names_are_gone(server):
    reproducer = reduce(server, WEIGHTS)
    assert count_ops(reproducer) == 3 and not re.search(rb"secret|271828|\^bb", reproducer)


def test_a_constant_that_must_stay_loses_its_weights(server):
    test = "--test=grep -q 'dense<.*tensor<3xi32>'"
    assert b"dense<1> : tensor<3xi32>" in reduce(server, WEIGHTS, test + " {}")
    kept = server.canon("reduce", "--test=grep -q secret_model", stdin=WEIGHTS)
    assert b"secret_model" in kept.stdout and b"only with some of its names of symbols" in kept.stderr


@pytest.mark.parametrize(
    "pipeline, left",
    [
        (["--symbol-dce", "--cse", "--canonicalize", "--sccp"], "--canonicalize"),
        (
            ["-p", "builtin.module(inline{default-pipeline=''},func.func(cse,canonicalize{top-down=false}),sccp)"],
            "--pass-pipeline=builtin.module(func.func(canonicalize{top-down=false}))",
        ),
    ],
)
def test_the_pipeline_shrinks_too(server, pipeline, left):
    assert run_flags(reduce(server, UNRANKED_SUB, *pipeline)) == [left]


def test_the_passes_that_lead_up_to_a_failure_are_run_for_the_reader(server):
    module = b"""func.func @f(%x: tensor<2xf32>, %n: i32) -> (tensor<2xf32>, i32) {
      %twice = arith.addi %n, %n : i32
      %y = tosa.abs %x : (tensor<2xf32>) -> tensor<2xf32>
      return %y, %twice : tensor<2xf32>, i32
    }"""
    reproducer = reduce(
        server, module, "-p", "builtin.module(func.func(tosa-to-linalg),cse,convert-func-to-emitc,one-shot-bufferize)"
    )
    assert len(run_flags(reproducer)) == 1 and b"arith.addi" not in reproducer
    assert mlir_opt(*run_flags(reproducer), stdin=reproducer).returncode == 1


def test_a_stored_run_and_a_split_input(server):
    warned = server.canon("opt", "--canonicalize", "--split-input-file", stdin=ADD_ZERO + b"// -----\n" + DYNAMIC_XOR)
    assert b"canon reduce" in warned.stderr
    reproducer = reduce(server, b"", "last")
    assert b"arith.xori" in reproducer and b"-----" not in reproducer and run_flags(reproducer) == ["--canonicalize"]


def test_a_test_that_the_passes_break(server):
    reproducer = reduce(
        server, buried(ADD_ZERO.replace(b"addi", b"shli"), 400), "--canonicalize", "--test=grep -q arith.shli"
    )
    assert count_ops(reproducer) <= 4 and b"arith.shli" in reproducer
    assert b"arith.shli" not in mlir_opt("--canonicalize", stdin=reproducer).stdout


@pytest.mark.parametrize(
    "module, message", [(ADD_ZERO, b"nothing goes wrong"), (b"func.func @", b"valid can be reduced")]
)
def test_an_input_without_a_fault_is_refused(server, module, message):
    result = server.canon("reduce", stdin=module)
    assert (result.returncode, result.stdout) == (1, b"") and message in result.stderr
