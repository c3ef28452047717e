"""Pictures and controls, drawn from the trace of a real run."""

from mrlab.views.svg import Svg
from mrlab.views.view import View

__all__ = ["Svg", "View"]
