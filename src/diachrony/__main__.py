import sys

from diachrony.cli import run

if __name__ == "__main__":
    sys.exit(run())
