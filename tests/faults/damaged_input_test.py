"""Truncated and mutated text and bytecode. Each gets an answer, and spoils none after it."""

import random

import grpc
import pytest

from tests.support.modules import ADD_ZERO, ADD_ZERO_CANONICAL
from tests.support.programs import mlir_opt, running_server
from tests.support.stubs import load

SOUND = b"""#map = affine_map<(i)[n] -> (i * 2 + n)>
func.func @f(%m: memref<?x4xf32>, %n: index, %c: i1) -> tensor<2xf32> {
  %t = arith.constant dense<[1.5, 2.5]> : tensor<2xf32> loc("weights")
  %one = arith.constant 1 : index
  scf.for %i = %one to %n step %one {
    %j = affine.apply #map(%i)[%n]
    %v = memref.load %m[%j, %one] : memref<?x4xf32>
    memref.store %v, %m[%i, %one] : memref<?x4xf32>
  }
  cf.cond_br %c, ^twice, ^once(%t : tensor<2xf32>)
^twice:
  %u = arith.addf %t, %t : tensor<2xf32>
  cf.br ^once(%u : tensor<2xf32>)
^once(%r: tensor<2xf32>):
  return %r : tensor<2xf32>
}
"""


def damage(source, chance):
    if chance.random() < 0.3:
        return source[:chance.randrange(len(source))]
    damaged = bytearray(source)
    for _ in range(chance.randint(1, 3)):
        damaged[chance.randrange(len(damaged))] = chance.choice([chance.randrange(256), chance.choice(source)])
    return bytes(damaged)


@pytest.mark.parametrize("form", ["text", "bytecode"])
def test_damaged_input(stubs, form):
    messages, _ = load("canon.v1.canonicalize")
    source = SOUND if form == "text" else mlir_opt("--emit-bytecode", stdin=SOUND, check=True).stdout
    chance = random.Random(4)
    outcomes = set()
    with running_server("--workers=1", "--no-cache", "--max-memory-bytes=256MiB") as server:
        stub = load("canon.v1.service")[1].CanonServiceStub(grpc.insecure_channel(server.address))
        for _ in range(600):
            try:
                response = stub.Canonicalize(messages.CanonicalizeRequest(input=damage(source, chance)), timeout=5)
            except grpc.RpcError as error:
                # A mutated size can ask for any amount of memory or time.
                assert error.code() in (grpc.StatusCode.RESOURCE_EXHAUSTED, grpc.StatusCode.DEADLINE_EXCEEDED)
            else:
                outcomes.add(response.outcome)
                assert response.output if response.outcome == messages.OUTCOME_OK else response.diagnostics
            assert stub.Canonicalize(messages.CanonicalizeRequest(input=ADD_ZERO)).output == ADD_ZERO_CANONICAL
    assert {messages.OUTCOME_OK, messages.OUTCOME_PARSE_FAILED} <= outcomes
