import kabi.triton
import pytest
from triton_corpus.hip import Hip


@pytest.fixture(scope="session", autouse=True)
def hip(tmp_path_factory):
    return Hip(tmp_path_factory.mktemp("triton"))


@pytest.fixture(autouse=True)
def end_with_stock_triton():
    yield
    kabi.triton.disable()
