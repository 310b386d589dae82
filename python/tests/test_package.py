"""The Python package's own learners, detectors and generators."""

import copy
import doctest
import inspect
import os
import pickle
import runpy
import signal
import threading

import numpy as np
import pandas
import polars
import pyarrow
import pytest
import skewstream
from conftest import ROOT, learner_names
from river import checks, datasets, evaluate, linear_model, metrics, preprocessing
from skewstream import _stubs
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator


def rows_of(frame):
    return [(row, row.pop("is_fraud")) for row in frame.to_dict("records")]


@pytest.mark.parametrize("name", learner_names())
def test_dicts_tables_and_the_command_agree(cli, payments, name):
    cli("compare", "payments.csv", "--label", "is_fraud", "-l", name, "--seed", 7, "--predictions", "p.parquet")
    expected, model, one_by_one = pandas.read_parquet("p.parquet"), skewstream.learner(name, seed=7), []
    for number, (x, y) in enumerate(rows_of(payments)):
        one_by_one.append((str(model.predict_one(x)), model.predict_proba_one(x).get(0)))
        model.learn_one(x, y)
        if number % 1000 == 500:
            model = copy.deepcopy(pickle.loads(pickle.dumps(model)))
    assert one_by_one[1:] == list(zip(expected.prediction, expected.p_0, strict=True))[1:]
    labels, scores = skewstream.learner(name, seed=7).test_then_train(payments.iloc[:, :3], payments.is_fraud)
    assert list(zip(map(str, labels), scores[0], strict=True))[1:] == one_by_one[1:]


def test_every_kind_of_table_gives_the_same_results(cli, payments):
    (expected,) = cli.json("compare", "payments.csv", "--label", "is_fraud", "-l", "oob")
    features, labels = payments.iloc[:, :3], payments.is_fraud
    for data, label in [
        (payments, "is_fraud"),
        (payments.convert_dtypes(), "is_fraud"),
        (polars.from_pandas(payments), "is_fraud"),
        (pyarrow.Table.from_pandas(payments), "is_fraud"),
        (polars.from_pandas(features), labels.tolist()),
        ((features.to_numpy(), labels.to_numpy()), None),
        ("payments.csv", "is_fraud"),
    ]:
        result = skewstream.compare(data, [skewstream.OOB()], label=label)
        assert (result[0]["gmean"], result[0]["roc_auc"]) == (expected["gmean"], expected["roc_auc"])
    assert result.best == "oob" and result.to_frame().recall_1[0] == expected["recall"]["1"]
    assert "oob leads" in repr(result) and "&lt;title&gt;" in result._repr_html_()


def test_classes_come_from_the_declarations():
    assert inspect.signature(skewstream.OOB).parameters["size"].default == 10
    assert "Number of members" in skewstream.OOB.__doc__
    assert (
        repr(skewstream.OOB(size=20, base=skewstream.HAT(grace_period=100)))
        == "oob(size=20, base=hat(grace_period=100))"
    )
    assert type(model := skewstream.learner("ddcw(pool=[knn(k=3)])")) is skewstream.DDCW and model.pool == ("knn(k=3)",)
    assert _stubs.stub() == (ROOT / "python" / "skewstream" / "__init__.pyi").read_text()
    assert doctest.testmod(skewstream) == (0, 4)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: skewstream.learner("oobb"), ValueError, "Did you mean `oob`"),
        (lambda: skewstream.learner("sine1"), ValueError, "not a learner"),
        (lambda: skewstream.OOB(size=-1), ValueError, "from 1 to 10000"),
        (lambda: skewstream.OOB(sise=3), TypeError, "sise"),
        (lambda: skewstream.OOB(base=object()), TypeError, "no learner"),
        (lambda: skewstream.HAT().learn_one([1, 2], 0), TypeError, "must be a dict"),
        (lambda: skewstream.HAT().learn_one({"a": [1]}, 0), TypeError, "not list"),
        (lambda: skewstream.HAT().learn_one({"a": 1}, 0, w=-1), ValueError, "weight"),
        (lambda: skewstream.HAT().learn_many(np.ones((3, 2)), [0, 1]), ValueError, "labels"),
        (lambda: skewstream.CSMOTE().learn_many(np.ones((3, 2)), [0, 1, 2]), ValueError, "two classes only"),
        (lambda: skewstream.compare("gone.csv"), FileNotFoundError, "gone.csv"),
        (lambda: skewstream.compare("sine1", lable="y"), TypeError, "lable"),
    ],
)
def test_errors_are_fitting_exceptions(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_any_hashable_is_a_label_and_features_come_and_go():
    model, labels = skewstream.NaiveBayes(), [("a", 1), 1, "1", frozenset(), 2.5]
    assert (model.predict_one({}), model.predict_proba_one({"new": 1})) == (None, {})
    for step in range(200):
        model.learn_one({"kind": f"k{step % 5}", ("odd", step % 7): step, "gap": None}, labels[step % 5])
    assert [model.predict_one({"kind": f"k{step}", "unseen": "x"}) for step in range(5)] == labels


def test_a_table_may_lack_a_column_but_not_rename_one(payments):
    model, X = skewstream.HAT(), payments.drop(columns="is_fraud")
    model.learn_many(X, payments.is_fraud)
    assert model.predict_many(X.drop(columns="amount")).equals(model.predict_many(X.assign(amount=float("nan"))))
    with pytest.raises(ValueError, match="amount"):
        model.predict_many(X.rename(columns={"amount": "amt"}))


def test_logistic_follows_rivers():
    ours, theirs = skewstream.Logistic(), preprocessing.StandardScaler() | linear_model.LogisticRegression()
    for x, y in skewstream.Hyperplane(rows=3000):
        ours.learn_one(x, bool(y))
        theirs.learn_one(x, bool(y))
    assert ours.predict_proba_one(x)[True] == pytest.approx(theirs.predict_proba_one(x)[True], abs=0.01)


@pytest.mark.parametrize("name", ["auto", "hat", "oob", "logistic"])
def test_rivers_estimator_checks(name):
    checks.check_estimator(skewstream.learner(name))


def test_ours_work_in_rivers_pipelines():
    pipeline = preprocessing.StandardScaler() | skewstream.Auto()
    assert evaluate.progressive_val_score(datasets.Phishing(), pipeline, metrics.ROCAUC()).get() > 0.9


@pytest.mark.parametrize("spec", ["auto", "naive_bayes"])
def test_scikit_learns_estimator_checks(spec):
    expected = {"check_sample_weight_equivalence_on_dense_data": "the order of rows matters, and a weight is no repeat"}
    if spec == "auto":
        expected["check_classifiers_train"] = "auto's decision need not be the most probable class"
    check_estimator(skewstream.StreamClassifier(spec), expected_failed_checks=expected, on_skip=None)


def test_the_estimator_works_in_a_pipeline_and_in_parts(payments):
    X, y = payments[["amount", "distance"]], payments.is_fraud.map({0: "ok", 1: "fraud"})
    whole = clone(make_pipeline(StandardScaler(), skewstream.StreamClassifier("oob"))).fit(X, y)
    parts, scaled = skewstream.StreamClassifier("oob"), whole[0].transform(X)
    for start in range(0, 3000, 700):
        parts.partial_fit(scaled[start : start + 700], y[start : start + 700], classes=["ok", "fraud"])
    assert (whole.predict_proba(X) == parts.predict_proba(scaled)).all() and whole.score(X[2000:], y[2000:]) > 0.75


def test_detectors_and_generators(cli):
    detector, alarms = skewstream.ADWIN(), []
    for step in range(2000):
        detector.update(float(step >= 1000))
        alarms += [step] * detector.drift_detected
        detector = pickle.loads(pickle.dumps(detector)) if step == 990 else detector
    assert len(alarms) == 1 and 1000 < alarms[0] < 1040
    stream = skewstream.Switch(first=skewstream.Agrawal(), second="agrawal(function=3)", position=70, seed=3, rows=5000)
    cli("generate", stream, "--seed", 3, "--rows", 5000, "-o", "rows.csv")
    expected = pandas.read_csv("rows.csv")
    assert stream.to_frame().to_dict("records") == [x | {"class": y} for x, y in stream] == expected.to_dict("records")
    assert stream.drifts == [(70, 70)]


def test_ctrl_c_stops_work_that_runs_without_the_gil():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        skewstream.compare("sine1", ["hat"], rows=10**12)


@pytest.mark.parametrize(
    ("example", "words"), [("choose_a_learner", "leads on"), ("benchmark_your_learner", "centroids")]
)
@pytest.mark.filterwarnings("ignore:column")
def test_the_examples_run(example, words, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{example}.py"), run_name="__main__")
    assert words in capsys.readouterr().out


def test_columns_match_in_any_letter_case_and_keys_exactly(payments):
    features, labels = payments.drop(columns="is_fraud"), payments.is_fraud
    shouting = features.rename(columns=str.upper)
    plain, mixed = skewstream.NaiveBayes(), skewstream.NaiveBayes()
    plain.learn_many(features, labels)
    mixed.learn_many(features[:1000], labels[:1000])
    mixed.learn_many(shouting[1000:], labels[1000:])
    assert mixed.predict_proba_many(shouting).equals(plain.predict_proba_many(features))
    sparse = skewstream.Logistic(learning_rate=1)
    with pytest.warns(UserWarning, match="`a` is not the feature `A`"):
        for key in "Aa" * 20:
            sparse.learn_one({key: "here"}, key)
    assert [sparse.predict_one({key: "here"}) for key in "Aa"] == ["A", "a"]


def test_a_flag_is_the_same_as_one_or_zero():
    model = skewstream.NaiveBayes()
    for flag in [True, False] * 5:
        model.learn_one({"flag": flag}, flag)
    assert [model.predict_one({"flag": value}) for value in (1, 0, 1.0)] == [True, False, True]
    assert model.predict_many(pandas.DataFrame({"flag": [1, 0]})).tolist() == [True, False]


@pytest.mark.parametrize("names", [(1, 2), (True, False), ("a", "b"), ((1, 2), (3, 4)), (1, "a"), ("nan", "None")])
def test_a_table_gives_back_the_labels_that_it_was_given(names):
    features, labels = pandas.DataFrame({"x": [0.0, 0.1, 5.0, 5.1] * 5}), [names[row % 4 // 2] for row in range(20)]
    model = skewstream.NaiveBayes()
    model.learn_many(features, labels)
    assert model.predict_many(features).tolist() == labels
