import pytest

from support.played_dashboard import PlayedDashboard


@pytest.fixture
def dash(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    dash = PlayedDashboard(monkeypatch)
    yield dash
    dash.close()
