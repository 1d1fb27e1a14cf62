"""Prompts and typed answers. Each holds its step's mark, by which it is found again."""

WORDS = (
    *("the", "build", "fails", "when", "tests", "run", "twice", "please", "keep", "old", "names"),
    *("and", "check", "why", "it", "is", "slow", "1", "2", "yes", "no", "src/main.py", "(later)"),
)


def words(dice, count):
    return " ".join(dice.choices(WORDS, k=count))


def lines(dice, count):
    return "\n".join(words(dice, dice.randint(2, 12)) for _ in range(count))


def diff(dice, size):
    """About `size` bytes, and no more."""
    text = "diff --git a/x.py b/x.py\n@@ -1,4 +1,4 @@\n"
    while len(text) < size:
        text += f"{dice.choice('+- ')}    {words(dice, dice.randint(1, 14))}\n"
    return text[:size]


# Kind -> its weight, and a function of the dice and the mark.
PROMPTS = {
    "one line": (8, lambda d, m: f"{words(d, d.randint(1, 15))} {m}"),
    "several lines": (5, lambda d, m: f"Do not deploy yet.\n{m}\n{lines(d, d.randint(2, 14))}"),
    "blank and indented lines": (2, lambda d, m: f"Fix {m}:\n\n    if x:\n        y()\n\n\nThanks"),
    "leading !": (2, lambda d, m: f"!!! The build failed {m}\n> notes.txt\n{lines(d, 2)}"),
    "later !": (1, lambda d, m: f"It printed {m}\n!touch notes.txt\n/help\n# done"),
    "leading path": (2, lambda d, m: f"/usr/bin/env: no such file {m}"),
    "leading #": (1, lambda d, m: f"# Heading {m}\n{words(d, 5)}"),
    "leading ?": (1, lambda d, m: f"? what is {m}"),
    "leading digit": (1, lambda d, m: f"1. Yes {m}\n2. No"),
    "trailing backslash": (2, lambda d, m: f"{m} is under C:\\"),
    "trailing @file": (2, lambda d, m: f"{m} look at @notes.txt"),
    "Unicode": (2, lambda d, m: f"Größe café 日本語のテキスト 🎉 привет {m} — “so” ≤ ½"),
    "quotes": (2, lambda d, m: f"""say "{m}" 'a b' `ls` $(id) $HOME #{{pane_id}} \\n %s <b>&;"""),
    "CRLF": (2, lambda d, m: f"{m}\n{lines(d, 5)}\n".replace("\n", "\r\n")),
    "tabs": (1, lambda d, m: f"all: {m}\n\tmake\tbuild"),
    "long line": (2, lambda d, m: f"{m} {words(d, d.randint(150, 700))}"),
    "long": (2, lambda d, m: f"Review {m}\n{diff(d, d.randint(2000, 12_000))}"),
    "huge": (1, lambda d, m: f"Review {m}\n{diff(d, d.choice([40_000, 100_000]))}"),
}


def draw_prompt(dice, mark):
    """Return the kind and the text."""
    [kind] = dice.choices(list(PROMPTS), [weight for weight, _ in PROMPTS.values()])
    return kind, PROMPTS[kind][1](dice, mark)


def draw_answer(dice, mark):
    """One line, for a field of a dialog."""
    return dice.choice(
        [
            f"rather {mark}",
            f"2 yes {mark}",
            f"it's café, 日本語 and {mark}",
            f"{mark} {words(dice, 40)}"[:126] + " end",
        ]
    )


def draft(mark, count):
    return "\n".join(f"my draft {mark} line{number}" for number in range(count))
