"""The contest's speed-ups as an SVG: a line for each query, and on it a dot for each table."""

import math
from html import escape

from bench.outcome import Outcome
from bench.tables import TITLES, backends_in, grouped

COLOURS = {"cpu": "#0072b2", "cuda": "#d55e00", "opencl": "#009e73", "webgpu": "#cc79a7"}
WIDTH, LEFT, RIGHT, TOP, LINE = 800, 290, 770, 90, 18


def label(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def dot(x: float, y: float, backend: str) -> str:
    return f'<circle cx="{x:.1f}" cy="{y}" r="4.5" fill="{COLOURS[backend]}" opacity="0.65"/>'


def speedup_chart(outcomes: list[Outcome]) -> str:
    backends = backends_in(outcomes)
    speedups = [speedup for o in outcomes for b in backends if (speedup := o.speedup(b))]
    low = math.floor(math.log10(min([0.9, *speedups])))
    high = math.ceil(math.log10(max([10, *speedups])))

    def x_of(speedup: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log10(speedup) - low) / (high - low)

    lines, y = [], TOP
    for suite, own in grouped(outcomes, lambda outcome: outcome.suite).items():
        y += LINE
        lines.append(label(20, y + 4, suite, 'font-weight="bold"'))
        for question, tables in grouped(own, lambda outcome: outcome.question).items():
            y += LINE
            lines.append(label(30, y + 4, question))
            lines.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#eeeeee"/>')
            lines += [dot(x_of(s), y, b) for o in tables for b in backends if (s := o.speedup(b))]
    bottom, height = y + LINE, y + 3 * LINE

    frame = []
    for tick in (10.0**power for power in range(low, high + 1)):
        colour = "#222222" if tick == 1 else "#dddddd"
        frame.append(f'<path d="M{x_of(tick):.1f} {TOP}V{bottom}" stroke="{colour}"/>')
        frame.append(label(x_of(tick), bottom + LINE, f"{tick:,g}x", 'text-anchor="middle"'))
    for index, backend in enumerate(backends):
        x = LEFT + 125 * index
        frame += [dot(x, TOP - 16, backend), label(x + 10, TOP - 12, TITLES[backend])]

    title = "Speed-up over the faster of DuckDB and Polars"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        f'height="{height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" '
        f'fill="#222222"><title>{title}</title>',
        f'<rect width="{WIDTH}" height="{height}" rx="8" fill="#ffffff"/>',
        label(20, 30, title, 'font-size="17" font-weight="bold"'),
        label(20, 50, "On a log scale, with a dot for each size and variant", 'fill="#555555"'),
    ]
    return "".join([*parts, *frame, *lines, "</svg>\n"])
