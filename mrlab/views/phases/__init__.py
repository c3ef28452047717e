"""A file for each phase, whose `draw` makes a `Page`. `mrlab.show` gives each its subject and its controls."""

from mrlab.views.phases import combine, formats, group, partition, read, sequence_file, shuffle, sort, split

__all__ = ["combine", "formats", "group", "partition", "read", "sequence_file", "shuffle", "sort", "split"]
