//! Results as people read them: words, tables, figures and the HTML report.

pub mod words;
