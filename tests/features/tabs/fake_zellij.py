"""Stands in for Zellij 0.44's command line, with its session in a folder of small files."""

import json
import sys
from pathlib import Path

folder = Path(sys.argv[1])
flag, session, *words = sys.argv[2:]
assert (flag, session) == ("--session", "work")
tabs = {int(file.suffix[1:]): file for file in folder.glob("tab.*")}

if words == ["--version"]:
    print("zellij 0.44.1")
elif words == ["action", "list-panes", "--json"]:
    panes = json.loads((folder / "panes").read_text())
    print(json.dumps([{**pane, "tab_name": tabs[pane["tab_id"]].read_text()} for pane in panes]))
elif words == ["action", "list-clients"]:
    focus = (folder / "focus").read_text()
    print(f"CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1         {focus}     sh")
    with open(folder / "looks", "a") as looks:
        looks.write(focus + "\n")
elif words[:3] == ["action", "rename-tab", "--tab-id"] and words[4] == "--":
    (folder / "draft").write_text(words[5])
    (folder / "draft").replace(tabs[int(words[3])])
else:
    sys.exit(2)
