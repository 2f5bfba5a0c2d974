//! Undoing what spreadsheets and data frames do to a cell, where only one reading is possible.

use jishi_kernel::input::MAX_SAFE_INTEGER;
use jishi_kernel::labels::field_label;
use jishi_kernel::{Language, Message, text};

use crate::errors;

/// What a spreadsheet shows where a formula failed.
const CELL_ERRORS: [&str; 9] =
    ["#N/A", "#VALUE!", "#REF!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];
/// How WPS saves a picture that is inside a cell.
const PICTURES: [&str; 2] = ["=DISPIMG(", "=_xlfn.DISPIMG("];
/// What programs write for "no value".
const NULL_WORDS: [&str; 7] = ["NULL", "null", "\\N", "None", "NaN", "nan", "N/A"];
const GROUP_SEPARATORS: [char; 4] = [',', ' ', '\u{A0}', '\u{202F}'];

/// A fault of a cell, after the name of its column.
pub fn in_column(column: &str, fault: Message) -> Message {
    let label = field_label(column, Language::Chinese).unwrap_or(column);
    jishi_kernel::errors::field_error(column, label, fault)
}

pub fn in_columns<'a>(faults: impl IntoIterator<Item = (&'a str, Message)>) -> Message {
    let each = faults.into_iter().map(|(column, fault)| in_column(column, fault));
    Message::join(&Vec::from_iter(each), "; ", "；")
}

/// Why no column can take a cell.
pub fn fault(cell: &str) -> Option<Message> {
    if CELL_ERRORS.contains(&cell) {
        return Some(errors::failed_formula(cell));
    }
    if PICTURES.iter().any(|start| cell.starts_with(start)) {
        return Some(errors::picture_in_cell());
    }
    is_rounded_code(cell).then(|| errors::rounded(cell))
}

/// The warning for a cell that may stand for "no value", although it is taken as text.
pub fn null_warning(cell: &str) -> Option<Message> {
    NULL_WORDS.contains(&cell).then(|| errors::null_read_as_text(cell))
}

pub fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit())
}

/// A number with half-width digits, and without what parts its thousands or a mark that keeps it as text.
pub fn number(cell: &str) -> String {
    let narrow: String = cell.trim_start_matches(['\'', '`']).chars().map(text::half_width).collect();
    let (whole, decimals) = narrow.split_at(narrow.find('.').unwrap_or(narrow.len()));
    let unsigned = whole.strip_prefix('-').unwrap_or(whole);
    let mut groups = unsigned.split(GROUP_SEPARATORS);
    let is_grouped =
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3);
    if is_grouped { whole.replace(GROUP_SEPARATORS, "") + decimals } else { narrow }
}

/// The cents of a price such as `19.9`, `¥1,990.00` or `23元/人`.
pub fn yuan_as_cents(cell: &str) -> Option<i64> {
    let price = cell.trim_start_matches(['¥', '￥']).trim_end_matches("/人").trim_end_matches('元');
    let price = number(price.trim());
    let (yuan, decimals) = price.split_once('.').unwrap_or((&price, "0"));
    if !is_digits(yuan) || !is_digits(decimals) || decimals.len() > 2 {
        return None;
    }
    format!("{yuan}{decimals:0<2}").parse().ok()
}

/// Without the `.0` or `.00` of a number that was held as a float, if a float holds it exactly.
pub fn whole_number(cell: &str) -> &str {
    let is_exact = |digits: &&str| digits.parse::<i64>().is_ok_and(|number| number <= MAX_SAFE_INTEGER);
    cell.trim_end_matches('0').strip_suffix('.').filter(is_exact).unwrap_or(cell)
}

/// A whole number, also with commas between its thousands. Not `14.000`, which may be fourteen thousand.
pub fn amount(cell: &str) -> Option<i64> {
    let digits = number(cell);
    whole_number(&digits).parse().ok().filter(|_| !digits.ends_with(".000"))
}

/// A URL may hold commas and the like, so one parts two only before a space or the next URL.
pub fn urls(cell: &str) -> Vec<String> {
    const SEPARATORS: [char; 6] = [',', '，', '、', ';', '；', '|'];
    let starts =
        SEPARATORS.iter().flat_map(|separator| ["http://", "https://"].map(|scheme| (separator, scheme)));
    let spaced = starts.fold(cell.to_owned(), |cell, (separator, scheme)| {
        cell.replace(&format!("{separator}{scheme}"), &format!(" {scheme}"))
    });
    spaced
        .split_whitespace()
        .map(|url| url.trim_end_matches(SEPARATORS).to_owned())
        .filter(|url| !url.is_empty())
        .collect()
}

/// Whether a number has been through a float that lost some of its digits.
pub fn was_rounded(cell: &str) -> bool {
    let is_too_long = |number: f64| cell.contains('.') && number > MAX_SAFE_INTEGER as f64;
    cell.parse().is_ok_and(|number| cell.contains(['e', 'E']) || is_too_long(number))
}

/// Such as an identity card's number after Excel has saved it.
fn is_rounded_code(cell: &str) -> bool {
    cell.contains(['.', '+']) && was_rounded(cell) && cell.parse().is_ok_and(|number: f64| number >= 1e11)
}

/// A list as Python or PostgreSQL prints it, one that was cut short, or one of other values than texts.
pub fn is_nearly_json(cell: &str) -> bool {
    let is_bracketed = ["['", "[\""].iter().any(|start| cell.starts_with(start))
        || (cell.starts_with('{') && cell.ends_with('}'));
    let is_json_list = serde_json::from_str::<Vec<serde_json::Value>>(cell).is_ok();
    (is_bracketed || is_json_list) && serde_json::from_str::<Vec<String>>(cell).is_err()
}

/// The numbers are those of ISO/IEC 5218.
pub fn gender(cell: &str) -> Result<&'static str, Message> {
    let narrow: String = cell.chars().map(text::half_width).collect();
    Ok(match &*whole_number(&narrow).to_lowercase() {
        "male" | "m" | "man" | "男" | "男性" | "男士" | "先生" | "1" => "male",
        "female" | "f" | "woman" | "女" | "女性" | "女士" | "2" => "female",
        "unknown" | "未知" | "0" => "unknown",
        "undisclosed" | "保密" => "undisclosed",
        _ => return Err(errors::not_a_gender(cell)),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_amount_may_be_grouped_but_not_rounded() {
        for cell in ["14600", "14600.0", "14,600", "14,600.00"] {
            assert_eq!(amount(cell), Some(14_600), "{cell}");
        }
        for cell in ["146,00", "14,6", "1460,000", ",600", "0,600", "14.600", "14.000", "1.46E+04", "14600分"]
        {
            assert_eq!(amount(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_float_is_a_whole_number_only_while_it_is_exact() {
        assert_eq!(whole_number("440300.0"), "440300");
        assert_eq!(whole_number("9007199254740992.0"), "9007199254740992.0");
        assert!(was_rounded("9007199254740992.0") && was_rounded("1.23457E+18"));
        assert!(!was_rounded("1.5") && !was_rounded("99999999999999999999"));
    }
}
