//! A generated stream as a table.

use skewstream::Result;
use skewstream::data::{Block, Kind, Source};
use skewstream::generate::Generated;

use super::{Field, FieldKind, Output, TableWriter};
use crate::Format;

/// Enough to keep several threads busy.
const BLOCK_CELLS: usize = 1 << 17;

/// Writes all the rows of a stream, with the label last. `watch` is called after each block, and may end the work.
pub fn write_stream(
    stream: &mut Generated,
    output: Output,
    format: Format,
    title: &str,
    mut watch: impl FnMut(&Generated) -> Result<()>,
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
    let (mut table, mut block) = (TableWriter::new(output, format, title, &columns)?, Block::default());
    loop {
        stream.read(&mut block, BLOCK_CELLS.div_ceil(columns.len()))?;
        if block.is_empty() {
            return table.finish();
        }
        let (features, classes) = (stream.schema().features(), stream.schema().classes.names());
        let categories: Vec<Vec<String>> = features.iter().map(|feature| feature.categories.names()).collect();
        table.rows(block.len(), |index| {
            let (row, label) = (block.rows().features.row(index), block.rows().labels[index]);
            let values = features.iter().zip(&categories).map(move |(feature, names)| {
                match row.get(feature.kind, feature.index) {
                    code if feature.kind == Kind::Nominal && !code.is_nan() => Field::Text(&names[code as usize]),
                    number => Field::Number(number),
                }
            });
            values.chain([Field::Text(&classes[label as usize])])
        })?;
        watch(stream)?;
    }
}
