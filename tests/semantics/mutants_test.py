import random

from tests.semantics.mutants import all_mutants, try_mutant


def test_wrong_patterns_are_refuted(server):
    dice = random.Random(1)
    mutants = dice.sample(all_mutants(dice), 40)
    results = {mutant.pattern: try_mutant(server, mutant) for mutant in mutants}
    assert list(results.values()).count((True, True)) >= 15
    assert [pattern for pattern, result in results.items() if result == (True, False)] == []
