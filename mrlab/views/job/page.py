"""The job view as one HTML file that needs no kernel and no network."""

import html
import json
import os

from mrlab.io.paths import writing
from mrlab.job.run import Run
from mrlab.views.job.picture import JobPicture
from mrlab.views.view import STYLE, asset

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>{css}</style>
<body class="mr-live mr-page">
<main></main>
<noscript>{still}</noscript>
<script type="module">
{script}
const player = mount(document.querySelector("main"));
player.show({scene});
player.focus();
</script>
</html>
"""


def save_html(run: Run, path: str | os.PathLike[str]) -> None:
    picture = JobPicture(run)
    page = _PAGE.format(
        title=html.escape(picture.title),
        css=STYLE,
        still=picture._repr_html_(),
        script=asset("job/player.js"),
        scene=json.dumps(picture.scene).replace("<", "\\u003c"),  # Or a record could end the script.
    )
    with writing(path, "a page that save_html wrote", rb'<body class="mr-live mr-page">') as file:
        file.write(page.encode())
