//! Knowing a stream again, so that a run can go on from where it stopped.

use serde::{Deserialize, Serialize};
use skewstream::{Error, Result};

use crate::Origin;
use crate::stream::hash_of_start;

/// A place in a file or a generated stream.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bookmark {
    /// The file's full path, or the generator's spec and seed.
    pub source: String,
    /// The file's length and hash.
    content: Option<(u64, String)>,
    /// Rows already taken from it.
    pub rows: u64,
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
        }))
    }

    /// Moves on to where `earlier` stopped, if that was in the same bytes, or in this file before rows were added to it.
    pub fn resume_from(&mut self, earlier: &Self) -> Result<()> {
        let same = match (&self.content, &earlier.content) {
            (Some((now, _)), Some((then, hash))) if now > then && self.source == earlier.source => {
                hash_of_start(self.source.as_ref(), *then)? == *hash
            }
            (Some(now), Some(then)) => now == then,
            _ => self.source == earlier.source,
        };
        self.rows = if same { earlier.rows } else { 0 };
        Ok(())
    }
}
