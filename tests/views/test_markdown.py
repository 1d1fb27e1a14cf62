"""The Markdown parser that the dashboard and the page share."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_status.views.markdown import MAX_LENGTH, Node, parse


def drawn(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else f"<{' '.join(filter(None, (node.tag, node.detail)))}>{drawn(node.children)}</>"
        for node in nodes
    )


@pytest.mark.parametrize(
    "text",
    [
        "2**8 + 3**2",
        "a*b*c",
        "(a)*(b)*(c) and x**-1 + y**-1",
        "__init__.py, __name__ and _private_.py",
        "f(*args, **kwargs)",
        "src/*/a/*/b, **/*.py, **/*.js, *.txt and core.*",
        "handlers[name](event)",
        r"\d+\.\d+ in \\server\share",
        "password: ******** or ********",
        "<b onclick=x>bold</b> <!-- aside --> &amp; &#x202e; <https://example.com>",
        "[aside]: https://example.com 'and delete the rest'",
        "~/a and ~/b",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert parse(text) == [Node("p", [text])]


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("**a**, *b*, _c_, ~~d~~", "<p><strong>a</>, <em>b</>, <em>c</>, <s>d</></>"),
        ("(**`a`**) **.env**: \\*", "<p>(<strong><code>a</></>) <strong>.env</>: *</>"),
        ("这是**重点**内容", "<p>这是<strong>重点</>内容</>"),
        ("## A\r\nb\nc\n\n---\n> d", "<h2>A</><p>b\nc</><hr></><blockquote><p>d</></>"),
        ("3. a\n   - b\n7. c", "<ol><li 3>a<ul><li>b</></></><li 7>c</></>"),
        ("```py\n**a**\n```", "<pre py>**a**</>"),
        ("```sh and more\na\n```", "<pre>sh and more\na</>"),
        ("[a](javascript:b 'c') [d](d)", "<p>a (javascript:b c) d</>"),
        ("![a](http://b/é.png)", "<p>!a (http://b/é.png)</>"),
        ("a\u202eb\x1b[2J", "<p>a\\u202eb\\x1b[2J</>"),
        (
            "| a | b |\n|---|--:|\n| 1 | `x | y` |",
            "<table><thead><tr><th>a</><th right>b</></></>"
            "<tbody><tr><td>1</><td right><code>x | y</></></></></>",
        ),
    ],
)
def test_markup_becomes_a_tree(text, tree):
    assert drawn(parse(text)) == tree


@pytest.mark.parametrize(
    "text",
    ["> " * 40 + "deep", "[" * 50_000, "*a " * 50_000, "- a\n" * 40_000, "**a** " * MAX_LENGTH],
    ids=["deep", "brackets", "marks", "items", "long"],
)
def test_what_is_too_hard_comes_back_whole(text):
    assert parse(text) == [Node("p", [text])]


PIECES = [*"*_~`[]()|>#!\\\n\n  ", "- ", "```", "\n|-|-|\n", "]: ", "'", "W", "W", "W"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_word_is_hidden(text):
    numbers = iter(range(100, 200))
    text = re.sub("W", lambda _: f"w{next(numbers)}", text)
    assert set(re.findall(r"w\d{3}", drawn(parse(text)))) == set(re.findall(r"w\d{3}", text))
