"""Makes the package importable, with stubs from today's protos, and keeps the tests from the user's own server."""

import asyncio
import inspect
import os
import shutil
import sys
import tempfile

import pytest

from tests.support.programs import CANON, ROOT, run, scratch_folder

PACKAGE = tempfile.TemporaryDirectory(prefix="canon-test-")
shutil.copytree(ROOT / "python/canon", f"{PACKAGE.name}/canon")
run(ROOT / "tools/python-stubs", PACKAGE.name, cwd=ROOT, check=True)
sys.path.insert(0, PACKAGE.name)

import canon  # noqa: E402


def pytest_unconfigure():
    PACKAGE.cleanup()


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """The folder of a private per-user server, which starts only if a test asks for it."""
    for name in [name for name in os.environ if name.startswith("CANON_") and name != "CANON_SANITIZER"]:
        monkeypatch.delenv(name)
    with scratch_folder() as folder:
        for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_DATA_HOME"):
            monkeypatch.setenv(name, str(folder))
        yield folder
        if (folder / "canon/canond.sock").exists():
            run(CANON, "stop", env={"XDG_RUNTIME_DIR": str(folder)})


class ThroughAsyncio:
    """An AsyncClient with Client's methods. Each call gets an event loop of its own."""

    def __init__(self, *arguments, **options):
        self.client = canon.AsyncClient(*arguments, **options)

    def __getattr__(self, name):
        async def call(*arguments, **options):
            work = getattr(self.client, name)(*arguments, **options)
            return [item async for item in work] if inspect.isasyncgen(work) else await work

        return lambda *arguments, **options: asyncio.run(call(*arguments, **options))


@pytest.fixture(params=[canon.Client, ThroughAsyncio], ids=["sync", "asyncio"])
def connect(request):
    return request.param


@pytest.fixture
def client(connect, server):
    opened = connect(server.address)
    yield opened
    opened.close()
