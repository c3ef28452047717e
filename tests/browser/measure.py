"""Text as the browser draws it, in a font of our choice."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from xml.sax.saxutils import escape

from jupyter_lab import CHROMIUM
from needs import need

_FAULTS = """svgs => svgs.flatMap(svg => {
    const page = svg.viewBox.baseVal, faults = [];
    const texts = [...svg.querySelectorAll('text')].map(text => {
        // A box includes the font's line spacing; the middle half of it is where the letters are.
        const {x, y, width, height} = text.getBBox();
        return {says: text.textContent, left: x, right: x + width, top: y + height / 4, bottom: y + height * 3 / 4};
    });
    const boxes = [...svg.querySelectorAll('rect')].map(rect => rect.getBBox()).filter(b => b.height < 30);
    texts.forEach((a, n) => {
        if (a.left < -1 || a.right > page.width + 1 || a.bottom > page.height) faults.push(`off the edge: ${a.says}`);
        for (const b of texts.slice(0, n)) {
            const overlap = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            if (overlap > 1.5 && a.top < b.bottom && b.top < a.bottom) faults.push(`${a.says} on ${b.says}`);
        }
        const x = (a.left + a.right) / 2;
        const box = boxes.findLast(b => b.x < x && x < b.x + b.width && b.y < a.top && a.bottom < b.y + b.height);
        if (box && Math.max(box.x - a.left, a.right - box.x - box.width) > 1.5) faults.push(`spills: ${a.says}`);
    });
    return faults;
})"""


def text_faults(page, *pictures):
    """Each text that lies on another, or leaves its box or its picture: on the page, or in these pictures."""
    if pictures:
        page.set_content("".join(picture.markup(still=True) for picture in pictures))
    assert page.locator("svg.mr text").count()
    return page.locator("svg.mr").evaluate_all(_FAULTS)


@contextmanager
def with_only(family, browser, folder):
    """Another browser, which has the Sans and Mono of this family, and Noto for Chinese and emoji."""
    need(shutil.which("fc-list"), "Choosing the browser's fonts needs fontconfig.")
    listed = subprocess.run(
        ["fc-list", "-f", "%{family[0]}|%{file}\n"], capture_output=True, encoding="utf-8"
    )
    sans, mono = f"{family} Sans", {"DejaVu": "DejaVu Sans Mono", "Liberation": "Liberation Mono"}[family]
    fonts = [line.split("|") for line in listed.stdout.splitlines()]
    need(sans in dict(fonts), f"This test needs the {family} fonts.")
    for name, file in fonts:
        link = folder / os.path.basename(file)
        if (name in (sans, mono) or name.startswith(("Noto Sans CJK", "Noto Color"))) and not link.exists():
            link.symlink_to(file)
    aliases = "".join(
        f"<alias binding='same'><family>{generic}</family><prefer><family>{name}</family></prefer></alias>"
        for generic, name in [("sans-serif", sans), ("Arial", sans), ("monospace", mono), ("Menlo", mono)]
    )
    place = escape(str(folder))
    (config := folder / "fonts.conf").write_text(
        f"<fontconfig><dir>{place}</dir><cachedir>{place}/cache</cachedir>{aliases}</fontconfig>",
        encoding="utf-8",
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(config)}
    other = browser.browser_type.launch(executable_path=CHROMIUM, args=["--disable-gpu"], env=environment)
    try:
        yield other
    finally:
        other.close()
