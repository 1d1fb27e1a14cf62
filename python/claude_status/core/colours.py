"""tmux's colour names as RGB, and the fading of a waiting tab."""

from __future__ import annotations

Rgb = tuple[int, int, int]

FADE_STEPS = 24
_GREY = (128, 128, 128)
_NAMES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_EXTRA = {"purple": "#a020f0", "orange": "#ffa500", "grey": "#bebebe", "gray": "#bebebe"}


def rgb(colour: str) -> Rgb | None:
    """Understands `#rrggbb`, `colourN`, and the eight names with their `bright` twins."""
    colour = _EXTRA.get(colour, colour)
    name = colour.removeprefix("bright")
    number = colour.removeprefix("colour").removeprefix("color")
    if len(colour) == 7 and colour[0] == "#" and not colour[1:].strip("0123456789abcdef"):
        return int(colour[1:3], 16), int(colour[3:5], 16), int(colour[5:], 16)
    if name in _NAMES:
        return _palette(_NAMES.index(name) + (8 if name != colour else 0))
    if number != colour and number.isdecimal() and len(number) < 4 and int(number) < 256:
        return _palette(int(number))
    return None


def _palette(index: int) -> Rgb:
    """xterm's 256 colours."""
    if index < 16:
        level = 205 if index < 8 else 255
        red, green, blue = (level * (index >> bit & 1) for bit in range(3))
    elif index < 232:
        steps = ((index - 16) // base % 6 for base in (36, 6, 1))
        red, green, blue = (step and 55 + 40 * step for step in steps)
    else:
        red = green = blue = 8 + 10 * (index - 232)
    return red, green, blue


def to_hex(colour: Rgb) -> str:
    return "#" + bytes(colour).hex()


def text_on(colour: Rgb) -> str:
    """Black or white, whichever reads better on this background."""
    red, green, blue = colour
    return "#000000" if 299 * red + 587 * green + 114 * blue > 115_000 else "#ffffff"


def fade_step(age: float, hours: float) -> int:
    """0 while a wait is fresh, up to FADE_STEPS when its colour is gone."""
    return min(FADE_STEPS, int(max(0, age) / (hours * 3600) * FADE_STEPS)) if hours else 0


def faded(colour: Rgb, step: int) -> Rgb | None:
    if step >= FADE_STEPS:
        return None
    red, green, blue = (round(a + (b - a) * step / FADE_STEPS) for a, b in zip(colour, _GREY))
    return red, green, blue
