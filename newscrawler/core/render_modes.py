"""When a page goes through the browser."""

from typing import Literal, get_args

RenderMode = Literal["auto", "never", "always"]


def parse_render_mode(value: object) -> RenderMode:
    """The message of its ValueError goes on from the name `render`."""
    modes: tuple[RenderMode, ...] = get_args(RenderMode)
    for mode in modes:
        if mode == str(value).strip().lower():
            return mode
    raise ValueError("must be auto, never or always")
