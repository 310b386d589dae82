//! Every figure and table as files for a paper.

use std::path::Path;

use skewstream::metrics::METRICS;
use skewstream::{Error, Result};
use skewstream_study::Results;

use crate::chart::Medium;
use crate::style::Cast;
use crate::{answer, curves, diagrams, overview};

/// Text as part of a file's name.
fn slug(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(80).collect()
}

/// Writes each figure as SVG and each table as LaTeX, Markdown and CSV, and returns the number of files.
///
/// Rankings are on `results.metric`. Each stream's curves go to a folder of their own.
pub fn write_for_paper(results: &Results, folder: &Path) -> Result<usize> {
    let (cast, ranking, streams) = (Cast::of(results), results.ranking(&results.metric)?, curves::streams(results));
    let heat = overview::heat_map(results, &ranking, &cast)?;
    let mut figures = vec![diagrams::heat_map(&heat)];
    let mut tables = vec![answer::leaderboard(results, &ranking), heat];
    tables.extend(answer::head_to_head(&ranking, &cast));
    figures.extend(
        diagrams::critical_difference(&ranking, &cast)
            .into_iter()
            .chain(overview::quality_against_cost(&ranking, &cast)),
    );
    figures.extend(overview::costs(&ranking, &cast).into_iter().chain(overview::trade_offs(results, &cast)?));
    for factor in overview::factors(results) {
        let (figure, table) = overview::by_factor(results, &ranking, &factor, &cast)?.unzip();
        figures.extend(figure);
        tables.extend(table);
    }
    if let Some((figure, recovery)) = curves::recovery(&streams, &cast) {
        figures.extend(figure);
        tables.extend(recovery);
    }
    let mut written = 0;
    let mut write = |folder: &Path, id: &str, ending: &str, text: String| {
        let path = folder.join(format!("{}.{ending}", slug(id)));
        written += 1;
        std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text)).map_err(Error::io(path.display()))
    };
    for table in tables {
        [("tex", table.latex()), ("md", table.markdown()), ("csv", table.csv())]
            .into_iter()
            .try_for_each(|(ending, text)| write(folder, &table.id, ending, text))?;
    }
    figures
        .into_iter()
        .try_for_each(|figure| write(folder, &figure.id.clone(), "svg", figure.svg(&cast, Medium::Paper)))?;
    for (number, stream) in (1..).zip(&streams) {
        let folder = folder.join("streams").join(slug(&format!("{number:03} {}", stream.name)));
        let metrics =
            METRICS.into_iter().filter(|name| *name != "minority_share").filter_map(|name| stream.metric(name, &cast));
        metrics
            .chain(stream.share())
            .chain(stream.states(&cast))
            .try_for_each(|figure| write(&folder, &figure.id.clone(), "svg", figure.svg(&cast, Medium::Paper)))?;
    }
    Ok(written)
}
