//! Each generator's distribution, against its definition.

mod common;

use common::generated;
use skewstream::data::{Block, Kind, Source};
use skewstream::generate::{Drift, Generated};

/// A row by the names that a file would hold, which do not depend on the order of first appearance.
struct Point {
    x: Vec<f64>,
    categories: Vec<String>,
    class: String,
}

impl Point {
    fn is_one(&self) -> bool {
        self.class == "1"
    }
}

fn points(spec: &str, rows: usize) -> Vec<Point> {
    let (mut stream, mut block) = (generated(spec, rows), Block::default());
    stream.read(&mut block, rows).unwrap();
    let schema = stream.schema();
    let name =
        |(index, &code): (usize, &f64)| schema.feature(Kind::Nominal, index).unwrap().categories.name(code as u32);
    let point = |(row, label, _): (skewstream::data::Row<'_>, u32, f64)| Point {
        x: row.numeric().to_vec(),
        categories: row.nominal().iter().enumerate().map(name).collect(),
        class: schema.classes.name(label),
    };
    block.rows().iter().map(point).collect()
}

/// The share of the points that pass must be within four standard errors of `expected`.
#[track_caller]
fn assert_share<'a>(points: impl IntoIterator<Item = &'a Point>, passes: impl Fn(&Point) -> bool, expected: f64) {
    let outcomes: Vec<bool> = points.into_iter().map(passes).collect();
    let count = outcomes.len() as f64;
    let share = outcomes.iter().filter(|&&passed| passed).count() as f64 / count;
    assert!((share - expected).abs() <= 4.0 * (expected * (1.0 - expected) / count).sqrt(), "{share} for {expected}");
}

const BEFORE: std::ops::Range<usize> = 0..45_000;
const MIDDLE: std::ops::Range<usize> = 48_000..52_000;
const AFTER: std::ops::Range<usize> = 55_000..100_000;

#[test]
fn prior_drift_changes_the_shares_and_keeps_the_boundary() {
    let sine = points("sine1(drift=prior, speed=gradual, minority=0.02)", 100_000);
    let sea = points("sea(drift=prior, speed=gradual, minority=0.02)", 100_000);
    for (part, of_sine, of_sea) in [(BEFORE, 0.02, 0.5), (MIDDLE, 0.5, 0.26), (AFTER, 0.98, 0.02)] {
        assert_share(&sine[part.clone()], Point::is_one, of_sine);
        assert_share(&sea[part], Point::is_one, of_sea);
    }
    assert_share(&sine, |p| p.is_one() == (p.x[1] < p.x[0].sin()), 1.0);
    assert_share(&sea, |p| p.is_one() == (p.x[0] + p.x[1] <= 7.0), 1.0);
}

#[test]
fn virtual_drift_moves_the_majority_only() {
    // The minority's part left of the middle is a ratio of areas.
    let sine_left = (1.0 - 0.5f64.cos()) / (1.0 - 1f64.cos());
    for (name, middle, minority_left) in [("sine1", 0.5, sine_left), ("sea", 5.0, 22.5 / 24.5)] {
        let all = points(&format!("{name}(drift=virtual, speed=gradual)"), 100_000);
        for (part, left) in [(BEFORE, 0.9), (MIDDLE, 0.5), (AFTER, 0.1)] {
            assert_share(&all[part.clone()], Point::is_one, 0.1);
            assert_share(all[part.clone()].iter().filter(|p| !p.is_one()), |p| p.x[0] < middle, left);
            assert_share(all[part].iter().filter(|p| p.is_one()), |p| p.x[0] < middle, minority_left);
        }
    }
}

#[test]
fn real_drift_moves_the_boundary_along_its_ramp() {
    let is_new = |p: &Point| p.is_one() != (p.x[1] < p.x[0].sin());
    let linear = points("sine1(drift=real, speed=gradual)", 100_000);
    for (part, new) in [(BEFORE, 0.0), (46_000..48_000, 0.2), (MIDDLE, 0.5), (AFTER, 1.0)] {
        assert_share(&linear[part], is_new, new);
    }
    let sigmoid = points("sine1(drift=real, speed=gradual, ramp=sigmoid)", 100_000);
    assert_share(&sigmoid[44_500..45_500], is_new, 1.0 / (1.0 + 2f64.exp()));
    let sudden = points("sea(drift=real)", 100_000);
    assert_share(&sudden[..50_000], |p| p.is_one() == (p.x[0] + p.x[1] <= 7.0), 1.0);
    assert_share(&sudden[50_000..], |p| p.is_one() == (p.x[0] + p.x[1] <= 13.0), 1.0);
}

#[test]
fn noise_flips_labels_before_rows_are_drawn_by_class() {
    let all = points("sea(noise=0.1)", 100_000);
    assert_share(&all, Point::is_one, 0.1);
    let (kept, flipped) = (0.245 * 0.9, 0.755 * 0.1);
    assert_share(all.iter().filter(|p| p.is_one()), |p| p.x[0] + p.x[1] > 7.0, flipped / (kept + flipped));
}

#[test]
fn the_minority_of_the_clusters_appears_and_disappears() {
    for (spec, shares) in [
        ("drift=appearing_minority, speed=incremental", [0.0, 0.05, 0.1]),
        ("drift=disappearing_minority, speed=incremental", [0.1, 0.05, 0.0]),
        ("drift=appearing_minority, speed=periodic", [0.0, 0.08, 0.0]),
        ("drift=splitting, speed=incremental, features=5", [0.1, 0.1, 0.1]),
    ] {
        let all = points(&format!("clusters({spec})"), 100_000);
        for (part, share) in [BEFORE, MIDDLE, AFTER].into_iter().zip(shares) {
            assert_share(&all[part], Point::is_one, share);
        }
    }
}

#[test]
fn stagger_follows_its_three_rules_with_noise() {
    let has = |p: &Point, name: &str| p.categories.iter().any(|category| category == name);
    let all = points("stagger", 100_000);
    assert_share(&all[..33_000], |p| p.is_one() == (has(p, "small") && has(p, "red")), 0.9);
    assert_share(&all[34_000..66_000], |p| p.is_one() == (has(p, "green") || has(p, "circular")), 0.9);
    assert_share(&all[67_000..], |p| p.is_one() != has(p, "small"), 0.9);
    assert_share(&all, Point::is_one, 0.5);
}

#[test]
fn led_shows_its_digit_until_segments_are_swapped() {
    let lit = |p: &Point| p.categories[..7].iter().filter(|light| *light == "on").count();
    let fits = |p: &Point| lit(p) == [6, 2, 5, 5, 4, 5, 6, 3, 7, 5][p.class.parse::<usize>().unwrap()];
    let all = points("led(noise=0)", 45_000);
    assert_share(&all[..20_000], fits, 1.0);
    assert_share(&all, |p| p.class == "7", 0.1);
    assert!(all[30_000..].iter().filter(|p| fits(p)).count() < 7_500);
}

#[test]
fn agrawal_and_hyperplane_follow_their_rules() {
    assert_share(&points("agrawal(noise=0)", 20_000), |p| p.is_one() == (40.0..60.0).contains(&p.x[2]), 1.0);
    let line = points("hyperplane(features=1, moving=0, noise=0.05)", 20_000);
    assert_share(&line, |p| p.is_one() == (p.x[0] >= 0.5), 0.95);
    assert_share(&points("hyperplane(step=0.001)", 20_000), Point::is_one, 0.5);
}

#[test]
fn a_random_tree_is_a_function_of_its_features_and_its_layout() {
    let mut classes = std::collections::HashMap::new();
    let tree = "random_tree(numeric=0, nominal=4, categories=3, layout=5)";
    for point in points(&format!("switch(first={tree}, second={tree}, position=2000)"), 4000) {
        assert_eq!(*classes.entry(point.categories).or_insert_with(|| point.class.clone()), point.class);
    }
    assert_eq!(classes.len(), 81);
}

#[test]
fn radial_centres_move_only_within_their_rows() {
    let all = points("random_rbf(centres=2, features=1, step=0.0001, start=20000, end=22000, layout=2)", 62_000);
    let mean = |start: usize| all[start..start + 20_000].iter().map(|p| p.x[0]).sum::<f64>() / 20_000.0;
    assert!((mean(0) - mean(22_000)).abs() > 0.04 && (mean(22_000) - mean(42_000)).abs() < 0.02);
}

#[test]
fn imbalance_gives_its_shares_and_keeps_the_concept() {
    let all = points("imbalance(base=agrawal(noise=0), minority=0.001, final_minority=0.7)", 100_000);
    assert_share(&all[..50_000], Point::is_one, 0.001);
    assert_share(&all[50_000..], Point::is_one, 0.7);
    assert_share(&all, |p| p.is_one() == (40.0..60.0).contains(&p.x[2]), 1.0);
}

#[test]
fn nested_switches_happen_where_they_are_said_to() {
    let spec = "switch(first=sine1(minority=0), position=150, width=100, second=\
                switch(first=sine1(minority=1), position=500, second=sine1(minority=0)))";
    assert_eq!(generated(spec, 1000).drifts(), [Drift { start: 100, end: 200 }, Drift { start: 650, end: 650 }]);
    let all = points(spec, 1000);
    for (part, share) in [(0..100, 0.0), (100..200, 0.5), (200..650, 1.0), (650..1000, 0.0)] {
        assert_share(&all[part], Point::is_one, share);
    }
}

#[test]
fn an_impossible_setting_is_an_error() {
    for spec in ["imbalance(base=sine1(minority=0))", "clusters(safe=0, borderline=0)", "imbalance(shares=[1, 2, 3])"] {
        let stream = spec.parse().and_then(|recipe| Generated::new(&recipe, 1, 100));
        assert!(stream.and_then(|mut stream| stream.read(&mut Block::default(), 100)).is_err(), "{spec}");
    }
}
