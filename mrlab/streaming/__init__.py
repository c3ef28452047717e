"""Hadoop Streaming: any program that reads and writes lines can be a mapper, combiner or reducer."""

from mrlab.streaming.job import streaming_job
from mrlab.streaming.key_fields import KeyFieldBasedComparator, KeyFieldBasedPartitioner

__all__ = ["KeyFieldBasedComparator", "KeyFieldBasedPartitioner", "streaming_job"]
