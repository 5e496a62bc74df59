import pytest

from tests.support.keys import make_keys
from tests.support.postgres import running_postgres
from tests.support.programs import FAULTY_CANOND, running_server, scratch_folder
from tests.support.stubs import generate_stubs


@pytest.fixture(scope="module")
def server():
    with running_server() as running:
        yield running


@pytest.fixture(scope="module")
def faulty_server():
    with running_server("--workers=2", "--max-attempt-time=200ms", program=FAULTY_CANOND) as running:
        yield running


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as running:
        yield running


@pytest.fixture(scope="session")
def keys():
    with scratch_folder() as path:
        make_keys(path)
        yield path


@pytest.fixture(scope="session")
def stubs(tmp_path_factory):
    return generate_stubs(tmp_path_factory.mktemp("stubs"))


@pytest.fixture
def folder():
    with scratch_folder() as path:
        yield path
