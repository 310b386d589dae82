//! What a model has learned, in the names of its stream.

use indexmap::IndexMap;
use skewstream::Description;
use skewstream::data::Schema;
use skewstream::tree::{Branch, Test, TreeView};

use crate::words;

/// Rules are indented no further than this, so that the text of a very deep tree stays in proportion.
const MOST_INDENT: usize = 60;

/// Each feature's share of the gain of the model's splits, largest first. Empty if it has no splits.
pub fn importances<'a>(description: &Description<'_>, schema: &'a Schema) -> Vec<(&'a str, f64)> {
    let mut gains: IndexMap<_, (&str, f64)> =
        schema.features().iter().map(|feature| ((feature.kind, feature.index), (&*feature.name, 0.0))).collect();
    let of_trees =
        description.trees.iter().filter(|_| description.importances.is_empty()).flat_map(|tree| tree.gains());
    for (feature, gain) in of_trees.chain(description.importances.iter().copied()) {
        gains.entry(feature).and_modify(|(_, sum)| *sum += gain);
    }
    let total: f64 = gains.values().map(|(_, gain)| gain).sum();
    let mut shares: Vec<_> =
        gains.into_values().filter(|_| total > 1e-9).map(|(name, gain)| (name, gain / total)).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares
}

/// What a row must meet to take a branch of a test.
fn condition(test: Test, branch: u32, schema: &Schema) -> String {
    let (kind, index) = test.feature();
    let Some(feature) = schema.feature(kind, index) else { return format!("{test:?}") };
    let name = &feature.name;
    match test {
        Test::AtMost { threshold, .. } => format!(
            "{name} {} {}",
            if branch == 0 { "<=" } else { ">" },
            format!("{threshold:.11e}").parse().unwrap_or(threshold)
        ),
        Test::Is { code, .. } => {
            format!("{name} {} {}", if branch == 0 { "is" } else { "is not" }, feature.categories.name(code))
        }
        Test::Multiway { .. } => format!("{name} is {}", feature.categories.name(branch)),
    }
}

/// A leaf's heaviest class.
fn conclusion(leaf: &Branch, schema: &Schema) -> String {
    let total: f64 = leaf.weights.iter().sum();
    match (0..).zip(&leaf.weights).max_by(|a, b| a.1.total_cmp(b.1)) {
        Some((class, weight)) if total > 0.0 => format!(
            "{} ({} of weight {})",
            schema.classes.name(class),
            words::percent(Some(weight / total)),
            words::short(total)
        ),
        _ => "no rows yet".to_owned(),
    }
}

/// A tree as nested rules.
pub fn rules(tree: TreeView<'_>, schema: &Schema) -> String {
    let line = |node: &Branch| {
        let (indent, leaf) = (
            "  ".repeat(node.depth.saturating_sub(1).min(MOST_INDENT)),
            node.test.is_none().then(|| conclusion(node, schema)),
        );
        match node.from {
            Some((_, test, branch)) => Some(format!(
                "{indent}if {}:{}",
                condition(test, branch, schema),
                leaf.map_or(String::new(), |leaf| format!(" {leaf}"))
            )),
            None => leaf.map(|leaf| format!("always: {leaf}")),
        }
    };
    tree.walk().iter().filter_map(line).collect::<Vec<_>>().join("\n")
}

/// A tree in Graphviz's language.
pub fn graphviz(tree: TreeView<'_>, schema: &Schema) -> String {
    let quoted = |text: String| {
        format!(
            "\"{}\"",
            text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(['\n', '\r'], " ")
        )
    };
    let mut text = "digraph tree {\n  node [shape=box];\n".to_owned();
    for (number, node) in tree.walk().iter().enumerate() {
        text += &if node.test.is_some() {
            format!("  n{number} [shape=point];\n")
        } else {
            format!("  n{number} [label={}];\n", quoted(conclusion(node, schema)))
        };
        if let Some((parent, test, branch)) = node.from {
            text += &format!("  n{parent} -> n{number} [label={}];\n", quoted(condition(test, branch, schema)));
        }
    }
    text + "}"
}
