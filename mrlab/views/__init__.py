"""Pictures and controls, drawn from the trace of a real run."""

from mrlab.views.job import JobView, display_run
from mrlab.views.job.page import save_html
from mrlab.views.svg import Svg
from mrlab.views.view import View

__all__ = ["JobView", "Svg", "View", "display_run", "save_html"]
