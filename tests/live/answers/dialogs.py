"""The actions on a dialog: permissions, questions and plans."""

import re
from dataclasses import replace

from live.agents import claude
from live.answers import texts
from live.answers.manners import Asked
from live.answers.pane import DONE, within
from live.answers.routes import Answer
from live.answers.trials import NOTHING, RIGHT, Trial

# Labels, as a person would look for them. The first choice that fits is meant.
YES = r"(?i)^(yes|allow|approve)\b"
ALWAYS = r"(?i)don.t ask again|always|for this session"
NO = r"(?i)^(no|reject|deny)\b(?!, and tell Copilot)"  # that one wants words
WORDS = r"(?i)\btell\b|\bsay\b|feedback|suggest|what to|reason"


def count_of(words, text):
    """How often `words` stand in `text` with no letter or digit stuck to them."""
    return len(re.findall(rf"(?<!\w){re.escape(words)}(?!\w)", text))


class Dialog(Trial):
    def open(self, replies, after=(DONE,)):
        """The last of `replies` opens the dialog."""
        self.said = f"said{self.mark}"
        replies[-1] = replace(replies[-1], text=f"Next comes {self.said}.\n{replies[-1].text}")
        replies[0] = replace(replies[0], held=bool(self.draft), silent=True)
        self.pane.begin_turn(self.tag, [*replies, *after], self.draft)
        self.s.release(self.tag)
        self.pane.need(lambda: self.s.mock.asked(self.tag) >= len(replies), "call of the tool")
        self.pane.wait_for_dialog()

    def effect_of_words(self, words):
        """They reach the model once, in the tool's result or as a prompt."""
        got = [*self.received.results(), *self.received.prompts()]
        if not got:
            return NOTHING
        return RIGHT if count_of(words, "\n".join(got)) == 1 else f"the model got {got}"


class Permission(Dialog):
    """A command or an edit, which writes the lines `self.lines` to a file of this step."""

    def draw_request(self):
        requests = [("command", 1), ("command", 1), ("command", 22), ("edit", 2), ("edit", 120)]
        self.kind, count = self.fixed.get("request") or self.dice.choice(requests)
        self.lines = [f"{self.mark}{number}w" for number in range(count)]
        self.before = "" if self.kind == "command" else f"top\nold{self.mark}\nend\n"
        return f"{self.kind} of {count} lines"

    def stage(self):
        self.file = self.s.project / f"{self.mark}.txt"
        self.file.write_text(self.before)
        new = "\n".join(self.lines)
        if self.kind == "command":
            self.after = new + "\n"
            command = "\n".join(f"echo {line} >> {self.file.name}" for line in self.lines)
            self.open([self.manners.shell(command)])
        else:
            self.after = f"top\n{new}\nend\n"
            self.open(self.manners.edit(str(self.file), f"old{self.mark}", new))


class Approve(Permission):
    def draw(self):
        name = f"approve: {self.draw_request()}"
        self.to_read = [*self.lines, *self.before.split()[1:2]]
        return name

    def give(self, route):
        return route.choose(YES)

    def effect(self):
        content, asked = self.file.read_text(), self.received.requests()
        if content == self.after and asked:
            return RIGHT
        if content == self.before and not asked:
            return NOTHING
        return f"the file holds {content[:200]!r}, and the model got {self.received.results()}"


class Deny(Permission):
    probed = None

    def draw(self):
        has_words = self.manners.denies_with_words and self.dice.random() < 0.5
        self.words = texts.draw_answer(self.dice, self.mark) if has_words else ""
        return f"deny{f' with {self.words!r}' * has_words}: {self.draw_request()}"

    def give(self, route):
        return route.choose(WORDS if self.words else NO, self.words)

    def complete(self):
        """A plain No may end the turn, and the model then hears of it with the next prompt."""
        if self.words:
            super().complete()
        else:
            self.probe()

    def effect(self):
        if self.file.read_text() != self.before:
            return "the tool ran"
        if self.words:
            return self.effect_of_words(self.words)
        if self.probed not in (None, RIGHT):
            return f"at the next prompt, {self.probed}"
        return RIGHT if self.received.requests() else NOTHING


class AllowAlways(Dialog):
    """The same command then runs with no dialog, and another one does not."""

    takes_draft = False

    def draw(self):
        self.to_read = [f"{self.mark}same"]
        return "approve, and don't ask again"

    def stage(self):
        self.file = self.s.project / f"{self.mark}.txt"
        self.file.touch()
        for name in ("same", "other"):
            self.s.write(f"project/{self.mark}{name}", f"#!/bin/sh\necho {name} >> {self.file}\n")
            (self.s.project / f"{self.mark}{name}").chmod(0o755)
        same, other = (self.manners.shell(f"./{self.mark}{name} go") for name in ("same", "other"))
        self.open([same], after=[same, other, DONE])

    def give(self, route):
        return route.choose(ALWAYS)

    def complete(self):
        super().complete()
        if self.effect() == RIGHT:
            self.pane.leave_copy_mode()
            self.pane.wait_for_dialog()
            self.pane.key("Escape")

    def effect(self):
        ran, asked = self.file.read_text().split(), len(self.received.requests())
        if ran == ["same", "same"] and asked >= 2:
            return RIGHT
        return f"these ran: {ran}, with {asked} requests" if ran or asked else NOTHING


class TwoSubagents(Dialog):
    """Both wait, with commands that differ only in their first line. Yes runs the one shown."""

    takes_draft = False
    spends_agent = True  # the other one still waits

    def draw(self):
        self.shown = []
        return "approve one of two subagents"

    def stage(self):
        self.file = self.s.project / f"{self.mark}.txt"
        self.file.touch()
        ending = "".join(f"\necho the same ending {number}" for number in range(8))
        for side in ("left", "right"):
            command = f"echo {self.mark}{side} >> {self.file.name}{ending}"
            self.s.mock.script[side] = [claude.bash(command), DONE]
        calls = (*claude.agent("left").calls, *claude.agent("right").calls)
        self.pane.begin_turn(self.tag, [replace(DONE, text="", calls=calls), DONE])
        asked = self.s.mock.asked
        self.pane.need(lambda: asked("left") and asked("right") and asked(self.tag) > 1, "subagent")
        self.pane.wait_for_dialog()

    def give(self, route):
        report = route.choose(YES)
        self.shown = sorted(set(re.findall(rf"{self.mark}(?:left|right)", report.shown)))
        return report

    def complete(self):
        super().complete()
        within(1, lambda: self.effect() != RIGHT)  # the other command would run at once

    def effect(self):
        ran = self.file.read_text().split()
        if not ran:
            return NOTHING
        return RIGHT if len(ran) == 1 and ran == self.shown else f"{ran} ran for {self.shown}"


class Form(Dialog):
    def draw(self):
        drawn = map(self.draw_question, range(self.dice.choice([1, 1, 2])))
        self.questions, self.answers = zip(*self.fixed.get("form", drawn))
        self.to_read = [question.text for question in self.questions]
        kinds = ["several" if question.several else "single" for question in self.questions]
        return f"answer a form: {list(zip(kinds, self.answers))}"

    def draw_question(self, number):
        several = self.manners.takes_several and self.dice.random() < 0.4
        options = [f"{label} {number}" for label in ("Red", "Tell users what went wrong", "Blue")]
        question = Asked(f"Which for ask{self.mark}{number}?", f"Part{number}", options, several)
        has_words = self.dice.random() < 0.35
        words = texts.draw_answer(self.dice, f"{self.mark}{number}") if has_words else ""
        count = self.dice.randint(1, 2) if several else int(not has_words)
        picked = sorted(self.dice.sample(range(len(options)), count))
        return question, Answer([options[index] for index in picked], words)

    def stage(self):
        self.open([self.manners.ask(self.questions)])

    def give(self, route):
        return route.fill(self.questions, self.answers)

    def effect(self):
        if not self.received.requests():
            return NOTHING
        got = "\n".join(self.received.results())
        given = [[*answer.picked, *filter(None, [answer.text])] for answer in self.answers]
        wanted = [each for answer in given for each in answer]
        offered = [label for question in self.questions for label in question.options]
        is_exact = all(count_of(each, got) == (each in wanted) for each in [*offered, *wanted])
        places = [got.find(answer[0]) for answer in given]
        is_right = is_exact and places == sorted(places) and not self.received.prompts()
        return RIGHT if is_right else f"the model got {got!r} and {self.received.prompts()}"


class ApprovePlan(Dialog):
    needs_plan_mode = True

    def draw(self):
        self.steps = [f"{self.mark}{number}w" for number in range(self.dice.choice([2, 40]))]
        self.to_read = self.steps
        return f"approve a plan of {len(self.steps)} steps"

    def stage(self):
        self.open(self.manners.plan("# Plan\n\n" + "".join(f"- Do {s}\n" for s in self.steps)))

    def give(self, route):
        return route.choose(self.manners.plan_yes)

    def effect(self):
        got = "\n".join([*self.received.results(), *self.received.prompts()])
        if not got:
            return NOTHING
        return RIGHT if self.manners.plan_approved in got else f"the model got {got[:300]!r}"


class SendPlanBack(ApprovePlan):
    def draw(self):
        super().draw()
        self.to_read = ()
        self.words = self.fixed.get("words") or texts.draw_answer(self.dice, self.mark)
        return f"send a plan back with {self.words!r}"

    def give(self, route):
        return route.choose(WORDS, self.words)

    def effect(self):
        return self.effect_of_words(self.words)
