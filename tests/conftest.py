import os
import sysconfig
import threading
import venv
from pathlib import Path

import pytest
from hypothesis import settings

from cattlesdk import CattleCounter, GirthEstimator
from tests import drawn
from tests.hub import Hub

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def data():
    """The real datasets, laid out as docs/training.md says."""
    folder = Path(os.environ.get("CATTLE_DATA", ROOT.parent / "shared/data"))
    if not folder.is_dir():
        pytest.skip("no datasets: set CATTLE_DATA")
    return folder


@pytest.fixture(scope="session")
def counter():
    return CattleCounter(device="cpu")


@pytest.fixture(scope="session")
def estimator():
    return GirthEstimator(device="cpu")


@pytest.fixture(scope="session")
def cow():
    return drawn.cow()


@pytest.fixture
def cow_file(cow, tmp_path):
    path = tmp_path / "cow.png"
    path.write_bytes(drawn.encoded(cow))
    return path


@pytest.fixture(scope="session")
def paddock():
    return drawn.herd()


@pytest.fixture
def paddock_file(paddock, tmp_path):
    path = tmp_path / "paddock.png"
    path.write_bytes(drawn.encoded(paddock))
    return path


@pytest.fixture(scope="session")
def lying_cow():
    return drawn.lying_cow()


@pytest.fixture
def hub():
    with Hub() as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture
def new_environment(tmp_path):
    """Its programs' folder. torch takes gigabytes, so it borrows this one's libraries."""
    venv.create(tmp_path / "env")
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return tmp_path / "env/bin"
