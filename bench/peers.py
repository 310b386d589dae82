"""MOA and River, installed from PyPI into the benchmark's own environment."""

import functools
import subprocess
import sys
import sysconfig
from pathlib import Path

from common import WORK, output

CAPYMOA = "capymoa==0.15.1"
PACKAGES = ("river", "pandas", "pyarrow")

# Left to grow its heap, the JVM spends most of a first run on page faults, which would flatter us fourfold.
HEAP = ("-XX:+UseParallelGC", "-Xms768m", "-Xmn96m", "-XX:+AlwaysPreTouch")

HAT = "trees.HoeffdingAdaptiveTree"
# MOA's form of each of our learners, at the same settings.
MOA_LEARNERS = {
    "naive_bayes": "bayes.NaiveBayes",
    "hoeffding_tree": "trees.HoeffdingTree",
    "hat": HAT,
    "oza_bag": f"meta.OzaBag -l {HAT}",
    "knn": "lazy.kNN",
    "dwm": "meta.DynamicWeightedMajority",
    "awe": "meta.AccuracyWeightedEnsemble",
    "oza_boost": "meta.OzaBoost",
    "leveraging_bag": "meta.LeveragingBag",
    "arf": "meta.AdaptiveRandomForest -s 10",
    "srp": "meta.StreamingRandomPatches -s 10",
    "c_smote": f"meta.imbalanced.CSMOTE -l {HAT}",
    "rebalance_stream": f"meta.imbalanced.RebalanceStream -l {HAT}",
}


def enter_environment() -> None:
    """Runs the current script again inside the environment, which is made the first time."""
    home = WORK / "peers"
    python = home / "bin" / "python"
    if Path(sys.prefix) == home:
        return
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PACKAGES], check=True)
        # Only the jar is needed, and not the gigabytes that the package depends on.
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--no-deps", CAPYMOA], check=True)
        (home / "ready").touch()
    raise SystemExit(subprocess.run([python, *sys.argv], check=False).returncode)


def moa_jar() -> Path:
    return next(Path(sysconfig.get_path("purelib"), "capymoa").rglob("moa.jar"))


@functools.cache
def class_path() -> str:
    output(["javac", "-proc:none", "-cp", moa_jar(), "-d", WORK, Path(__file__).with_name("MoaBench.java")])
    return f"{moa_jar()}:{WORK}"


def moa(*job: object) -> list[list[float]]:
    """The figures that MoaBench prints for a job, line by line."""
    lines = output(["java", *HEAP, "-cp", class_path(), "MoaBench", *job]).splitlines()
    return [[float(word) for word in line.split()] for line in lines if line[:1].isdigit()]
