"""Takes the sidebar out of a file that tmux-resurrect has just saved."""

from __future__ import annotations

from pathlib import Path

from claude_status.tmux.gateway import Tmux
from claude_status.views.sidebar import dock, layouts


def omit_sidebar(tmux: Tmux, file: str) -> None:
    """Each line starts with a kind, a session and a window. The sidebar may have moved since."""
    sidebars = dock.find(tmux)
    if not sidebars:
        return
    text = Path(file).read_bytes().decode(errors="surrogateescape")
    lines = [line.split("\t") for line in text.split("\n")]
    for pane in sidebars:
        here = dock.window(tmux, pane)
        for window in [fields for fields in lines if fields[0] == "window"]:
            at = next((n for n, field in enumerate(window) if layouts.is_layout(field)), 0)
            saved = layouts.parse(window[at]) if at else None
            panes = [fields for fields in lines if fields[:3] == ["pane", *window[1:3]]]
            if saved and pane in saved.panes and len(panes) == len(saved.panes) > 1:
                lines.remove(panes[saved.panes.index(pane)])
                plain = dock.plain_layout(here, pane) if window[at] == here.layout else ""
                window[at] = plain or layouts.text(layouts.in_proportion_without(saved, pane))
    Path(file).write_bytes("\n".join(map("\t".join, lines)).encode(errors="surrogateescape"))
