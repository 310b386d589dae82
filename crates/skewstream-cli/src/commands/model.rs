//! `skewstream inspect` on a model file.

use std::path::Path;

use clap::Args;
use serde_json::{Value, json};
use skewstream::{Error, Result, bail};
use skewstream_io::SavedModel;
use skewstream_report::{explain, words};

use crate::show;

#[derive(Args)]
#[command(next_help_heading = "Of a model")]
pub struct ModelArgs {
    /// Print one of its trees as rules
    #[arg(long, conflicts_with_all = ["graphviz", "json"])]
    rules: bool,
    /// Print one of its trees for Graphviz
    #[arg(long, conflicts_with = "json")]
    graphviz: bool,
    /// Which tree, counted from 1
    #[arg(long, value_name = "N", default_value_t = 1)]
    tree: usize,
}

/// What a model holds, in one line.
pub fn summary(saved: &SavedModel) -> String {
    let (counts, learned) = (&saved.counts, saved.model.class_rows().iter().sum());
    let others = [
        (saved.waiting.count() as u64, "waiting", "waiting"),
        (counts.expired, "expired", "expired"),
        (counts.repeated, "sent again", "sent again"),
        (counts.unmatched_labels, "unmatched label", "unmatched labels"),
        (counts.bad_rows, "bad row", "bad rows"),
    ];
    let others: String = others
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, one, many)| format!(", {}", words::counted(*count as usize, one, many)))
        .collect();
    format!(
        "{} holds {}, {} learned{others}",
        saved.model.recipe(),
        words::counted(counts.rows.max(learned) as usize, "row", "rows"),
        words::count(learned)
    )
}

/// What becomes of a row without a label, as a line of its own; nothing if rows have no ids.
fn waiting_rule(saved: &SavedModel) -> String {
    let fate =
        saved.waiting.expired_label.as_ref().map_or("dropped".to_owned(), |label| format!("learned as `{label}`"));
    let rows = words::counted(saved.waiting.patience as usize, "row", "rows");
    if saved.encoding.has_ids() {
        format!("\nA row waits {rows} for its label, and is then {fate}.")
    } else {
        String::new()
    }
}

impl ModelArgs {
    pub fn wants_a_tree(&self) -> bool {
        self.rules || self.graphviz
    }

    pub fn inspect(&self, path: &Path, as_json: bool) -> Result<()> {
        let saved = SavedModel::load(path)?;
        let (description, schema) = (saved.model.describe(), &saved.encoding.schema);
        if self.wants_a_tree() {
            let Some(&tree) = description.trees.get(self.tree.wrapping_sub(1)) else {
                match description.trees.len() {
                    0 => bail!(Usage, "`{}` has no tree to show", saved.model.recipe()),
                    count => bail!(Usage, "there is no tree {}; --tree must be from 1 to {count}", self.tree),
                }
            };
            return show::print(if self.rules {
                explain::rules(tree, schema)
            } else {
                explain::graphviz(tree, schema)
            });
        }
        let (bytes, importances) =
            (path.metadata().map_err(Error::io(path.display()))?.len(), explain::importances(&description, schema));
        let classes = || schema.classes.names().into_iter().zip(saved.model.class_rows().iter().copied());
        if as_json {
            let learned: u64 = saved.model.class_rows().iter().sum();
            return show::print_json(&json!({
                "learner": saved.model.recipe().to_string(),
                "spec": saved.model.recipe().full(),
                "seed": saved.model.seed(),
                "rows": saved.counts.rows.max(learned),
                "learned": learned,
                "waiting": saved.waiting.count(),
                "wait": saved.waiting.patience,
                "expired_label": saved.waiting.expired_label,
                "counts": saved.counts,
                "bookmark": saved.bookmark.as_ref().map(|bookmark| json!({"source": bookmark.source, "rows": bookmark.rows})),
                "bytes": bytes,
                "label": schema.label,
                "classes": classes().collect::<Value>(),
                "features": schema.features().iter().map(|feature| (feature.name.clone(), json!(feature.kind))).collect::<Value>(),
                "trees": description.trees.len(),
                "state": description.gauges.iter().copied().collect::<Value>(),
                "importances": importances.iter().copied().collect::<Value>(),
            }));
        }
        let sizes = [("trees", description.trees.len() as f64)].into_iter().chain(description.gauges.iter().copied());
        let sizes: String =
            sizes.map(|(name, value)| format!(", {} {}", words::metric(name), words::short(value))).collect();
        let classes = show::table(
            &[format!("class of `{}`", schema.label), "rows learned".to_owned()],
            classes().map(|(name, rows)| vec![name, words::count(rows)]),
            1,
        );
        let importances = match &importances[..] {
            [] => "It has no splits, so no feature's importance is known.".to_owned(),
            all => show::table(
                &["feature", "share of the splits' gain"],
                all.iter().take(30).map(|(name, share)| vec![(*name).to_owned(), words::percent(Some(*share))]),
                1,
            ),
        };
        show::print(format!(
            "{}: {}\nSize {}, features {}{sizes}{}\n\n{classes}\n\n{importances}",
            path.display(),
            summary(&saved),
            words::bytes(Some(bytes as f64)),
            schema.features().len(),
            waiting_rule(&saved)
        ))
    }
}
