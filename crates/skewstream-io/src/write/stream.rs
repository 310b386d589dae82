//! A generated stream as a table.

use skewstream::Result;
use skewstream::data::{Block, Dictionary, Feature, Kind};
use skewstream::generate::Generated;

use super::{Field, FieldKind, Output, TableWriter};
use crate::Format;

/// Enough to keep several threads busy.
const BLOCK_CELLS: usize = 1 << 15;

/// Writes all the rows of a stream, with the label last. `watch` is called after each block, and may end the work.
pub fn write_stream(
    stream: &mut Generated,
    output: Output,
    format: Format,
    title: &str,
    mut watch: impl FnMut(&Generated) -> Result<()> + Send,
) -> Result<()> {
    let declared = stream.declared();
    let features = declared.features().iter().map(|feature| {
        (
            feature.name.clone(),
            if feature.kind == Kind::Numeric {
                FieldKind::Number
            } else {
                FieldKind::Category(feature.categories.names())
            },
        )
    });
    let columns: Vec<_> =
        features.chain([(declared.label.clone(), FieldKind::Category(declared.classes.names()))]).collect();
    let mut table = TableWriter::new(output, format, title, &columns)?;
    let names = |names: &Dictionary| names.names().into_iter().map(|name| table.name(name)).collect::<Vec<_>>();
    let slot = |feature: &Feature| declared.width().slot(feature.kind, feature.index);
    let features: Vec<_> =
        declared.features().iter().map(|feature| (slot(feature), names(&feature.categories))).collect();
    let (classes, limit) = (names(&declared.classes), BLOCK_CELLS.div_ceil(columns.len()));
    let (mut block, mut next) = (Block::default(), Block::default());
    stream.read_as_declared(&mut block, limit)?;
    // Inside the pool, handing out a block's work wakes no thread.
    rayon::scope(|_| {
        while !block.is_empty() {
            let (features, classes) = (&features[..], &classes[..]);
            let row = |index| {
                let (slots, class) = (block.slots(index), &classes[block.rows().labels[index] as usize]);
                #[inline(always)]
                move |column: usize| match features.get(column).map(|(slot, names)| (slots[*slot], names)) {
                    Some((code, names)) if !names.is_empty() && !code.is_nan() => {
                        Field::Name(&names[code as i32 as usize])
                    }
                    Some((number, _)) => Field::Number(number),
                    None => Field::Name(class),
                }
            };
            let write = || table.rows(block.len(), row);
            let (read, written) = rayon::join(|| stream.read_as_declared(&mut next, limit), write);
            written.and(read)?;
            std::mem::swap(&mut block, &mut next);
            watch(stream)?;
        }
        table.finish()
    })
}
