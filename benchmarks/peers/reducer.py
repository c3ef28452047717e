#!/usr/bin/env python3
"""Word count's reducer, as a Streaming script."""

import sys
from itertools import groupby

for word, pairs in groupby((line.split("\t") for line in sys.stdin), key=lambda pair: pair[0]):
    sys.stdout.write(f"{word}\t{sum(int(count) for _, count in pairs)}\n")
