//! What each column is for, and how its cells become values.

mod decide;
mod encoder;
mod evidence;

pub(super) use decide::{LABEL_NAMES, decide};
pub(super) use encoder::{Encoded, Encoder};
use serde::{Deserialize, Serialize};
use skewstream::data::{Kind, Schema};

use super::cells::MissingWords;
use crate::Decimal;

/// What is done with a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The feature at this position in the schema.
    Feature(usize),
    /// The label.
    Label,
    /// The rows' weights.
    Weight,
    /// The rows' names.
    Id,
    /// It has had no value yet. Its first one decides what it is.
    Empty,
    /// It is left out, for this reason.
    LeftOut(String),
}

/// A column of a table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Column {
    /// Its name.
    pub name: String,
    /// What is done with it.
    pub role: Role,
    /// The decimal mark of its numbers.
    pub decimal: Decimal,
}

/// How a table's columns become rows. A model keeps this, so that later tables are read the same way.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Encoding {
    /// The features, categories and classes.
    pub schema: Schema,
    /// Every column met so far.
    pub columns: Vec<Column>,
    missing: MissingWords,
    /// Whether the labels are numbers or flags, among which a word like `None` is no class.
    labels_are_values: bool,
    /// The class that becomes 1 while all others become 0.
    one_against_rest: Option<String>,
}

impl Encoding {
    /// Adds a feature and its column, and returns its position in the schema.
    pub fn add_feature(&mut self, name: &str, kind: Kind) -> usize {
        let position = self.schema.add(name, kind);
        match self.columns.iter_mut().rfind(|column| column.name == name) {
            Some(column) => column.role = Role::Feature(position),
            None => self.columns.push(Column {
                name: name.to_owned(),
                role: Role::Feature(position),
                decimal: Decimal::Point,
            }),
        }
        position
    }

    /// The encoding of a table that holds just the features and the label of a schema.
    pub fn of_schema(schema: Schema) -> Self {
        let features =
            schema.features().iter().enumerate().map(|(position, feature)| (&feature.name, Role::Feature(position)));
        let columns = features.chain([(&schema.label, Role::Label)]).map(|(name, role)| Column {
            name: name.clone(),
            role,
            decimal: Decimal::Point,
        });
        Self { columns: columns.collect(), schema, ..Self::default() }
    }
}
