//! A generator as a stream.

use super::{Drift, Generator};
use crate::data::{Block, Dictionary, Kind, Schema, Source};
use crate::math::derive_seed;
use crate::math::vector::whole;
use crate::spec::Recipe;
use crate::{Result, bail};

/// The length of a generated stream unless another is asked for.
pub const DEFAULT_ROWS: u64 = 100_000;

/// A generator's codes in order of first appearance, as a reader of its file would number them.
struct Renumbering {
    /// Negative until the category or class has appeared.
    codes: Vec<f64>,
}

impl Renumbering {
    fn of(declared: &Dictionary) -> Self {
        Self { codes: vec![-1.0; declared.len()] }
    }

    #[inline(always)]
    fn code(&mut self, own: u32, meet: impl FnOnce() -> u32) -> f64 {
        let code = &mut self.codes[own as usize];
        if *code < 0.0 {
            std::hint::cold_path();
            *code = f64::from(meet());
        }
        *code
    }
}

/// So many rows of a generator.
pub struct Generated {
    generator: Box<dyn Generator>,
    declared: Schema,
    schema: Schema,
    classes: Renumbering,
    /// For each nominal feature, its position in the schema and its codes.
    categories: Vec<(usize, Renumbering)>,
    time: u64,
    rows: u64,
}

impl Generated {
    /// The first `rows` rows of a generator.
    pub fn new(recipe: &Recipe<dyn Generator>, seed: u64, rows: u64) -> Result<Self> {
        // A stream and a learner given the same seed must not draw the same numbers.
        let generator = recipe.build(derive_seed(seed, 1))?;
        let declared = generator.schema();
        let (mut schema, mut categories) = (Schema::new(&declared.label), Vec::new());
        for feature in declared.features() {
            let position = schema.add(&feature.name, feature.kind);
            if feature.kind == Kind::Nominal {
                categories.push((position, Renumbering::of(&feature.categories)));
            }
        }
        Ok(Self { generator, classes: Renumbering::of(&declared.classes), declared, schema, categories, time: 0, rows })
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
        let (declared, schema) = (&self.declared, &mut self.schema);
        for label in block.labels_mut() {
            let meet = || schema.classes.category(declared.classes.bytes(*label).unwrap_or_default());
            *label = whole(self.classes.code(*label, meet));
        }
        for (index, (position, codes)) in self.categories.iter_mut().enumerate() {
            let names = &declared.features()[*position].categories;
            for value in block.rows_mut().map(|row| &mut row.nominal[index]).filter(|value| !value.is_nan()) {
                let own = whole(*value);
                *value =
                    codes.code(own, || schema.categories_mut(*position).category(names.bytes(own).unwrap_or_default()));
            }
        }
        Ok(())
    }

    fn progress(&self) -> Option<f64> {
        Some(self.time as f64 / self.rows.max(1) as f64)
    }
}
