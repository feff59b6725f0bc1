"""`python -m betahat`."""

import sys

from betahat.cli import main

if __name__ == "__main__":
    sys.exit(main())
