//! The `vary` table of a stream or learner: every combination of its values.

use indexmap::IndexMap;
use skewstream::spec::{ParamValue, Spec, Value, entry};
use skewstream::{Result, bail};

use super::Factors;
use super::document::Section;

const MOST_COMBINATIONS: usize = 10_000;

#[derive(Clone, Default)]
pub(super) struct Combination(IndexMap<String, Value>);

fn spec_value(value: &toml::Value) -> Result<Value> {
    match value {
        toml::Value::String(text) => text.parse(),
        toml::Value::Array(items) => items.iter().map(spec_value).collect::<Result<_>>().map(Value::List),
        other => other.to_string().parse(),
    }
}

/// Every list in the table, under its dotted path.
fn lists(table: toml::Table, prefix: &str, found: &mut Vec<(String, Vec<toml::Value>)>) -> Result<()> {
    for (key, value) in table {
        match value {
            toml::Value::Table(inner) => lists(inner, &format!("{prefix}{key}."), found)?,
            toml::Value::Array(values) if !values.is_empty() => found.push((format!("{prefix}{key}"), values)),
            _ => bail!(Usage, "`vary` needs a list of values for `{prefix}{key}`"),
        }
    }
    Ok(())
}

/// Sets a parameter, which a path such as `base.grace_period` finds within a nested spec.
pub(crate) fn set_path(spec: &mut Spec, path: &str, value: Value) -> Result<()> {
    let Some((outer, inner)) = path.split_once('.') else {
        spec.set(path, value);
        return Ok(());
    };
    let default = entry(None, &spec.name)?.param(outer)?.default.clone();
    let Value::Spec(mut nested) = spec.get(outer).cloned().unwrap_or(default) else {
        bail!(Usage, "`{outer}` has no parameters of its own")
    };
    set_path(&mut nested, inner, value)?;
    spec.set(outer, Value::Spec(nested));
    Ok(())
}

impl Combination {
    /// Makes one thing for each combination in a section's `vary`, or just one if it has none.
    pub fn each<T>(section: &mut Section<'_>, make: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let made = section.take_with("vary", |table: toml::Table| {
            let (mut varied, mut all) = (Vec::new(), vec![Self::default()]);
            lists(table, "", &mut varied)?;
            for (path, values) in varied {
                if all.len() * values.len() > MOST_COMBINATIONS {
                    bail!(Usage, "`vary` gives more than {MOST_COMBINATIONS} combinations, which is the limit");
                }
                let values: Vec<Value> = values.iter().map(spec_value).collect::<Result<_>>()?;
                let extended = |base: &Self, value: &Value| {
                    Self(base.0.clone().into_iter().chain([(path.clone(), value.clone())]).collect())
                };
                all = all.iter().flat_map(|base| values.iter().map(|value| extended(base, value))).collect();
            }
            all.into_iter().map(&make).collect()
        })?;
        made.map_or_else(|| make(Self::default()).map(|one| vec![one]).map_err(|error| error.at(section.place())), Ok)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn factors(&self) -> Factors {
        self.0.iter().map(|(path, value)| (path.clone(), value.to_string())).collect()
    }

    /// A name with the varied values after it.
    pub fn qualify(&self, name: &str) -> String {
        Spec { name: name.to_owned(), args: self.0.clone().into_iter().collect() }.to_string()
    }

    pub fn take_delay(&mut self) -> Result<Option<usize>> {
        match self.0.shift_remove("delay") {
            None => Ok(None),
            Some(value @ Value::Number(rows)) if rows >= 0.0 && rows.fract() == 0.0 => Ok(usize::read(&value)),
            Some(other) => bail!(Usage, "`delay` is {other}, but must be a whole number of rows"),
        }
    }

    pub fn apply(&self, spec: &Spec) -> Result<Spec> {
        let mut spec = spec.clone();
        self.0.iter().try_for_each(|(path, value)| set_path(&mut spec, path, value.clone()))?;
        Ok(spec)
    }
}
