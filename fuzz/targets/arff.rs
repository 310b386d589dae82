//! Any bytes, read as ARFF, give rows or an error.
#![no_main]

use skewstream::data::{Block, NO_CLASS, Source};
use skewstream_io::read::{Reader, Reading};
use skewstream_io::{Format, StreamOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = StreamOptions { format: Some(Format::Arff), ..StreamOptions::default() };
    let text = std::io::Cursor::new(bytes.to_vec());
    let Ok(mut reader) = Reader::from_text(text, "input", &options, Reading::default()) else { return };
    let mut block = Block::default();
    while reader.read(&mut block, 16).is_ok() && !block.is_empty() {
        let classes = reader.schema().classes.len() as u32;
        assert!(block.rows().iter().all(|(_, label, weight)| (label < classes || label == NO_CLASS) && weight >= 0.0));
    }
});
