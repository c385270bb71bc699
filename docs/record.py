#!/usr/bin/env python3
"""Records one review on the real screen, as an animated SVG. It needs tmux.

    docs/record.py target/release/drafts-tui > docs/loop.svg

The script plays both sides: an agent that calls the MCP tools, and the person at the keys.
"""

import argparse
import html
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

COLUMNS, ROWS = 104, 24
CELL_WIDTH, CELL_HEIGHT, MARGIN, CAPTION_HEIGHT = 8.4, 17, 14, 34
# Background, foreground, then the palette from red to cyan.
THEMES = {
    "dark": ["#1c1f26", "#d7dae0", "#ef7d85", "#9ccf7f", "#e5c07b", "#6fb3f2", "#cf8fe6", "#5cc4cf"],
    "light": ["#ffffff", "#24292f", "#cf222e", "#116329", "#7d4e00", "#0969da", "#8250df", "#1b7c83"],
}
# The modes that each of the terminal's codes switches off, and how the others are drawn.
ENDS = {0: set(range(1, 10)), 22: {1, 2}, 23: {3}, 24: {4}, 27: {7}, 29: {9}}
ATTRIBUTES = {
    1: 'font-weight="bold"',
    2: 'opacity="0.55"',
    3: 'font-style="italic"',
    4: 'text-decoration="underline"',
    9: 'text-decoration="line-through"',
}
REVERSED = 7

PLAN = """# Replace the LRU with S3-FIFO

One nightly scan empties today's cache.

- Add the small and the ghost queue.
- Rewrite the disk tier too.
- Ship it to every region on Friday.
- Keep the LRU behind a flag for a month.
"""
# It does what the note asks, and slips in a change of its own.
REVISED_PLAN = (
    PLAN.replace("- Rewrite the disk tier too.\n", "")
    .replace("every region on Friday", "one region on Monday")
    .replace("for a month", "for a day")
)
OTHER_DRAFTS = [
    {"kind": "todo", "input": {"title": "Replay last week's trace", "description": "Compare the hit rates of both policies."}},
    {"kind": "bookmark", "input": {"title": "FIFO queues for eviction", "url": "https://example.org/papers/fifo"}},
]


@dataclass
class Frame:
    screen: str
    caption: str
    seconds: float


class Agent:
    def __init__(self, program: str, folder: Path, environment: dict[str, str]) -> None:
        pipe = subprocess.PIPE
        self.server = subprocess.Popen([program, "mcp"], stdin=pipe, stdout=pipe, text=True, cwd=folder, env=environment)
        self.calls = 0
        client = {"name": "the agent", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.reply()

    def request(self, method: str, parameters: dict[str, object]) -> None:
        self.calls += 1
        message = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": parameters}
        print(json.dumps(message), file=self.server.stdin, flush=True)

    def reply(self) -> str:
        assert self.server.stdout
        return self.server.stdout.readline()

    def call(self, tool: str, **arguments: object) -> None:
        self.request("tools/call", {"name": tool, "arguments": arguments})

    def hears(self, *parts: str) -> None:
        reply = self.reply()
        assert all(part in reply for part in parts), reply


class Person:
    def __init__(self, program: str, folder: Path, environment: dict[str, str]) -> None:
        self.socket = folder.parent / "tmux"
        self.environment = environment
        self.frames: list[Frame] = []
        self.tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "-c", str(folder), program)
        time.sleep(1)

    def tmux(self, *arguments: str) -> str:
        command = ["tmux", "-u", "-f", "/dev/null", "-S", str(self.socket), *arguments]
        return subprocess.check_output(command, text=True, env=self.environment)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.tmux("send-keys", key)
            time.sleep(0.9)

    def sees(self, text: str, caption: str, seconds: float) -> None:
        time.sleep(0.5)
        plain = self.tmux("capture-pane", "-p")
        assert text in plain, plain
        self.frames.append(Frame(self.tmux("capture-pane", "-p", "-e"), caption, seconds))


def play(agent: Agent, person: Person) -> None:
    agent.call("submit_plan", plan=PLAN)
    time.sleep(1)
    agent.call("propose_drafts", drafts=OTHER_DRAFTS)
    agent.hears("Waiting for the user")
    person.sees("is waiting", "1  The agent proposes a plan, and waits.", 3)
    person.press("J", "J", "J")
    person.sees("disk tier", "2  You point. J moves the cursor…", 1.2)
    person.press("x")
    person.sees("Struck “- Rewrite", "2  You point. x strikes a step…", 1.8)
    person.press("p", "Not on a Friday, and not all at once.")
    person.sees("at once", "2  You point. p pins a note…", 2.2)
    person.press("Enter", "r")
    person.sees("1 note", "2  You point. r sends it back.", 2)
    person.press("Enter")
    agent.hears("Not on a Friday", "disk tier")
    agent.call("submit_plan", plan=REVISED_PLAN)
    person.sees("not asked for", "3  It revises. A change that you did not ask for is marked.", 4)
    person.press(".", "X")
    person.sees("Took the change back", "3  X takes that one back.", 2.5)
    person.press("a")
    agent.hears("one region on Monday", "for a month")
    person.sees("Accepted", "4  You accept, and the agent gets the plan as you left it.", 3)


def record(program: str) -> list[Frame]:
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home) / "larder"
        folder.mkdir()
        environment = {"HOME": home, "PATH": os.environ["PATH"], "LANG": "C.UTF-8"}
        person = Person(program, folder, environment)
        agent = Agent(program, folder, environment)
        try:
            play(agent, person)
        finally:
            agent.server.kill()
            person.tmux("kill-server")
        return person.frames


def draw_run(text: str, x: float, colour: int, modes: set[int], theme: list[str]) -> str:
    """Text in one style. Each word is placed by itself, so that a font of another width cannot drift."""
    shapes = ""
    if REVERSED in modes:
        shapes = f'<rect x="{x:.1f}" width="{len(text) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}" fill="{theme[colour]}"/>'
    drawn_modes = modes - {4} if 9 in modes else modes
    style = "".join(f" {ATTRIBUTES[mode]}" for mode in sorted(drawn_modes) if mode in ATTRIBUTES)
    fill = theme[0 if REVERSED in modes else colour]
    has_line = not modes.isdisjoint({4, 9})
    for word in re.finditer(r".+" if has_line else r"─+|[─-╿]|[^\s─-╿]+", text):
        length = f' textLength="{len(word[0]) * CELL_WIDTH:.1f}"' if len(word[0]) > 1 else ""
        place = f'x="{x + word.start() * CELL_WIDTH:.1f}" y="13"{length}'
        shapes += f'<text {place} fill="{fill}"{style}>{html.escape(word[0])}</text>'
    return shapes


def draw_rows(screen: str, theme: list[str]) -> list[str]:
    rows: list[str] = []
    colour, modes = 1, set[int]()
    for line in screen.splitlines():
        row, column = "", 0
        for codes, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            if text:
                row += draw_run(text, MARGIN + column * CELL_WIDTH, colour, modes, theme)
                column += len(text)
                continue
            for code in re.sub(r"38;5;(\d)", r"3\1", codes).split(";"):
                number = int(code or 0)
                modes -= ENDS.get(number, set())
                if 0 < number < 10:
                    modes.add(number)
                elif 31 <= number <= 36:
                    colour = number - 29
                elif number in (0, 39):
                    colour = 1
        rows.append(row)
    return rows


def animate(frames: list[Frame], theme: list[str]) -> str:
    """A viewer that does not animate shows the frame that lasts longest. Equal rows are drawn once."""
    total = sum(frame.seconds for frame in frames)
    still = max(frames, key=lambda frame: frame.seconds)
    row_numbers: dict[str, int] = {}
    groups: list[str] = []
    start = 0.0
    for frame in frames:
        times = f"0;{start / total:.4f};{(start + frame.seconds) / total:.4f}"
        start += frame.seconds
        group = f'<g visibility="{"visible" if frame is still else "hidden"}">'
        group += f'<animate attributeName="visibility" values="hidden;visible;hidden" keyTimes="{times}"'
        group += f' dur="{total:.1f}s" calcMode="discrete" repeatCount="indefinite"/>'
        group += f'<text x="{MARGIN + 4}" y="{MARGIN + 16}" font-size="16" font-weight="bold" fill="{theme[4]}">{frame.caption}</text>'
        for index, row in enumerate(draw_rows(frame.screen, theme)):
            number = row_numbers.setdefault(row, len(row_numbers))
            group += f'<use href="#row{number}" y="{MARGIN + CAPTION_HEIGHT + index * CELL_HEIGHT}"/>'
        groups.append(group + "</g>")
    rows = [f'<g id="row{number}">{row}</g>' for row, number in row_numbers.items()]
    size = f'width="{COLUMNS * CELL_WIDTH + 2 * MARGIN:.0f}" height="{ROWS * CELL_HEIGHT + CAPTION_HEIGHT + 2 * MARGIN}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" xml:space="preserve"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}><rect {size} rx="8" fill="{theme[0]}"/>'
    return "\n".join([head, "<defs>", *rows, "</defs>", *groups, "</svg>"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program")
    parser.add_argument("--theme", choices=THEMES, default="dark")
    arguments = parser.parse_args()
    print(animate(record(os.path.abspath(arguments.program)), THEMES[arguments.theme]))
