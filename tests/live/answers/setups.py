"""The circumstances of an action."""

from typing import NamedTuple

COMMON_SIZES = [(45, 12), (80, 12), (80, 24), (80, 24), (120, 40), (200, 50)]


class Launch(NamedTuple):
    """What holds for as long as one agent runs."""

    vim: bool = False
    tall_status_line: bool = False
    background: str = ""  # with one set, tmux answers an agent that asks for the colour
    truecolor: bool = False
    dashboard: tuple = (120, 40)  # its size


class Setup(NamedTuple):
    size: tuple = (80, 24)
    normal_mode: bool = False  # of vim mode
    copy_mode: bool = False
    draft_lines: int = 0


def draw_launch(dice, manners):
    return Launch(
        vim=manners.has_vim and dice.random() < 0.35,
        tall_status_line=manners.has_status_line and dice.random() < 0.3,
        background=dice.choice(["", "", "#1e1e2e", "#fafafa"]),
        truecolor=dice.random() < 0.5,
        dashboard=dice.choice([(80, 24), (120, 40), (160, 45)]),
    )


def draw_setup(dice, launch):
    any_size = (dice.randint(45, 200), dice.randint(12, 50))
    return Setup(
        size=dice.choice(COMMON_SIZES) if dice.random() < 0.6 else any_size,
        normal_mode=launch.vim and dice.random() < 0.5,
        copy_mode=dice.random() < 0.15,
        draft_lines=dice.choice([1, 10]) if dice.random() < 0.18 else 0,
    )
