"""The actions on a prompt box or a turn. Each is staged at the pane, and given through a route."""

from live.answers import texts
from live.answers.pane import DONE, NOTES, TIMEOUT, within
from live.answers.received import Received, plain
from live.mock import Reply

# What an action came to. Any other effect is a sentence on what went wrong.
NOTHING, RIGHT = "nothing arrived", "it arrived as given"


def difference(wanted, prompts):
    """The effect of a prompt, from all the prompts that the model got."""
    if prompts == [plain(wanted)]:
        return RIGHT
    if len(prompts) != 1:
        return f"{len(prompts)} prompts: {[each[:100] for each in prompts]}" if prompts else NOTHING
    pairs = enumerate(zip(plain(wanted) + "\0", prompts[0] + "\1"))
    start = max(0, next(index for index, (given, got) in pairs if given != got) - 30)
    got, given = (text[start : start + 150] for text in (prompts[0], plain(wanted)))
    return f"altered: from character {start}, {got!r} for {given!r}"


class Trial:
    routes = ("dashboard", "page")
    takes_draft = True  # the set-up's draft, which must then be kept
    needs_plan_mode = False
    spends_agent = False  # the next step gets a fresh agent
    to_read = ()  # words that must have been displayed, if the action is done
    said = ""  # what the agent says just before its dialog

    def __init__(self, dice, number, manners, **fixed):
        """A scenario can fix what a walk draws: `text`, `request`, `words` or `form`."""
        self.dice, self.manners, self.fixed = dice, manners, fixed
        self.mark, self.tag = f"zq{number}x", f"walk-{number}"
        self.name = self.draw()

    def draw(self):
        """Throw the dice, and return the action's name."""
        raise NotImplementedError

    def prepare(self, pane, draft):
        self.pane, self.s, self.draft = pane, pane.s, draft
        self.stage()
        self.received = Received(self.s.mock)

    def stage(self):
        raise NotImplementedError

    def give(self, route):
        raise NotImplementedError

    def effect(self):
        raise NotImplementedError

    def complete(self):
        """After a report that it is done, let the effect show."""
        within(TIMEOUT, lambda: self.effect() == RIGHT)

    def excuse(self):
        """Why a person at the pane could not have given it either."""
        return ""

    def traces(self):
        """All that bears the mark. Once the step is over, none of it may change."""
        files = {f.name: f.read_text() for f in self.s.project.glob(f"{self.mark}*.txt")}
        return files, [prompt for prompt in self.received.prompts() if self.mark in prompt]

    def probe(self):
        """Show by a prompt at the pane that the agent is at rest, and what its box holds."""
        self.pane.leave_copy_mode()
        self.pane.rest()
        self.s.mock.script["walk"] = []
        if not self.draft:
            self.pane.type(f"probe {self.mark}")
        wanted, self.draft = self.draft or f"probe {self.mark}", ""
        self.probed = difference(wanted, self.pane.submit())
        return self.probed


class Prompt(Trial):
    routes = ("dashboard", "page", "send", "send")

    def draw(self):
        kind, text = texts.draw_prompt(self.dice, self.mark)
        kind, self.text = ("fixed", self.fixed["text"]) if self.fixed else (kind, text)
        self.spends_agent = kind == "huge"
        return f"prompt, {kind}: {self.text[:80]!r}, {len(self.text)} characters"

    def stage(self):
        if self.draft:
            self.pane.type(self.draft)
        self.pane.set_vim_mode(is_in_insert_mode=bool(self.draft))

    def give(self, route):
        return route.prompt(self.text)

    def effect(self):
        if (self.s.project / "notes.txt").read_text() != NOTES:
            return "a shell ran it"
        return difference(self.text, self.received.prompts())

    def excuse(self):
        reasons = {
            "a prompt over a draft": self.draft,
            "tabs": "\t" in self.text and not self.manners.keeps_tabs,
            "a leading !": self.text[0] == "!" and not self.manners.takes_leading_bang,
            "too long for its box": len(self.text.encode()) > self.manners.longest_prompt,
        }
        return next((reason for reason, holds in reasons.items() if holds), "")


class Interrupt(Trial):
    def draw(self):
        self.is_early = self.dice.random() < 0.4
        self.takes_draft = not (self.is_early and self.manners.returns_prompt)
        return "interrupt before any output" if self.is_early else "interrupt"

    def stage(self):
        reply = Reply(DONE.text, held=True, silent=self.is_early)
        self.pane.begin_turn(self.tag, [reply], self.draft)
        self.exchange = [each for each in self.s.mock.exchanges if each.tag == self.tag][-1]
        if not self.is_early:
            within(2, lambda: f"tick {self.tag}" in self.s.screen())

    def give(self, route):
        return route.interrupt()

    def effect(self):
        if self.received.requests():
            return f"the model was asked again: {self.received.prompts()}"
        return RIGHT if self.exchange.fate == "dropped" else NOTHING

    def complete(self):
        super().complete()
        if not self.takes_draft and self.effect() == RIGHT:
            self.pane.leave_copy_mode()
            self.pane.rest()
            self.pane.key("C-c")  # empties the box


class Probed(Trial):
    """An action that sends nothing to the model. The next prompt shows whether it took effect."""

    probed = None

    def complete(self):
        if self.effect() == NOTHING:
            self.probe()

    def effect(self):
        if self.probed:
            return self.probed if self.probed == RIGHT else f"at the next prompt, {self.probed}"
        return f"the model got {self.received.prompts()}" if self.received.requests() else NOTHING


class SendBox(Trial):
    takes_draft = False
    verb = "send"

    def draw(self):
        self.is_returned = self.manners.returns_prompt_on_ctrl_c and self.dice.random() < 0.3
        count = self.dice.choice([1, 10])
        self.text = f"do:{self.tag}" if self.is_returned else texts.draft(self.mark, count)
        held = "the prompt that an interrupt put back" if self.is_returned else f"{count} lines"
        return f"{self.verb} the box, with {held}"

    def stage(self):
        if not self.is_returned:
            self.pane.type(self.text)
            self.pane.set_vim_mode()
            return
        self.pane.begin_turn(self.tag, [Reply(held=True, silent=True)])
        self.pane.key("C-c")
        self.pane.rest()
        self.s.mock.script["walk"] = []
        # The interrupted request no longer counts, so the same text is new when it comes again.
        self.s.mock.requests[:] = [each for each in self.s.mock.requests if each[0] != self.tag]

    def give(self, route):
        return route.send_box()

    def effect(self):
        return difference(self.text, self.received.prompts())


class ClearBox(Probed, SendBox):
    verb = "clear"

    def give(self, route):
        return route.clear_box()


class CloseMenu(Probed):
    takes_draft = False

    def draw(self):
        return f"close the menu of {self.manners.menu}"

    def stage(self):
        self.pane.command(self.manners.menu, self.manners.menu_screen)

    def give(self, route):
        return route.escape()
