import pytest

from tests.support.programs import running_server, scratch_folder


@pytest.fixture(scope="module")
def server():
    with running_server() as running:
        yield running


@pytest.fixture
def folder():
    with scratch_folder() as path:
        yield path
