//! Knowing a stream again, so that a run can go on from where it stopped.

use serde::{Deserialize, Serialize};
use skewstream::data::{Block, Rows, Source};
use skewstream::{Error, Result};

use crate::stream::hash_of_start;
use crate::{Origin, Stream};

/// A place in a file or a generated stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    /// The file's full path, or the generator's spec and seed.
    pub source: String,
    /// The file's length and hash.
    content: Option<(u64, String)>,
    /// Rows already taken from it.
    pub rows: u64,
    /// A hash of their values.
    digest: u64,
}

impl Bookmark {
    /// The start of a stream; none for a pipe, which cannot be read twice.
    pub fn start_of(origin: &Origin, seed: u64) -> Result<Option<Self>> {
        let path = match origin {
            Origin::Generator(recipe) => {
                return Ok(Some(Self {
                    source: format!("{} with seed {seed}", recipe.full()),
                    content: None,
                    rows: 0,
                    digest: 0,
                }));
            }
            _ if origin.is_pipe() => return Ok(None),
            Origin::File(path) => path.clone(),
            Origin::Dataset(dataset) => dataset.locate()?,
        };
        let (full, metadata) =
            path.canonicalize().and_then(|full| Ok((full, path.metadata()?))).map_err(Error::io(path.display()))?;
        Ok(Some(Self {
            source: full.display().to_string(),
            content: Some((metadata.len(), hash_of_start(&path, metadata.len())?)),
            rows: 0,
            digest: 0,
        }))
    }

    /// Moves past some rows.
    pub(super) fn advance(&mut self, rows: Rows<'_>) {
        self.rows += rows.len() as u64;
        for (row, label, _) in rows.iter() {
            // A gap counts for nothing, since a row read again may have more columns than it had.
            let values = row.numeric().iter().chain(row.nominal()).filter(|value| !value.is_nan());
            let mixed = values.fold(u64::from(label), |hash, value| hash.rotate_left(7) ^ value.to_bits());
            self.digest = skewstream::math::derive_seed(self.digest, mixed);
        }
    }

    /// Whether a stream begins with the rows that `earlier` has passed.
    fn has_rows_of(&self, earlier: &Self, mut stream: Stream) -> bool {
        let (mut place, mut block) = (self.clone(), Block::default());
        while place.rows < earlier.rows {
            let limit = (earlier.rows - place.rows).min(stream.schema().width().block_rows() as u64);
            if stream.read(&mut block, limit as usize).is_err() || block.is_empty() {
                return false;
            }
            place.advance(block.rows());
        }
        place.digest == earlier.digest
    }

    /// Moves on to where `earlier` stopped, if that was in the same bytes, or in this file before it changed beyond
    /// that place. `open` reads the file, should its rows have to be compared.
    pub fn resume_from(&mut self, earlier: &Self, open: impl FnOnce() -> Result<Stream>) -> Result<()> {
        let same = match (&self.content, &earlier.content) {
            (Some((now, _)), Some((then, hash))) if now > then && self.source == earlier.source => {
                hash_of_start(self.source.as_ref(), *then)? == *hash
            }
            (Some(now), Some(then)) => now == then,
            _ => self.source == earlier.source,
        };
        if same || (self.source == earlier.source && self.has_rows_of(earlier, open()?)) {
            (self.rows, self.digest) = (earlier.rows, earlier.digest);
        }
        Ok(())
    }
}
