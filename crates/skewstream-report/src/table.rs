//! A table, and its forms for papers.

use serde::Serialize;
use skewstream_io::write::spreadsheet_text;

/// One cell.
#[derive(Clone, Default, Serialize)]
pub(crate) struct Cell {
    pub text: String,
    /// The learner that it is about, so that the page can hide it.
    pub learner: Option<usize>,
    pub background: Option<String>,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl Cell {
    pub fn about(learner: Option<usize>, text: impl Into<String>) -> Self {
        Self { learner, ..text.into().into() }
    }
}

/// A table whose first column names its rows.
#[derive(Serialize)]
pub struct Table {
    pub(crate) id: String,
    pub(crate) caption: String,
    pub(crate) header: Vec<Cell>,
    pub(crate) rows: Vec<Vec<Cell>>,
}

fn latex_text(text: &str) -> String {
    let escaped = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '<' => "\\textless{}".to_owned(),
        '>' => "\\textgreater{}".to_owned(),
        '|' => "\\textbar{}".to_owned(),
        // After a row's end, these would be read as its options.
        '[' | '*' => format!("{{{c}}}"),
        '±' => "$\\pm$".to_owned(),
        'µ' => "$\\mu$".to_owned(),
        _ if c.is_control() => " ".to_owned(),
        _ => c.to_string(),
    };
    text.chars().map(escaped).collect()
}

fn markdown_text(text: &str) -> String {
    text.chars()
        .flat_map(|c| {
            "\\`*_[]<>|&~$".contains(c).then_some('\\').into_iter().chain([if c.is_control() { ' ' } else { c }])
        })
        .collect()
}

impl Table {
    /// The header and then each row, as plain text.
    pub fn lines(&self) -> impl Iterator<Item = Vec<String>> {
        [&self.header].into_iter().chain(&self.rows).map(|row| row.iter().map(|cell| cell.text.clone()).collect())
    }

    fn joined(&self, escape: impl Fn(&str) -> String, separator: &str) -> Vec<String> {
        self.lines().map(|row| row.iter().map(|text| escape(text)).collect::<Vec<_>>().join(separator)).collect()
    }

    /// A `tabular` that needs no package.
    pub(crate) fn latex(&self) -> String {
        let lines: Vec<String> = self.joined(latex_text, " & ").into_iter().map(|line| line + " \\\\\n").collect();
        let (columns, caption) = ("r".repeat(self.header.len() - 1), latex_text(&self.caption));
        format!(
            "% {caption}\n\\begin{{tabular}}{{l{columns}}}\n\\hline\n{}\\hline\n{}\\hline\n\\end{{tabular}}\n",
            lines[0],
            lines[1..].concat()
        )
    }

    pub(crate) fn markdown(&self) -> String {
        let lines: Vec<String> =
            self.joined(markdown_text, " | ").into_iter().map(|line| format!("| {line} |\n")).collect();
        format!(
            "{}|---|{}\n{}\n{}\n",
            lines[0],
            "--:|".repeat(self.header.len() - 1),
            lines[1..].concat(),
            markdown_text(&self.caption)
        )
    }

    pub(crate) fn csv(&self) -> String {
        self.joined(|text| format!("\"{}\"", spreadsheet_text(text).replace('"', "\"\"")), ",").join("\n") + "\n"
    }
}
