"""Other libraries' learners beside ours, and studies on a Dask cluster."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import distributed
import pandas
import pytest
import skewstream
from river import linear_model, naive_bayes, preprocessing
from sklearn.linear_model import SGDClassifier

PLAN = {"seeds": 2, "rows": 1500, "streams": [{"source": "sea", "vary": {"minority": [0.1, 0.3]}}]}


class Rule:
    """It needs the true names of the columns and classes."""

    def __init__(self, fails_after=10**9):
        self.left = fails_after

    def learn_one(self, x, y):
        self.left -= 1
        if self.left < 0:
            raise ZeroDivisionError("my bug")

    def predict_one(self, x):
        return int(x["channel"] == "web") if "channel" in x else 0


def test_foreign_learners_score_as_in_their_own_loop(payments):
    river = preprocessing.StandardScaler() | linear_model.LogisticRegression()
    numeric = payments.drop(columns="channel").dropna()
    (result,) = skewstream.compare(numeric, [river], label="is_fraud")
    right = 0
    for number, x in enumerate(numeric.to_dict("records")):
        y = x.pop("is_fraud")
        right += number > 0 and river.predict_one(x) == y
        river.learn_one(x, y)
    assert result["accuracy"] == pytest.approx(right / len(numeric), abs=0.002)
    assert result["peak_bytes"] is None and result["cpu_seconds"] > 0


def test_names_failures_and_ensembles(payments):
    learners = {
        "rule": Rule(),
        "bug": Rule(50),
        "bagged": skewstream.OOB(size=2, base=Rule()),
        "sgd": SGDClassifier("log_loss"),
    }
    with pytest.warns(UserWarning, match="ZeroDivisionError: my bug"):
        rule, bug, bagged, sgd = skewstream.compare(payments[:600], learners, label="is_fraud")
    expected = (payments[:600].query("is_fraud == 1").channel == "web").mean()
    assert rule["recall"]["1"] == pytest.approx(expected, abs=0.03) == bagged["recall"]["1"]
    assert "my bug" in bug["error"] and sgd["accuracy"] > 0.5


def test_an_ensemble_of_foreign_learners_pickles_but_makes_no_model_file():
    model = skewstream.AWE(base=naive_bayes.GaussianNB(), chunk=100, folds=2)
    for x, y in skewstream.Sine1(minority=0.4, rows=350):
        model.learn_one(x, y)
    assert pickle.loads(pickle.dumps(model)).predict_proba_one(x) == model.predict_proba_one(x)
    assert model.predict_one({"x1": 0.9, "x2": 0.1}) == 1
    with pytest.raises(ValueError, match="pickle"):
        model.save("m.model")
    Path("m.model").write_bytes(model._dump())
    with pytest.raises(ValueError, match="may not hold Python objects"):
        skewstream.load("m.model")
    with pytest.raises(ZeroDivisionError):
        skewstream.OnDrift(base=Rule(0)).learn_one(x, y)


def test_stored_runs_are_reused_only_under_an_unchanged_version():
    def timings(version):
        learner = skewstream.Foreign(Rule(), name="mine", version=version)
        return skewstream.study(PLAN, "out", learners=[learner, "hat"]).to_frame().groupby("learner").cpu_seconds.sum()

    first, again, edited, unversioned, unversioned_again = map(timings, ["1", "1", "2", None, None])
    assert first.mine == again.mine and first.hat == unversioned_again.hat
    assert len({first.mine, edited.mine, unversioned.mine, unversioned_again.mine}) == 4


def test_a_changed_attribute_is_another_learner():
    first, same, changed = Rule(), Rule(), Rule()
    first.threshold, same.threshold, changed.threshold = 0.5, 0.5, 0.6
    keys = [skewstream.Foreign(rule, version="1").register() for rule in (first, same, changed)]
    assert keys[0] == keys[1] != keys[2]


def test_a_study_on_dask_equals_the_local_one_even_when_a_worker_dies(payments):
    streams = [*PLAN["streams"], {"source": "payments.csv", "label": "is_fraud", "ignore": ["channel"]}]
    plan = PLAN | {"seeds": 8, "streams": streams, "learners": ["oob", naive_bayes.GaussianNB()]}

    def table(study):
        return study.to_frame().drop(columns=["cpu_seconds", "learner_spec"])

    expected = table(skewstream.study(plan, "local"))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        # The workers cannot reach the caller's file by its relative path.
        client.run(os.chdir, "/")
        victim, killed = next(iter(client.run(os.getpid).values())), threading.Event()

        def kill_midway():
            while not any(key.startswith("work") for keys in client.processing().values() for key in keys):
                pass
            os.kill(victim, signal.SIGKILL)
            killed.set()

        threading.Thread(target=kill_midway, daemon=True).start()
        pandas.testing.assert_frame_equal(table(skewstream.study(plan, "remote", executor=client)), expected)
        assert killed.is_set()

        Path("plan.toml").write_text("rows = 2000\nlearners = ['hat']\n[[streams]]\nsource = 'sea'")
        command = [sys.executable, "-m", "skewstream", "study", "plan.toml", "-o", "cli"]
        subprocess.run([*command, "--scheduler", cluster.scheduler_address], check=True)
        assert skewstream.report("cli").to_frame().rows.tolist() == [2000]
