//! What single learners promise beyond the shared battery.

mod common;

use std::ops::Range;

use common::{gauge, model, rows_of, table, test_then_train};
use skewstream::data::{Block, Scores};
use skewstream::math::Rng;

fn corner(rows: usize) -> Block {
    let mut rng = Rng::new(1);
    table((0..rows).map(|_| [rng.unit(), rng.unit()]).map(|[a, b]| ([a, b], a > 0.5 && b > 0.5)))
}

fn recall(block: &Block, scores: &Scores, class: u32, part: Range<usize>) -> f64 {
    let own: Vec<usize> = part.filter(|&row| block.rows().labels[row] == class).collect();
    own.iter().filter(|&&row| scores.decision(row) == class).count() as f64 / own.len() as f64
}

#[test]
fn a_tree_grows_and_counts_the_nodes_that_can_be_reached() {
    for spec in ["hoeffding_tree", "hoeffding_tree(criterion=gini)", "hoeffding_tree(criterion=hellinger)"] {
        let (mut tree, rows) = (model(spec, 1), corner(20_000));
        let scores = test_then_train(&mut tree, &rows);
        let nodes = tree.describe().trees[0].walk();
        assert!(nodes.iter().any(|node| node.depth >= 2));
        assert_eq!(gauge(&tree, "nodes"), nodes.len() as f64);
        assert!(recall(&rows, &scores, 1, 15_000..20_000) > 0.95, "{spec}");
    }
}

#[test]
fn a_row_that_lacks_the_tested_feature_gets_the_shares_at_that_split() {
    let (mut tree, mut rng) = (model("hoeffding_tree", 1), Rng::new(1));
    test_then_train(&mut tree, &table((0..2000).map(|t| ([f64::from(t % 4), rng.unit()], t % 4 == 3))));
    let scores = test_then_train(&mut tree, &table([([f64::NAN, 0.5], true)]));
    assert!(gauge(&tree, "nodes") > 1.0);
    assert!((scores.get(0, 0) - 0.75).abs() < 1e-6 && (scores.get(0, 1) - 0.25).abs() < 1e-6);
}

#[test]
fn a_very_deep_tree_needs_no_deep_stack() {
    let work = || {
        let mut tree = model("hoeffding_tree(grace_period=10, confidence=0.999, tie_threshold=1)", 1);
        let rows = table((0..100_000).map(|t| ([f64::from(t)], t / 50 % 2 == 1)));
        test_then_train(&mut tree, &rows);
        let copy = tree.try_clone().unwrap();
        copy.predict(rows.rows().features, &mut Scores::default()).unwrap();
        copy.describe().trees[0].walk().iter().map(|node| node.depth).max().unwrap()
    };
    assert!(std::thread::Builder::new().stack_size(256 << 10).spawn(work).unwrap().join().unwrap() > 1000);
}

#[test]
fn a_memory_limit_bounds_a_tree() {
    let rows = rows_of("random_rbf", 100_000);
    let size = |limit: f64| {
        let mut tree = model(&format!("hoeffding_tree(grace_period=20, tie_threshold=1, max_memory={limit})"), 1);
        tree.learn(rows.rows()).unwrap();
        rmp_serde::to_vec(&tree).unwrap().len()
    };
    assert!(size(0.1) < 200_000 && size(32.0) > 500_000);
    let mut boosted = model("oza_boost(size=50, base=hat(grace_period=20, max_memory=0.01))", 1);
    test_then_train(&mut boosted, &rows_of("sine1(drift=real, position=5000)", 10_000));
    assert!(rmp_serde::to_vec(&boosted).unwrap().len() < 2_000_000);
}

#[test]
fn the_trees_of_a_forest_look_at_different_features() {
    for spec in ["arf", "srp", "rose"] {
        let mut forest = model(spec, 1);
        test_then_train(&mut forest, &rows_of("hyperplane(features=20)", 10_000));
        let roots = forest.describe().trees.into_iter().filter_map(|tree| Some(tree.walk()[0].test?.feature().1));
        assert!(roots.collect::<std::collections::HashSet<_>>().len() > 1, "{spec}");
    }
}

/// A minority of 10% from row `first_minority` on, whose side of the square swaps every `period` rows.
fn swapping(rows: usize, first_minority: usize, period: usize) -> Block {
    let mut rng = Rng::new(3);
    table((0..rows).map(|t| {
        let class = t >= first_minority && rng.chance(0.1);
        let side = if class == (t / period).is_multiple_of(2) { 600.0 } else { 0.0 };
        ([side + 400.0 * rng.unit(), rng.unit()], class)
    }))
}

#[test]
fn esos_learns_a_late_minority() {
    let rows = swapping(20_000, 10_000, 20_000);
    let scores = test_then_train(&mut model("esos_elm", 1), &rows);
    assert!([0, 1].iter().all(|&class| recall(&rows, &scores, class, 15_000..20_000) > 0.9));
}

#[test]
fn esos_recalls_a_stored_concept() {
    let (mut esos, rows) = (model("esos_elm", 1), swapping(30_000, 0, 10_000));
    esos.learn(rows.rows().slice(0..20_000)).unwrap();
    let before = gauge(&esos, "recalls");
    let mut returning = Block::default();
    returning.extend(rows.rows().slice(20_000..30_000));
    let scores = test_then_train(&mut esos, &returning);
    assert!(gauge(&esos, "recalls") > before);
    assert!(recall(&returning, &scores, 1, 2000..4000) > 0.9);
}

#[test]
fn rebalance_stream_changes_its_model_when_the_ratio_flips() {
    let restarts = |drift: &str| {
        let mut learner = model("rebalance_stream", 1);
        let stream = format!("imbalance(base=sea(noise=0.1), minority=0.05, final_minority={drift}, position=10000)");
        test_then_train(&mut learner, &rows_of(&stream, 20_000));
        gauge(&learner, "restarts")
    };
    assert!(restarts("none") == 0.0 && restarts("0.95") > 0.0);
}

#[test]
fn on_drift_restarts_a_learner_that_cannot_adapt() {
    let rows = swapping(20_000, 0, 10_000);
    let after = |spec| recall(&rows, &test_then_train(&mut model(spec, 1), &rows), 1, 11_000..13_000);
    assert!(after("naive_bayes") < 0.5 && after("on_drift(base=naive_bayes)") > 0.95);
}
