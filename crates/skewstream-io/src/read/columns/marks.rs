//! Which decimal mark each column has. Where `1,234` or `1.234` could be read either way, the user is asked.

use skewstream::{Result, bail};

use super::decide::Candidate;
use crate::Decimal;
use crate::read::formats::Declared;

/// The mark on which all the columns that show one agree.
pub(super) fn usual_decimal<'a>(candidates: impl Iterator<Item = &'a Candidate<'a>>) -> Option<Decimal> {
    let mut shown = candidates.filter(|candidate| candidate.evidence.is_numeric()).filter_map(Candidate::own_decimal);
    shown.next().filter(|first| shown.all(|mark| mark == *first))
}

/// The mark of a column of numbers: its own, else the usual one, else a point.
pub(super) fn judge_decimal(candidate: &Candidate<'_>, usual: Option<Decimal>) -> Result<Decimal> {
    let (decimal, name) = (candidate.own_decimal().or(usual), &candidate.heading.name);
    if matches!(candidate.heading.declared, Declared::Numeric) {
        return Ok(candidate.own_decimal().unwrap_or_default());
    } else if let (None, Some((text, line))) = (decimal, &candidate.evidence.ambiguous) {
        bail!(
            Usage,
            "line {line}, column `{name}`: is the comma in `{text}` a decimal mark or does it group digits? Say --decimal comma or --decimal point"
        );
    } else if usual != Some(Decimal::Comma) && candidate.evidence.may_group_by_point() {
        bail!(
            Usage,
            "column `{name}`: every point has three digits after it, as in 1.034. If it groups digits, say --decimal comma; if not, --decimal point"
        );
    }
    Ok(decimal.unwrap_or_default())
}

/// The marks of a model's columns of numbers in a new table, each given with the mark that it had.
///
/// They stay if the table has the old separator and no column shows another mark. Else it is judged by itself.
pub(super) fn marks_for_model(columns: &[(&Candidate<'_>, Decimal)], same_separator: bool) -> Result<Vec<Decimal>> {
    let is_alike =
        same_separator && columns.iter().all(|(column, had)| column.own_decimal().is_none_or(|own| own == *had));
    let usual = usual_decimal(columns.iter().map(|(column, _)| *column));
    columns.iter().map(|(column, had)| if is_alike { Ok(*had) } else { judge_decimal(column, usual) }).collect()
}
