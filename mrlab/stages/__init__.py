"""The stages of a MapReduce job, a file each, in plain Python."""

from typing import Any

Pair = tuple[Any, Any]
"""A record: its key, and its value."""
