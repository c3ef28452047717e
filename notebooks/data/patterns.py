"""Baskets, friends, links and points, as many as you like."""

from itertools import combinations
from random import Random

_GOODS = (  # noqa: SIM905
    "tea milk jam rice salt oil egg ham nut pea fig yam bun pie cod gum ink pen cup pan 米 茶 盐 糖"
).split()


def baskets(lines: int, size: int, seed: int = 0) -> str:
    """Lines of `size` different items, out of 24."""
    chance = Random(seed)
    return "".join(" ".join(chance.sample(_GOODS, size)) + "\n" for _ in range(lines))


def friends(people: int, seed: int = 0) -> str:
    """A person, and then their friends. Friendship goes both ways."""
    chance = Random(seed)
    known: dict[str, list[str]] = {f"u{number}": [] for number in range(people)}
    for one, other in combinations(known, 2):
        if chance.random() < 3 / people:
            known[one].append(other)
            known[other].append(one)
    return "".join(" ".join([one, *chance.sample(some, len(some))]) + "\n" for one, some in known.items())


def links(pages: int, seed: int = 0) -> str:
    """A page, a tab, and up to three pages that it links to. The first page is `home`, and has three."""
    chance = Random(seed)
    names = ["home", *(f"p{number}" for number in range(1, pages))]
    counts = [3, *(chance.randint(0, 3) for _ in names[1:])]
    return "".join(f"{name}\t{' '.join(chance.sample(names, n))}\n" for name, n in zip(names, counts))


def points(lines: int, seed: int = 0) -> str:
    """Whole x and y, in three clusters."""
    chance = Random(seed)
    middles = chance.choices([(5, 5), (20, 8), (12, 22)], k=lines)
    return "".join(f"{x + chance.randint(-5, 5)} {y + chance.randint(-5, 5)}\n" for x, y in middles)
