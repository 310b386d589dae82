"""Checks our whole-stream G-means against another implementation's.

    python bench/agreement.py DATA_FOLDER RESULTS.csv [--quick]

The results file has the columns stream, learner, gmean and gmean_range. A mean of three seeds must come within 0.02,
or within the reference's own spread if that is wider, unless known-gaps.csv traces the gap to a departure.
"""

import argparse
import csv
from pathlib import Path
from statistics import mean

from common import compare, data_file, print_header, print_row, stream_options

SEEDS = (1, 2, 3)
QUICK_STREAMS = ("elec", "pakdd", "sine1-pyx", "weather")


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--quick", action="store_true", help="four small streams only")
    parser.add_argument("--learners", nargs="+", help="these learners only")
    args = parser.parse_args()

    reference = [row for row in read_csv(args.results) if not args.learners or row["learner"] in args.learners]
    known = {(gap["stream"], gap["learner"]): gap for gap in read_csv(Path(__file__).with_name("known-gaps.csv"))}
    checked = failed = 0
    print_header("stream", "learner", "reference", "ours", "spread", "verdict")
    for stream in QUICK_STREAMS if args.quick else dict.fromkeys(row["stream"] for row in reference):
        rows = [row for row in reference if row["stream"] == stream]
        if not rows:
            continue
        learners, path = [row["learner"] for row in rows], data_file(args.data, stream)
        runs = [compare(path, learners, "--seed", seed, *stream_options(stream)) for seed in SEEDS]
        for row, results in zip(rows, zip(*runs, strict=True), strict=True):
            checked += 1
            gmeans = [result["gmean"] for result in results]
            allowed = max(0.02, float(row["gmean_range"]))
            if abs(mean(gmeans) - float(row["gmean"])) <= allowed:
                continue
            # A traced gap is still checked, against the value that the departure gives.
            gap = known.get((stream, row["learner"]))
            verdict = gap["departure"] if gap and abs(mean(gmeans) - float(gap["gmean"])) <= allowed else "FAILED"
            failed += verdict == "FAILED"
            print_row(stream, row["learner"], float(row["gmean"]), mean(gmeans), max(gmeans) - min(gmeans), verdict)
    print(f"\nagreement: {checked - failed} passed, {failed} failed")
    raise SystemExit(failed > 0 or checked == 0)


if __name__ == "__main__":
    main()
