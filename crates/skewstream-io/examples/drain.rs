//! Times the reading or generating of a stream through the library: `drain STREAM [LABEL]`.

use std::time::Instant;

use skewstream::data::{Block, Source};
use skewstream_io::{Stream, StreamOptions};

fn main() -> skewstream::Result<()> {
    let mut args = std::env::args().skip(1);
    let (name, options) =
        (args.next().unwrap_or("sine1".to_owned()), StreamOptions { label: args.next(), ..StreamOptions::default() });
    let (mut best, mut rows) = (f64::MAX, 0);
    for _ in 0..7 {
        let start = Instant::now();
        let (mut stream, mut block) = (Stream::open(&name, &options, 1)?, Block::default());
        rows = 0;
        while {
            stream.read(&mut block, stream.schema().width().block_rows())?;
            !block.is_empty()
        } {
            rows += block.len();
        }
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("{}", serde_json::json!({"rows": rows, "seconds": best}));
    Ok(())
}
