"""The size past which a length in a file is taken for damage, not for data."""

LARGEST_RECORD = 256 * 2**20
"""Bytes in one line, record or decompressed block."""

MOST_IN_BLOCK = 2**21
"""Records in one block of a SequenceFile. Hadoop's blocks of 1 MB hold at most half as many."""

TOO_LARGE = f"larger than mrlab's limit of {LARGEST_RECORD >> 20} MiB"
