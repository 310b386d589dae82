//! A generator as a stream.

use super::renumbering::Renumbering;
use super::{Drift, Generator};
use crate::data::{Block, Schema, Source};
use crate::math::derive_seed;
use crate::spec::Recipe;
use crate::{Result, bail};

/// The length of a generated stream unless another is asked for.
pub const DEFAULT_ROWS: u64 = 100_000;

/// So many rows of a generator.
pub struct Generated {
    generator: Box<dyn Generator>,
    declared: Schema,
    schema: Schema,
    renumbering: Renumbering,
    time: u64,
    rows: u64,
}

impl Generated {
    /// The first `rows` rows of a generator.
    pub fn new(recipe: &Recipe<dyn Generator>, seed: u64, rows: u64) -> Result<Self> {
        // A stream and a learner given the same seed must not draw the same numbers.
        let generator = recipe.build(derive_seed(seed, 1))?;
        let declared = generator.schema();
        let mut schema = Schema::new(&declared.label);
        declared.features().iter().for_each(|feature| _ = schema.add(&feature.name, feature.kind));
        Ok(Self { generator, renumbering: Renumbering::of(&declared), declared, schema, time: 0, rows })
    }

    /// Goes on numbering categories and classes from those of a schema with the same features.
    pub fn continue_from(&mut self, known: &Schema) -> Result<()> {
        let columns = |schema: &Schema| {
            schema.features().iter().map(|feature| (feature.name.clone(), feature.kind)).collect::<Vec<_>>()
        };
        if columns(known) != columns(&self.schema) {
            bail!(Data, "the generator's columns are not the model's");
        }
        self.schema = known.clone();
        Ok(())
    }

    /// The schema with every category and class that can occur, in the generator's own order.
    pub fn declared(&self) -> &Schema {
        &self.declared
    }

    /// As [`Source::read`], with the codes of [`Self::declared`].
    pub fn read_as_declared(&mut self, block: &mut Block, limit: usize) -> Result<()> {
        block.reuse(self.schema.width(), (self.rows - self.time).min(limit as u64) as usize);
        self.generator.fill(self.time, block)?;
        self.time += block.len() as u64;
        Ok(())
    }

    /// The drifts within the rows.
    pub fn drifts(&self) -> Vec<Drift> {
        let within = self.generator.drifts().into_iter().filter(|drift| drift.start < self.rows);
        within.map(|drift| Drift { end: drift.end.min(self.rows), ..drift }).collect()
    }

    /// The name of the class that is meant to be the rare one, if any is.
    pub fn minority(&self) -> Option<String> {
        self.generator.minority().map(|class| self.declared.classes.name(class))
    }
}

impl Source for Generated {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn read(&mut self, block: &mut Block, limit: usize) -> Result<()> {
        self.read_as_declared(block, limit)?;
        self.renumbering.apply(block, &self.declared, &mut self.schema);
        Ok(())
    }

    fn progress(&self) -> Option<f64> {
        Some(self.time as f64 / self.rows.max(1) as f64)
    }
}
