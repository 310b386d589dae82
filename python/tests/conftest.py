import json
import os
import random
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("SKEWSTREAM_BINARY", str(ROOT / "target" / "debug" / "skewstream"))


class Command:
    """The real binary, run in a test's own folder."""

    def __call__(self, *words, status=0, stdin=None):
        done = subprocess.run([BINARY, *map(str, words)], capture_output=True, text=True, input=stdin, check=False)
        assert done.returncode == status, done.stderr
        assert "panicked" not in done.stderr
        return done

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)

    def lines(self, *words, **options):
        return [json.loads(line) for line in self(*words, **options).stdout.splitlines()]

    def start(self, *words, **streams):
        streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | streams
        return subprocess.Popen([BINARY, *map(str, words)], text=True, **streams)


@pytest.fixture
def cli():
    return Command()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SKEWSTREAM_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SKEWSTREAM_DATA", raising=False)
    # Nothing listens there, so no test can download anything by accident.
    monkeypatch.setenv("SKEWSTREAM_MIRROR", "http://127.0.0.1:9")


@pytest.fixture
def payments():
    """A drifting, imbalanced table with categories and gaps, saved as payments.csv."""
    import pandas

    rng, rows = random.Random(1), []
    for row in range(3000):
        fraud = row > 0 and rng.random() < 0.1
        rows.append(
            {
                "amount": round(rng.gauss(60 + (40 if row < 1500 else -30) * fraud, 15), 2),
                "channel": rng.choices(["web", "shop", "phone"], [1 + 4 * fraud, 3, 1])[0],
                "distance": None if row > 0 and rng.random() < 0.05 else round(rng.expovariate(0.1 / (1 + fraud)), 1),
                "is_fraud": int(fraud),
            }
        )
    frame = pandas.DataFrame(rows)
    frame.to_csv("payments.csv", index=False)
    return frame


def learner_names():
    import skewstream._catalog

    return [entry["name"] for entry in skewstream._catalog.ENTRIES if entry["family"] == "learner"]
