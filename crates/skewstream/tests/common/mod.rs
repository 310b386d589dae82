//! What several tests need.
#![allow(dead_code, reason = "each test uses its own part")]

use skewstream::Model;
use skewstream::data::{Block, Scores, Source, Width};
use skewstream::generate::Generated;

pub fn model(spec: &str, seed: u64) -> Model {
    Model::new(&spec.parse().unwrap(), seed).unwrap()
}

pub fn generated(spec: &str, rows: usize) -> Generated {
    Generated::new(&spec.parse().unwrap(), 1, rows as u64).unwrap()
}

pub fn rows_of(spec: &str, rows: usize) -> Block {
    let mut block = Block::default();
    generated(spec, rows).read(&mut block, rows).unwrap();
    block
}

/// Numeric rows, each with its label.
pub fn table<const N: usize>(rows: impl IntoIterator<Item = ([f64; N], bool)>) -> Block {
    let mut block = Block::new(Width { numeric: N, nominal: 0 });
    rows.into_iter().for_each(|(values, label)| block.push(label.into(), 1.0).numeric.copy_from_slice(&values));
    block
}

pub fn test_then_train(model: &mut Model, block: &Block) -> Scores {
    let mut scores = Scores::default();
    model.test_then_train(block.rows(), &mut scores).unwrap();
    scores
}

pub fn gauge(model: &Model, name: &str) -> f64 {
    model.describe().gauges.iter().find(|gauge| gauge.0 == name).unwrap().1
}

/// FNV-1a over the bits of some numbers.
pub fn checksum(values: impl IntoIterator<Item = f64>) -> u32 {
    let bytes = values.into_iter().flat_map(|value| if value.is_nan() { [1; 8] } else { value.to_le_bytes() });
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
