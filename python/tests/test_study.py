"""Studies through the command: plans, the store, resuming, statistics."""

import itertools
import random
import resource
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas
import pytest
from conftest import BINARY
from pytest import approx
from scipy import stats

PLAN = """
seeds = 3
rows = 4000
learners = ["hat", "naive_bayes", { spec = "oob", vary = { size = [2, 4] } }]

[[streams]]
source = "sea(drift=real, position=2000, noise=0.1)"
vary = { minority = [0.05, 0.1, 0.2, 0.4], speed = ["sudden", "gradual"] }
"""


def exported(cli, *folders, table="runs"):
    cli("export", *folders, "--table", table, "-o", "table.csv")
    return pandas.read_csv("table.csv").drop(columns="cpu_seconds")


@pytest.fixture
def plan():
    Path("plan.toml").write_text(PLAN)
    return Path("plan.toml")


def test_results_do_not_depend_on_jobs_memory_or_shards(cli, plan):
    cli("study", plan, "-o", "one", "--jobs", 1)
    cli("study", plan, "-o", "streamed", "--jobs", 3, "--memory", 0)
    cli("study", plan, "-o", "a", "--shard", "1/2")
    assert "not run" in cli("report", "a").stderr
    cli("study", plan, "-o", "b", "--shard", "2/2")
    writers = [cli.start("study", plan, "-o", "shared", *shard) for shard in (["--shard", "1/3"], [], [])]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    for table in ("runs", "curves"):
        expected = exported(cli, "one", table=table)
        for folders in (["streamed"], ["a", "b"], ["shared"]):
            pandas.testing.assert_frame_equal(exported(cli, *folders, table=table), expected)
    runs = exported(cli, "one")
    assert len(runs) == 96 and set(runs.speed) == {"sudden", "gradual"}
    (alone,) = cli.json("compare", runs.stream[5], "--rows", 4000, "--seed", runs.seed[5], "-l", runs.learner[5])
    assert runs.window_gmean[5] == alone["window_gmean"]
    assert sqlite3.connect("one/results.db").execute("SELECT count(*) FROM runs").fetchone() == (96,)


def test_a_killed_study_goes_on_to_the_same_results(cli, plan):
    start = time.monotonic()
    cli("study", plan, "-o", "whole", "--seeds", 30)
    rng, length = random.Random(5), time.monotonic() - start
    for stop in [signal.SIGKILL] * 6 + [signal.SIGINT]:
        with cli.start("study", plan, "-o", "broken", "--seeds", 30) as study:
            time.sleep(rng.uniform(0.02, 0.3) * length)
            study.send_signal(stop)
    assert " 0 done before" not in cli("study", plan, "-o", "broken", "--seeds", 30).stderr
    for table in ("runs", "curves"):
        pandas.testing.assert_frame_equal(exported(cli, "broken", table=table), exported(cli, "whole", table=table))


def test_a_full_disk_loses_no_finished_run(cli, plan):
    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    cli("study", plan, "-o", "out", "--seeds", 1)
    size = Path("out/results.db").stat().st_size * 2
    done = subprocess.run([BINARY, "study", plan, "-o", "out"], preexec_fn=fill_disk, capture_output=True, check=False)
    assert done.returncode == 1 and b"results.db" in done.stderr
    assert " 0 done before" not in cli("study", plan, "-o", "out").stderr
    assert len(exported(cli, "out")) == 96


def test_only_what_is_new_or_changed_is_run(cli, payments):
    def study(learners, *words):
        Path("plan.toml").write_text(f"learners = {learners}\n[[streams]]\nsource = 'payments.csv'\nlabel = 'is_fraud'")
        return cli("study", "plan.toml", "-o", "out", *words).stderr.splitlines()[0]

    assert study(["oob"]) == "1 run: 0 done before, 1 to do"
    assert study(["oob(size=10)", "hat"], "--seeds", 2) == "4 runs: 1 done before, 3 to do"
    payments[:2000].to_csv("payments.csv", index=False)
    assert study(["oob"]) == "1 run: 0 done before, 1 to do"
    assert exported(cli, "out").rows.tolist() == [2000]


def test_failures_are_recorded_and_never_shift_a_ranking_in_silence(cli):
    streams = "".join(f"[[streams]]\nsource = '{source}'\n" for source in ("sine1", "led", "elec"))
    learners = "['hat', 'c_smote(window=50)', 'oza_bag(size=3000)']"
    Path("plan.toml").write_text(f"rows = 5000\nmemory_limit = 1\nlearners = {learners}\n{streams}")
    ranking = cli.json("study", "plan.toml", "-o", "out", status=1)
    assert (ranking["streams"], ranking["streams_left_out"]) == (["sine1"], ["led", "elec"])
    assert ranking["learners_left_out"] == ["oza_bag(size=3000)"] and ranking["tests"] is None
    for reason in ("two classes only", "memory limit", "cannot download"):
        assert reason in " ".join(exported(cli, "out").error.dropna()) and reason in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hat"', '"hta"', "line 4: unknown learner `hta`"),
        ("seeds", "seed", "line 2: unknown key `seed`. Did you mean `seeds`?"),
        ("0.4]", "4]", "line 8: sea: `minority` is 4"),
        ("vary = { min", "lable = 'y'\nvary = { min", "line 8: unknown field `lable`"),
        ("sea(drift=real, position=2000, noise=0.1)", "gone.csv", "line 7: gone.csv: there is no such file"),
        ("rows = 4000", "rows = ", "line 3"),
    ],
)
def test_a_plan_is_checked_before_any_run(cli, plan, old, new, message):
    plan.write_text(PLAN.replace(old, new))
    assert f"plan.toml, {message}" in cli("study", plan, "-o", "out", status=2).stderr
    assert not Path("out").exists()


def test_presets_hold_what_the_papers_ran(cli):
    work = cli.json("study", "iebench", "--dry-run")
    assert (len(work["streams"]), len(work["learners"]), work["seeds"]) == (159, 11, 10)
    for preset in ("quick", "ddcw", "modern"):
        Path("copy.toml").write_text(cli("study", preset, "--print").stdout)
        assert cli.json("study", "copy.toml", "--dry-run") == cli.json("study", preset, "--dry-run")


@pytest.mark.parametrize("shares", [4, 14])
def test_statistics_agree_with_scipy(cli, plan, shares):
    plan.write_text(PLAN.replace("[0.05, 0.1, 0.2, 0.4]", str(np.linspace(0.05, 0.45, shares).round(3).tolist())))
    ranking = cli.json("study", plan, "-o", "out")
    runs, names = exported(cli, "out"), [standing["learner"] for standing in ranking["standings"]]
    scores = runs.pivot_table("window_gmean", "stream", "learner")[names]
    (n, k), tests = scores.shape, ranking["tests"]
    by_seed = runs.pivot_table("window_gmean", "seed", "learner")[names]
    assert [s["mean"] for s in ranking["standings"]] == approx(scores.mean().tolist())
    assert [s["interval"] for s in ranking["standings"]] == approx(
        (stats.t.ppf(0.975, 2) * stats.sem(by_seed)).tolist()
    )
    assert [s["mean_rank"] for s in ranking["standings"]] == approx(
        stats.rankdata(-scores, axis=1).mean(axis=0).tolist()
    )
    chi = stats.friedmanchisquare(*scores.T.to_numpy()).statistic
    f = (n - 1) * chi / (n * (k - 1) - chi)
    assert [tests["friedman"][key] for key in ("chi_squared", "f")] == approx([chi, f])
    assert tests["friedman"]["p"] == approx(stats.f.sf(f, k - 1, (k - 1) * (n - 1)), rel=1e-6)
    q = stats.studentized_range.ppf(0.95, k, np.inf) / 2**0.5
    assert tests["critical_difference"] == approx(q * (k * (k + 1) / (6 * n)) ** 0.5, rel=1e-6)
    pairs, method = list(itertools.combinations(range(k), 2)), "exact" if n <= 25 else "approx"
    plain = np.array([stats.wilcoxon(scores[names[a]], scores[names[b]], method=method).pvalue for a, b in pairs])
    order = np.argsort(plain)
    holm = np.minimum(np.maximum.accumulate(plain[order] * np.arange(len(pairs), 0, -1)), 1)[np.argsort(order)]
    assert [tests["pairs"][a][b] for a, b in pairs] == approx(holm.tolist(), rel=1e-6)


def test_a_newer_database_is_refused_and_left_alone(cli, plan):
    cli("study", plan, "-o", "out", "--seeds", 1)
    sqlite3.connect("out/results.db").execute("PRAGMA user_version = 99")
    before = Path("out/results.db").read_bytes()
    assert "format version 99" in cli("study", plan, "-o", "out", status=1).stderr
    assert Path("out/results.db").read_bytes() == before
