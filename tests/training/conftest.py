import pytest

from tests.training.support import NUMBERED_COINS, ticket, write_rows


@pytest.fixture
def coins(plugins):
    plugins.write("enginecoins.py", NUMBERED_COINS)
    return plugins


@pytest.fixture
def tickets(tmp_path):
    return write_rows(tmp_path / "tickets.jsonl", map(ticket, range(300)))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "tuned"


@pytest.fixture(autouse=True, scope="package")
def one_thread():
    """Tiny models gain nothing from more, and tests run side by side."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
