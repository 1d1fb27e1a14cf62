"""The pure editors, on generated files and on named awkward ones."""

import json

import pytest
import tomlkit
from hypothesis import example, given, settings
from hypothesis import strategies as st

from claude_status.agents.integration import JsonMembers, OwnFile, TextBlock, TomlList
from claude_status.setup import Refusal
from claude_status.setup.editors import json_members, own_file, text_block, toml_list
from claude_status.setup.editors.jsonc import Document

HOOK = "/home/ann/.local/share/claude-status/current/scripts/hook"
THEIRS = {"type": "command", "command": "say done // now"}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


def group(*commands):
    return {"hooks": [{"type": "command", "command": command} for command in commands]}


def hooks(*events, argument="new"):
    items = {("hooks", event): group(f"{HOOK} {argument}") for event in events}
    return JsonMembers("settings.json", items, {}, {}, comments=True)


HOOKS = hooks("Start", "Stop")
BLOCK = TextBlock("tmux.conf", "run-shell ours")
TITLE = TomlList("config.toml", ("tui", "title"), ("activity", "id"), ("activity", "project"))

scalars = st.none() | st.booleans() | st.integers() | st.text('a"\\/*,]} é😀\n\u2028', max_size=6)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab/*"), inner, max_size=2),
    max_leaves=5,
)
events = st.dictionaries(
    st.sampled_from(["Start", "Stop", "Other"]), st.lists(st.just({"hooks": [THEIRS]}), max_size=2)
)
configs = st.fixed_dictionaries({}, optional={"a": values, "hooks": events, "z": values})
gaps = st.sampled_from(["", "", " ", "\n", "\r\n\t", "  \n  ", ' // a, "b]\n', "/* } */", "/*\n*/"])


@st.composite
def tidy_json(draw):
    data = draw(configs)
    text = json.dumps(data, indent=draw(st.sampled_from([None, 2, 4, "\t"])), ensure_ascii=False)
    text += draw(st.sampled_from(["", "\n"]))
    return data, text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))


@st.composite
def messy_json(draw):
    def spell(value):
        if isinstance(value, dict):
            members = (f"{spell(key)}:{spell(member)}" for key, member in value.items())
            core = "{" + (",".join(members) or draw(gaps)) + "}"
        elif isinstance(value, list):
            core = "[" + (",".join(map(spell, value)) or draw(gaps)) + "]"
        else:
            core = json.dumps(value)
        return draw(gaps) + core + draw(gaps)

    data = draw(configs)
    return data, spell(data)


def is_subsequence(short, long):
    rest = iter(long)
    return all(character in rest for character in short)


@seeded
@given(tidy_json() | messy_json())
def test_json_install_only_inserts_and_goes_after_the_users_hooks(sample):
    data, text = sample
    installed = json_members.install(text, HOOKS)
    wanted = json.loads(json.dumps(data))
    for (_, event), item in HOOKS.items.items():
        wanted.setdefault("hooks", {}).setdefault(event, []).append(item)
    assert Document(installed).get() == wanted
    assert is_subsequence(text, installed)
    assert json_members.install(installed, HOOKS) == installed


@seeded
@given(tidy_json())
def test_json_removal_is_the_inverse_of_install(sample):
    _, text = sample
    assert json_members.remove(json_members.install(text, HOOKS), HOOKS, text) == text


@seeded
@given(messy_json())
def test_json_removal_from_any_layout_differs_in_spaces_at_most(sample):
    data, text = sample
    removed = json_members.remove(json_members.install(text, HOOKS), HOOKS, text)
    assert Document(removed).get() == data
    assert "".join(removed.split()) == "".join(text.split())


@seeded
@given(messy_json(), st.data())
def test_any_json_member_can_be_deleted(sample, pick):
    data, text = sample
    document = Document(text)
    for key in pick.draw(st.permutations(list(data))):
        document.delete([key])
        del data[key]
        assert Document(document.text).get() == data


@seeded
@given(tidy_json(), st.integers(0, 200), st.text('{}[],:"\\x1', min_size=1, max_size=3))
def test_json_is_refused_exactly_when_the_agent_would_reject_it(sample, position, garbage):
    text = sample[1][:position] + garbage + sample[1][position:]
    try:
        data = json.loads(text)
    except ValueError:
        with pytest.raises(Refusal):
            json_members.install(text, HOOKS._replace(comments=False))
    else:
        assert Document(text).get() == data


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": [1,\n]}', "line [23]: .*comma"),
        ('{"a": NaN}', "NaN"),
        ("{} /* open", "line 1"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "top level that is not an object"),
        ('{"hooks": null}', '"hooks" that is not an object'),
        ('{"hooks": {"Stop": {}}}', '"hooks.Stop" that is not an array'),
    ],
    ids=["trailing comma", "NaN", "open comment", "deep", "array", "null", "object for array"],
)
def test_json_refusal_names_the_cause(text, cause):
    with pytest.raises(Refusal, match=cause):
        json_members.install(text, HOOKS)


def test_json_follows_the_files_indent_and_keeps_a_comment_with_its_line():
    edit = JsonMembers("f", {("list",): {"run": HOOK}}, {}, {}, comments=True)
    assert json_members.install('{\r\n\t"a": 1 // why\r\n}', edit) == (
        '{\r\n\t"a": 1, // why\r\n\t"list": [\r\n\t\t{\r\n'
        f'\t\t\t"run": "{HOOK}"\r\n\t\t}}\r\n\t]\r\n}}'
    )


def test_outdated_hooks_are_updated_in_place_and_dropped_events_go():
    old = group("/Users/ann/.local/share/claude-status/current/scripts/hook old")
    before = {"hooks": {"Stop": [group("first"), old, group("last"), old], "Gone": [old]}}
    after = json.loads(json_members.install(json.dumps(before), hooks("Stop")))
    assert after == {"hooks": {"Stop": [group("first"), group(f"{HOOK} new"), group("last")]}}


def test_a_dropped_hook_does_not_move_the_users_where_trust_goes_by_position():
    old = json.dumps({"hooks": {"Tool": [group(HOOK), group("theirs"), group(HOOK)]}})
    edit = HOOKS._replace(by_position=True)
    new = json_members.install(old, edit)
    assert [each["hooks"] for each in json.loads(new)["hooks"]["Tool"]] == [
        [],
        group("theirs")["hooks"],
    ]
    assert json_members.install(new, edit) == new
    assert json.loads(json_members.remove(new, edit, None)) == {
        "hooks": {"Tool": [group("theirs")]}
    }


def test_a_handler_that_the_user_put_in_our_group_survives():
    text = json.dumps({"hooks": {"Stop": [group(f"{HOOK} old", "mine")]}})
    updated = json_members.install(text, hooks("Stop"))
    assert json.loads(updated)["hooks"]["Stop"] == [group(f"{HOOK} new", "mine")]
    removed = json_members.remove(updated, hooks("Stop"), "")
    assert json.loads(removed)["hooks"]["Stop"] == [group("mine")]


def test_a_users_hook_that_calls_our_command_is_theirs():
    command = HOOK.replace("/hook", "/claude-status set done")
    text = json.dumps({"hooks": {"Stop": [group(command)]}})
    assert json_members.remove(text, HOOKS, None) == text


lines = st.lists(
    st.sampled_from(["", "set -g a b", "# note", "  ", "bind x \\", "caf\udce9", "a\r"])
)


@seeded
@given(lines, st.sampled_from(["\n", "\r\n"]))
def test_block_install_is_repeatable_and_removal_is_its_inverse(content, newline):
    text = newline.join(content)
    installed = text_block.install(text, BLOCK)
    assert installed.startswith(text)
    assert "run-shell ours" in installed.splitlines()
    assert text_block.install(installed, BLOCK) == installed
    assert text_block.remove(installed, BLOCK, None) == text


def test_block_is_updated_where_it_stands():
    old = text_block.snippet(BLOCK._replace(text="old"))
    assert text_block.install(f"a\n{old}b\n{old}", BLOCK) == f"a\n{text_block.snippet(BLOCK)}b\n"


def test_block_with_one_marker_is_refused():
    with pytest.raises(Refusal, match="without its partner"):
        text_block.remove(f"{text_block.BEGIN}\nset -g mine on\n", BLOCK, None)


tui_tables = st.sampled_from(
    [
        ("", ""),
        ("", "[tui]"),
        ("", "[ tui ] # looks\ntheme = 'x'"),
        ("", "[tui.keys]\nquit = 'q'"),
        ("", "[tui]\ntitle = []"),
        ("", "[tui]\ntitle = ['model', \"id\"]  # mine"),
        ("", '[tui]\ntitle = [\n  "model", # first\n  "branch",\n]'),
        ("", '["tui"]\ntheme = "x"'),
        ("tui.theme = 'x'", ""),
        ("tui.title = ['model']", ""),
        ("tui = { theme = 'x' }", ""),
        ('note = """\n[tui]\n"""', ""),
    ]
)
other_tables = st.lists(
    st.sampled_from(['[projects."/a b"]\ntrust = true', "[[skills]]\nn = 1", "# end", "[z]"]),
    unique=True,
)


@seeded
@given(tui_tables, other_tables, st.integers(0, 4), st.sampled_from(["\n", "\r\n"]), st.booleans())
@example(("", '["tui"]\ntheme = "x"'), [], 0, "\n", False)
def test_toml_gains_only_our_items_and_loses_them_again(tui, tables, at, newline, final_newline):
    parts = [tui[0], *tables[:at], tui[1], *tables[at:]]
    text = ("\n".join(filter(None, parts)) + "\n" * final_newline).replace("\n", newline)
    data = tomlkit.parse(text).unwrap()
    installed = toml_list.install(text, TITLE)

    title = data.get("tui", {}).get("title", TITLE.default)
    title = [*title, *(item for item in TITLE.items if item not in title)]
    assert tomlkit.parse(installed) == {**data, "tui": {**data.get("tui", {}), "title": title}}
    assert "\r\n" not in text or installed.count("\n") == installed.count("\r\n")
    assert toml_list.install(installed, TITLE) == installed
    assert toml_list.seems_installed(installed, TITLE)
    assert not toml_list.seems_installed(text, TITLE)
    removed = toml_list.remove(installed, TITLE, text)
    assert tomlkit.parse(removed) == data
    assert removed == text or "tui = {" in text  # tomlkit chooses an inline table's spaces


def test_toml_lines_that_the_agent_put_between_our_markers_survive():
    installed = toml_list.install("model = 'm'\n", TITLE)
    edited = installed.replace("# <<<", "theme = 'x'\n[trust]\nhash = 'h'\n# <<<")
    assert toml_list.remove(edited, TITLE, None) == (
        "model = 'm'\n[tui]\ntheme = 'x'\n[trust]\nhash = 'h'\n"
    )


def test_toml_items_that_the_user_chose_stay():
    text = "[tui]\ntitle = ['activity', 'id']\n"
    assert toml_list.remove(text, TITLE, None) == text
    extended = toml_list.install("", TITLE).replace('"id"', '"id", "branch"')
    kept = tomlkit.parse(toml_list.remove(extended, TITLE, ""))["tui"]["title"]
    assert kept == ["activity", "project", "branch"]


@pytest.mark.parametrize("text", ["a = ", "[a]\n[a]", "tui = 3", "[tui]\ntitle = 'x'", "[[tui]]"])
def test_toml_that_cannot_hold_the_list_is_refused(text):
    with pytest.raises(Refusal):
        toml_list.install(text, TITLE)


def test_a_strangers_file_with_our_name_is_neither_replaced_nor_removed():
    edit = OwnFile("claude-status.ts", f"run('{HOOK}')")
    with pytest.raises(Refusal, match="not ours"):
        own_file.install("mine()", edit)
    assert own_file.remove("mine()", edit, None) == "mine()"
