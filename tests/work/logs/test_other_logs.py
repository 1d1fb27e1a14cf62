"""The other agents' logs, in the shapes that the versions in their specs write."""

import os

import pytest

from claude_status.core.errors import UserError
from claude_status.core.work import Edit, Replacement
from claude_status.work import logs
from support.transcripts import START, said, stamp

A_AND_B = [("Do a", "Did a"), ("Do b", "Did b")]
ROLLOUT = ".codex/sessions/2027/01/02/rollout-2027-01-02T10-00-0"


def texts(*words):
    return [{"type": "text", "text": each} for each in words]


def event(kind, **members):
    return {"timestamp": stamp(1), "type": "event_msg", "payload": {"type": kind, **members}}


def item(kind, **members):
    return event("item_completed", item={"type": kind, **members})


def codex_turn(name):
    reply = [{"type": "Text", "text": f"Did {name}"}]
    return item("UserMessage", content=texts(f"Do {name}")), item("AgentMessage", content=reply)


def meta(id, **members):
    return {"type": "session_meta", "payload": {"id": id, **members}}


def test_codex_goes_on_in_a_new_file_after_a_rewind(write, conversation):
    injected = {"type": "response_item", "payload": {"role": "user", "content": texts("Context")}}
    kept = [meta("one"), injected, *codex_turn("a")]
    size = write(f"{ROLLOUT}0-one.jsonl", *kept).stat().st_size
    first = write(f"{ROLLOUT}0-one.jsonl", *kept, *codex_turn("rewound"))
    os.utime(first, (1, 1))
    base = {"thread_id": "one", "end_byte_offset": size}
    write(f"{ROLLOUT}1-one_two.jsonl", meta("one", history_base=base), *codex_turn("b"))
    assert said(conversation("codex")._replace(log_path=str(first))) == A_AND_B


def test_codex_before_it_paged_its_history(write, conversation):
    def turn(name):
        return event("user_message", message=f"Do {name}"), event(
            "agent_message", message=f"Did {name}"
        )

    undo = event("thread_rolled_back", num_turns=1)
    write(f"{ROLLOUT}0-one.jsonl", *turn("a"), *turn("x"), *turn("y"), undo, undo, *turn("b"))
    assert said(conversation("codex")) == A_AND_B


def test_codex_edits_with_a_subagents_and_without_a_forks(write, conversation):
    def change(path, status="completed", **members):
        return item("FileChange", status=status, changes={path: members})

    move = change("/a", type="update", unified_diff="@@ -3 +3 @@\n-x\n+y\n", move_path="/b")
    write(f"{ROLLOUT}0-one.jsonl", meta("one"), move, change("/no", "declined", type="add"))
    write(
        f"{ROLLOUT}1-sub.jsonl",
        meta("sub", session_id="one"),
        change("/c", type="add", content="c"),
    )
    write(f"{ROLLOUT}2-fork.jsonl", meta("fork", forked_from_id="one"), change("/d", type="add"))
    assert sorted(logs.edits(conversation("codex"), 0), key=lambda edit: edit.path) == [
        Edit(START + 1, "/a", deletes=True),
        Edit(START + 1, "/b", replacements=(Replacement("x\n", "y\n", 3),), creates=True),
        Edit(START + 1, "/c", after="c", creates=True),
    ]


CHAT, TOUCH = ".gemini/tmp/project/chats", {"$set": {"lastUpdated": stamp(1)}}


def gemini_turn(name):
    prompt = {
        "id": f"u{name}",
        "type": "user",
        "content": [{"text": f"Do {name}"}, {"text": "File"}],
    }
    reply = {"id": f"g{name}", "type": "gemini", "content": f"Did {name}"}
    return prompt, TOUCH, reply, TOUCH, {**reply, "toolCalls": []}


def test_gemini_with_a_rewind_a_compaction_and_a_failure(write, conversation):
    context = {"id": "c", "type": "user", "content": [{"text": "<session_context>\nIt is"}]}
    rewind = [*gemini_turn("x"), {"$rewindTo": "ux"}, {"$patch": {"removeIds": ["c"]}}]
    compaction = [{**gemini_turn("b")[0], "id": "copy"}, {"$patch": {"removeIds": ["ub"]}}, TOUCH]
    failure = [gemini_turn("c")[0], TOUCH, {"$rewindTo": "uc"}, {"id": "e", "type": "error"}]
    entries = [context, *gemini_turn("a"), *rewind, *gemini_turn("b"), TOUCH, *compaction, *failure]
    write(f"{CHAT}/session-2027-01-02T10-00-one.jsonl", *entries)
    assert said(conversation("gemini")) == [*A_AND_B, ("Do c", "")]


def test_geminis_own_nudge_is_no_prompt_but_the_users_is(write, conversation):
    texts = ("Please continue.", "Please continue. Then test")
    prompts = [{"id": text, "type": "user", "content": [{"text": text}]} for text in texts]
    write(f"{CHAT}/session-2-one.jsonl", *gemini_turn("a"), *prompts)
    assert said(conversation("gemini")) == [A_AND_B[0], (texts[1], "")]


def test_gemini_edits_count_once(write, conversation):
    def message(path, status="success", **shown):
        shown = {
            "fileDiff": "",
            "filePath": path,
            "originalContent": "x",
            "newContent": "y",
            **shown,
        }
        return {
            "toolCalls": [{"status": status, "timestamp": stamp(len(path)), "resultDisplay": shown}]
        }

    write(f"{CHAT}/session-2-one.jsonl", message("/a"), message("/a"), message("/no", "cancelled"))
    write(f"{CHAT}/one/side.jsonl", message("/new", isNewFile=True))
    assert logs.edits(conversation("gemini"), 0) == [
        Edit(START + 2, "/a", "x", "y"),
        Edit(START + 4, "/new", after="y", creates=True),
    ]


def test_copilot(write, conversation):
    def entry(kind, agent=None, **data):
        return {"type": kind, "data": data, "agentId": agent, "timestamp": stamp(1)}

    def done(path, kind, **result):
        files = [{"path": path, "kind": kind}]
        return entry("tool.execution_complete", toolCallId=path, fileEdits=files, result=result)

    diff = "\ndiff --git a/b c b/b c\n--- a/b c\n+++ b/b c\n@@ -4,2 +4,2 @@\n-x\n+y\n \n"
    write(
        ".copilot/session-state/one/events.jsonl",
        entry("user.message", content="Do a"),
        entry("user.message", "side", content="A task"),
        entry("assistant.message", "side", content="Aside"),
        entry("user.message", content="Go on", source="autopilot"),
        entry("tool.execution_start", toolCallId="/a", arguments={"path": "/a", "file_text": "a"}),
        entry("tool.execution_start", toolCallId="no", arguments={"path": "/no", "file_text": "a"}),
        done("/a", "create", content="Created file /a with 1 characters"),
        done("/b c", "edit", detailedContent=diff),
        done("/halfway", "edit"),
        entry("assistant.message", content="Did a"),
    )
    assert said(conversation("copilot")) == A_AND_B[:1]
    assert logs.edits(conversation("copilot"), 0) == [
        Edit(START + 1, "/a", after="a", creates=True),
        Edit(START + 1, "/b c", replacements=(Replacement("x\n", "y\n", 4),)),
        Edit(START + 1, "/halfway"),
    ]


def pi(id, parent, role, content=(), **members):
    message = {"role": role, "content": list(content), **members}
    return {
        "id": str(id),
        "parentId": parent and str(parent),
        "timestamp": stamp(id),
        "message": message,
    }


def test_pi_follows_the_branch_in_use(write, conversation):
    def turn(id, parent, name):
        prompt = pi(id, parent, "user", texts(f"Do {name}"))
        return prompt, pi(id + 1, id, "assistant", texts(f"Did {name}"))

    summary = {"type": "branch_summary", "id": "5", "parentId": "2"}
    entries = [*turn(1, None, "a"), *turn(3, 2, "x"), summary, *turn(6, 5, "b")]
    write(".pi/agent/sessions/p/2027_one.jsonl", *entries, pi(8, 7, "user", attribution="agent"))
    assert said(conversation("pi")) == A_AND_B


def test_a_call_that_began_long_before_it_ended(write, conversation):
    def began(id, name, **arguments):
        call = {"type": "toolCall", "id": str(id), "name": name, "arguments": arguments}
        return pi(id, 0, "assistant", [call])

    def ended(id, name, **members):
        return pi(900 + id, 0, "toolResult", toolCallId=str(id), toolName=name, **members)

    long = {"path": "/d", "op": "update", "diff": "+1|\ta\n 1|b\n 8|c\n-9|d"}
    changes = (Replacement("b\n", "\ta\nb\n", 1), Replacement("c\nd\n", "c\n", 8))
    versions = {"path": "/c", "sourcePath": "/b", "oldText": "x", "newText": "y"}
    path = write(
        ".omp/agent/sessions/p/2027_one.jsonl",
        began(1, "write", path="a", content="a"),
        began(2, "write", path="no", content="a"),
        began(3, "edit", path="old", edits=[{"oldText": "x", "newText": "y"}]),
        *(pi(9, 0, "toolResult", texts("x" * 9000)) for _ in range(99)),
        ended(1, "write"),
        ended(2, "write", isError=True),
        ended(3, "edit"),
        ended(4, "edit", details={"perFileResults": [versions, long]}),
    )
    os.utime(path, (START + 999,) * 2)
    assert logs.edits(conversation("omp"), START + 900) == [
        Edit(START + 901, "/project/a", after="a"),
        Edit(START + 903, "/project/old", replacements=(Replacement("x", "y"),)),
        Edit(START + 904, "/b", before="x", deletes=True),
        Edit(START + 904, "/c", after="y", creates=True),
        Edit(START + 904, "/d", replacements=changes),
    ]


def test_qwen(write, conversation):
    def entry(id, kind, *parts, **members):
        return {
            "uuid": id,
            "type": kind,
            "timestamp": stamp(1),
            "message": {"parts": parts},
            **members,
        }

    args = {"file_path": "/a", "old_string": "x", "new_string": "y"}
    result = {"functionResponse": {"id": "c", "name": "edit", "response": {"output": "Updated"}}}
    diff = {"fileDiff": "@@ -5 +4,0 @@\n-z\n", "originalContentLength": 9, "newContentLength": 7}
    cut = {"filePath": "/a", "newContent": "[cut]", "truncatedForSession": True}
    write(
        ".qwen/projects/p/chats/one.jsonl",
        entry("1", "user", {"text": "Do a"}, {"text": "A file"}, provenance="real_user"),
        entry("2", "assistant", {"functionCall": {"id": "c", "name": "edit", "args": args}}),
        entry("3", "tool_result", result, toolCallResult={"resultDisplay": cut}),
        entry("3b", "tool_result", result, toolCallResult={"resultDisplay": {**cut, **diff}}),
        entry("4", "user", {"text": "It has ended"}, subtype="notification"),
        entry("5", "assistant", {"text": "Hm", "thought": True}, {"text": "Did a"}),
        entry("6", "user", {"text": "Do x"}),
        entry("7", "system", subtype="rewind", parentUuid="5"),
    )
    assert said(conversation("qwen")) == A_AND_B[:1]
    edit = Edit(START + 1, "/a", replacements=(Replacement("x", "y"),))
    deletion = edit._replace(replacements=(Replacement("z\n", "", 5),))
    assert logs.edits(conversation("qwen"), 0) == [edit, deletion]


def test_kimi(write, conversation):
    def message(words, **origin):
        return {
            "type": "context.append_message",
            "message": {"content": texts(words), "origin": origin},
        }

    def step(kind, **members):
        return {
            "type": "context.append_loop_event",
            "event": {"type": kind, **members},
            "time": 2000,
        }

    agents = ".kimi-code/sessions/p/one/agents"
    write(
        f"{agents}/main/wire.jsonl",
        message("The skill", kind="skill_activation", trigger="user-slash", skillName="fix"),
        message("The date", kind="injection"),
        step("content.part", part=texts("Did a")[0]),
        message("Do x", kind="user"),
        {"type": "context.undo", "count": 1},
    )
    write(
        f"{agents}/agent-0/wire.jsonl",
        step("tool.call", toolCallId="c", name="Write", args={"path": "a", "content": "x"}),
        step("tool.result", toolCallId="c", result={"output": "Wrote 1 bytes to a"}),
    )
    assert said(conversation("kimi")) == [("/fix", "Did a")]
    assert logs.edits(conversation("kimi"), 0) == [Edit(2, "/project/a", after="x")]


def test_grok(write, conversation):
    def update(kind, **members):
        return {"timestamp": 2, "params": {"update": {"sessionUpdate": kind, **members}}}

    def turn(index, name):
        prompt = update(
            "user_message_chunk", content=texts(f"Do {name}")[0], _meta={"promptIndex": index}
        )
        return prompt, update("agent_message_chunk", content=texts(f"Did {name}")[0])

    applied = {"absolute_path": "/a", "old_string": "x", "new_string": "y"}
    applied["edits"] = {"details": [{"old_line": 6}, {"old_line": 9}]}
    call = update("tool_call_update", status="completed", rawOutput={"EditsApplied": applied})
    rewind = update("rewind_marker", target_prompt_index=1)
    entries = [*turn(0, "a"), *turn(1, "x"), *turn(11, "y"), rewind, *turn(1, "b")]
    write(".grok/sessions/p/one/updates.jsonl", *entries)
    write(".grok/sessions/p/one/subagents/side/meta.json", {})
    write(".grok/sessions/p/side/updates.jsonl", call)
    assert said(conversation("grok")) == A_AND_B
    edit = Edit(2, "/a", replacements=(Replacement("x", "y", 6, True),))
    assert logs.edits(conversation("grok"), 0) == [edit]


def test_vibe_has_chunks_and_a_journal_of_changes(write, conversation):
    def message(id, words):
        role, source = ("user", "turn_start") if words[:2] == "Do" else ("assistant", "harness")
        return {"id": id, "role": role, "source": source, "content": texts(words)}

    def delta(*changes):
        return {"payload": {"delta": changes}, "type": "projection_delta"}

    folder = ".vibe/logs/session/unified/one"
    detail = {"toolName": "file_system.write_file", "input": {"path": "/a", "content": "x"}}
    call = {"id": "c", "detail": detail, "state": {"status": "completed"}, "updatedAt": 2000}
    manifest = {"projection_state": {"chunks": ["x", "y"]}}
    write(f"{folder}/CURRENT", {"generation": "7"})
    write(
        f"{folder}/generations/7/manifest.json",
        {**manifest, "recovery_journal_segment": {"path": "j"}},
    )
    write(f"{folder}/generations/7/projection-state.json", {})
    write(f"{folder}/chunks/x.json", [message("1", "Do a"), call, message("2", "Did a")])
    write(f"{folder}/chunks/y.json", [message("3", "Do b"), message("4", "Removed")])
    write(
        f"{folder}/j",
        delta(
            {"op": "remove_entry", "id": "4"}, {"op": "append_entry", "entry": message("5", "Di")}
        ),
        delta({"op": "replace_entry", "id": "5", "entry": message("5", "Did b")}),
    )
    assert said(conversation("vibe")) == A_AND_B
    assert logs.edits(conversation("vibe"), 0) == [Edit(2, "/a", after="x")]


def test_the_title_tells_of_a_conversation_that_was_resumed_in_silence(write, conversation):
    id = "01a2d729-c565-7c23-aa02-f55fa1db3a00"
    write(f"{ROLLOUT}0-{id}.jsonl", *codex_turn("a"))
    codex = conversation("codex")._replace(session_id="", title=f"Ready | {id[:29]}...")
    assert said(codex) == A_AND_B[:1]
    prompt = {"type": "user.message", "data": {"content": "Do a"}}
    log = write(".copilot/session-state/one/events.jsonl", prompt)
    log.with_name("workspace.yaml").write_text("id: one\ncwd: /project\nname: 'It''s: this'\n")
    copilot = conversation("copilot")._replace(session_id="", title="It's: this - GitHub Copilot")
    assert said(copilot) == [("Do a", "")]


def test_a_place_does_not_carry_over_to_a_log_with_the_same_name(write, conversation):
    prompt = {"type": "user.message", "data": {"content": "Do a"}}
    for id in ("one", "two"):
        write(f".copilot/session-state/{id}/events.jsonl", prompt, prompt)
    earlier = logs.turns(conversation("copilot"), 1).earlier
    with pytest.raises(UserError, match="has changed"):
        logs.turns(conversation("copilot")._replace(session_id="two"), 1, earlier)
