//! Streams from files, pipes, generators and named data sets; tables out; and model files.
//!
//! ```
//! use skewstream::data::{Block, Source};
//! use skewstream_io::{Stream, StreamOptions};
//!
//! let mut stream = Stream::open("sine1(drift=real)", &StreamOptions::default(), 1)?;
//! let mut block = Block::default();
//! stream.read(&mut block, 100)?;
//! assert_eq!((block.len(), stream.schema().features().len()), (100, 2));
//! # Ok::<(), skewstream::Error>(())
//! ```

pub mod datasets;
mod format;
pub mod live;
mod model_file;
mod options;
pub mod read;
mod stream;
pub mod write;

pub use format::Format;
pub use model_file::{ClassType, ModelWriter, SavedModel};
pub use options::{Decimal, StreamOptions};
pub use stream::{Origin, Stream, content_hash};
