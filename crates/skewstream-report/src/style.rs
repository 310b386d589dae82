//! Each learner's colour and marks, the same in every figure.

use indexmap::IndexSet;
use kuva::plot::line::LineStyle;
use kuva::plot::scatter::MarkerShape;
use skewstream_study::Results;

/// Okabe and Ito's colours, then Tol's. All stay apart for colour-blind readers, and marks differ as well.
const COLOURS: [u32; 12] = [
    0x0072B2, 0xE69F00, 0x009E73, 0xD55E00, 0xCC79A7, 0x56B4E9, 0x332288, 0x999933, 0x882255, 0x1A1A1A, 0x44AA99,
    0x8A8A8A,
];
const MARKERS: [(MarkerShape, &str); 5] = [
    (MarkerShape::Circle, "●"),
    (MarkerShape::Square, "■"),
    (MarkerShape::Triangle, "▲"),
    (MarkerShape::Diamond, "◆"),
    (MarkerShape::TriangleDown, "▼"),
];

/// For what belongs to no learner.
pub(crate) const NEUTRAL: &str = "#555556";

/// The learners of a report, numbered in the order of the plan.
pub(crate) struct Cast<'a>(pub IndexSet<&'a str>);

impl<'a> Cast<'a> {
    pub fn of(results: &'a Results) -> Self {
        Self(results.runs().map(|entry| &*entry.learner).collect())
    }

    pub fn number(&self, learner: &str) -> Option<usize> {
        self.0.get_index_of(learner)
    }
}

/// The page finds a learner's marks by their colour, so a colour that is used again differs in its last bits.
pub(crate) fn colour(learner: usize) -> String {
    format!("#{:06x}", COLOURS[learner % COLOURS.len()] ^ (learner / COLOURS.len()) as u32)
}

pub(crate) fn marker(learner: usize) -> (MarkerShape, &'static str) {
    MARKERS[learner % MARKERS.len()]
}

pub(crate) fn line(learner: usize) -> LineStyle {
    [LineStyle::Solid, LineStyle::Dashed, LineStyle::Dotted][learner / 6 % 3].clone()
}

/// A background from white for 0 to blue for 1, on which dark text stays readable.
pub(crate) fn shade(share: f64) -> String {
    let [red, green, blue] = [(255.0, 96.0), (255.0, 165.0), (255.0, 220.0)]
        .map(|(low, high)| (low + (high - low) * share.clamp(0.0, 1.0)) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
