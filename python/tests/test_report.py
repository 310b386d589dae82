"""The report in a real browser, and its files for papers."""

import csv
import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

HOSTILE = ["</script><b>", "a_b & 5% $x$", "=1+1"]


@pytest.fixture
def study(cli, payments):
    payments.replace({"is_fraud": {0: HOSTILE[2], 1: HOSTILE[0]}}).to_csv("a_b & 5%.csv", index=False)
    learners = ", ".join(
        f"{{ name = {json.dumps(name)}, spec = '{spec}' }}"
        for name, spec in zip(HOSTILE, ["oob", "hat", "ddcw"], strict=True)
    )
    Path("plan.toml").write_text(f"""seeds = 2
rows = 3000
learners = [{learners}]
[[streams]]
source = "sine1(position=1500)"
vary = {{ drift = ["prior", "real"], minority = [0.1, 0.2, 0.3] }}
[[streams]]
source = "a_b & 5%.csv"
label = "is_fraud"
""")
    cli("study", "plan.toml", "-o", "out")


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        assert not os.environ.get("CI"), "CI must have Chromium"
        pytest.skip("the browser test needs chromium on the PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=chromium, args=quiet).new_page(), []
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
        yield page
        assert trouble == []


def test_the_controls_work_offline(study, page):
    page.goto(Path("out/report.html").resolve().as_uri())
    expect(page.locator("#answer")).to_contain_text("leads on window G-mean over 7 streams")
    page.select_option("#metric", "kappa")
    expect(page.locator("#answer")).to_contain_text("on kappa")
    page.select_option("#factor", "minority")
    expect(page.locator("#by-factor")).to_contain_text("The mean kappa by minority")
    page.select_option("#stream", "a_b & 5%.csv")
    expect(page.locator("#curves")).to_contain_text("share of class </script><b> along a_b & 5%.csv")
    expect(page.locator("#states")).to_contain_text("mean Q")

    row, line = page.locator("#answer tr", has_text=HOSTILE[0]), page.locator('#curves [stroke="#0072b2"]').first
    expect(row).to_be_visible()
    expect(line).to_be_visible()
    page.get_by_label(HOSTILE[0]).uncheck()
    expect(row).to_be_hidden()
    expect(line).to_be_hidden()
    assert page.locator("b").count() == 0
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_comparison_has_a_report_too(cli, page):
    cli("compare", "sine1(drift=real)", "-l", "hat", "-l", "oob", "--report", "report.html")
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.locator("#answer")).to_contain_text("nothing is tested")
    expect(page.locator("#curves svg")).to_have_count(2)
    expect(page.locator("pre")).to_contain_text("skewstream compare 'sine1(drift=real)' -l hat")


def test_names_stay_text_in_the_files_for_papers(cli, study):
    cli("report", "out", "--paper", "paper")
    texts = {path.name: "|".join(ElementTree.parse(path).getroot().itertext()) for path in Path("paper").rglob("*.svg")}
    for figure in ("critical-difference", "streams-by-learners", "by-drift", "time", "gmean", "recovery"):
        assert all(name in texts[f"{figure}.svg"] for name in HOSTILE), figure
    latex = Path("paper/leaderboard.tex").read_text()
    assert r"a\_b \& 5\% \$x\$" in latex and r"\textless{}/script\textgreater{}" in latex
    assert r"\</script\>\<b\>" in Path("paper/leaderboard.md").read_text()
    cli("export", "out", "-o", "runs.csv")
    cli("compare", "a_b & 5%.csv", "--label", "is_fraud", "-l", "hat", "--predictions", "predictions.csv")
    for name in ("paper/leaderboard.csv", "runs.csv", "predictions.csv"):
        cells = {cell for row in csv.reader(Path(name).read_text().splitlines()) for cell in row}
        assert "'=1+1" in cells and "=1+1" not in cells
