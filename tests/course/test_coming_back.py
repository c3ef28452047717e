"""In a real kernel, in a folder that holds nothing of the course: a check comes back, and the kernel lives."""

import pytest
from jupyter_client.manager import KernelManager

from mrlab.course import exercise


class Kernel:
    def __init__(self, folder):
        self.manager = KernelManager(kernel_name="python3")
        self.manager.start_kernel(cwd=str(folder))
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(timeout=120)

    def run(self, code):
        """The text of all that the cell shows."""
        shown = []

        def note(message):
            content = message["content"]
            shown.extend(
                [*content.get("data", {}).values(), content.get("text", ""), *content.get("traceback", [])]
            )

        self.client.execute_interactive(code, output_hook=note, timeout=120)
        return "\n".join(shown)


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    kernel = Kernel(tmp_path_factory.mktemp("lesson"))
    assert not kernel.run(
        "from mrlab.course import data, exercise\nfrom mrlab.course.data import tables"
    ).strip()
    yield kernel
    kernel.client.stop_channels()
    kernel.manager.shutdown_kernel(now=True)


def slipped(name, right, slip):
    assert right in exercise(name).solution_code()
    return exercise(name).cell(exercise(name).solution_code().replace(right, slip))


NO_BRANCH_FOR_EQUAL_KEYS = """
def merge(left, right):
    while left and right:
        if left[0] < right[0]:
            yield left.pop(0)
        elif left[0] > right[0]:
            yield right.pop(0)
    yield from left + right
"""
ENDS_AT_THE_END = "if not line:\n            break\n        yield"


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        (slipped("cut-a-file", "start += split_size", "pass"), "file_size = 12"),
        (slipped("line-reader", ENDS_AT_THE_END, "if line:\n            yield"), "still running"),
        (exercise("merge-two").cell(NO_BRANCH_FOR_EQUAL_KEYS), "still running"),
        (slipped("find-sync", "found = ", "exit()\n    found = "), "called exit()"),
    ],
    ids=["fills the memory", "reads for ever", "merges for ever", "exits"],
)
def test_an_answer_that_does_not_return_gets_a_verdict_with_the_input_and_the_hints(kernel, cell, told):
    shown = kernel.run(cell)
    assert all(text in shown for text in ["Not yet", told, "Input:", "It was at:", "Hint 1 of"]), shown
    assert "北京" in kernel.run("tables.weather(20)")


def test_an_interrupt_shows_no_solution(kernel):
    shown = kernel.run(
        "import os, signal, _thread, threading, time, pathlib\n"
        "def interrupt():\n"
        "    while not os.path.exists('begun'):\n"
        "        time.sleep(0.01)\n"
        "    _thread.interrupt_main()\n"
        "def cut(file_size, split_size):\n"
        "    pathlib.Path('begun').touch()\n"
        "    time.sleep(60)\n"
        "threading.Thread(target=interrupt).start()\n"
        "exercise('cut-a-file').check(cut)"
    )
    assert (
        "KeyboardInterrupt" in shown and "lesson03" not in shown and "1.1" not in shown.replace("3.1", "")
    ), shown
    assert "Right" in kernel.run(exercise("cut-a-file").cell(exercise("cut-a-file").solution_code()))
