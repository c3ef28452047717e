"""`python -m mrlab` is the `mrlab` command."""

import sys

from mrlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
