import pytest

from support.line import Line
from support.web import WebView


@pytest.fixture(scope="module")
def started_views(reused):
    """The view that the tests of a file share, while it runs."""
    views = []
    yield views
    for view in views:
        view.stop()


@pytest.fixture(scope="module")
def shared_line():
    line = Line()
    yield line
    line.close()


@pytest.fixture
def view(server, started_views, shared_line):
    """Started. A test that stops it, revokes or fills a limit takes `own_view`.

    Its first link is direct, and its second goes through `line`.
    """
    if not started_views or started_views[0].server is not server:
        started_views[:] = [WebView(server).start("--url", shared_line.url)]
        shared_line.target = started_views[0].port
    return started_views[0]


@pytest.fixture
def line(view, shared_line):
    """The proxy before `view`. It is mended after the test."""
    yield shared_line
    shared_line.mend()


@pytest.fixture
def own_view(server, started_views):
    """Not yet started. A tracker has only one view, so the shared view ends."""
    while started_views:
        started_views.pop().stop()
    view = WebView(server)
    yield view
    view.stop()
