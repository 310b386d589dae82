//! Numbers as text for people.

/// A metric to three decimals, or `n/a` where it is undefined.
pub fn score(value: Option<f64>) -> String {
    value.map_or("n/a".to_owned(), |value| format!("{:.3}", (value * 1000.0).round() / 1000.0 + 0.0))
}

/// A share as a percentage.
pub fn percent(share: Option<f64>) -> String {
    match share {
        Some(share) if share > 0.0 && share < 0.01 => format!("{}%", short(100.0 * share)),
        Some(share) => format!("{:.1}%", 100.0 * share),
        None => "n/a".to_owned(),
    }
}

/// A whole number with its digits grouped.
pub fn count(number: u64) -> String {
    let digits = number.to_string();
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

/// A number to three significant digits, or to its whole part.
pub fn short(number: f64) -> String {
    match number.abs() {
        0.0 => "0".to_owned(),
        size if !(1e-4..1e12).contains(&size) => format!("{number:.2e}"),
        _ if number.fract() == 0.0 => format!("{number}"),
        size => format!("{number:.*}", (2.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// A duration in a fitting unit.
pub fn seconds(seconds: f64) -> String {
    let units = [(3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")];
    let (size, unit) = units.into_iter().find(|(size, _)| seconds >= *size).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", short(seconds / size))
}

/// A size in a fitting unit, or `unknown`.
pub fn bytes(bytes: Option<f64>) -> String {
    let Some(bytes) = bytes else { return "unknown".to_owned() };
    let (size, unit) =
        [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(size, _)| bytes >= *size).unwrap_or((1.0, "B"));
    format!("{} {unit}", short(bytes / size))
}

/// Names joined as in a sentence.
pub fn list(names: &[impl AsRef<str>]) -> String {
    match names.iter().map(AsRef::as_ref).collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
        None => String::new(),
    }
}

/// A score's name as words: `window_gmean` is "window G-mean".
pub fn metric(name: &str) -> String {
    let spellings = [
        ("gmean", "G-mean"),
        ("roc_auc", "ROC AUC"),
        ("f1", "F1"),
        ("f_beta", "F-beta"),
        ("kappa_m", "kappa-M"),
        ("kappa_t", "kappa-T"),
        ("mean_q", "mean Q"),
        ("mean_", "curve "),
        ("_", " "),
    ];
    spellings.iter().fold(name.to_owned(), |name, (plain, spelled)| name.replace(plain, spelled))
}

/// A p-value with its relation: `= 0.03` or `< 0.001`.
pub fn p_value(p: f64) -> String {
    if p < 0.001 { "< 0.001".to_owned() } else { format!("= {p:.3}") }
}

/// A number of things, with the noun in the singular for one.
pub fn counted(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", count(number as u64), if number == 1 { one } else { many })
}
