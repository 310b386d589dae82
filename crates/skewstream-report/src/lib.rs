//! Results as people read them: words, tables, figures and the HTML report.
//!
//! Every figure is described once and drawn as SVG, for the page and for papers alike.

mod answer;
mod chart;
mod curves;
mod diagrams;
pub mod explain;
mod overview;
mod page;
mod paper;
mod style;
mod table;
pub mod words;

pub use answer::{leaderboard, verdict};
pub use page::html;
pub use paper::write_for_paper;
pub use table::Table;
