"""Makes a spec of the text of a user's file. docs/adding-an-agent.md describes the format.

It is INI, in which a pattern needs no second layer of backslashes.
"""

from __future__ import annotations

import configparser
import json
import os
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from claude_status.agents.builtin._providers import ANY_PROVIDER
from claude_status.agents.flags import only_flags
from claude_status.agents.hooks import MEANINGS, Hooks
from claude_status.agents.recipes import Recipe, SharedHooks, TomlHooks, group
from claude_status.agents.resuming import Resume
from claude_status.agents.spec import Role, RoleRule, Spec
from claude_status.agents.table_reader import TITLE_SIGNS
from claude_status.core.fields import replace
from claude_status.core.text import one_line
from claude_status.screen import rules
from claude_status.screen.rules import ScreenRule, Sign

VERSION = 1
MAX_SECTIONS = 100
_FLAG_LISTS = ("kept", "widening", "dropped", "private")
_KEYS = {
    "agent": (
        *("version", "label", "programs", "packages", "helpers", "headless"),
        *("session_member", "subagent_member"),
    ),
    "hook": ("means", "detail", "when", "matcher", "reply"),
    "title": ("shows", "pattern", "detail"),
    "screen": ("shows", "pattern", "detail", "identifies"),
    "setup": ("path", "entry"),
    "resume": ("command", *_FLAG_LISTS, "variables"),
}
_NAMED = ("hook", "title", "screen")  # as in [screen NAME]
# Our own words for what is not an agent, in the hook's arguments and among `setup`'s targets.
_RESERVED = ("tmux", "script", "statusline", "path", "resurrect", "ghostty")
# Other agents run in and under these.
_COMMON_PROGRAMS = "sh bash zsh fish dash node bun deno python python3 npm npx uv env ssh tmux"
_INTERPRETERS = r"(ba|da|k|z|fi)?sh|(ruby|perl|php|lua)[\d.]*"
# What editors put in place of what was typed.
_PLAIN = {"\u201c": '"', "\u201d": '"', "\u201e": '"', "\u2018": "'", "\u2019": "'"}
_STRAIGHT = str.maketrans(_PLAIN)
_PATTERN_PARTS = r"\\.|\[\^?\]?(?:\\.|[^]\\])*\]|."  # an escape, a set or a character
_WORD = r"[\w.:+-]{1,64}"
_FLAG = r"(--?\w[\w-]* )*--?\w[\w-]*( (\[(WORD|PATH)(\.\.\.)?\]|(WORD|PATH)(\.\.\.)?))?"


class Fault(Exception):
    """What is wrong with a file, starting with its line or key."""


class _Section:
    def __init__(self, head: str, values: Mapping[str, str], text: str = "") -> None:
        self.head, self.values, self._text = head, values, text
        self.kind, _, self.name = " ".join(head.split()).partition(" ")
        if self.kind not in _KEYS or bool(self.name) != (self.kind in _NAMED):
            known = (f"[{kind} NAME]" if kind in _NAMED else f"[{kind}]" for kind in _KEYS)
            raise self.fault("", f"the sections are {', '.join(known)}")
        keys = _KEYS[self.kind]
        for key, value in values.items():
            if key not in keys:
                raise self.fault(key, f"the keys here are {', '.join(keys)}")
            # These would otherwise make a pattern that quietly never matches.
            if swallowed := re.search(rf"\n(\[({'|'.join(_KEYS)})\b[^]\n]*\])(\n|\Z)", value):
                raise Fault(f"{swallowed[1]}: it is indented, and so is read as part of {key}")
            if swallowed := re.search(rf"\n({'|'.join(keys)})\s*=", value):
                raise self.fault(swallowed[1], f"it is indented, and so is read as part of {key}")
            if re.fullmatch(r"""(?s)r?(["'`]).*\1""", value.translate(_STRAIGHT)):
                raise self.fault(key, 'write it without quotes; a real one at the start is ["]')
            if re.search(r"(?m)\s[#;]\s|\\Z\s+(#|;|//)", value) and key != "entry":
                raise self.fault(key, "a comment needs a line of its own; a real # is [#]")

    def fault(self, key: str, problem: str) -> Fault:
        """A fault on the key's line, or on the section's line if the key is missing."""
        head, own_key = re.escape(f"[{self.head}]"), rf"(?i:{re.escape(key)})\s*="
        place = rf"(?m)^[^\S\n]*{head}(.*(\n(?!\[).*)*?\n[^\S\n]*(?={own_key}))?"
        found = re.search(place, self._text)
        line = found and self._text.count("\n", 0, found.end()) + 1
        subject = f"[{self.head}] {key}".strip()
        return Fault(f"line {line}: {subject}: {problem}" if line else f"{subject}: {problem}")

    def text(self, key: str, default: str | None = "") -> str:
        """With a default of None, the key must have a value."""
        value = self.values.get(key, default)
        if value is None or (default is None and not value):
            raise self.fault(key, "this key is needed")
        return value

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        if (value := " ".join(self.text(key, default).lower().split())) not in choices:
            listed = ", ".join(filter(None, choices))
            raise self.fault(key, f"it is {one_line(value, 40)!r}, but can be: {listed}")
        return value

    def items(self, key: str, form: str = _WORD, default: str | None = "") -> tuple[str, ...]:
        """A key's list of items, which have commas or new lines between them."""
        parts = (" ".join(part.split()) for part in re.split("[,\n]", self.text(key, default)))
        items = tuple(filter(None, parts))
        for item in items:
            if not re.fullmatch(form, item):
                raise self.fault(key, f"cannot make sense of {item!r}; is a comma missing?")
        return items


def parse(name: str, text: str, built_in: Mapping[str, Spec], others: Iterable[Spec] = ()) -> Spec:
    """A new agent, or the built-in one of that name with its screen rules corrected.

    `others` come from the user's other files.
    """
    settings = (each.name for spec in built_in.values() for each in spec.optional_settings)
    if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", name) or name in (*_RESERVED, *settings):
        raise Fault("its name: take another, of at most 32 small letters, digits and dashes")
    sections = _sections(text)
    single = {section.kind: section for section in sections}
    agent = single.get("agent") or _Section("agent", {})
    if agent.text("version", str(VERSION)) != str(VERSION):
        raise agent.fault("version", f"this release reads only {VERSION}; update claude-status")
    if name in built_in:
        return _corrected(built_in[name], sections)

    def all_of(kind: str) -> list[_Section]:
        return [section for section in sections if section.kind == kind]

    headless = agent.items("headless")
    flags = tuple(word for word in headless if word.startswith("-"))
    spec = Spec(
        name=name,
        label=one_line(agent.text("label"), 40) or name,
        programs=agent.items("programs", default=None),
        packages=agent.items("packages", r"\S{4,200}"),
        interpreters=_INTERPRETERS,
        helpers=agent.items("helpers"),
        roles=(RoleRule(Role.HEADLESS, flags, tuple(set(headless) - set(flags))),),
        hooks=tuple(map(_hooks, all_of("hook"))),
        session_member=agent.text("session_member", "session_id"),
        subagent_member=agent.text("subagent_member"),
        says_goodbye=any(hook.text("means") == "exited" for hook in all_of("hook")),
        reads_title=bool(all_of("title")),
        title=tuple(_rule(section, TITLE_SIGNS) for section in all_of("title")),
        screen=tuple(_rule(section, list(Sign)) for section in all_of("screen")),
    )
    _check_programs(spec, agent, [*built_in.values(), *others])
    if "setup" in single:
        if not spec.hooks:
            raise single["setup"].fault("", "there is no [hook EVENT] to set up")
        recipe = _recipe(single["setup"])
        spec = replace(spec, install=(recipe,), folders=(os.path.dirname(recipe.path),))
    if "resume" in single:
        resume = _resume(single["resume"], spec)
        member = spec.session_member if resume.has_id else ""  # its folder stands for the id
        spec = replace(spec, resume=resume, session_member=member)
    return spec


def rules_as_text(spec: Spec) -> str:
    """A spec's screen rules, as a file would give them."""
    sections = []
    for rule in spec.screen:
        pattern = re.sub(r"\A | \Z| (?=[#;])", r"\\s", rule.pattern.replace("\n", r"\n"))
        detail = f"detail = {rule.detail}\n" if rule.detail else ""
        sections.append(
            f"[screen {rule.name}]\nshows = {rule.sign.value}\npattern = {pattern}\n{detail}"
        )
    return "\n".join(sections)


def _sections(text: str) -> list[_Section]:
    parser = configparser.ConfigParser(interpolation=None, delimiters=["="], default_section="\n")
    try:
        parser.read_string(text)
    except configparser.MissingSectionHeaderError as error:
        raise Fault(f"line {error.lineno}: a section such as [agent] must come first") from None
    except configparser.ParsingError as error:
        raise Fault(f"line {error.errors[0][0]}: expected [a section] or key = value") from None
    except (configparser.DuplicateOptionError, configparser.DuplicateSectionError) as error:
        twice = getattr(error, "option", f"[{error.section}]")
        raise Fault(f"line {error.lineno}: {twice} is there twice") from None
    if len(parser.sections()) > MAX_SECTIONS:
        raise Fault(f"it has more than {MAX_SECTIONS} sections")
    return [_Section(head, parser[head], text) for head in parser.sections()]


def _check_programs(spec: Spec, agent: _Section, others: Iterable[Spec]) -> None:
    taken = [program for other in others for program in other.programs]
    if not spec.programs:
        raise agent.fault("programs", "this key is needed")
    for program in [*_COMMON_PROGRAMS.split(), *taken]:
        if spec.recognises([f"/usr/local/bin/{program}"]):
            key = "programs" if program in spec.programs else "packages"
            raise agent.fault(key, f"this would take every {program} for {spec.label}")


def _corrected(spec: Spec, sections: list[_Section]) -> Spec:
    """A rule of the same name takes the place of the built-in rule. New rules come first."""
    rules, new = list(spec.screen), []
    for section in sections:
        if section.kind == "agent" and {*section.values} <= {"version"}:
            continue
        if section.kind != "screen":
            problem = f"{spec.label} is built in, so a file can only give it [screen NAME] rules"
            raise section.fault("", problem)
        places = [index for index, rule in enumerate(rules) if rule.name == section.name]
        if not places:
            if not {"shows", "pattern"} <= {*section.values}:
                names = ", ".join(dict.fromkeys(rule.name for rule in rules)) or "none"
                problem = f"a new rule needs shows and pattern. The built-in ones are: {names}"
                raise section.fault("", problem)
            new.append(_rule(section, list(Sign)))
            continue
        old = rules[places[0]]
        rules = [rule for rule in rules if rule.name != section.name]
        if section.values.get("pattern") != "":
            rules.insert(places[0], _rule(section, list(Sign), old))
    return replace(spec, screen=(*new, *rules))


def _rule(section: _Section, signs: Collection[Sign], old: ScreenRule | None = None) -> ScreenRule:
    if old and "pattern" not in section.values:
        pattern = old.pattern
    else:
        # Spaces that were copied from the screen become one, as they do in what the rules see.
        pattern = re.sub(r"\s+", " ", section.text("pattern", None).replace("\n", ""))
        pattern = re.sub(_PATTERN_PARTS, _with_plain_marks, pattern)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # what one Python warns of, a later one rejects
            rules.compiled(pattern)
    except (re.error, Warning, OverflowError, RecursionError, ValueError) as error:
        problem = re.sub(r" at position \d+.*", "", str(error))  # of the pattern as we rewrote it
        raise section.fault("pattern", problem) from None
    shows = old.sign.value if old else None
    identifies = "yes" if old and old.identifies else "no"
    return ScreenRule(
        section.name,
        Sign(section.choice("shows", [sign.value for sign in signs], shows)),
        pattern,
        section.text("detail", old.detail if old else ""),
        identifies=section.choice("identifies", ("yes", "no"), identifies) == "yes",
        is_users=True,
    )


def _with_plain_marks(part: re.Match[str]) -> str:
    """An editor may have curled a quote, or the screen may really show it so. Both match."""
    mark = part[0].removeprefix("\\")
    return f"[{mark}{_PLAIN[mark]}]" if mark in _PLAIN else part[0]


def _hooks(section: _Section) -> Hooks:
    """The words after the event only tell two sections for it apart."""
    event = section.name.split()[0]
    if not re.fullmatch(_WORD, event):  # it goes into a shell command
        raise section.fault("", "an event's name has only letters, digits and . : _ + -")
    if section.text("when") and "=" not in section.text("when"):
        raise section.fault("when", "expected MEMBER=VALUE")
    means = section.choice("means", list(MEANINGS))
    others: dict[str, Any] = {key: section.text(key) for key in _KEYS["hook"] if key != "means"}
    return Hooks(event, means=means, **others)


def _recipe(section: _Section) -> Recipe:
    """Only recipes that add to a file, since writing a whole file could destroy the user's."""
    path = re.sub("^~/", "{HOME}/", section.text("path", None))
    if not path.startswith(("{HOME}/", "/")) or not path.endswith((".json", ".toml")):
        raise section.fault("path", "expected a .json or .toml file, from ~/ or /")
    is_toml = path.endswith(".toml")
    try:
        entry = json.loads(section.text("entry", None if is_toml else json.dumps(group({}))))
    except (ValueError, RecursionError) as error:
        raise section.fault("entry", f"it is not JSON: {error}") from None
    if not isinstance(entry, dict) or "{command}" not in json.dumps(entry):
        raise section.fault("entry", 'expected a JSON object with "{command}" in it')
    return TomlHooks(path, entry) if is_toml else SharedHooks(path, entry)


def _resume(section: _Section, spec: Spec) -> Resume:
    """The command can add one flag, so that it cannot quietly add power too."""
    words = section.text("command", None).split()
    has_id = words[-1] == "{id}"
    command = tuple(words[:-1] if has_id else words)
    is_plain = all(re.fullmatch(r"\w[\w.+-]*", word) for word in command[:-1])
    if len(command) < 2 or not is_plain or not re.fullmatch(_WORD, command[-1]):
        raise section.fault("command", "expected a program, any subcommands, one flag, then {id}")
    if has_id and not spec.hooks:
        raise section.fault("command", "only a hook can tell the {id}, and there is no [hook]")
    if command[0] not in spec.programs:
        raise section.fault("command", "it must start with one of the agent's programs")
    lists: dict[str, Any] = {key: section.items(key, _FLAG) for key in _FLAG_LISTS}
    own = [f"{name.upper().replace('-', '_')}_*" for name in (spec.name, command[0])]
    variables = (*ANY_PROVIDER, "*_API_BASE", *own, *section.items("variables", r"[\w*]+"))
    resume = Resume(command, **lists, variables=variables, has_id=has_id)
    for flag in only_flags(resume, command[-1:]):
        if flag.treatment not in ("", "dropped"):
            raise section.fault("command", f"{command[-1]} is also under {flag.treatment}")
        if not flag.treatment:
            usage = f"{command[-1]} WORD" if has_id else command[-1]
            resume = resume._replace(dropped=(*resume.dropped, usage))
    # We would not see the user take that power back inside the session, so we never give it again.
    return resume._replace(widening=(), private=resume.private + resume.widening)
