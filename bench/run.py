"""Runs skewstream side by side with its peers and prints the ratios as Markdown.

    python bench/run.py DATA_FOLDER [PART ...]

It needs Java 17, and installs MOA and River from PyPI into target/bench.
"""

import argparse
from pathlib import Path

from peers import enter_environment


def main() -> None:
    enter_environment()
    import commands
    import from_python
    import learners
    import live

    parts = {
        "learners": learners.run,
        "command": commands.whole_command,
        "threads": commands.threads,
        "readers": commands.readers,
        "generators": commands.generators,
        "growth": commands.growth,
        "python": from_python.run,
        "live": live.run,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder of the streams")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(parts)} [default: all]")
    parser.add_argument("--streams", nargs="+", help="files in the folder, without their ending, or generators' specs")
    parser.add_argument("--learners", nargs="+")
    parser.add_argument("--rows", type=int, default=10**9, help="the most rows of each stream")
    parser.add_argument("--reference", type=Path, help="results with microseconds_per_row, to scale what MOA lacks")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"unknown parts: {', '.join(unknown)}")
    for part in args.parts or parts:
        parts[part](args)


if __name__ == "__main__":
    main()
