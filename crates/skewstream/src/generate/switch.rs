//! One stream giving way to another.

use super::timing::Transition;
use super::{Drift, Generator};
use crate::data::{Block, Dictionary, Kind, RowMut, Schema};
use crate::math::Rng;
use crate::spec::{Entry, Recipe};
use crate::{Result, params};

params! {
    pub struct SwitchParams {
        /// The stream before the drift.
        first: Recipe<dyn Generator> = "agrawal(function=1)";
        /// The stream after it. The positions of its own drifts count from `position`.
        second: Recipe<dyn Generator> = "agrawal(function=2)";
        ..transition: Transition;
    }
}

pub(super) fn entry() -> Entry {
    Entry::new(
        "switch",
        "One stream giving way to another, at once or row by row. Nest it in `second` for further or recurring \
         concepts. Features and classes are matched by name, and one that a stream lacks is missing in its rows.",
        |params: SwitchParams, seed| {
            let (mut rng, mut schema) = (Rng::new(seed), Schema::new("class"));
            let mut side = |recipe: &Recipe<dyn Generator>| {
                recipe.build(rng.bits()).map(|stream| Side::joining(stream, &mut schema))
            };
            let sides = [side(&params.first)?, side(&params.second)?];
            Ok(Box::new(Switch { sides, schema, transition: params.transition, last: None, rng }) as Box<dyn Generator>)
        },
    )
    .with_default("width", "0")
}

/// Where one of a side's features goes, and the joint code of each of its categories.
struct Placement {
    kind: Kind,
    from: usize,
    to: usize,
    codes: Vec<u32>,
}

struct Side {
    stream: Box<dyn Generator>,
    row: Block,
    placements: Vec<Placement>,
    classes: Vec<u32>,
}

impl Side {
    fn joining(stream: Box<dyn Generator>, joint: &mut Schema) -> Self {
        let own = stream.schema();
        let merge = |own: &Dictionary, joint: &mut Dictionary| {
            own.names().iter().map(|name| joint.category(name.as_bytes())).collect()
        };
        let placements = own.features().iter().map(|feature| {
            let known =
                joint.features().iter().position(|other| other.name == feature.name && other.kind == feature.kind);
            let position = known.unwrap_or_else(|| joint.add(&feature.name, feature.kind));
            let codes = merge(&feature.categories, joint.categories_mut(position));
            Placement { kind: feature.kind, from: feature.index, to: joint.features()[position].index, codes }
        });
        let (placements, mut row) = (placements.collect(), Block::new(own.width()));
        row.add_rows(1);
        Self { stream, row, placements, classes: merge(&own.classes, &mut joint.classes) }
    }
}

struct Switch {
    sides: [Side; 2],
    schema: Schema,
    transition: Transition,
    /// The time of the last row, and whether it came from the second stream.
    last: Option<(u64, bool)>,
    rng: Rng,
}

impl Generator for Switch {
    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn draw(&mut self, time: u64, mut row: RowMut<'_>) -> Result<u32> {
        // The choice follows from the time alone, so drawing a row again draws from the same side.
        let same = self.last.filter(|(last, _)| *last == time).map(|(_, is_new)| is_new);
        let is_new = same.unwrap_or_else(|| self.transition.is_new(time, &mut self.rng));
        self.last = Some((time, is_new));
        let own_time = if is_new { time.saturating_sub(self.transition.interval.position) } else { time };
        let side = &mut self.sides[usize::from(is_new)];
        let class = side.stream.draw(own_time, side.row.row_mut(0))?;
        if side.placements.len() < self.schema.features().len() {
            row.numeric.iter_mut().chain(row.nominal.iter_mut()).for_each(|value| *value = f64::NAN);
        }
        let drawn = side.row.rows().features.row(0);
        for Placement { kind, from, to, codes } in &side.placements {
            let value = drawn.get(*kind, *from);
            row.set(
                *kind,
                *to,
                if codes.is_empty() || value.is_nan() { value } else { f64::from(codes[value as usize]) },
            );
        }
        Ok(side.classes[class as usize])
    }

    fn drifts(&self) -> Vec<Drift> {
        let (own, position) = (self.transition.interval.drift(), self.transition.interval.position);
        let before = self.sides[0].stream.drifts().into_iter().filter(|drift| drift.start < position);
        let shift = |drift: Drift| Drift { start: drift.start + position, end: drift.end.saturating_add(position) };
        let before = before.map(|drift| Drift { end: drift.end.min(own.end), ..drift });
        before.chain([own]).chain(self.sides[1].stream.drifts().into_iter().map(shift)).collect()
    }

    fn minority(&self) -> Option<u32> {
        self.sides[0].stream.minority().map(|class| self.sides[0].classes[class as usize])
    }
}
