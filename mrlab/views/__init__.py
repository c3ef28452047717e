"""Pictures and controls, drawn from the trace of a real run."""

from mrlab.views.job import display_run, job_view
from mrlab.views.job.page import save_html
from mrlab.views.svg import Svg
from mrlab.views.view import View

__all__ = ["Svg", "View", "display_run", "job_view", "save_html"]
