//! Sizes past which input is refused.

/// Columns in one stream.
pub const COLUMNS: usize = 100_000;
/// Classes in one stream.
pub const CLASSES: usize = 1_000;
/// Categories of one column that keep a code of their own. Later ones are hashed.
pub const CATEGORIES: usize = 1_024;
/// Codes shared by the categories past [`CATEGORIES`].
pub const HASHED_CATEGORIES: usize = 3_072;
/// Bytes in one line or record of a text file.
pub const LINE_BYTES: usize = 16 << 20;
/// Levels of nesting in a spec.
pub const SPEC_DEPTH: usize = 32;
/// Bytes in a spec.
pub const SPEC_BYTES: usize = 64 << 10;
/// Members of one ensemble, those of nested ensembles included.
pub const MEMBERS: usize = 10_000;
/// Weight of one row.
pub const WEIGHT: f64 = 1e12;
/// Rows by which labels may be delayed.
pub const DELAY: usize = 10_000_000;

/// A row's weight, if it is 0 or within [`WEIGHT`] of 1 either way.
pub fn check_weight(weight: f64) -> crate::Result<f64> {
    if weight != 0.0 && !(1.0 / WEIGHT..=WEIGHT).contains(&weight) {
        let weight =
            if weight.is_nan() { "missing".to_owned() } else { crate::spec::Value::Number(weight).to_string() };
        crate::bail!(Data, "the weight is {weight}, but must be 0 or from {:e} to {WEIGHT:e}", 1.0 / WEIGHT);
    }
    Ok(weight)
}
