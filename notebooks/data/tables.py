"""More of the samples "weather", "orders", "shop", "weblog" and "library", as much as you like."""

from random import Random

from mrlab.course import data

_CITIES = ["北京", "广州", "成都", "哈尔滨"]
_ITEMS = ["tea", "pen", "雨伞", "rice", "book", "cup", "盐", "lamp"]


def weather(lines: int, seed: int = 0) -> str:
    """City and temperature."""
    chance = Random(seed)
    return "".join(f"{chance.choice(_CITIES)}\t{chance.randint(-15, 38)}\n" for _ in range(lines))


def orders(lines: int, seed: int = 0) -> str:
    """Order, item and price. No two prices are the same, so each order has one dearest item."""
    chance = Random(seed)
    prices = chance.sample(range(1, 10 * lines + 1), lines)
    return "".join(
        f"N{chance.randrange(lines // 4 + 1)}\t{chance.choice(_ITEMS)}\t{price}\n" for price in prices
    )


def shop(sales: int, seed: int = 0) -> dict[str, str]:
    """Two files: each product's id and name, and each sale's product id and amount."""
    chance = Random(seed)
    return {
        "products.txt": "".join(f"p{number}\t{name}\n" for number, name in enumerate(_ITEMS, 1)),
        "sales.txt": "".join(
            f"p{chance.randint(1, len(_ITEMS))}\t{chance.randint(1, 9)}\n" for _ in range(sales)
        ),
    }


def web_log(lines: int, seed: int = 0) -> str:
    """User, page and status. About one line in four is damaged."""
    chance = Random(seed)
    pages, ends = ["/home", "/cart", "/搜索"], [" 200"] * 7 + [" 404", " 500", "", " OK", " 200 200"]
    return "".join(
        f"u{chance.randint(1, 9)} {chance.choice(pages)}{chance.choice(ends)}\n" for _ in range(lines)
    )


def library(documents: int, lines: int = 40, seed: int = 0) -> dict[str, str]:
    """Files of words, by name."""
    return {f"doc{number:02}.txt": data.words(lines, 1000 * seed + number) for number in range(documents)}
