//! What each column is for, and how its cells become values.

mod code_cache;
mod codes;
mod decide;
mod encoder;
mod evidence;
mod marks;

use std::collections::HashSet;

pub(super) use decide::{LABEL_NAMES, decide};
pub(super) use encoder::{Encoded, Encoder};
use serde::{Deserialize, Serialize};
use skewstream::data::{Kind, Schema};
use skewstream::{Error, Result, bail, limits};

use super::cells::{MissingWords, spells_class};
use super::formats::Declared;
use crate::{Decimal, StreamOptions};

/// The reason for leaving out a column that needs no note.
pub(crate) const ASKED: &str = "as asked";

/// A column's name in the form in which it is matched when no column is spelled just so.
pub fn loose_name(name: &str) -> String {
    name.trim().to_lowercase()
}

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
    /// The separator of the file that their decimal marks come from, if it was CSV.
    pub(super) separator: Option<u8>,
    missing: MissingWords,
    /// Whether the labels are numbers or flags, among which a word like `None` is no class.
    labels_are_values: bool,
    /// The class that becomes 1 while all others become 0.
    one_against_rest: Option<String>,
    /// The first few of those others, to offer if that class never comes.
    #[serde(skip)]
    rest: indexmap::IndexSet<String>,
}

impl Encoding {
    /// Adds a feature with its column and returns its position in the schema, unless that column has another role.
    pub fn add_feature(&mut self, name: &str, kind: Kind) -> Result<Option<usize>> {
        if self.columns.len() > limits::COLUMNS {
            bail!(Data, "more than {} columns, which is the limit", limits::COLUMNS);
        }
        match self.columns.iter().position(|column| column.name == name) {
            Some(known) if matches!(self.columns[known].role, Role::Empty) => _ = self.columns.remove(known),
            Some(_) => return Ok(None),
            None => {}
        }
        let position = self.schema.add(name, kind);
        self.columns.push(Column { name: name.to_owned(), role: Role::Feature(position), decimal: Decimal::Point });
        Ok(Some(position))
    }

    /// Adds each column of numbers or categories that is new as a feature, going by its type alone.
    pub fn add_arrow_features(&mut self, schema: &arrow_schema::Schema) -> Result<()> {
        // A known column in another letter case is that column, unless the table has both.
        let names: HashSet<&String> = schema.fields().iter().map(|field| field.name()).collect();
        let absent = self.columns.iter().filter(|column| !names.contains(&column.name));
        let mut respelled: HashSet<String> = absent.map(|column| loose_name(&column.name)).collect();
        for field in schema.fields().iter().filter(|field| !respelled.remove(&loose_name(field.name()))) {
            match super::formats::arrow::declared(field.data_type()) {
                Declared::Numeric => self.add_feature(field.name(), Kind::Numeric)?,
                Declared::Nothing | Declared::Nominal(_) => self.add_feature(field.name(), Kind::Nominal)?,
                Declared::Date | Declared::Unusable => None,
            };
        }
        Ok(())
    }

    /// Whether a column names the rows.
    pub fn has_ids(&self) -> bool {
        self.columns.iter().any(|column| column.role == Role::Id)
    }

    /// The error for a positive class that no row has had.
    pub(crate) fn unknown_positive(&self, name: &str) -> Error {
        match &self.one_against_rest {
            Some(positive) => Error::unknown("positive class", positive, self.rest.iter().map(String::as_str)),
            None => Error::unknown("positive class", name, self.schema.classes.names().iter().map(String::as_str)),
        }
    }

    /// The same for rows that are only predicted: labels and weights are not read.
    pub fn without_label(mut self) -> Self {
        let unused =
            self.columns.iter_mut().filter(|column| matches!(column.role, Role::Label | Role::Weight | Role::Empty));
        unused.for_each(|column| column.role = Role::LeftOut(ASKED.to_owned()));
        self
    }

    /// A model's encoding with the options of a new run, which may not change its label or features.
    pub(super) fn adjusted(mut self, options: &StreamOptions) -> Result<Self> {
        let ignored = options.ignore.iter().map(|name| (name, Role::LeftOut(ASKED.to_owned())));
        let special = [(&options.label, Role::Label), (&options.weight, Role::Weight), (&options.id, Role::Id)];
        for (name, role) in ignored.chain(special.into_iter().filter_map(|(name, role)| Some((name.as_ref()?, role)))) {
            let is_it = |column: &Column| loose_name(&column.name) == loose_name(name);
            match self.columns.iter().find(|column| is_it(column)).map(|column| &column.role) {
                Some(known) if *known == role => {}
                _ if role == Role::Label && !self.schema.label.is_empty() => {
                    bail!(Data, "the model's label is `{}`, not `{name}`", self.schema.label)
                }
                Some(Role::Feature(_) | Role::Label) => {
                    bail!(Data, "the model uses the column `{name}`, so it cannot be given another role")
                }
                _ => {
                    self.columns
                        .retain(|column| !is_it(column) && (column.role != role || matches!(role, Role::LeftOut(_))));
                    self.columns.push(Column { name: name.clone(), role, decimal: Decimal::Point });
                }
            }
        }
        for (names, kind) in [(&options.numeric, Kind::Numeric), (&options.nominal, Kind::Nominal)] {
            let is_named = |name: &str| names.iter().any(|given| loose_name(given) == loose_name(name));
            if let Some(other) = self.schema.features().iter().find(|other| other.kind != kind && is_named(&other.name))
            {
                let held = if kind == Kind::Numeric { "categories" } else { "numbers" };
                bail!(Data, "the model has learned `{}` as {held}; start a new model to read it otherwise", other.name);
            }
        }
        match (&self.one_against_rest, options.positive.as_ref().filter(|_| options.binary)) {
            (Some(held), Some(given)) if !spells_class(given.as_bytes(), held) => {
                bail!(Data, "the model sets `{held}` against the other classes, not `{given}`; start a new model")
            }
            (None, Some(_)) => bail!(Data, "the model was made without --binary; leave that out, or start a new model"),
            _ => {}
        }
        if self.schema.label.is_empty() {
            self.schema.label = options.label.clone().unwrap_or_default();
        }
        self.columns.iter_mut().for_each(|column| column.decimal = options.decimal.unwrap_or(column.decimal));
        self.missing.0 = options.missing.clone().or(self.missing.0);
        Ok(self)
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
