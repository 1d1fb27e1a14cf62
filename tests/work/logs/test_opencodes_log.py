"""The databases of OpenCode 1, OpenCode 2 and Kilo."""

import json
import sqlite3

import pytest

from claude_status.core.errors import UserError
from claude_status.core.work import Edit, Replacement
from claude_status.work import logs
from support.transcripts import said

TIMES = "time_created INTEGER, time_updated INTEGER"
TABLES = {
    1: f"""CREATE TABLE session (id, parent_id, directory, revert, title);
        CREATE TABLE message (id, session_id, {TIMES}, data);
        CREATE TABLE part (id, message_id, session_id, {TIMES}, data);""",
    2: f"""CREATE TABLE session_v2 (id, parent_id, directory, revert, title);
        CREATE TABLE session_message (id, session_id, type, seq INTEGER, {TIMES}, data);
        CREATE TABLE session_part (message_id, session_id, ordinal, type, {TIMES}, data);""",
}


class Store:
    def __init__(self, path, version, journal="wal"):
        path.parent.mkdir(parents=True)
        self.path, self.version, self.count = path, version, 0
        self.sessions = "session" if version == 1 else "session_v2"
        self.db = sqlite3.connect(path, isolation_level=None, timeout=0)
        self.db.executescript(f"PRAGMA synchronous=0; PRAGMA journal_mode={journal};")
        self.db.executescript(TABLES[version])
        for id, parent in (("one", None), ("child", "one"), ("grandchild", "child"), ("two", None)):
            self.insert(self.sessions, id, parent, "/project", None, f"Fix {parent or id}")

    def insert(self, table, *values):
        values = [
            json.dumps(v, separators=(",", ":")) if isinstance(v, dict) else v for v in values
        ]
        self.db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def add(self, role, *parts, session="one", **data):
        self.count += 1
        id, times = f"msg_{self.count:02}", [self.count * 1000] * 2
        parts = [{"type": "text", "text": p} if isinstance(p, str) else p for p in parts]
        if self.version == 1:
            self.insert("message", id, session, *times, {"role": role, **data})
            for index, part in enumerate(parts):
                self.insert("part", f"{id}_{index}", id, session, *times, part)
        else:
            data = {"text": parts[0]["text"]} if role == "user" else {"content": parts}
            self.insert("session_message", id, session, role, self.count, *times, data)
        return id

    def call(self, tool, given, metadata=None, status="completed", session="one"):
        at = (self.count + 1) * 1000
        state = {"status": status, "input": given, "metadata": metadata}
        if self.version == 1:
            part = {"type": "tool", "tool": tool, "state": {**state, "time": {"end": at}}}
        else:
            part = {"type": "tool", "name": tool, "state": state, "time": {"completed": at}}
        self.add("assistant", part, session=session)


@pytest.fixture(params=[("opencode", 1), ("opencode", 2), ("kilo", 1)], ids=str)
def store(request, tmp_path, conversation):
    name, version = request.param
    store = Store(tmp_path / f".local/share/{name}/{name}.db", version)
    store.conversation = conversation(name)
    yield store
    store.db.close()


def test_turns_and_an_undo(store):
    store.add("user", "Do a", {"type": "text", "text": "A file", "synthetic": True})
    store.add("assistant", {"type": "reasoning", "text": "Hm"}, "First", "Second")
    store.call("bash", {"command": "ls"})
    store.add("user", "A subagent's task", session="child")
    store.add("assistant" if store.version == 1 else "compaction", "A summary", summary=True)
    undone = store.add("user", "Do b")
    store.add("assistant", "Did b")
    assert said(store.conversation) == [("Do a", "First\n\nSecond"), ("Do b", "Did b")]
    assert logs.last_prompt_at(store.conversation) == 6
    store.db.execute(f"UPDATE {store.sessions} SET revert = ?", [json.dumps({"messageID": undone})])
    assert said(store.conversation) == [("Do a", "First\n\nSecond")]


def test_edits_come_from_the_calls_of_the_session_and_its_subagents(store):
    diff = "Index: a\n@@ -7,2 +7,2 @@\n a\n-b\n+B\n"  # without the indentation
    metadata = {"diff": diff} if store.version == 1 else {"files": [{"patch": diff}]}
    given = {
        "filePath" if store.version == 1 else "path": "a",
        "oldString": "\tb",
        "newString": "\tB",
    }
    store.call("edit", given, metadata)
    store.call("edit", given, status="error")
    store.call("edit", given, metadata, session="two")
    store.call("write", {"filePath": "/b", "content": "x"}, {"exists": False}, session="grandchild")
    written = Edit(4, "/b", after="x", creates=True)
    replaced = Edit(1, "/project/a", replacements=(Replacement("\tb", "\tB", 8),))
    assert logs.edits(store.conversation, 0) == [replaced, written]
    assert logs.edits(store.conversation, 2) == [written]


def test_a_patch_gets_its_indentation_back(store):
    diff = "Index: /project/a\n@@ -7,3 +7,3 @@\n a\n \n-b\n+\tB\n"
    file = (
        {"filePath": "/project/a", "movePath": "/project/b"}
        if store.version == 1
        else {"file": "b"}
    )
    asked = "*** Update File: a\n*** Move to: b\n@@\n-    b\n+    \tB\n"
    store.call("apply_patch", {"patchText": asked}, {"files": [{**file, "patch": diff}]})
    change = Replacement("    a\n\n    b\n", "    a\n\n    \tB\n", 7)
    assert logs.edits(store.conversation, 0) == [
        Edit(1, "/project/a", deletes=True),
        Edit(1, "/project/b", replacements=(change,), creates=True),
    ]


def test_version_2_has_the_parts_of_an_open_message_apart(tmp_path, conversation):
    store = Store(tmp_path / ".local/share/opencode/opencode-dev.db", 2)
    store.add("user", "Do a")
    id = store.add("assistant")
    state = {"status": "completed", "input": {"path": "/a", "content": "x"}}
    call = {"type": "tool", "name": "write", "state": state, "time": {"completed": 3000}}
    for index, part in enumerate([{"type": "text", "text": "On it"}, call]):
        store.insert("session_part", id, "one", index, part["type"], 3000, 3000, part)
    store.db.close()
    assert said(conversation("opencode")) == [("Do a", "On it")]
    assert logs.edits(conversation("opencode"), 0) == [Edit(3, "/a", after="x")]


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_neither_side_waits_for_the_other(tmp_path, conversation, monkeypatch, journal):
    store = Store(tmp_path / ".local/share/opencode/opencode.db", 1, journal)
    for prompt in ("Do a", "Do b", "Do c"):
        store.add("user", prompt)

    def write_meanwhile(pieces, count):
        first = next(pieces)
        store.db.executescript("BEGIN EXCLUSIVE; UPDATE session SET directory = '/'; COMMIT")
        return first[0].text

    store.db.execute("BEGIN EXCLUSIVE")
    assert len(said(conversation("opencode"))) == 3
    store.db.execute("COMMIT")
    monkeypatch.setattr(logs.pages, "page", write_meanwhile)
    assert logs.turns(conversation("opencode"), 1) == "Do c"
    store.db.close()


def test_reading_a_closed_database_leaves_no_file(store):
    store.add("user", "Do a")
    store.db.close()
    assert said(store.conversation) == [("Do a", "")]
    assert list(store.path.parent.iterdir()) == [store.path]


def test_an_unknown_session_and_a_damaged_database(store):
    with pytest.raises(UserError, match="no log"):
        logs.turns(store.conversation._replace(session_id="three"), 1)
    store.db.close()
    store.path.write_bytes(b"damaged" * 999)
    with pytest.raises(UserError, match="cannot read its database"):
        logs.turns(store.conversation, 1)


def test_a_title_finds_a_resumed_session_only_if_it_fits_one(store):
    def titled(name, **members):
        title = f"OC | {name}" if store.conversation.agent == "opencode" else f"Kilo CLI | {name}"
        return store.conversation._replace(session_id="", title=title, **members)

    store.add("user", "Do a")
    assert said(titled("Fix one")) == said(titled("Fix o…")) == [("Do a", "")]
    for unsure in (titled("Fix …"), titled("Fix o"), titled("Fix one", cwd="/other")):
        with pytest.raises(UserError, match="not named"):
            logs.turns(unsure, 1)
