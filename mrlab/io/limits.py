"""The size past which a length in a file is taken for damage, not for data."""

LARGEST_RECORD = 256 * 2**20
"""Bytes in one line, record or decompressed block."""

TOO_LARGE = f"larger than mrlab's limit of {LARGEST_RECORD >> 20} MiB"
