"""Where the fragments go in a theme's format."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_status.tmux.splice import TINT, UNTINT, splice, unsplice

# In these, « and » stand for the colour's start and end, and ✓ for the badge.
CASES = [
    "«#I:#W✓#{?window_flags,#{window_flags}, }»",
    "#[bg=a] #I #[bg=b]« #W✓ »#[bg=c]",
    "« #{=10:window_name}✓ »",
    "#[fg=a]« #{=9:pane_title}✓»#[fg=b]",
    "#[fg=a]«#{b:pane_current_path}✓ »",
    "#{?window_bell_flag,#[fg=red],}«#W✓»#{?window_zoomed_flag,#[bold]Z,}",
    "#{?window_zoomed_flag,#[bold]«#W✓»,#[dim]«#W✓»}",
    "«##W #I✓»",
    "«#W✓ #(echo ')')»",
    "#{@style}«#W✓»#{@end}",
    "«✓»",
]
BADGE = "#{E:@claude_badge_fmt}#{@_claude_added}"


@pytest.mark.parametrize("case", CASES)
def test_place(case):
    theme = case.translate(dict.fromkeys(map(ord, "«»✓")))
    assert splice(theme) == case.replace("«", TINT).replace("»", UNTINT).replace("✓", BADGE)


pieces = ["#W", "#I", "#{", "}", "#[", "]", "#(", ")", "#{?x,", ",", "##", "#", "%", " ", "#T", "a"]
pieces.append("#{pane_title}")


@given(st.lists(st.sampled_from(pieces), max_size=20).map("".join))
def test_any_format_is_given_back_exactly(theme):
    spliced = splice(theme)
    assert BADGE in spliced
    assert splice(spliced) == spliced
    assert unsplice(spliced) == theme


@pytest.mark.parametrize(
    ("own", "draws"),
    [
        ("#{E:@claude_badge_fmt}", True),
        ("#{@claude_status}", True),
        ("#{?@claude_status,*,}", True),
        ("#{?#{==:#{@claude_status},done},!,}", True),
        ("#{@claude_status_of_mine}", False),
    ],
)
def test_a_format_that_draws_the_state_gets_no_second_badge(own, draws):
    assert (BADGE not in splice(f"#I #W{own}")) == draws
    assert (BADGE not in splice(splice("#I #W") + own)) == draws
