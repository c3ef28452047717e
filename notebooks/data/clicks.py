"""A made-up web site's log, in which one page suddenly becomes popular."""

import random

HOT_PAGE = "/panda"


def page_views(lines: int, seed: int = 0) -> str:
    """Lines of a page and a visitor's number. After the first quarter, four in five are for `HOT_PAGE`."""
    chance = random.Random(seed)

    def line(number: int) -> str:
        is_hot = 4 * number >= lines and number % 5
        page = HOT_PAGE if is_hot else f"/p{chance.randrange(lines // 200 + 2)}"
        return f"{page}\t{chance.randrange(lines)}\n"

    return "".join(map(line, range(lines)))
