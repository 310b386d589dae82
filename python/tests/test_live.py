"""`learn` and `predict`, and model files, through the real binary."""

import json
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pandas
import pytest
import skewstream
from conftest import ROOT, learner_names

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
LABEL = ("--label", "is_fraud")


def ask(process, line):
    print(line, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize("learner", learner_names())
def test_stopping_and_resuming_equals_an_unbroken_run(cli, payments, learner):
    expected, resumed = cli.lines("learn", "payments.csv", *LABEL, "-l", learner, "--model", "whole.model"), []
    for rows in [*sorted(random.Random(learner).sample(range(1, 3000), 3)), 3000]:
        resumed += cli.lines("learn", "payments.csv", *LABEL, "-l", learner, "--model", "broken.model", "--rows", rows)
    assert resumed == expected and len(expected) == 3000


def test_learn_predicts_as_compare_does(cli, payments):
    answers = cli.lines("learn", "payments.csv", *LABEL, "--model", "m.model")
    cli("compare", "payments.csv", *LABEL, "-l", "auto", "--predictions", "p.jsonl")
    compared = [json.loads(line) for line in Path("p.jsonl").read_text().splitlines()]
    assert [(a["prediction"], a["probabilities"].get("0")) for a in answers] == [
        (c["prediction"], c["p_0"]) for c in compared
    ]


def test_a_hundred_kills_never_leave_a_model_that_fails_to_load(cli):
    cli("generate", "agrawal(function=5)", "--rows", 300_000, "-o", "rows.csv")
    words, rng, held = ("learn", "rows.csv", "-l", "oob(size=3)", "--quiet"), random.Random(3), []
    cli(*words, "--model", "m.model", "--rows", 100)
    for _ in range(100):
        with cli.start(*words, "--model", "m.model", "--save-every", 100) as learner:
            time.sleep(rng.uniform(0.005, 0.1))
            learner.kill()
        held.append(cli.json("inspect", "m.model")["rows"])
    assert held == sorted(held) and held[-1] > held[0]
    cli(*words, "--model", "m.model")
    cli(*words, "--model", "whole.model")
    assert cli.json("inspect", "m.model") == cli.json("inspect", "whole.model")
    assert not list(Path().glob(".m.model*"))


def test_another_file_is_read_from_its_start_and_a_grown_one_from_its_old_end(cli, payments):
    def learn(rows, name):
        rows.to_csv(name, index=False)
        return len(cli.lines("learn", name, *LABEL, "-l", "hat", "--model", "m.model"))

    assert [learn(payments[:500], "a.csv"), learn(payments[:500], "a.csv"), learn(payments[:800], "a.csv")] == [
        500,
        0,
        300,
    ]
    assert [learn(payments[100:1000], "a.csv"), learn(payments[payments.columns[::-1]], "b.csv")] == [900, 3000]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_pipe_gets_each_answer_at_once_and_a_signal_saves(cli, stop):
    with cli.start("learn", "-", "--model", "m.model", "-l", "no_change", "--label", "y", **PIPES) as learner:
        assert ask(learner, "x,y\n1.5,a") == {"row": 1, "prediction": None, "probabilities": {}}
        assert ask(learner, 'oops,b\n"1,b\n2.5,b') == {"row": 2, "prediction": "a", "probabilities": {"a": 1}}
        assert "another process" in cli("learn", "sine1", "--model", "m.model", status=1).stderr
        learner.send_signal(stop)
        assert learner.wait() == 0 and "line 3, column 1 (`x`): `oops` is not a number" in learner.stderr.read()
    saved = cli.json("inspect", "m.model")
    assert (saved["rows"], saved["counts"]["bad_rows"]) == (2, 2)


def test_an_idle_pipe_is_saved_in_time(cli):
    with cli.start("learn", "-", "--model", "m.model", "--save-seconds", 0.05, **PIPES) as learner:
        ask(learner, '{"x": 1.5, "class": "a"}')
        for _ in range(1000):
            if Path("m.model").exists():
                break
            time.sleep(0.01)
        learner.kill()
    assert cli.json("inspect", "m.model")["rows"] == 1


def test_late_labels_across_a_restart_equal_a_delay(cli, payments):
    rows, delay, lines = json.loads(payments.to_json(orient="records")), 50, []
    for number, row in enumerate(rows):
        lines.append({"id": f"p{number}", **row, "is_fraud": None})
        lines += [{"id": f"p{number - delay}", "is_fraud": rows[number - delay]["is_fraud"]}] * (number >= delay)
    words, answers = ("learn", "-", "--model", "m.model", "-l", "oob", *LABEL, "--id", "id"), []
    for part in (lines[:1234], lines[1234:]):
        answers += cli.lines(*words, stdin="".join(json.dumps(line) + "\n" for line in part))
    cli("compare", "payments.csv", *LABEL, "-l", "oob", "--delay", delay, "--predictions", "p.csv")
    expected = pandas.read_csv("p.csv", dtype=str).prediction.fillna("")
    assert [answer["prediction"] or "" for answer in answers] == expected.tolist()
    assert answers[7]["id"] == "p7" and cli.json("inspect", "m.model")["waiting"] == delay


def test_expired_rows_are_counted_learned_and_scored_as_predicted_at_the_time(cli):
    rows = "id,x,y\na,1.5,ok\nb,1.5,\nc,1.5,\nb,,fraud\nd,1.5,\ne,1.5,\nc,,fraud\n"
    words = (
        "--id",
        "id",
        "--label",
        "y",
        "--wait",
        2,
        "--expired-label",
        "ok",
        "--status-every",
        100,
        "--status",
        "s.jsonl",
    )
    answers = cli.lines("learn", "-", "--model", "m.model", "-l", "no_change", *words, stdin=rows)
    assert [answer["prediction"] for answer in answers] == [None, "ok", "ok", "fraud", "fraud"]
    status = json.loads(Path("s.jsonl").read_text().splitlines()[-1])
    assert [status[key] for key in ("rows", "late_labels", "expired", "unmatched_labels", "waiting")] == [5, 1, 1, 1, 2]
    assert status["recall"] == {"ok": 0.5, "fraud": 0}


def test_a_waiting_row_outlives_a_misnamed_label_and_a_repeat_is_counted(cli):
    lines = [{"id": "a", "x": 1.5}, {"id": "a", "x": 2.5}, {"id": "a", "isFraud": 1}, {"id": "a", "is_fraud": 1}]
    words = ("learn", "-", "--model", "m.model", *LABEL, "--id", "id", "--wait", 7)
    done = cli(*words, stdin="".join(json.dumps(line) + "\n" for line in lines))
    assert len(done.stdout.splitlines()) == 2 and "neither a label in `is_fraud`" in done.stderr
    saved = cli.json("inspect", "m.model")
    assert [saved["counts"][key] for key in ("repeated", "bad_rows", "late_labels")] == [1, 1, 1]
    assert (saved["learned"], saved["wait"]) == (1, 7)


@pytest.mark.parametrize("first, second", [(".", ","), (",", ".")])
def test_a_model_reads_each_file_with_its_own_decimal_mark(cli, payments, first, second):
    for mark, name in ((first, "first.csv"), (second, "second.csv")):
        payments.to_csv(name, index=False, sep=";", decimal=mark)
    cli("learn", "first.csv", *LABEL, "-l", "hat", "--model", "m.model", "-q")
    own, other = (cli.lines("predict", name, "--model", "m.model") for name in ("first.csv", "second.csv"))
    assert own == other


def test_a_model_never_lends_its_decimal_mark_to_a_file_of_another_kind(cli):
    def predict(text, *words, status=0):
        Path("new.txt").write_text(text)
        done = cli("predict", "new.txt", "--model", "m.model", *words, status=status)
        return done.stderr if status else json.loads(done.stdout)["prediction"]

    Path("old.csv").write_text("kg;y\n" + "1,5;light\n2,5;light\n1500,5;heavy\n2500,5;heavy\n" * 5)
    cli("learn", "old.csv", "-l", "naive_bayes", "--model", "m.model", "-q")
    assert predict("kg;y\n2,125;\n") == predict("kg;version\n2,125;1.2\n") == "light"
    assert predict("kg;y\n2.125;\n") == "heavy"
    assert predict("kg,y\n2.125,\n") == predict("@relation r\n@attribute kg real\n@data\n2.125\n") == "light"
    assert cli.lines("predict", "-", "--model", "m.model", stdin="kg,y\n2.125,\n")[0]["prediction"] == "light"
    assert "--decimal comma" in predict("kg\ty\n2,125\t\n", status=2)
    assert predict("kg\ty\n2,125\t\n", "--decimal", "comma") == "light"


def test_keys_that_a_model_does_not_know_are_named(cli, payments):
    cli("learn", "payments.csv", *LABEL, "-l", "hat", "--model", "m.model", "-q")
    Path("some.jsonl").write_text('{"Amount": 20}\n{"Amount": 20, "chanel": "web"}\n')
    done = cli("predict", "some.jsonl", "--model", "m.model")
    first, second = (json.loads(line)["probabilities"] for line in done.stdout.splitlines())
    assert first == second and "has not met `chanel`;" in done.stderr
    Path("none.jsonl").write_text('{"data": {"amount": 20}}\n')
    assert "none of the model's features" in cli("predict", "none.jsonl", "--model", "m.model", status=1).stderr


def test_a_misspelt_binary_class_is_named_and_never_goes_on_unnoticed(cli, payments):
    learn = ("learn", "payments.csv", "--label", "channel", "--binary", "-l", "hat", "--model", "m", "-q", "--positive")
    assert "`phone`" in cli(*learn, "phome", status=2).stderr
    assert "sets `phome` against the other classes" in cli(*learn, "phone", status=1).stderr


def test_status_lines_report_the_drift(cli):
    words = ("sine1(drift=real, position=5000)", "--rows", 8000, "-l", "naive_bayes", "-q", "--status-every", 2000)
    cli("learn", *words, "--model", "m.model", "--status", "s.jsonl", "--window", 2000)
    events = pandas.read_json("s.jsonl", lines=True)
    assert 5000 < events[events.event == "drift"].row.iloc[0] < 5200
    accuracy = events[events.event == "status"].accuracy.tolist()
    assert accuracy[1] > 0.93 > accuracy[3]


def test_a_model_that_does_not_fit_is_refused_and_left_alone(cli, payments):
    cli("learn", "payments.csv", *LABEL, "-l", "hat", "--model", "m.model", "-q")
    good = Path("m.model").read_bytes()
    payments.drop(columns="channel").to_csv("narrow.csv", index=False)
    for content, words, message in [
        (good[:-9] + b"x" + good[-8:], ["payments.csv"], "damaged"),
        (good[:500], ["payments.csv"], "damaged"),
        (b"amount,channel\n", ["payments.csv"], "not a skewstream model"),
        (good[:8] + b"\x09" + good[9:], ["payments.csv"], "format version 9"),
        (good, ["payments.csv", "-l", "oob"], "holds `hat`, not `oob`"),
        (good, ["payments.csv", "--nominal", "amount"], "has learned `amount` as numbers"),
        (good, ["payments.csv", "--binary", "--positive", "1"], "made without --binary"),
        (good, ["narrow.csv"], "lacks 1 of the model's columns: channel"),
        (good, ["payments.csv", "--label", "channel"], "the model's label is `is_fraud`"),
    ]:
        Path("m.model").write_bytes(content)
        assert message in cli("learn", *words, "--model", "m.model", status=1).stderr
        assert Path("m.model").read_bytes() == content


def test_the_rows_before_a_bad_one_in_a_file_are_kept(cli, payments):
    with Path("payments.csv").open("a") as file:
        file.write("1,2\n")
    assert "line 3002" in cli("learn", "payments.csv", *LABEL, "--model", "m.model", status=1).stderr
    assert cli.json("inspect", "m.model")["rows"] == 3000


def test_a_mended_file_goes_on_from_its_bad_row(cli, payments):
    learn = ("learn", "day.csv", "--label", "is_fraud", "-l", "hat", "--model", "m", "--quiet")
    lines = Path("payments.csv").read_text().splitlines(keepends=True)
    Path("day.csv").write_text("".join([*lines[:2500], "1,web,2,0,extra\n", *lines[2501:]]))
    cli(*learn, status=1)
    Path("day.csv").write_text("".join(lines))
    assert "holds 3,000 rows" in cli(*learn).stderr
    Path("day.csv").write_text("".join([lines[0], *reversed(lines[1:])]))
    assert "holds 6,000 rows" in cli(*learn).stderr
    assert "unknown positive class" in cli(*learn, "--positive", "yes", status=2).stderr


def test_one_model_file_serves_the_command_and_python(cli, payments):
    cli("learn", "payments.csv", *LABEL, "--model", "cli.model", "-q")
    own, before = skewstream.Auto(), Path("cli.model").read_bytes()
    own.learn_many(features := payments.drop(columns="is_fraud"), payments.is_fraud)
    own.save("python.model")
    features[features.columns[::-1]].to_csv("new.csv", index=False)
    for name in ("cli.model", "python.model"):
        cli("predict", "new.csv", "--model", name, "-o", "p.parquet")
        assert pandas.read_parquet("p.parquet").p_1.tolist() == own.predict_proba_many(features)[1].tolist()
        assert skewstream.load(name).predict_many(features).equals(own.predict_many(features))
    assert Path("cli.model").read_bytes() == before
    cli("learn", "payments.csv", *LABEL, "--model", "python.model", "-q")
    assert cli.json("inspect", "python.model")["rows"] == 6000


def test_inspect_shows_what_a_tree_has_learned(cli):
    cli("learn", "sea(minority=0.4)", "-l", "hoeffding_tree", "--model", "m.model", "-q", "--rows", 20_000)
    found, rules = cli.json("inspect", "m.model"), cli("inspect", "m.model", "--rules").stdout
    assert found["importances"]["x3"] < 0.01 and rules.count("if ") == found["state"]["nodes"] - 1
    assert cli("inspect", "m.model", "--graphviz").stdout.count("->") == found["state"]["nodes"] - 1


STORED = ROOT / "python" / "tests" / "stored"


@pytest.mark.parametrize("folder", sorted(STORED.glob("v*")), ids=lambda folder: folder.name)
def test_files_of_every_format_version_open_whole(cli, folder):
    """`stored/make.sh` wrote these with the release that introduced each version. They are never rewritten."""
    shutil.copytree(folder, "stored")
    for model in sorted(Path("stored").glob("*.model")):
        resumed = cli.lines("learn", "stored/later.jsonl", "--model", model)
        expected = [json.loads(line) for line in model.with_suffix(".jsonl").read_text().splitlines()]
        assert [answer["prediction"] for answer in resumed] == [answer["prediction"] for answer in expected]
        assert resumed[-1]["probabilities"] == pytest.approx(expected[-1]["probabilities"])
    for table in ("runs", "curves"):
        cli("export", "stored", "--table", table, "-o", "now.csv")
        then = pandas.read_csv(f"stored/{table}.csv")
        pandas.testing.assert_frame_equal(pandas.read_csv("now.csv")[then.columns], then)
