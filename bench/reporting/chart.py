"""The results as an SVG chart: a panel for each comparison, and in it a dot for each row."""
import math
import textwrap
from statistics import geometric_mean
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from .results import COMPARISONS
from .tables import figure, hardware_of

NAMES_WIDTH, PANEL_WIDTH, GAP, TOP, LINE = 112, 168, 18, 122, 15
TITLE_LETTERS = 30
LEAST, MOST = 1 / 8, 128  # ratios beyond these are drawn at the edge
TICKS = (0.25, 1, 4, 16, 64)
COLOURS = {"small": "#e69f00", "large": "#0072b2", "huge": "#009e73"}


def add(parent, tag, text=None, **attributes):
    SubElement(parent, tag, {name.replace("_", "-"): str(value)
                             for name, value in attributes.items()}).text = text


def position(ratio):
    return round(PANEL_WIDTH * math.log(min(max(ratio, LEAST), MOST) / LEAST, MOST / LEAST), 1)


def draw_panel(panel, titles, ratios, heights):
    bottom = TOP + LINE * len(heights)
    mean = geometric_mean(ratios.values())
    lines = [line for title in titles for line in textwrap.wrap(title, TITLE_LETTERS, max_lines=2)]
    for i, line in enumerate(lines):
        add(panel, "text", line, y=32 + 13 * i, font_size=10)
    add(panel, "text", f"geometric mean {figure(mean)}x", y=TOP - 24, font_weight="bold")
    add(panel, "rect", y=TOP, width=position(1), height=bottom - TOP, fill="#fbe9e7")
    for tick in TICKS:
        add(panel, "path", d=f"M{position(tick)} {TOP}V{bottom}",
            stroke="#444" if tick == 1 else "#ddd")
        add(panel, "text", f"{tick}x", x=position(tick), y=TOP - 5, text_anchor="middle")
    add(panel, "path", d=f"M{position(mean)} {TOP}V{bottom}", stroke="#444", stroke_dasharray=3)
    for (workload, size), ratio in ratios.items():
        add(panel, "circle", cx=position(ratio), cy=heights[workload], r=3.5, fill=COLOURS[size],
            fill_opacity=0.85)


def draw(machines):
    panels = [((comparison.where, f"against {comparison.against}",
                hardware_of(machine, comparison.own)), ratios)
              for comparison in COMPARISONS if comparison.mean_aim
              for machine in machines if (ratios := machine.ratios(comparison))]
    workloads = sorted({workload for _, ratios in panels for workload, _ in ratios})
    heights = {workload: TOP + LINE * (i + 0.5) for i, workload in enumerate(workloads)}
    width = NAMES_WIDTH + max(len(panels), 3) * (PANEL_WIDTH + GAP)
    height = TOP + LINE * (len(workloads) + 1)

    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {width} {height}",
                          "font-family": "sans-serif", "font-size": "11"})
    add(svg, "rect", width=width, height=height, fill="white")
    add(svg, "text", "How many times as fast Weft is", x=NAMES_WIDTH, y=14, font_weight="bold")
    for i, (size, colour) in enumerate(COLOURS.items()):
        add(svg, "text", f"● {size}", x=NAMES_WIDTH + 230 + 55 * i, y=14, fill=colour)
    for workload, y in heights.items():
        add(svg, "path", d=f"M{NAMES_WIDTH} {y}H{width - GAP}", stroke="#eee")
        add(svg, "text", workload, x=NAMES_WIDTH - 8, y=y + 4, text_anchor="end")
    for i, (titles, ratios) in enumerate(panels):
        left = NAMES_WIDTH + i * (PANEL_WIDTH + GAP)
        draw_panel(SubElement(svg, "g", transform=f"translate({left})"), titles, ratios, heights)
    indent(svg)
    return ElementTree(svg)
