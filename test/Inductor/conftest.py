import kabi.triton
import pytest
import torch_on_hip
from triton_corpus.hip import Hip


@pytest.fixture(scope="session", autouse=True)
def hip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inductor")
    torch_on_hip.redirect(folder)
    return Hip(folder)


@pytest.fixture(autouse=True)
def end_with_stock_triton():
    yield
    kabi.triton.disable()
