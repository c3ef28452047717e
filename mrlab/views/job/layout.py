"""Where each column, lane and node goes."""

from itertools import accumulate
from math import fsum
from statistics import fmean
from typing import NamedTuple

from mrlab.views.job.lineage import Link
from mrlab.views.job.model import Diagram, Lane, Node
from mrlab.views.svg import badge_width
from mrlab.views.text import label, width, wrap

WIDTH = 1100
"""JupyterLab's output area at 1280x720, with the side panel closed."""
TOP = 38
ROW, PITCH, CAPTION, PAD, LANE_GAP = 21, 23, 21, 6, 7
SIZE = 15
MOST_FOLDS, FOLDED_SIZE, FOLDED_LINE = 4, 13, 16
GAP = 18
_NARROWEST = {"Split": 120, "Read": 100, "Shuffle": 60, "Group": 104, "Reduce": 116, "Write": 124}


class Column(NamedTuple):
    x: float
    w: float

    @property
    def end(self) -> float:
        return self.x + self.w


def place_columns(diagram: Diagram) -> dict[str, Column]:
    """Each column is as wide as its text. If that is too much the widest give way, and if not, gaps grow."""
    needs = {phase: _need(phase, diagram) for phase in diagram.phases}
    room = WIDTH - 2 * PAD - 4 - GAP * (len(needs) - 1)
    for cap in range(420, 0, -2):
        widths = {phase: min(need, cap) for phase, need in needs.items()}
        widths["Split"] = min(widths["Split"], max(0.7 * cap, 90))  # Read repeats its text.
        if fsum(widths.values()) <= room:
            break
    spare = int(room - fsum(widths.values())) // (2 * len(widths) - 1)
    lefts = accumulate((int(w) + GAP + 2 * spare for w in widths.values()), initial=PAD + 2)
    return {phase: Column(x, int(w) + spare) for x, (phase, w) in zip(lefts, widths.items())}


def _need(phase: str, diagram: Diagram) -> float:
    captions = (width(f"{one.caption}  {one.note}", 13, bold=True) + 4 for one in diagram.blocks(phase))
    return max([_NARROWEST.get(phase, 76), *captions, *map(_wants, diagram.column(phase))])


def _wants(node: Node) -> float:
    text = fsum(width(label(side), SIZE, mono=node.kind != "more") + 7 for side in node.shown)
    return text + 3 + badge_width(node.partition)


def _fold(node: Node, most: int) -> None:
    """If it is too wide, each thing that it shows gets up to so many lines of its own."""
    if most > 1 and _wants(node) > node.w + 2:
        room = node.w - 8 - badge_width(node.partition)
        for is_key, side in zip([len(node.shown) > 1, False], node.shown):
            node.rows += [(line, is_key) for line in wrap(label(side), room, FOLDED_SIZE, True, most)]
    node.h = ROW + FOLDED_LINE * len(node.rows[1:])


def _holds_several(node: Node) -> bool:
    """Whether it is a record of several words, fields or items. A line of input is not: Split has its text."""
    if node.kind in ("bytes", "more") or node.place and isinstance(node.shown[-1], str):
        return False
    return any(" " in label(side) for side in node.shown)


def span(lane: Lane, columns: dict[str, Column]) -> Column:
    """The columns that are a task's own work. Its files stand beside it."""
    first, *_, last = (columns[phase] for phase in lane.columns if phase != "Split")
    return Column(first.x, last.end - first.x)


def place_lanes(lanes: list[Lane], rest: list[Node], columns: dict[str, Column], links: list[Link]) -> None:
    """Stack the tasks of one kind, and below them any node for the `rest`."""
    top: float = TOP
    for lane in lanes:
        lane.y, lane.h = top, CAPTION + PITCH + 3
        for phase, blocks in lane.columns.items():
            y = top
            for block in blocks:
                block.y = y
                y += CAPTION if block.caption or block is blocks[0] else 0
                for before, node in zip([None, *block.nodes], block.nodes):
                    y += 3 if before and before.call != node.call else 0
                    (node.x, node.w), node.y = columns[phase], y
                    _fold(node, MOST_FOLDS if _holds_several(node) else 1)
                    y += node.h + PITCH - ROW
            lane.h = max(lane.h, y - top + 3)
        for phase in "Read", "Split", "Reduce":
            if len(lane.columns.get(phase, [])) == 1:
                _align(lane, phase, links)
        top += lane.h + LANE_GAP
    for node in rest:
        (node.x, node.w), node.y, node.h = span(lanes[0], columns), top, ROW


def _align(lane: Lane, phase: str, links: list[Link]) -> None:
    """Move a call's one record level with its many, as far as the lane and the order allow."""
    nodes = lane.nodes(phase)
    free = lane.y + CAPTION
    for at, node in enumerate(nodes):
        linked = (a if b is node else b for a, b, *_ in links if node is (b if phase == "Reduce" else a))
        others = [other for other in linked if lane.y < other.y < lane.y + lane.h]
        lowest = lane.y + lane.h - 3 - fsum(one.h + PITCH - ROW for one in nodes[at:])
        node.y = max(free, min(round(fmean(other.y for other in others)), lowest) if others else free)
        free = node.y + node.h + PITCH - ROW
    for node, below in zip(nodes, [*(node.y for node in nodes[1:]), lane.y + lane.h - 3]):
        if node.kind == "bytes":  # A long line of input goes on in the free rows below it.
            _fold(node, min(1 + int(below - node.y - PITCH) // FOLDED_LINE, MOST_FOLDS))
