"""A replay on the full screen."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text

from tourney.display.console import styled
from tourney.replay.board import Scene
from tourney.replay.narration import Narrator
from tourney.replay.transcript import FinalScores, render_rule, render_sentence
from tourney.replay.viewer.app import TableApp, running
from tourney.text import escape_lines

_AUTOPLAY_STEP = 0.5  # seconds
_MOST_LISTED = 8  # legal actions in a caption, where more would push out what the bot printed
_FOOTER = "←→ step, ↑↓ turn, a {}, v view, f fault, d details, ? keys, q quit"


def watch(narrator: Narrator, step: int | None) -> None:
    """Show a replay from that step until the viewer quits."""
    with running(ReplayApp(narrator, step)) as run_until:
        run_until(asyncio.Event().wait())  # which is never set


class ReplayApp(TableApp):
    """The screen of a replay, at one step and from one seat."""

    def __init__(self, narrator: Narrator, step: int | None) -> None:
        super().__init__()
        self.narrator, self.names = narrator.abridged(), narrator.names
        self.is_for_one_seat, self.playing = narrator.seat is not None, False
        self.typed = ""  # digits of a step to go to
        self.go_to(narrator.number_of(step or 1))

    def on_mount(self) -> None:
        self.set_interval(_AUTOPLAY_STEP, self._play_on)

    def _play_on(self) -> None:
        if self.playing:
            self.move(1)
            self.playing = self.number < len(self.narrator.frames)
            self.redraw()

    async def press(self, key: str) -> None:
        typed, self.typed = self.typed, ""
        self.playing = not self.playing if key == "a" else self.playing and key in ("v", "tab")
        if key.isdecimal() or (typed and key == "backspace"):
            self.typed = (typed + key)[:7] if key.isdecimal() else typed[:-1]
            self.message = self.typed and f"Go to step {self.typed}_ (Enter)"
        elif typed and key in ("enter", "g"):
            self.go_to(int(typed))
        elif key == "escape" and not typed:
            self.exit()
        elif act := next((act for keys, _, act in _KEYS if key in keys.split(", ")), None):
            act(self)

    def go_to(self, number: int) -> None:
        """Go to the step that is shown under this number, or to the nearest."""
        self.number = max(1, min(len(self.narrator.frames), number))
        self.frame = self.narrator.frames[self.number - 1]

    def move(self, steps: int) -> None:
        """Go so many steps forward, or back if it is negative."""
        self.go_to(self.number + steps)

    def jump(self, steps: Collection[int], direction: int) -> None:
        """Go to the next or previous of those steps, or else to that end of the game."""
        self.move(direction)
        while 1 < self.number < len(self.narrator.frames) and self.frame.step not in steps:
            self.move(direction)

    def next_fault(self) -> None:
        """Go to the next fault, and after the last to the first."""
        faults = [number for number, frame in enumerate(self.narrator.frames, 1) if frame.fault]
        faults += [len(self.narrator.frames)] if self.narrator.story.discrepancy else []
        self.go_to(min(faults, key=lambda number: number <= self.number, default=self.number))
        self.message = "" if faults else "This game has no fault."

    def next_seat(self) -> None:
        """Show what the next seat knew, and after the last seat everything."""
        if self.is_for_one_seat:
            self.message = "To see more than this seat knew, leave out --seat."
            return
        seat = 0 if self.narrator.seat is None else self.narrator.seat + 1
        self.narrator = replace(self.narrator, seat=seat if seat < len(self.names) else None)
        self.go_to(self.narrator.number_of(self.frame.step))

    def redraw(self) -> None:
        narrator, now, steps = self.narrator, self.frame, len(self.narrator.frames)
        seeing = "everything" if narrator.seat is None else f"seat {narrator.seat}'s view"
        self.show_header(narrator.title(), f"{seeing}  step {self.number}/{steps}")
        scene = Scene(now.board(narrator.seat), self.names, now.forfeited)
        self.show_board(scene, _FOOTER.format("stop" if self.playing else "auto"))
        told = narrator.frames[: self.number][-self.size.height :]
        self.show_story((one.type.kind, narrator.sentence(one), one is now) for one in told)
        is_ending = self.number == steps and not narrator.story.discrepancy
        self.screen.set_class(is_ending, "ending")
        rule = render_rule(type(now.game), now.type.rule)
        about = [*self._about_step(), FinalScores(narrator) if is_ending else rule]
        self.show("caption", *about, title="Scoring" if is_ending else "This step (d for all)")
        if self.page == "?":
            self.show_keys([(keys, does) for keys, does, _ in _KEYS], scene)
        elif self.page:
            parts = filter(None, [render_sentence(narrator.sentence(now)), *about])
            self.show("page", *(one for part in parts for one in (part, " ")), title="This step")

    def _about_step(self) -> list[RenderableType]:
        """Return what there is to say of this step, most pressing first. A page has it in full."""
        narrator, frame = self.narrator, self.frame
        goes_wrong = frame is narrator.frames[-1] and narrator.story.discrepancy
        printed = "\n".join(escape_lines(narrator.printed(frame)))
        fault = narrator.fault_report(frame) if self.page else narrator.fault_reason(frame)
        return [
            styled(narrator.discrepancy() if goes_wrong else "", "bold red"),
            render_sentence(narrator.remark(frame)),
            Text("\n".join(escape_lines(fault)), "red"),
            render_sentence(narrator.decision(frame, 0 if self.page else _MOST_LISTED)),
            Text.assemble(("Printed: ", "bold"), (printed, "italic")) if printed else "",
        ]


# Some keys, what they do, and how, unless `press` or `TableApp` sees to them.
_KEYS: tuple[tuple[str, str, Callable[[ReplayApp], None] | None], ...] = (
    ("right, l, n, space, enter", "next step", lambda at: at.move(1)),
    ("left, h, p, backspace", "previous step", lambda at: at.move(-1)),
    ("down, j, t", "next turn", lambda at: at.jump(at.narrator.turns(), 1)),
    ("up, k, T", "previous turn", lambda at: at.jump(at.narrator.turns(), -1)),
    ("]", "next hand", lambda at: at.jump(at.narrator.find_steps("hand"), 1)),
    ("[", "previous hand", lambda at: at.jump(at.narrator.find_steps("hand"), -1)),
    ("home, g", "the start", lambda at: at.go_to(1)),
    ("end, G", "the end, with the scoring", lambda at: at.go_to(len(at.narrator.frames))),
    ("digits, enter", "go to that step", None),
    ("f", "the next fault", ReplayApp.next_fault),
    ("v, tab", "see everything, or only what each seat knew", ReplayApp.next_seat),
    ("a", "play automatically, or stop", None),
    ("d", "this step's rule, prints and traceback", None),
)
