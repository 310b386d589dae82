//! A stream held in memory.

use std::sync::{Arc, Mutex, PoisonError};

use skewstream::Result;
use skewstream::data::{Block, Schema, Source};
use skewstream::evaluate::Outcome;
use skewstream_io::Stream;

use crate::RunResult;

pub(crate) struct Loaded {
    pub blocks: Vec<Block>,
    pub names: Arc<Schema>,
    /// The stream at its end, which knows the names of all its classes.
    stream: Mutex<Stream>,
}

impl Loaded {
    /// Reads a whole stream, unless its rows take more than `budget` bytes.
    pub fn read(mut stream: Stream, budget: usize) -> Result<Option<Self>> {
        let (mut blocks, mut bytes) = (Vec::new(), 0);
        while bytes <= budget {
            let mut block = Block::default();
            stream.read(&mut block, stream.schema().width().block_rows())?;
            if block.is_empty() {
                return Ok(Some(Self { blocks, names: Arc::new(stream.schema().clone()), stream: Mutex::new(stream) }));
            }
            bytes += block.bytes();
            blocks.push(block);
        }
        Ok(None)
    }

    pub fn result(&self, outcome: &Outcome) -> Result<RunResult> {
        RunResult::new(outcome, &self.stream.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
