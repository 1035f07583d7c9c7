import pytest
from gradio_client import Client

from cattlesdk.demo.app import serve
from tests import drawn


@pytest.fixture(scope="package")
def served():
    page = serve(block=False)
    assert page.local_url.startswith("http://127.0.0.1:")
    yield page
    page.close()


@pytest.fixture
def connect(served, tmp_path):
    clients = []

    def new():
        options = {"verbose": False, "analytics_enabled": False, "download_files": tmp_path}
        clients.append(Client(served.local_url, **options))
        return clients[-1]

    yield new
    for client in clients:
        client.close()


@pytest.fixture
def lying_file(lying_cow, tmp_path):
    (tmp_path / "lying.png").write_bytes(drawn.encoded(lying_cow))
    return tmp_path / "lying.png"
