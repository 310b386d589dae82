"""The command's metrics, against scikit-learn's on the command's own predictions."""

import numpy as np
import pandas
import pytest
from pytest import approx
from sklearn import metrics


def run(cli, *words):
    (result,) = cli.json("compare", *words, "--predictions", "predictions.csv")
    table = pandas.read_csv("predictions.csv", dtype={"label": str, "prediction": str})
    return result, table.fillna({"prediction": "none"}).fillna(0)


def recalls(table, weights=None):
    labels = sorted(set(table.label))
    return metrics.recall_score(table.label, table.prediction, labels=labels, average=None, sample_weight=weights)


def gmean(table):
    return np.prod(recalls(table)) ** (1 / table.label.nunique())


@pytest.mark.parametrize("classes", [2, 4])
def test_whole_stream_metrics(cli, classes):
    cli("generate", f"imbalance(base=random_rbf(classes={classes}), minority=0.05)", "--rows", 6000, "-o", "rows.csv")
    rows = pandas.read_csv("rows.csv")
    rows["w"] = weights = np.random.default_rng(1).uniform(0.5, 3, len(rows))
    rows.to_csv("rows.csv", index=False)
    result, table = run(cli, "rows.csv", "-l", "oob", "--weight", "w", "--beta", 3, "--alert-share", 0.02)
    y, predicted, labels, rare = table.label, table.prediction, sorted(set(table.label)), str(classes - 1)
    common = {"labels": labels, "sample_weight": weights}
    precision, recall, f_beta, _ = metrics.precision_recall_fscore_support(y, predicted, beta=3, **common)

    assert result["positive"] == rare
    assert result["accuracy"] == approx(metrics.accuracy_score(y, predicted, sample_weight=weights))
    assert result["kappa"] == approx(metrics.cohen_kappa_score(y, predicted, sample_weight=weights))
    assert result["gmean"] == approx(np.prod(recall) ** (1 / classes))
    assert result["balanced_accuracy"] == approx(recall.mean())
    assert result["macro_f1"] == approx(metrics.f1_score(y, predicted, average="macro", **common))
    for name, values in (("recall", recall), ("precision", precision), ("f_beta", f_beta)):
        assert result[name] == approx(dict(zip(labels, values, strict=True)))

    no_change = np.average(y == y.shift(), weights=weights)
    assert result["kappa_t"] == approx((result["accuracy"] - no_change) / (1 - no_change))
    so_far = pandas.get_dummies(y).cumsum().shift()
    majority = np.average(y[1:] == so_far[1:].idxmax(axis=1), weights=weights[1:])
    assert result["kappa_m"] == approx((result["accuracy"] - majority) / (1 - majority), abs=0.01)

    is_rare, scores = y == rare, table[f"p_{rare}"]
    assert result["roc_auc"] == approx(metrics.roc_auc_score(is_rare, scores, sample_weight=weights), abs=5e-4)
    expected = metrics.average_precision_score(is_rare, scores, sample_weight=weights)
    assert result["average_precision"] == approx(expected, abs=2e-3)
    order = np.argsort(-scores.to_numpy())
    alerts = order[np.cumsum(weights[order]) <= 0.02 * weights.sum()]
    assert result["alert_precision"] == approx(np.average(is_rare[alerts], weights=weights[alerts]), abs=0.015)
    assert result["alert_recall"] == approx((is_rare * weights)[alerts].sum() / (is_rare * weights).sum(), abs=0.01)


def test_window_scores_close_blocks_by_rows_outside_the_largest_class(cli):
    result, table = run(cli, "sine1(minority=0.015)", "--rows", 12_345, "-l", "oob")
    starts = [0]
    for end in range(1, len(table) + 1):
        if end - starts[-1] >= 1000 and (table.label[starts[-1] : end] == "1").sum() >= 20:
            starts.append(end)
    blocks = [table[start:end] for start, end in zip(starts, [*starts[1:-1], len(table)], strict=False)]
    assert any(len(block) > 1100 for block in blocks)
    assert result["window_gmean"] == approx(np.mean([gmean(block) for block in blocks]))
    kappas = [metrics.cohen_kappa_score(block.label, block.prediction) for block in blocks]
    assert result["window_kappa"] == approx(np.mean(kappas))


@pytest.mark.parametrize(
    ("evaluator", "covered"),
    [
        ("whole(every=1000)", [(0, 1000), (0, 2000), (0, 2500)]),
        ("window(size=700, every=1000)", [(300, 1000), (1300, 2000), (1800, 2500)]),
        ("blocks(at=[1200], every=1000)", [(0, 1000), (0, 1200), (1200, 2000), (1200, 2500)]),
        ("holdout(train=800, test=400)", [(800, 1200), (2000, 2400), (0, 0)]),
    ],
)
def test_checkpoints_cover_the_rows_that_the_evaluator_says(cli, evaluator, covered):
    result, table = run(cli, "sea(minority=0.3, noise=0.1)", "--rows", 2500, "-l", "oob", "--evaluator", evaluator)
    parts = [table[start:end] for start, end in covered]
    expected = [gmean(part) if len(part) else None for part in parts]
    assert [point["gmean"] for point in result["curve"]] == approx(expected)
    assert result["mean_gmean"] == approx(np.mean([value for value in expected if value]))
    auc = metrics.roc_auc_score(parts[1].label == "1", parts[1].p_1)
    assert result["curve"][1]["roc_auc"] == approx(auc, abs=1e-3)
    assert result["curve"][-1]["row"] == result["rows"] == 2500


@pytest.mark.parametrize("factor", [0.9, 0.995])
def test_a_recall_fades_only_on_rows_of_its_class(cli, factor):
    result, table = run(cli, "sea(noise=0.1)", "--rows", 9000, "-l", "oob", "--evaluator", f"fading(factor={factor})")

    def faded(rows):
        return np.average(rows.label == rows.prediction, weights=factor ** np.arange(len(rows))[::-1])

    assert result["curve"][-1]["accuracy"] == approx(faded(table))
    assert result["curve"][-1]["minority_recall"] == approx(faded(table[table.label == "1"]))


def test_undefined_metrics_are_null(cli):
    (result,) = cli.json("compare", "-", "-l", "majority", stdin="x,class\n0.5,0\n1.5,0\n2.5,0\n")
    assert result["recall"] == approx({"0": 2 / 3})
    assert [result[name] for name in ("gmean", "window_gmean", "roc_auc", "majority_recall")] == [None] * 4


@pytest.mark.parametrize("delay", [1, 7, 5000])
def test_a_label_arrives_after_the_delay(cli, delay):
    _, table = run(cli, "led", "--rows", 9000, "-l", "no_change", "--delay", delay)
    assert table.prediction.tolist() == table.label.shift(delay + 1, fill_value="none").tolist()


def test_naive_bayes_gives_the_textbook_probabilities(cli):
    from scipy.stats import norm

    rows = "x,c,class\n1,a,n\n2,b,n\n4,a,n\n5,b,p\n8,b,p\n3.5,a,p\n"
    cli("compare", "-", "-l", "naive_bayes", "--predictions", "p.csv", stdin=rows)
    negative = 3 * norm.pdf(3.5, 7 / 3, np.std([1, 2, 4], ddof=1)) * (2 + 1) / (3 + 2)
    positive = 2 * norm.pdf(3.5, 6.5, np.std([5, 8], ddof=1)) * (0 + 1) / (2 + 2)
    assert pandas.read_csv("p.csv").p_p.iloc[-1] == approx(positive / (negative + positive), rel=1e-4)


def test_auto_is_calibrated_whatever_it_decides(cli):
    stream = ("imbalance(base=hyperplane(noise=0.2), minority=0.1)", "--rows", 30_000)
    (for_gmean, table), (for_kappa, other) = (run(cli, *stream, "-l", f"auto(metric={m})") for m in ("gmean", "kappa"))
    assert table.p_1.equals(other.p_1)
    assert for_gmean["gmean"] > for_kappa["gmean"] and for_kappa["kappa"] > for_gmean["kappa"]
    assert run(cli, *stream, "-l", "auto(metric=f1)")[0]["minority_f1"] > for_gmean["minority_f1"]
    bins = table.assign(y=table.label == "1").groupby(pandas.qcut(table.p_1, 10), observed=True)[["y", "p_1"]].mean()
    gaps = (bins.y - bins.p_1).abs()
    assert gaps.mean() < 0.015 and gaps.max() < 0.05


def test_auto_decides_near_the_true_boundary_under_label_noise(cli):
    # The boundary is flat, so a balanced linear model is the one to match.
    learners = ("-l", "auto(metric=kappa)", "-l", "oob(base=logistic)")
    own, linear = cli.json("compare", "imbalance(base=hyperplane(step=0.001, moving=5))", *learners)
    assert own["window_kappa"] > linear["window_kappa"] - 0.04


def test_auto_still_knows_its_classes_after_a_flood_of_like_rows(cli):
    cli("generate", "random_rbf(centres=12)", "--rows", 6000, "-o", "mixed.csv")
    mixed = pandas.read_csv("mixed.csv")
    pandas.concat([mixed[:5000], mixed.iloc[[0] * 100_000]]).to_csv("flooded.csv", index=False)
    cli("learn", "flooded.csv", "--model", "m.model", "-q")
    answers = cli.lines("predict", "mixed.csv", "--model", "m.model")[5000:]
    right = mixed["class"][5000:] == [int(answer["prediction"]) for answer in answers]
    assert right.groupby(mixed["class"]).mean().min() > 0.7
