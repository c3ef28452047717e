"""Time from a key press on a slider to the new picture on screen, in real JupyterLab.

    python benchmarks/redraw.py [--moves 30]

The job view runs the job again for each move. Beside it, matplotlib redraws the same boxes, labels and
lines at the same size under `ipywidgets.interactive_output`, without running any job.
"""

import argparse
import os
import platform
import statistics
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))
from jupyter_lab import chromium, jupyter_lab  # noqa: E402

JOB = """
from mrlab import Job, TextInputFormat
from mrlab.course import data

def words(offset, line):
    for word in line.split():
        yield word, 1

def add(word, counts):
    yield word, sum(counts)

job = Job(mapper=words, combiner=add, reducer=add, reducers=1, sort_buffer=100,
          input_format=TextInputFormat(max_split_size=18))
run = job.run(data.sample("animals"))
"""

MATPLOTLIB = """
import warnings
import ipywidgets
import matplotlib.pyplot as plt
from mrlab.views.job.picture import JobPicture

warnings.simplefilter("ignore")  # Its font has no Chinese.
runs = {n: job.replace(reducers=n).run(run.inputs) for n in (1, 2, 3)}
pictures = {n: JobPicture(one) for n, one in runs.items()}
lines = {n: picture.lineage.links() for n, picture in pictures.items()}

def draw(reducers):
    picture = pictures[reducers]
    figure = plt.figure(figsize=(picture.width / 100, picture.height / 100), dpi=100)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, picture.width), ylim=(picture.height, 0))
    axes.axis("off")
    for node in picture.nodes:
        axes.add_patch(plt.Rectangle((node.x, node.y), node.w, 21, fill=False))
        axes.text(node.x + 4, node.y + 15, " ".join(map(str, node.shown)))
    for a, b, *_ in lines[reducers]:
        axes.plot([a.x + a.w, b.x], [a.y + 10, b.y + 10])
    plt.show()

slider = ipywidgets.IntSlider(1, min=1, max=3, description="Reducers")
ipywidgets.VBox([slider, ipywidgets.interactive_output(draw, {"reducers": slider})])
"""

# The clock runs in the page: from the key's own time stamp until a frame with a new picture has been painted.
STOPWATCH = """selector => {
    const old = document.querySelector(selector);
    window.elapsed = new Promise((resolve, reject) => addEventListener("keydown", key => {
        setTimeout(() => reject(new Error("No new picture came.")), 30000);
        const look = () => {
            const now = document.querySelector(selector);
            if (!now || now === old || now.complete === false) requestAnimationFrame(look);
            else setTimeout(() => resolve(performance.now() - key.timeStamp));
        };
        requestAnimationFrame(look);
    }, {once: true, capture: true}));
}"""
WARM_UP = 2
# Each move must change the picture, or none is sent.
PHASES = {
    "splits()": "Block size", "read()": "Max split size", "partition()": "Reducers", "sort()": "Sort buffer",
    "combine()": "Sort buffer", "shuffle()": "Reducers", "group()": "Reducers",
    "sequence_file([(f'w{n}', n) for n in range(12)], sync_interval=48)": "Sync interval",
}  # fmt: skip


def timings(page, control, picture, moves):
    """Milliseconds for each move of a slider, to and fro."""
    page.wait_for_selector(picture)
    handle = page.locator(".widget-slider", has_text=control).locator(".noUi-handle")
    times = []
    # Never back to the start, where the view has the run already.
    for key in ["ArrowRight", *islice(cycle(["ArrowRight", "ArrowLeft"]), WARM_UP + moves)]:
        page.evaluate(STOPWATCH, picture)
        handle.press(key)
        times.append(page.evaluate("window.elapsed"))
        page.wait_for_timeout(200)
    return times[-moves:]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=30)
    moves = parser.parse_args().moves
    cases = [("job view", "run", name, ".mr-body svg") for name in ("Reducers", "Split size", "Sort buffer")]
    for call, control in PHASES.items():
        name = call.partition("(")[0]
        cases.append((f"{name} view", f"from mrlab import show\nshow.{call}", control, ".mr-live svg"))
    cases.append(("matplotlib", MATPLOTLIB, "Reducers", ".jp-OutputArea img"))
    with (
        tempfile.TemporaryDirectory() as folder,
        chromium() as browser,
        jupyter_lab(browser, Path(folder)) as lab,
    ):
        print(
            f"{platform.machine()}, {os.cpu_count()} cores, Chromium {browser.version}, {moves} moves each\n"
        )
        print("| Picture | Control | Median, ms | Slowest, ms |\n|---|---|---:|---:|")
        for name, cell, control, picture in cases:
            times = timings(lab.run(JOB, cell), control, picture, moves)
            print(f"| {name} | {control} | {statistics.median(times):.0f} | {max(times):.0f} |", flush=True)


if __name__ == "__main__":
    main()
