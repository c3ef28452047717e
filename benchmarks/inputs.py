"""Generated inputs. Each function fills a folder; `scale` multiplies the size."""

import random
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase

from mrlab import IntWritable, Text, write_sequence_file

LETTER_WEIGHTS = [
    82, 15, 28, 43, 127, 22, 20, 61, 70, 2, 8, 40, 24, 67, 75, 19, 1, 60, 63, 91, 28, 10, 24, 2, 20, 1,
]  # fmt: skip


def prose(rng: random.Random, size: float, chinese: bool = False) -> list[str]:
    """About `size` bytes of lines whose words follow Zipf's law, the common ones being short."""
    letters, weights = (
        ([chr(0x4E00 + 7 * n) for n in range(2500)], None) if chinese else (ascii_lowercase, LETTER_WEIGHTS)
    )
    ranks = range(1, int(size / 25) + 50)
    lengths = (
        1 + (rank > 50) + rank % 2 if chinese else 1 + rank.bit_length() // 3 + rank % 3 for rank in ranks
    )
    vocabulary = ["".join(rng.choices(letters, weights, k=length)) for length in lengths]
    chances = list(accumulate(rank**-0.99 for rank in ranks))
    lines = []
    while size > 0:
        lines.append(" ".join(rng.choices(vocabulary, cum_weights=chances, k=rng.randint(4, 16))))
        size -= len(lines[-1].encode()) + 1
    return lines


def save(path: Path, lines) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in lines)


def tiny_text(folder: Path, rng: random.Random, scale: float) -> None:
    save(folder / "text.txt", prose(rng, 10e3))


def text(folder: Path, rng: random.Random, scale: float) -> None:
    save(folder / "text.txt", prose(rng, 40e6 * scale))


def short_text(folder: Path, rng: random.Random, scale: float) -> None:
    text(folder, rng, scale / 8)


def web(folder: Path, rng: random.Random, scale: float) -> None:
    """A line for each page: its number, then those it links to. It has 10 on average, and may have none."""
    pages = int(1e5 * scale)
    links = ([int(pages * rng.random() ** 2) for _ in range(rng.randint(0, 20))] for _ in range(pages))
    save(folder / "web.txt", (" ".join(map(str, [page, *to])) for page, to in enumerate(links)))


def chinese_text(folder: Path, rng: random.Random, scale: float) -> None:
    save(folder / "text.txt", prose(rng, 40e6 * scale, chinese=True))


def random_lines(folder: Path, rng: random.Random, scale: float) -> None:
    save(folder / "lines.txt", (rng.randbytes(50).hex()[:99] for _ in range(int(1e6 * scale))))


def orders(folder: Path, rng: random.Random, scale: float) -> None:
    count = int(1e6 * scale)
    save(
        folder / "orders.txt",
        (f"c{rng.randrange(count // 10):07}\t{rng.randrange(10**6)}" for _ in range(count)),
    )


def orders_and_customers(folder: Path, rng: random.Random, scale: float) -> None:
    orders(folder, rng, scale)
    save(folder / "customers.txt", (f"c{n:07}\ttown-{rng.randrange(5000)}" for n in range(int(1e5 * scale))))


def small_files(folder: Path, rng: random.Random, scale: float, count: int = 1000) -> None:
    count = int(count * scale)
    lines = prose(rng, 15e6 * scale)
    for number in range(count):
        save(folder / f"file{number:05}.txt", lines[number::count])


def many_small_files(folder: Path, rng: random.Random, scale: float) -> None:
    small_files(folder, rng, scale, 10_000)


def sequence_file(folder: Path, rng: random.Random, scale: float, codec: str | None = None) -> None:
    records = ((line, len(line)) for line in prose(rng, 40e6 * scale))
    options = {"compression": "block", "codec": codec} if codec else {}
    write_sequence_file(folder / "data.seq", records, types=(Text, IntWritable), **options)
