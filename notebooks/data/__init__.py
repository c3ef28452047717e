"""Sample data: small folders to check by eye, and generators of as much as you like. All of it is made up."""

import os
import random
from pathlib import Path

from mrlab.errors import MRLabError, brief

_HERE = Path(__file__).parent
_WORDS = "the a cat dog sees runs and ant bee fox owl hen 猫 狗 看见 跑 yak eel elk ram 山 水 月 风".split()  # noqa: SIM905


class Sample(os.PathLike[str]):
    """A folder of sample files. A job takes it as input; as a cell's last value, it shows its files."""

    def __init__(self, name: str) -> None:
        self.name, self.path = name, _HERE / name

    @property
    def files(self) -> dict[str, str]:
        """The text of each file, by name."""
        return {name: (self.path / name).read_text("utf-8") for name in sorted(os.listdir(self.path))}

    @property
    def text(self) -> str:
        """All the files, end to end."""
        return "".join(self.files.values())

    def __truediv__(self, name: str) -> Path:
        return self.path / name

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        files = (f"── {name}, {len(text.encode())} bytes\n{text}" for name, text in self.files.items())
        return "".join(files).rstrip("\n")


def sample(name: str) -> Sample:
    """One of the folders that come with the course."""
    known = sorted(path.name for path in _HERE.iterdir() if path.is_dir() and path.name != "__pycache__")
    if name not in known:
        raise MRLabError(f"No sample is called {brief(name)}. The samples are {', '.join(known)}.")
    return Sample(name)


def words(lines: int, seed: int = 0) -> str:
    """Lines of English and Chinese words with spaces between. As in real text, a few are very common."""
    chance = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(_WORDS) + 1)]
    return "".join(
        " ".join(chance.choices(_WORDS, weights, k=chance.randint(2, 6))) + "\n" for _ in range(lines)
    )


def phone_log(lines: int, seed: int = 0) -> str:
    """Lines like those of the sample "phones": number, city, bytes up, bytes down. Most numbers start 138."""
    chance = random.Random(seed)

    def line() -> str:
        [prefix] = chance.choices([136, 137, 138, 139, 150, 186], [2, 2, 12, 2, 1, 1])
        number, city = chance.randrange(lines // 10 + 2), chance.choice(["北京", "上海", "广州", "成都"])
        return (
            f"{prefix}{number:08}\t{city}\t{chance.randrange(1, 50) * 10}\t{chance.randrange(1, 200) * 10}\n"
        )

    return "".join(line() for _ in range(lines))
