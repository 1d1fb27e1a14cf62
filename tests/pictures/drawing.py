"""Draws a terminal's screens in Chromium, and joins pictures with Pillow."""

import io
from html import escape

from PIL import Image
from rich.cells import cell_len
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from pictures.terminal import COLUMNS, LINES

_CELL, _LINE = 9, 18  # pixels
_BACK, _FORE = (30, 30, 46), (205, 214, 244)
_COLOURS = [(69, 71, 90), (243, 139, 168), (166, 227, 161), (249, 226, 175)]
_COLOURS += [(137, 180, 250), (203, 166, 247), (148, 226, 213), _FORE]
_THEME = TerminalTheme(_BACK, _FORE, _COLOURS, [(127, 132, 156), *_COLOURS[1:]])
# Each character has a box of its own, since an emoji's font knows nothing of the grid.
_STYLE = f"""
body {{ margin: 0; width: {COLUMNS * _CELL}px; padding: 10px; background: rgb{_BACK};
        color: rgb{_FORE}; font: 15px/{_LINE}px "DejaVu Sans Mono", "Noto Color Emoji" }}
p {{ display: flex; margin: 0; height: {_LINE}px; white-space: pre }}
span {{ flex: none; text-align: center }}
.emoji {{ position: relative; font: 14px/{_LINE}px "Noto Color Emoji" }}
footer {{ margin: 10px -10px -10px; padding: 12px; background: #11111b; text-align: center;
          font: 18px/26px "DejaVu Sans" }}
kbd {{ margin-right: 12px; padding: 2px 10px; border-radius: 5px; background: #f9e2af;
       color: #11111b; font: bold 17px "DejaVu Sans Mono" }}
kbd:empty {{ display: none }}
"""


def _css(style):
    """Rich's own HTML does not reverse the default colours."""
    fore = style.color.get_truecolor(_THEME) if style.color else _FORE
    back = style.bgcolor.get_truecolor(_THEME, foreground=False) if style.bgcolor else _BACK
    fore, back = (back, fore) if style.reverse else (fore, back)
    resolved = Style(color=Color.from_rgb(*fore), bgcolor=Color.from_rgb(*back), reverse=False)
    return (style + resolved).get_html_style(_THEME)


def _cells(line, console):
    for segment in line.render(console):
        css = _css(segment.style or Style())
        # The text font has no ⏸, and the emoji does not fit its cell.
        for character in segment.text.replace("\ufe0f", "").replace("⏸", "‖"):
            width = cell_len(character) * _CELL
            kind = "emoji" if width > _CELL or character == "⚠" else ""
            yield f'<span class="{kind}" style="width: {width}px; {css}">{escape(character)}</span>'


def terminal(page, frame, has_caption=True):

    console, lines = Console(), Text.from_ansi(frame.screen).split(allow_blank=True)
    rows = ["".join(_cells(line, console)) for line in lines]
    body = "".join(f"<p>{row}</p>" for row in [*rows, *[""] * LINES][:LINES])
    footer = f"<footer><kbd>{escape(frame.keys)}</kbd>{escape(frame.caption)}</footer>"
    page.set_content(f"<!doctype html><style>{_STYLE}</style>{body}{footer * has_caption}")
    return picture(page.locator("body").screenshot())


def picture(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


def side_by_side(pictures, gap=16):
    width, height = pictures[0].size
    sheet = Image.new("RGB", (gap + (width + gap) * len(pictures), height + 2 * gap), "#8e8e93")
    for index, each in enumerate(pictures):
        sheet.paste(each, (gap + (width + gap) * index, gap))
    return sheet


def save_animation(file, pictures, seconds):
    """With one palette, a frame holds only what changed. This method keeps a badge's colours."""
    palette = side_by_side(pictures).quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in pictures)
    durations = [round(each * 1000) for each in seconds]
    first.save(file, save_all=True, append_images=rest, duration=durations, loop=0)
