//! A generator's codes in order of first appearance, as a reader of its file would number them.

use crate::data::{Block, Feature, Kind, NO_CLASS, Schema};
use crate::math::vector::*;

/// With up to this many categories, trying each on a whole vector is quicker than looking up each lane.
const FEW: usize = 6;
const UNMET: f64 = -1.0;

pub(super) struct Renumbering {
    classes: Vec<u32>,
    /// For each vector of nominal features and each of the generator's codes, the new codes.
    categories: Vec<Vec<Lanes>>,
    /// Each nominal feature's position in the schema.
    positions: Vec<usize>,
    unmet_categories: usize,
}

impl Renumbering {
    pub fn of(declared: &Schema) -> Self {
        let is_nominal = |(_, feature): &(usize, &Feature)| feature.kind == Kind::Nominal;
        let (positions, counts): (_, Vec<usize>) = declared
            .features()
            .iter()
            .enumerate()
            .filter(is_nominal)
            .map(|(position, feature)| (position, feature.categories.len()))
            .unzip();
        let table = |counts: &[usize]| vec![Lanes::all(UNMET); counts.iter().copied().max().unwrap_or(0)];
        Self {
            classes: vec![NO_CLASS; declared.classes.len()],
            categories: counts.chunks(LANES).map(table).collect(),
            positions,
            unmet_categories: counts.iter().sum(),
        }
    }

    /// Turns the codes of `declared` into those of `schema`, which gains the classes and categories that are new.
    pub fn apply(&mut self, block: &mut Block, declared: &Schema, schema: &mut Schema) {
        for label in block.labels_mut() {
            let code = &mut self.classes[*label as usize];
            if *code == NO_CLASS {
                *code = schema.classes.category(declared.classes.bytes(*label).unwrap_or_default());
            }
            *label = *code;
        }
        for row in block.rows().features.iter() {
            if self.unmet_categories == 0 {
                break;
            }
            self.meet(row.nominal(), declared, schema);
        }
        let features = self.positions.len();
        vectorized!(simd => for (vector, table) in self.categories.iter().enumerate() {
            for values in block.nominal_vector_mut(vector) {
                if table.len() <= FEW {
                    let own = values.load(simd);
                    let mut new = own;
                    for (code, codes) in (0..).zip(table) {
                        new = own.simd_eq(f64::from(code)).select(codes.load(simd), new);
                    }
                    values.store(new);
                } else {
                    for (lane, value) in values.0.iter_mut().enumerate().take(features - vector * LANES) {
                        *value = if value.is_nan() { *value } else { table[whole(*value) as usize].0[lane] };
                    }
                }
            }
        });
    }

    #[inline]
    fn meet(&mut self, codes: &[f64], declared: &Schema, schema: &mut Schema) {
        for (index, &own) in codes.iter().enumerate().filter(|(_, own)| !own.is_nan()) {
            let code = &mut self.categories[index / LANES][whole(own) as usize].0[index % LANES];
            if *code == UNMET {
                let position = self.positions[index];
                let name = declared.features()[position].categories.bytes(whole(own)).unwrap_or_default();
                *code = f64::from(schema.categories_mut(position).category(name));
                self.unmet_categories -= 1;
            }
        }
    }
}
