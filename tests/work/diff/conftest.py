import pytest

from support.checkout import Checkout

CONFIG = "".join(f"setting_{number} = {number}\n" for number in range(30))


@pytest.fixture
def repo(tmp_path, monkeypatch):
    return Checkout(tmp_path, monkeypatch, {"config.py": CONFIG, "app.py": "one\ntwo\n"})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    return Checkout(tmp_path, monkeypatch, {"app.py": "one\ntwo\n"}, is_git=False)
