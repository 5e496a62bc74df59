"""The checker's semantics give what compiled code gives."""

import random

import pytest

from tests.semantics.programs import agree, execute, function, interpret, program, random_call
from tests.semantics.snippets import all_snippets

CALLS = 32
SHARDS = 4


@pytest.mark.parametrize("shard", range(SHARDS))
def test_the_interpreter_agrees_with_mlir_runner(shard):
    dice = random.Random(shard)
    snippets = all_snippets()[shard::SHARDS]
    functions = "".join(function(snippet, f"f{number}") for number, snippet in enumerate(snippets))
    calls = [
        (each, random_call(each, f"f{number}", dice)) for number, each in enumerate(snippets) for _ in range(CALLS)
    ]
    interpreted = interpret(program(functions, [call for _, call in calls]))
    assert not {snippet.body for (snippet, _), words in zip(calls, interpreted) if words == ["stopped"]}

    defined = [(*call, words) for call, words in zip(calls, interpreted) if words != ["undefined"]]
    assert set(snippets) == {snippet for snippet, _, words in defined if "poison" not in words}
    executed = execute(program(functions, [call for _, call, _ in defined]))
    expected = [(snippet, call, word) for snippet, call, words in defined for word in words]
    wrong = {
        snippet.body: (call, word, number)
        for (snippet, call, word), number in zip(expected, executed, strict=True)
        if not agree(snippet, word, number)
    }
    assert not wrong
