"""Where each column, lane and node goes."""

from math import fsum
from statistics import fmean
from typing import NamedTuple

from mrlab.views.job.lineage import Link
from mrlab.views.job.model import Block, Diagram, Lane, Node
from mrlab.views.svg import badge_width
from mrlab.views.text import label, width, wrap

WIDTH = 1100
"""JupyterLab's output area at 1280x720, with the side panel closed."""
TOP = 38
ROW, PITCH, CAPTION, PAD, LANE_GAP = 21, 23, 21, 6, 7
SIZE = 15
MOST_FOLDS = 4
_NARROWEST = {"Split": 120, "Read": 100, "Group": 104, "Reduce": 116, "Write": 124}
_GAP, _SORT_GAP, _SHUFFLE = 17, 14, 56
"""Lines cross on their way into the sort and the shuffle, and need more room there."""


class Column(NamedTuple):
    x: float
    w: float

    @property
    def end(self) -> float:
        return self.x + self.w


def place_columns(diagram: Diagram) -> dict[str, Column]:
    """Each column is as wide as its text. If that is too much the widest give way, and if not, gaps grow."""
    needs = {phase: _need(phase, diagram.blocks(phase)) for phase in diagram.phases if phase != "Shuffle"}
    shuffles = "Shuffle" in diagram.phases
    gaps = len(diagram.phases) - 1
    room = WIDTH - 2 * PAD - 4 - _GAP * gaps - (_SORT_GAP + _SHUFFLE) * shuffles
    for cap in range(420, 0, -2):  # Split gives way sooner, as Read repeats its text.
        widths = {
            phase: min(need, max(cap * 0.7, 90) if phase == "Split" else cap) for phase, need in needs.items()
        }
        if fsum(widths.values()) <= room:
            break
    spare = (room - fsum(widths.values())) / (gaps + len(widths) + 3 * shuffles)
    columns, x = {}, PAD + 2
    for phase in diagram.phases:
        w = round(_SHUFFLE + 3 * spare if phase == "Shuffle" else widths[phase] + spare)
        columns[phase] = Column(x, w)
        x += w + int(_GAP + spare) + _SORT_GAP * (shuffles and phase == "Map")
    return columns


def _need(phase: str, blocks: list[Block]) -> float:
    needs: list[float] = [_NARROWEST.get(phase, 76)]
    for block in blocks:
        needs.append(width(f"{block.caption}  {block.note}", 13, bold=True) + 4)
        for node in block.nodes:
            needs.append(_wants(node))
    return max(needs)


def _wants(node: Node) -> float:
    text = fsum(width(label(side), SIZE, mono=node.kind != "more") + 7 for side in node.shown)
    return text + 3 + badge_width(node.partition)


def folded_font(node: Node) -> tuple[int, int]:
    """The size of its text if it is folded, and the height of a line."""
    return (SIZE, ROW) if node.kind == "bytes" else (13, 16)


def _fold(node: Node, most: int) -> None:
    """If it is too wide, each thing that it shows gets up to so many lines of its own."""
    size, line = folded_font(node)
    if most > 1 and _wants(node) > node.w + 2:
        room = node.w - 8 - badge_width(node.partition)
        node.rows = [wrap(label(side), room, size, mono=True, most=most) for side in node.shown]
    node.h = ROW + line * max(sum(map(len, node.rows)) - 1, 0)


def _holds_several(node: Node) -> bool:
    """Whether it is a record of several words, fields or items. A line of input is not: Split has its text."""
    if node.kind in ("bytes", "more") or node.place and isinstance(node.shown[-1], str):
        return False
    return any(" " in label(side) for side in node.shown)


def place_lanes(diagram: Diagram, columns: dict[str, Column], links: list[Link]) -> float:
    """Stack the map tasks, and beside them the reducers, the shorter stack centred. Returns the bottom."""
    last = columns[diagram.phases[-4 if diagram.reduces else -1]]
    bottom = _stack(diagram.maps, diagram.other_maps, columns, TOP, columns["Read"].x, last.end)
    if diagram.reduces:
        reducers = diagram.reduces, diagram.other_reduces, columns
        span = columns["Group"].x - PAD, columns["Reduce"].end + PAD
        slack = bottom - _stack(*reducers, TOP, *span)
        bottom = max(bottom, _stack(*reducers, TOP + min(max(slack // 2, 0), 60), *span))
    for lane in diagram.maps + diagram.reduces:
        for phase in "Read", "Split", "Reduce":
            if len(lane.columns.get(phase, [])) == 1:
                _align(lane, phase, links)
    return bottom


def _stack(
    lanes: list[Lane], rest: list[Node], columns: dict[str, Column], top: float, left: float, right: float
) -> float:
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
        top += lane.h + LANE_GAP
    for node in rest:
        node.x, node.y, node.w, node.h = left, top, right - left, ROW
    return top + len(rest) * (PITCH + LANE_GAP)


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
            _fold(node, min(int((below - node.y) // PITCH), MOST_FOLDS))
