//! The rules that every learner keeps, checked on every entry of the registry.

mod common;

use common::model;
use skewstream::data::{Block, NO_CLASS, Rows, Scores, Width};
use skewstream::evaluate::with_threads;
use skewstream::math::Rng;
use skewstream::spec::{Family, entries};
use skewstream::{Model, Result};

const TWO_CLASSES_ONLY: [&str; 3] = ["c_smote", "rebalance_stream", "esos_elm"];

/// Every learner at its defaults, and the options that take other paths.
fn specs() -> Vec<String> {
    let learners =
        entries().into_iter().filter(|entry| entry.family == Family::Learner).map(|entry| entry.name.clone());
    let variants = [
        "hoeffding_tree(criterion=gini, grace_period=20, tie_threshold=0.5, leaf=naive_bayes)",
        "hoeffding_tree(criterion=hellinger, binary_splits=true, grace_period=20, tie_threshold=0.5, leaf=majority)",
        "hat(grace_period=10, tie_threshold=1, max_memory=0.05)",
        "oob(size=3, latch=false, base=knn(window=50))",
        "oza_bag(size=2, base=uob(size=2, base=logistic))",
        "weob1(size=2, halves=native, adaptive_window=true)",
        "c_smote(monitor=labels_and_errors, least_rows=10, window=300)",
        "rebalance_stream(monitor=labels_and_errors, reset_batch_only=true)",
        "esos_elm(period=100, hidden=20, size=3, max_size=4, chunk=10)",
        "awe(chunk=100, hard_votes=true, base=naive_bayes)",
        "on_drift(base=hat, detector=lfr)",
        "on_drift(detector=ddm_oci)",
        "on_drift(detector=adwin)",
    ];
    learners.chain(variants.map(str::to_owned)).collect()
}

/// Drifting, imbalanced rows with gaps, late categories, weights, and rows that must not be learned.
fn mixed_rows(count: usize, classes: u32) -> Block {
    let (mut rng, mut block) = (Rng::new(11), Block::new(Width { numeric: 3, nominal: 2 }));
    for t in 0..count {
        let late = t > count / 2;
        let class = if t > count / 3 && rng.chance(0.05) {
            classes - 1
        } else {
            u32::from(t > 0 && rng.chance(if late { 0.7 } else { 0.15 }))
        };
        let (label, weight) =
            [(NO_CLASS, 1.0), (class, 0.0), (class, 2.5)].get(rng.below(40)).copied().unwrap_or((class, 1.0));
        let row = block.push(label, weight);
        let signal = if late { -1.0 } else { 1.0 } * f64::from(class);
        row.numeric.copy_from_slice(&[2.0 * signal + rng.normal(), rng.unit(), signal + rng.normal()]);
        row.nominal.copy_from_slice(&[
            f64::from(u32::from(rng.chance(0.2 + 0.3 * f64::from(class)))),
            rng.below(1 + t / 200) as f64,
        ]);
        row.numeric.iter_mut().chain(row.nominal).filter(|_| rng.chance(0.03)).for_each(|value| *value = f64::NAN);
    }
    block
}

fn table(scores: &Scores) -> Vec<[f64; 3]> {
    (0..scores.rows()).map(|row| [0, 1, 2].map(|class| scores.get(row, class))).collect()
}

fn in_blocks(model: &mut Model, rows: Rows<'_>, size: usize) -> Result<Vec<[f64; 3]>> {
    let (mut all, mut scores) = (Vec::new(), Scores::default());
    for first in (0..rows.len()).step_by(size) {
        model.test_then_train(rows.slice(first..rows.len().min(first + size)), &mut scores)?;
        all.extend(table(&scores));
    }
    Ok(all)
}

fn classes_for(spec: &str) -> u32 {
    if TWO_CLASSES_ONLY.iter().any(|name| spec.starts_with(name)) || spec.contains("lfr") { 2 } else { 3 }
}

fn assert_same(spec: &str, what: &str, got: &[[f64; 3]], expected: &[[f64; 3]]) {
    let differs = got.iter().zip(expected).position(|(a, b)| a != b);
    assert!(differs.is_none() && got.len() == expected.len(), "{spec}: {what} changes row {differs:?}");
}

fn saved(model: &Model) -> Vec<u8> {
    rmp_serde::to_vec_named(model).unwrap()
}

#[test]
fn only_the_seed_and_the_rows_decide_the_scores() {
    for spec in specs() {
        let block = mixed_rows(2600, classes_for(&spec));
        let rows = block.rows();
        let expected = in_blocks(&mut model(&spec, 5), rows, rows.len()).unwrap();
        assert_same(&spec, "the block size", &in_blocks(&mut model(&spec, 5), rows, 37).unwrap(), &expected);

        let (mut apart, mut scores, mut got) = (model(&spec, 5), Scores::default(), Vec::new());
        for row in 0..rows.len() {
            apart.predict(rows.features.slice(row..row + 1), &mut scores).unwrap();
            got.extend(table(&scores));
            apart.learn(rows.slice(row..row + 1)).unwrap();
        }
        assert_same(&spec, "predicting and learning apart", &got, &expected);

        let (mut resumed, mut got) = (model(&spec, 5), Vec::new());
        for part in [0..100, 100..1333, 1333..2001, 2001..rows.len()] {
            got.extend(in_blocks(&mut resumed, rows.slice(part), 500).unwrap());
            resumed = rmp_serde::from_slice(&saved(&resumed)).unwrap();
        }
        assert_same(&spec, "saving and loading", &got, &expected);
    }
}

#[test]
fn threads_do_not_change_the_scores() {
    let mut block = mixed_rows(3000, 2);
    (0..block.len()).for_each(|row| block.set_label(row, block.rows().labels[row] % 2, 1.0));
    for spec in specs() {
        let run = |threads| with_threads(threads, || in_blocks(&mut model(&spec, 5), block.rows(), 1500)).unwrap();
        assert_same(&spec, "the thread count", &run(3), &run(1));
    }
}

#[test]
fn predicting_changes_nothing() {
    for spec in specs() {
        let (block, mut model) = (mixed_rows(700, 2), model(&spec, 1));
        let (mut first, mut again) = (Scores::default(), Scores::default());
        model.predict(block.rows().features, &mut first).unwrap();
        assert!((0..700).all(|row| first.decision(row) == NO_CLASS), "{spec} knows a class before it has learned one");
        model.learn(block.rows()).unwrap();
        let before = saved(&model);
        model.predict(block.rows().features, &mut first).unwrap();
        model.predict(block.rows().features, &mut again).unwrap();
        assert!(table(&first) == table(&again) && saved(&model) == before, "{spec}");
    }
}

#[test]
fn a_row_is_scored_without_its_label_or_any_later_one() {
    for spec in specs() {
        let mut block = mixed_rows(1500, 2);
        let expected = in_blocks(&mut model(&spec, 1), block.rows(), 1500).unwrap();
        (1200..1500).for_each(|row| block.set_label(row, classes_for(&spec) - 1, 1.0));
        assert_same(
            &spec,
            "a later label",
            &in_blocks(&mut model(&spec, 1), block.rows(), 1500).unwrap()[..=1200],
            &expected[..=1200],
        );
    }
}

#[test]
fn scores_are_probabilities_on_hostile_rows() {
    let values = [f64::NAN, 0.0, 1.0, -1e300, 1e300, 1e-300, f64::MAX, f64::MIN, 3.5];
    for spec in specs() {
        let (mut rng, mut block) = (Rng::new(2), Block::new(Width { numeric: 4, nominal: 2 }));
        for t in 0..1600 {
            let row = block.push(
                u32::from(t > 300 && rng.chance(0.3)),
                if t == 0 { 1.0 } else { [0.0, 1e-12, 1.0, 1.0, 1e12][rng.below(5)] },
            );
            row.numeric.copy_from_slice(&[7.0, f64::NAN, values[rng.below(values.len())], rng.normal()]);
            row.nominal[0] = [0.0, 1.0, 4095.0, f64::NAN][rng.below(4)];
        }
        for (row, scores) in in_blocks(&mut model(&spec, 1), block.rows(), 256).unwrap().into_iter().enumerate().skip(1)
        {
            assert!(
                scores.iter().all(|&score| score >= 0.0) && (scores.iter().sum::<f64>() - 1.0).abs() < 1e-12,
                "{spec}, row {row}: {scores:?}"
            );
            assert!(row > 300 || scores[0] == 1.0, "{spec} scores a class that it has not seen");
        }
    }
}

#[test]
fn features_may_come_and_go() {
    for spec in specs() {
        let (mut model, mut rng) = (model(&spec, 1), Rng::new(4));
        for (numeric, nominal) in [(9, 1), (1, 0), (0, 0), (20, 10), (2, 3)] {
            let mut block = Block::new(Width { numeric, nominal });
            for t in 0..450 {
                let row = block.push(t % 2, 1.0);
                row.numeric.iter_mut().for_each(|value| *value = rng.normal() + f64::from(t % 2));
                row.nominal.fill(f64::from(t % 2));
            }
            let last = in_blocks(&mut model, block.rows(), 100).unwrap()[449];
            assert!((last.iter().sum::<f64>() - 1.0).abs() < 1e-12, "{spec}");
        }
    }
}

#[test]
fn a_third_class_is_learned_or_refused_clearly() {
    for spec in specs() {
        let result = in_blocks(&mut model(&spec, 1), mixed_rows(2000, 3).rows(), 500);
        match classes_for(&spec) {
            2 => assert!(result.unwrap_err().to_string().contains("two classes only"), "{spec}"),
            _ => assert!(result.unwrap().iter().any(|scores| scores[2] > 0.0), "{spec}"),
        }
    }
}

#[test]
fn learners_learn_and_large_offsets_keep_their_precision() {
    for spec in specs().into_iter().filter(|spec| !skewstream::BASELINES.contains(&&**spec)) {
        let accuracy = |offset: f64| {
            let (mut rng, mut block) = (Rng::new(3), Block::new(Width { numeric: 1, nominal: 0 }));
            for t in 0..3000 {
                let class = u32::from(t > 0 && rng.chance(0.5));
                block.push(class, 1.0).numeric[0] = offset + f64::from(class * 12) + rng.below(10) as f64;
            }
            let scores = in_blocks(&mut model(&spec, 1), block.rows(), 1000).unwrap();
            (2000..3000).filter(|&row| scores[row][block.rows().labels[row] as usize] > 0.5).count()
        };
        let (plain, shifted) = (accuracy(0.0), accuracy(1.7e9));
        assert!(plain > 900 && shifted > 900, "{spec}: {plain} and {shifted} of 1000");
    }
}
