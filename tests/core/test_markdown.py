import pytest

from claude_status.core.markdown import plain
from claude_status.core.text import one_line


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("## Summary\n\n**All** _three_ pass.", "Summary: All three pass."),
        ("- [x] one\n- [ ] ~~two~~\n> three", "one two three"),
        ("See [the docs](https://example.com/a_b).", "See the docs."),
        ("Run:\n```sh\nrm **/*.pyc\n```\nDone", "Run: rm **/*.pyc Done"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a, b; 1, 2;"),
        ("Changed `__init__` and `*args`", "Changed __init__ and *args"),
    ],
)
def test_markup_goes(markdown, shown):
    assert one_line(plain(markdown)) == shown


@pytest.mark.parametrize(
    "text",
    [
        "2 * 3 * 4",
        "my_long_name in __init__.py",
        "src/**/*.py and *.md",
        "#12 is fixed",
        "-1",
        "2**8 + 3**2",
        "(a+b)**2 + (c+d)**2",
        "(a)*(b)*(c)",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert plain(text) == text
