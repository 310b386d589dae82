//! Checksums of rows and predictions. Stored runs are reused on the strength of these: if one has to change, raise
//! `REVISION` with it.

mod common;

use common::{checksum, generated, model, rows_of, test_then_train};
use skewstream::data::{Block, Source};
use skewstream::spec::{Family, entries};

const PINNED: &str = include_str!("pinned.txt");

fn rows_checksum(spec: &str, block_rows: usize) -> u32 {
    let (mut stream, mut block, mut values) = (generated(spec, 1000), Block::default(), Vec::new());
    while stream.read(&mut block, block_rows).map(|()| !block.is_empty()).unwrap() {
        for (row, label, _) in block.rows().iter() {
            values.extend([row.numeric(), row.nominal(), &[f64::from(label)]].concat());
        }
    }
    checksum(values)
}

#[test]
fn rows_and_predictions_are_those_of_this_revision() {
    let names = |family| entries().into_iter().filter(move |entry| entry.family == family).map(|e| e.name.clone());
    let drifting = [
        "sine1(drift=real, speed=gradual, ramp=sigmoid, position=500, width=200)",
        "sea(drift=virtual, noise=0.1, position=500)",
        "clusters(drift=jitter, speed=periodic, rare=1, outlier=1, position=500, width=400)",
        "switch(first=hyperplane(step=0.01), second=random_rbf(step=0.01), position=500, width=200)",
    ];
    let mut lines = vec![format!("revision {}", skewstream::REVISION)];
    for spec in names(Family::Generator).chain(drifting.map(str::to_owned)) {
        assert_eq!(rows_checksum(&spec, 1), rows_checksum(&spec, 333), "{spec} depends on the size of a block");
        lines.push(format!("{spec} {:08x}", rows_checksum(&spec, 1000)));
    }
    let rows = rows_of("imbalance(base=switch(position=2000), minority=0.2)", 4000);
    for spec in names(Family::Learner) {
        let scores = test_then_train(&mut model(&spec, 1), &rows);
        lines.push(format!("{spec} {:08x}", checksum((0..rows.len()).map(|row| f64::from(scores.decision(row))))));
    }
    assert!(PINNED.lines().eq(&lines), "pinned.txt would now be:\n{}\n", lines.join("\n"));
}
