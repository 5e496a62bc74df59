"""Tests written in Python, which drive the programs from outside."""

# For a test that starts PostgreSQL. Under root that takes a change of user, which the sandbox forbids.
POSTGRES_TAGS = ["no-sandbox"]

def pytest_test(name, data = [], **kwargs):
    """Runs `name`.py with tests/support and the programs at hand."""
    native.sh_test(
        name = name,
        srcs = ["//tools/bazel:run_pytest"],
        args = ["$(location %s.py)" % name],
        data = [name + ".py", "//tests:conftest.py", "//tests/support"] + data,
        **kwargs
    )
