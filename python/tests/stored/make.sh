#!/bin/bash
# Writes a set of stored files into a new folder, such as v2, with the `skewstream` on the PATH.
set -euo pipefail
cd "$(dirname "$0")"
mkdir "$1"
cd "$1"
skewstream generate 'imbalance(minority=0.3)' --rows 420 --format jsonl >all.jsonl
tail -n 20 all.jsonl >later.jsonl
keep() {
    head -n 400 all.jsonl | skewstream learn - --label class --model "$1.model" -l "$2" --quiet
    cp "$1.model" copy
    skewstream learn later.jsonl --model copy >"$1.jsonl"
}
for learner in auto majority no_change random naive_bayes knn logistic hoeffding_tree hat c_smote rebalance_stream \
    ddcw dwm; do
    keep "$learner" "$learner"
done
for learner in oza_bag oob uob improved_oob improved_uob weob1 weob2 leveraging_bag oza_boost online_boosting arf srp \
    csarf rose; do
    keep "$learner" "$learner(size=2)"
done
keep grown_hat 'hat(grace_period=20, tie_threshold=1)'
keep awe 'awe(chunk=150)'
keep os_elm 'os_elm(hidden=8)'
keep wos_elm 'wos_elm(hidden=8)'
keep esos_elm 'esos_elm(hidden=8, size=2, period=100)'
for detector in adwin ddm ddm_oci lfr page_hinkley cusum; do
    keep "on_$detector" "on_drift(detector=$detector)"
done
printf '%s\n' 'seeds = 2' 'rows = 1000' 'learners = ["hat", { spec = "oob", vary = { size = [2, 3] } }]' \
    '[[streams]]' 'source = "sine1(drift=real, position=500)"' >plan.toml
skewstream study plan.toml -o . >/dev/null
skewstream export . --table runs -o runs.csv
skewstream export . --table curves -o curves.csv
rm all.jsonl copy plan.toml report.html ./*.lock
