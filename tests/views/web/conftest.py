import pytest

from support.web import WebView


@pytest.fixture(scope="module")
def started_views(reused):
    """The view that the tests of a file share, while it runs."""
    views = []
    yield views
    for view in views:
        view.stop()


@pytest.fixture
def view(server, started_views):
    """Started. A test that stops it, revokes or fills a limit takes `own_view`."""
    if not started_views or started_views[0].server is not server:
        started_views[:] = [WebView(server).start("--url", "https://desk.example.test/")]
    return started_views[0]


@pytest.fixture
def own_view(server, started_views):
    """Not yet started. A tracker has only one view, so the shared view ends."""
    while started_views:
        started_views.pop().stop()
    view = WebView(server)
    yield view
    view.stop()
