//! Several learners on one pass over a stream.

use super::Run;
use crate::cost::{spread, threads};
use crate::data::{Block, Rows, Source};
use crate::{Error, Result};

/// Does `work` with this many threads at its disposal, which [`compare`] and ensembles then use.
///
/// Results do not depend on the number.
pub fn with_threads<T: Send>(count: usize, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    if count <= 1 {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build();
    pool.map_err(|error| Error::Usage(format!("cannot start {count} threads: {error}")))?.install(work)
}

/// Feeds the same rows to every run, on the threads that [`with_threads`] allows.
pub fn feed_all(runs: &mut [Run], rows: Rows<'_>) {
    spread(runs, |run| run.feed(rows));
}

/// What [`compare`] has just done.
pub struct Step<'a> {
    /// The rows.
    pub rows: Rows<'a>,
    /// The runs, with their scores of those rows.
    pub runs: &'a [Run],
    /// The stream.
    pub source: &'a dyn Source,
}

/// Feeds a whole stream to every run, reading it once. `watch` is called after each block, and may end the work.
///
/// ```
/// use skewstream::evaluate::{Protocol, Run, compare};
/// use skewstream::generate::Generated;
///
/// let mut stream = Generated::new(&"sine1(minority=0.1)".parse()?, 1, 20_000)?;
/// let mut runs = vec![Run::new(&"oob(size=5)".parse()?, 1, &Protocol::default())?];
/// compare(&mut stream, &mut runs, |_| Ok(()))?;
/// assert!(runs.remove(0).finish()?.window_gmean > Some(0.9));
/// # Ok::<(), skewstream::Error>(())
/// ```
pub fn compare(source: &mut dyn Source, runs: &mut [Run], mut watch: impl FnMut(Step<'_>) -> Result<()>) -> Result<()> {
    let (mut block, mut next) = (Block::default(), Block::default());
    let limit = source.schema().width().block_rows() * threads().min(2);
    source.read(&mut block, limit)?;
    while !block.is_empty() && runs.iter().any(|run| run.failure().is_none()) {
        if runs.iter().any(Run::needs_names) {
            block.attach_names(source.schema());
        }
        let mut feed = || feed_all(runs, block.rows());
        let mut read = || source.read(&mut next, limit);
        let (read, ()) = if threads() > 1 { rayon::join(read, feed) } else { (read(), feed()) };
        watch(Step { rows: block.rows(), runs, source })?;
        read?;
        std::mem::swap(&mut block, &mut next);
    }
    Ok(())
}
