#!/usr/bin/env python3
"""Draws the real screen of `drafts-tui demo` as an SVG. It needs tmux.

    docs/screenshot.py target/release/drafts-tui > docs/screen.svg
"""

import argparse
import html
import os
import re
import shlex
import subprocess
import tempfile
import time

CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 17, 14
# Background, foreground, then the palette from red to cyan.
THEMES = {
    "dark": ["#1c1f26", "#d7dae0", "#ef7d85", "#9ccf7f", "#e5c07b", "#6fb3f2", "#cf8fe6", "#5cc4cf"],
    "light": ["#ffffff", "#24292f", "#cf222e", "#116329", "#7d4e00", "#0969da", "#8250df", "#1b7c83"],
}
ENDS = {0: set(range(1, 10)), 22: {1, 2}, 23: {3}, 24: {4}, 27: {7}, 29: {9}}
ATTRIBUTES = {
    1: 'font-weight="bold"',
    2: 'opacity="0.55"',
    3: 'font-style="italic"',
    4: 'text-decoration="underline"',
    9: 'text-decoration="line-through"',
}


def capture(program: str, columns: int, rows: int, keys: list[str]) -> str:
    with tempfile.TemporaryDirectory() as home:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", f"{home}/tmux"]
        command = f"env -u NO_COLOR HOME={home} {shlex.quote(os.path.abspath(program))} demo"
        subprocess.run([*tmux, "new-session", "-d", "-x", str(columns), "-y", str(rows), command], check=True)
        for key in ["", *keys]:
            subprocess.run([*tmux, "send-keys", key], check=True)
            time.sleep(1.5)
        screen = subprocess.check_output([*tmux, "capture-pane", "-p", "-e"], text=True)
        subprocess.run([*tmux, "kill-server"], check=True)
        return screen


def draw(screen: str, columns: int, theme: list[str]) -> str:
    lines = screen.splitlines()
    shapes: list[str] = []
    colour, modes = 1, set[int]()
    for row, line in enumerate(lines):
        column = 0
        for codes, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            for code in [] if text else re.sub(r"38;5;(\d)", r"3\1", codes).split(";"):
                number = int(code or 0)
                modes = (modes - ENDS.get(number, set())) | ({number} if 0 < number < 10 else set())
                colour = number - 29 if 31 <= number <= 36 else 1 if number in (0, 39) else colour
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            if text and 7 in modes:
                size = f'width="{len(text) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}"'
                shapes.append(f'<rect x="{x:.1f}" y="{y}" {size} fill="{theme[colour]}"/>')
            style = " ".join(ATTRIBUTES[mode] for mode in sorted(modes - {4} if 9 in modes else modes) if mode in ATTRIBUTES)
            # Each word is placed by itself, so that a font of another width cannot drift.
            for word in re.finditer(r"─+|[─-╿]|[^\s─-╿]+" if modes.isdisjoint({4, 9}) else r".+", text):
                length = f' textLength="{len(word[0]) * CELL_WIDTH:.1f}"' if len(word[0]) > 1 else ""
                place = f'x="{x + word.start() * CELL_WIDTH:.1f}" y="{y + 13}"{length}'
                fill = theme[0 if 7 in modes else colour]
                shapes.append(f'<text {place} fill="{fill}" {style}>{html.escape(word[0])}</text>')
            column += len(text)
    size = f'width="{columns * CELL_WIDTH + 2 * MARGIN:.0f}" height="{len(lines) * CELL_HEIGHT + 2 * MARGIN}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" xml:space="preserve"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}><rect {size} rx="8" fill="{theme[0]}"/>'
    return "\n".join([head, *shapes, "</svg>"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("keys", nargs="*", help="keys to press first, as tmux names them")
    parser.add_argument("--size", default="120x35")
    parser.add_argument("--theme", choices=THEMES, default="dark")
    arguments = parser.parse_args()
    width, height = map(int, arguments.size.split("x"))
    print(draw(capture(arguments.program, width, height, arguments.keys), width, THEMES[arguments.theme]))
