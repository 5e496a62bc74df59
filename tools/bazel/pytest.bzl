"""Tests written in Python, which drive the programs from outside."""

def pytest_test(name, data = [], **kwargs):
    """Runs `name`.py with both programs and tests/support at hand."""
    native.sh_test(
        name = name,
        srcs = ["//tools/bazel:run_pytest"],
        args = ["$(location %s.py)" % name],
        data = [name + ".py", "//:programs", "//tests:conftest.py", "//tests/support"] + data,
        **kwargs
    )
