"""The command as its users meet it."""

import os
import re
import resource
import shlex
import subprocess
from pathlib import Path

import pandas
import pytest
from conftest import BINARY, ROOT, learner_names


def predictions(cli, *words):
    cli("compare", *words, "--predictions", "p.csv")
    return Path("p.csv").read_text()


def test_compare_names_its_choices_and_shows_the_baselines(cli, payments):
    shown = cli("compare", "payments.csv", "--label", "is_fraud", "-l", "hat", "-l", "oob").stdout
    assert "The label is `is_fraud`. The rare class is `1`" in shown
    assert re.search(
        r"(?s)\nhat .*\noob .*baselines.*\nmajority .*\nno_change .*\nrandom .*Best by window G-mean: oob", shown
    )
    assert "No learner beats" in cli("compare", "payments.csv", "--label", "is_fraud", "-l", "majority").stdout


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("compare payments.csv", 2, "`channel`, `is_fraud`"),
        ("compare payments.csv --label is_frod", 2, "Did you mean `is_fraud`?"),
        ("compare payments.csv --label amount", 2, "continuous"),
        ("compare payments.csv --label is_fraud --positive yes", 2, "unknown positive class"),
        ("compare payments.csv --label is_fraud --predictions payments.csv", 2, "also an input"),
        ("compare nothing.csv", 1, "nothing.csv: there is no such file"),
        ("compare sine2", 2, "Did you mean `sine1`?"),
        ("compare sine1 -l 'oob(sise=3)'", 2, "Did you mean `size`?"),
        ("compare sine1 -l 'oob(size=0)'", 2, "from 1 to 10000"),
        ("compare sine1 -l 'oob(size=500, base=oob(size=500))'", 2, "limit"),
        ("compare elec", 1, "save it as elec.arff in"),
        ("generate 'random_tree(depth=20, categories=50, nominal=20)'", 2, "lower `depth`"),
        ("detect sine1 --column x1 -d lfr", 2, "needs labels and predictions"),
    ],
)
def test_errors_lead_to_the_fix(cli, payments, words, status, message):
    assert message in cli(*shlex.split(words), status=status).stderr
    assert len(pandas.read_csv("payments.csv")) == len(payments)


def test_a_failing_learner_leaves_the_others_their_results(cli):
    failed, other = cli.json("compare", "led", "--rows", 2000, "-l", "c_smote", "-l", "hat", status=1)
    assert "two classes only" in failed["error"] and other["accuracy"] > 0.8


def test_threads_and_instruction_sets_give_the_same_bits(cli, monkeypatch):
    words = ["imbalance(base=agrawal(function=5))", "--rows", 2500, *(f"-l{name}" for name in learner_names())]
    expected = predictions(cli, *words, "--threads", 1)
    assert predictions(cli, *words, "--threads", 3) == expected
    for level in ("avx2", "baseline"):
        monkeypatch.setenv("SKEWSTREAM_SIMD", level)
        assert predictions(cli, *words) == expected


def test_cost_is_each_learners_own(cli):
    def costs(*words):
        return cli.json("compare", "agrawal", "--rows", 20_000, "-l", "oza_bag(size=40)", *words)[0]["peak_bytes"]

    assert costs("--threads", 1) == costs("--threads", 1, "-l", "knn(window=20000, k=1)")
    assert costs("--threads", 1) < costs("--threads", 3, "-l", "hat") < costs("--threads", 1) + 40 * 200_000
    # 20,000 rows of nine doubles
    assert cli.json("compare", "agrawal", "--rows", 20_000, "-l", "knn(window=20000)")[0]["peak_bytes"] > 1_440_000


@pytest.mark.parametrize("ending", ["csv", "tsv", "arff", "jsonl", "parquet", "csv.gz", "arff.zst"])
@pytest.mark.parametrize("spec", ["agrawal", "led", "switch(first=stagger, second=sea, position=200, width=100)"])
def test_a_generated_file_gives_the_generators_results(cli, spec, ending):
    cli("generate", spec, "--rows", 1500, "--seed", 4, "-o", f"rows.{ending}")
    learners = ("-l", "arf", "-l", "knn", "--seed", 4)
    assert predictions(cli, f"rows.{ending}", *learners) == predictions(cli, spec, "--rows", 1500, *learners)


def test_files_from_pandas_give_the_same_predictions(cli, payments):
    words = ("--label", "IS_FRAUD", "-l", "auto")
    expected = predictions(cli, "payments.csv", *words)
    wider = payments.assign(
        payment_id=[f"P{row:05}" for row in payments.index],
        time=pandas.date_range("2026-01-01", periods=len(payments), freq="min"),
        note=[f"called the customer about order {row}" for row in payments.index],
    )[["is_fraud", "payment_id", "time", "amount", "note", "channel", "distance"]]
    wider.to_parquet("a.parquet")
    wider.astype({"channel": "category", "is_fraud": "float32"}).to_parquet("b.parquet", compression="zstd")
    wider.to_json("a.jsonl", orient="records", lines=True, date_format="iso")
    wider.to_csv("a.zip", compression={"method": "zip", "archive_name": "a.csv"})
    wider.to_csv("b.csv", sep=";", decimal=",", encoding="utf-16", na_rep="NULL", date_format="%d.%m.%Y %H:%M")
    wider.to_csv("c.csv", quoting=1, encoding="utf-8-sig", lineterminator="\r\n", index=False)
    for name in ("a.parquet", "b.parquet", "a.jsonl", "a.zip", "b.csv", "c.csv"):
        assert predictions(cli, name, *words) == expected, name
    notes = cli("inspect", "c.csv", "--label", "is_fraud").stderr
    assert all(f"`{column}` is left out" in notes for column in ("payment_id", "time", "note"))


@pytest.mark.parametrize("name", ["rows.csv.gz", "rows.csv.zst", "rows.zip", "rows.parquet"])
def test_a_damaged_archive_is_an_error_and_leaves_the_old_output(cli, payments, name):
    if name == "rows.zip":
        payments.rename(columns={"is_fraud": "class"}).to_csv(name)
    else:
        cli("generate", "sine1", "--rows", 20_000, "-o", name)
    whole = Path(name).read_bytes()
    Path("p.csv").write_text("good")
    flipped = whole[: len(whole) // 2] + bytes([whole[len(whole) // 2] ^ 0x55]) + whole[len(whole) // 2 + 1 :]
    # Parquet's pages need not carry a checksum.
    for damaged in (whole[: len(whole) // 2], whole[:-3], *([] if "parquet" in name else [flipped])):
        Path(name).write_bytes(damaged)
        assert name in cli("compare", name, "-l", "hat", "--predictions", "p.csv", status=1).stderr
    assert Path("p.csv").read_text() == "good" and not list(Path().glob(".p.csv*"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lambda: "x,class\n" + "1" * 40_000_000, "limit of 16 MiB"),
        (lambda: 'x,class\n1.5,a\n"' + "1\n" * 10_000_000, "never closed"),
        (lambda: "".join(f"c{n}," for n in range(100_001)) + "class\n" + "1," * 100_001 + "a\n", "100000 columns"),
        (lambda: "x,class\n" + "".join(f"0.5,c{n // 5}\n" for n in range(9000)), "1000 classes"),
        (lambda: '{"a":' * 100 + "1" + "}" * 100 + "\n", "limit of 16 levels"),
    ],
)
def test_limits_are_refused_within_a_cap_on_memory_and_time(text, message):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    Path("big.txt").write_text(text())
    words = [BINARY, "compare", "big.txt", "-l", "hat", "--threads", "1"]
    done = subprocess.run(words, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert done.returncode == 1 and message in done.stderr


def test_a_closed_pipe_ends_quietly(cli):
    with cli.start("generate", "sine1", "--rows", 10**9, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == "x1,x2,class\n"
        writer.stdout.close()
        assert (writer.wait(), writer.stderr.read()) == (0, "")


def test_inspect_sorts_the_minority_by_its_neighbours(cli):
    from sklearn.neighbors import NearestNeighbors

    cli("generate", "clusters(minority=0.05, rare=0.2, outlier=0.2)", "--rows", 4000, "-o", "rows.csv")
    found, rows = cli.json("inspect", "rows.csv"), pandas.read_csv("rows.csv")
    y, points = rows.pop("class").to_numpy(), ((rows - rows.min()) / (rows.max() - rows.min())).to_numpy()
    alike = y[NearestNeighbors(n_neighbors=5).fit(points).kneighbors()[1]].sum(axis=1)[y == 1]
    expected = {
        "safe": alike >= 4,
        "borderline": (alike == 2) | (alike == 3),
        "rare": alike == 1,
        "outlier": alike == 0,
    }
    assert found["minority_types"] == pytest.approx({name: which.mean() for name, which in expected.items()})
    assert found["no_change_accuracy"] == pytest.approx((y[1:] == y[:-1]).sum() / len(y))
    assert found["classes"] == {"0": (y == 0).sum(), "1": y.sum()}


def test_detectors_are_scored_against_the_known_drift(cli):
    results = cli.json("detect", "sine1(drift=real, minority=0.3, position=5000)", "--rows", 10_000)
    assert len(results) == 6 and all(result["score"]["hits"] == 1 for result in results)
    Path("level.csv").write_text("level\n" + "0.1\n" * 500 + "0.9\n" * 500)
    assert all(500 < result["alarms"][0] < 600 for result in cli.json("detect", "level.csv", "--column", "level"))


def test_tune_reports_its_choice_on_rows_that_it_did_not_choose_on(cli):
    stream = ("sine1(minority=0.3)", "--rows", 8000)
    tuned = cli.json("tune", *stream, "-l", "logistic", "-p", "learning_rate=[1e-6, 0.5]")
    assert tuned["chosen"]["learner"] == "logistic(learning_rate=0.5)" and tuned["given"]["learner"] == "logistic"
    (check,) = cli.json("compare", *stream, "-l", tuned["chosen"]["learner"], "--evaluator", "blocks(size=1000)")
    later = [point["gmean"] for point in check["curve"] if point["row"] > 4000 and point["row"] % 1000 == 0]
    assert tuned["chosen"]["rest"] == pytest.approx(sum(later) / 4)
    assert "base.grace_period" in cli.json("tune", *stream, "-l", "oob(size=2)", "--trials", 4)["parameters"]


def test_tune_fits_autos_decisions_to_the_score(cli):
    tuned = cli("tune", "sea(noise=0.1)", "--rows", 10_000, "--metric", "window_kappa", "--trials", 8).stdout
    assert "metric=kappa" in tuned or "metric=f1" in tuned


def test_the_reference_page_and_completions_follow_the_declarations(cli):
    assert cli("list", "--markdown").stdout == (ROOT / "docs" / "reference.md").read_text()
    assert "improved_oob" in cli("completions", "bash").stdout


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{path.name}" for path in sorted((ROOT / "docs").glob("*.md")))])
def test_the_examples_in_the_docs_run(page):
    """Blocks marked `sh` and `python` run in turn. Those marked `console` install, need data or take long."""
    environment = os.environ | {"PATH": f"{Path(BINARY).parent}{os.pathsep}{os.environ['PATH']}"}
    text, names = (ROOT / page).read_text(), {}
    for language, block in re.findall(r"(?ms)^```(sh|python)\n(.*?)^```", text):
        if language == "python":
            exec(block, names)
        else:
            done = subprocess.run(
                ["bash", "-euo", "pipefail", "-c", block], env=environment, capture_output=True, check=False
            )
            assert done.returncode == 0, done.stderr.decode()
    links = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [link for link in links if not (ROOT / page).parent.joinpath(link).exists()] == []


@pytest.mark.parametrize("name", ["rows.xlsx", "rows.json", "rows.csv.zip", "rows.json.gz"])
def test_a_name_that_promises_another_format_is_refused(cli, name):
    assert "cannot be written" in cli("generate", "sine1", "-o", name, status=2).stderr
    assert not list(Path().glob("*rows*"))
