//! The figures that have no plain axes: critical differences and the heat map.

use kuva::render::render::{Primitive, Scene, TextAnchor};
use skewstream_study::{Ranking, Tests};

use crate::chart::{Drawing, FONT, Figure, label};
use crate::style::{self, Cast, NEUTRAL};
use crate::table::Table;
use crate::words;

/// About the width of a letter.
const LETTER: f64 = 7.2;

struct Canvas(Scene);

impl Canvas {
    fn new(width: f64, height: f64) -> Self {
        Self(Scene { font_family: Some(FONT.to_owned()), ..Scene::new(width, height) })
    }

    fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), colour: &str, stroke_width: f64) {
        self.0.add(Primitive::Line { x1, y1, x2, y2, stroke: colour.into(), stroke_width, stroke_dasharray: None });
    }

    fn text(&mut self, (x, y): (f64, f64), content: String, anchor: TextAnchor, colour: &str, rotate: Option<f64>) {
        self.0.add(Primitive::Text {
            x,
            y: y + 4.5,
            content,
            size: 13,
            anchor,
            rotate,
            bold: false,
            color: Some(colour.into()),
        });
    }
}

/// The longest runs of neighbouring standings in which no two can be told apart.
fn cliques(count: usize, tests: &Tests) -> Vec<(usize, usize)> {
    let last_of = |first: usize| {
        (first + 1..count).take_while(|&next| (first..next).all(|other| !tests.differ(other, next))).last()
    };
    let mut cliques: Vec<(usize, usize)> = (0..count).filter_map(|first| Some((first, last_of(first)?))).collect();
    cliques.dedup_by_key(|(_, last)| *last);
    cliques
}

pub(crate) fn critical_difference(ranking: &Ranking, cast: &Cast<'_>) -> Option<Figure> {
    const AXIS: f64 = 62.0;
    let (tests, standings) = (ranking.tests.as_ref()?, &ranking.standings);
    let (count, cliques) = (standings.len(), cliques(standings.len(), tests));
    let margin =
        60.0 + LETTER * standings.iter().map(|standing| standing.learner.chars().count().min(30)).max()? as f64;
    let (span, top) = (f64::max(240.0, 560.0 - 2.0 * margin), AXIS + 26.0 + 9.0 * cliques.len() as f64);
    let mut canvas = Canvas::new(span + 2.0 * margin, top + 22.0 * count.div_ceil(2) as f64);
    let x = |rank: f64| margin + span * (rank - 1.0) / (count - 1) as f64;
    canvas.line((x(1.0), AXIS), (x(count as f64), AXIS), NEUTRAL, 1.0);
    for rank in (1..=count).step_by(count.div_ceil(12)) {
        canvas.line((x(rank as f64), AXIS - 5.0), (x(rank as f64), AXIS), NEUTRAL, 1.0);
        canvas.text((x(rank as f64), AXIS - 15.0), rank.to_string(), TextAnchor::Middle, NEUTRAL, None);
    }
    canvas.line((x(1.0), 26.0), (x(1.0 + tests.critical_difference), 26.0), NEUTRAL, 2.0);
    canvas.text(
        (x(1.0), 12.0),
        format!("critical difference {:.2}", tests.critical_difference),
        TextAnchor::Start,
        NEUTRAL,
        None,
    );
    for (place, standing) in standings.iter().enumerate() {
        let (colour, name) = (style::colour(cast.number(&standing.learner)?), label(&standing.learner, 30));
        let (level, end, gap, anchor) = match place < count.div_ceil(2) {
            true => (place, margin - 8.0, -5.0, TextAnchor::End),
            false => (count - 1 - place, margin + span + 8.0, 5.0, TextAnchor::Start),
        };
        let corner = (x(standing.mean_rank), top + 22.0 * level as f64);
        canvas.line((corner.0, AXIS), corner, &colour, 1.6);
        canvas.line(corner, (end, corner.1), &colour, 1.6);
        canvas.text((end + gap, corner.1), format!("{name} {:.1}", standing.mean_rank), anchor, &colour, None);
    }
    for (level, (first, last)) in cliques.into_iter().enumerate() {
        let y = AXIS + 12.0 + 9.0 * level as f64;
        canvas.line((x(standings[first].mean_rank) - 4.0, y), (x(standings[last].mean_rank) + 4.0, y), "#000001", 3.5);
    }
    let caption = format!(
        "Mean rank on {}; 1 is best. A bar joins learners that Wilcoxon's test with Holm's correction cannot tell apart. Nemenyi's critical difference is drawn for scale.",
        words::metric(&ranking.metric)
    );
    Some(Figure { id: "critical-difference".to_owned(), caption, drawing: Drawing::Scene(canvas.0) })
}

/// A table with shaded cells as a drawing.
pub(crate) fn heat_map(table: &Table) -> Figure {
    const CELL: (f64, f64) = (52.0, 20.0);
    let longest = |lengths: &mut dyn Iterator<Item = usize>| LETTER * lengths.max().unwrap_or(0).min(70) as f64;
    let left = 12.0 + longest(&mut table.rows.iter().map(|row| row[0].text.chars().count()));
    let slant = 0.72 * longest(&mut table.header[1..].iter().map(|cell| cell.text.chars().count()));
    let top = 20.0 + slant;
    let mut canvas = Canvas::new(
        left + CELL.0 * (table.header.len() - 1) as f64 + slant,
        top + CELL.1 * table.rows.len() as f64 + 4.0,
    );
    for (column, cell) in table.header[1..].iter().enumerate() {
        canvas.text(
            (left + CELL.0 * (column as f64 + 0.4), top - 12.0),
            label(&cell.text, 70),
            TextAnchor::Start,
            "#000000",
            Some(-45.0),
        );
    }
    for (row, cells) in table.rows.iter().enumerate() {
        let y = top + CELL.1 * row as f64;
        canvas.text((left - 6.0, y + CELL.1 / 2.0), label(&cells[0].text, 70), TextAnchor::End, "#000000", None);
        for (column, cell) in cells[1..].iter().enumerate() {
            let (x, fill) = (left + CELL.0 * column as f64, cell.background.as_deref().unwrap_or("#ffffff").into());
            canvas.0.add(Primitive::Rect {
                x,
                y,
                width: CELL.0,
                height: CELL.1,
                fill,
                stroke: None,
                stroke_width: None,
                opacity: None,
            });
            canvas.text((x + CELL.0 / 2.0, y + CELL.1 / 2.0), cell.text.clone(), TextAnchor::Middle, "#000000", None);
        }
    }
    Figure { id: table.id.clone(), caption: table.caption.clone(), drawing: Drawing::Scene(canvas.0) }
}
