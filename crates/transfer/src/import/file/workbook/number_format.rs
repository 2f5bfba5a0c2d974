//! Numbers, dates, times and texts as a sheet shows them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ssfmt::ast::{DatePart, FormatPart};
use ssfmt::{DateSystem, FormatOptions, Section};

use super::cell::Cell;
use super::{locale, shown_number};
use crate::import::stored::Stored;

/// Excel keeps 15 digits of a number, and the General format shows 10.
const KEPT_DIGITS: usize = 15;
const GENERAL_DIGITS: usize = 10;
const FIRST_TRUNCATED: f64 = 1e15;
const ISO_DATE: &str = "yyyy-mm-dd";
const ISO_TIME: &str = "yyyy-mm-dd hh:mm:ss";
const CHINESE_HALF_DAY: &str = "上午/下午";
/// Excel takes no longer one.
const MAX_CODE_CHARS: usize = 255;

pub struct NumberFormat {
    code: String,
    /// `None` if it cannot be applied.
    parsed: Option<ssfmt::NumberFormat>,
    /// The part of it that is for texts, if any.
    for_text: Option<Section>,
    options: FormatOptions,
}

/// The formats whose look depends on the reader's system: as in China, but dates with the year first.
fn local_code(format: &calamine::NumberFormat) -> &str {
    let code = &format.format_code;
    let has = |mark: &str| code.to_lowercase().contains(mark);
    match format.format_id {
        _ if has("[$-f800]") || has("[$-x-sysdate]") => ISO_DATE,
        _ if has("[$-f400]") || has("[$-x-systime]") => "h:mm:ss",
        Some(14) => ISO_DATE,
        Some(22) => "yyyy-mm-dd h:mm",
        // A workbook may define these itself.
        _ if code != "General" => code,
        Some(27 | 36 | 50 | 52 | 57) => "yyyy年m月",
        Some(28 | 29 | 51 | 53 | 54 | 58) => "m月d日",
        Some(30) => "m-d-yy",
        Some(31) => "yyyy年m月d日",
        Some(32) => "h时mm分",
        Some(33) => "h时mm分ss秒",
        Some(34 | 55) => "上午/下午h时mm分",
        Some(35 | 56) => "上午/下午h时mm分ss秒",
        _ => code,
    }
}

/// The library panics on a few odd formats, such as one with eleven decimals of a second.
fn attempt<T, E>(work: impl FnOnce() -> Result<T, E>) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()?.ok()
}

fn significant(number: f64, digits: usize) -> String {
    // Adding zero turns -0 into 0.
    (format!("{number:.*e}", digits - 1).parse().unwrap_or(number) + 0.0).to_string()
}

fn parse(code: &str) -> Option<ssfmt::NumberFormat> {
    if code.chars().count() > MAX_CODE_CHARS {
        return None;
    }
    attempt(|| ssfmt::NumberFormat::parse(&code.replace(CHINESE_HALF_DAY, "AM/PM")))
}

/// Whether its look depends on the language.
fn is_name(part: &FormatPart) -> bool {
    use DatePart::{DayAbbr, DayFull, MonthAbbr, MonthFull, MonthLetter};
    matches!(
        part,
        FormatPart::AmPm(_) | FormatPart::DatePart(DayAbbr | DayFull | MonthAbbr | MonthFull | MonthLetter)
    )
}

/// With `text` in place of `@`. The library does this only for the last of four sections.
fn fill(section: &Section, text: &str) -> Option<String> {
    let mut shown = String::new();
    for part in &section.parts {
        shown.push_str(match part {
            FormatPart::TextPlaceholder | FormatPart::GeneralNumber => text,
            FormatPart::Literal(literal) | FormatPart::EscapedLiteral(literal) => literal,
            FormatPart::Locale(locale) => locale.currency.as_deref().unwrap_or_default(),
            FormatPart::Skip(_) => " ",
            FormatPart::Fill(_) => "",
            _ => return None,
        });
    }
    Some(shown.trim().to_owned())
}

impl NumberFormat {
    pub fn new(format: Option<&calamine::NumberFormat>, is_1904: bool) -> Self {
        let code = format.map_or("General", local_code);
        // The library loses the number of `"No."General`, which shows as `"No."@` does.
        let is_around_general = !code.contains([';', '@']) && code.contains("General");
        let parsed = if is_around_general { parse(&code.replace("General", "@")) } else { parse(code) };
        let sections = parsed.as_ref().map_or(&[][..], |parsed| parsed.sections());
        let for_text = sections.get(3).or(sections.last().filter(|last| last.has_text_placeholder()));
        let for_text = for_text.filter(|section| !is_around_general && !section.parts.is_empty()).cloned();

        let names = locale::names(code);
        let lacks_names = names.is_none() && sections.iter().flat_map(|section| &section.parts).any(is_name);
        // The library knows neither Chinese numerals nor the weekdays of `aaa`.
        let is_known = ["[dbnum", "aaa"].iter().all(|mark| !code.to_lowercase().contains(mark))
            && (is_around_general || !code.contains("\"General"))
            && !lacks_names
            && !locale::has_other_calendar_or_digits(code);
        let date_system = if is_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let options = FormatOptions { date_system, locale: names.unwrap_or_default() };
        Self { code: code.into(), parsed: parsed.filter(|_| is_known), for_text, options }
    }

    fn has_part(&self, is_it: impl Fn(&FormatPart) -> bool) -> bool {
        let section = self.parsed.as_ref().and_then(|parsed| parsed.sections().first());
        section.is_some_and(|section| section.parts.iter().any(is_it))
    }

    fn has_date_part(&self, parts: &[DatePart]) -> bool {
        self.has_part(|part| matches!(part, FormatPart::DatePart(part) if parts.contains(part)))
    }

    fn apply(&self, number: f64) -> Option<String> {
        let parsed = self.parsed.as_ref()?;
        if parsed.is_text_format() {
            return fill(parsed.sections().first()?, &significant(number, KEPT_DIGITS));
        }
        let mut shown = attempt(|| parsed.try_format(number, &self.options))?;
        if self.code.contains(CHINESE_HALF_DAY) {
            shown = shown.replace("AM", "上午").replace("PM", "下午");
        }
        Some(shown.trim().to_owned()).filter(|shown| !shown.is_empty())
    }

    fn unknown(&self, text: String) -> Cell {
        Cell { text, stored: Some(Stored::UnknownFormat(self.code.clone())) }
    }

    pub fn show_text(&self, text: &str) -> Cell {
        match self.for_text.as_ref().filter(|_| !text.is_empty()) {
            Some(section) => fill(section, text).map_or_else(|| self.unknown(text.into()), Cell::plain),
            None => Cell::plain(text),
        }
    }

    pub fn show_number(&self, number: f64) -> Cell {
        if number.abs() >= FIRST_TRUNCATED {
            return Cell { text: format!("{number:E}"), stored: Some(Stored::Truncated) };
        }
        let is_whole = number.fract() == 0.0;
        let exact = if is_whole { (number as i64).to_string() } else { significant(number, KEPT_DIGITS) };
        // These would hide digits of a phone or a code that the cell still has.
        let is_bare = self.code.eq_ignore_ascii_case("General")
            || self.code == "@"
            || self.has_part(|part| matches!(part, FormatPart::Scientific { .. }));
        if is_bare {
            let rounded = (!is_whole && number.abs() < 1e9).then(|| significant(number, GENERAL_DIGITS));
            let rounded = rounded.filter(|rounded| *rounded != exact);
            let stored = rounded.is_some().then(|| Stored::Number { exact: exact.clone(), rounded });
            return Cell { text: exact, stored };
        }
        let Some(text) = self.apply(exact.parse().unwrap_or(number)) else { return self.unknown(exact) };
        let stored = if text == exact {
            None
        } else if self.has_part(|part| matches!(part, FormatPart::Fraction { .. })) {
            Some(Stored::Number { exact, rounded: None })
        } else {
            shown_number::stored(&text, &exact, self.has_part(|part| *part == FormatPart::Percent))
        };
        Cell { text, stored }
    }

    /// `days` counts from the workbook's epoch.
    pub fn show_time(&self, days: f64) -> Cell {
        let iso = |code| ssfmt::format(days, code, &self.options).ok().filter(|date| !date.is_empty());
        let Some(text) = self.apply(days) else {
            return self.unknown(iso(ISO_TIME).unwrap_or_else(|| days.to_string()));
        };
        // Excel adds a year or a day that was not typed, and does not show it.
        let is_whole_date = self.has_date_part(&[DatePart::Year2, DatePart::Year3, DatePart::Year4])
            && self.has_date_part(&[DatePart::Day, DatePart::Day2]);
        let has_time = self.has_date_part(&[DatePart::Hour, DatePart::Hour2]);
        let date = is_whole_date.then(|| iso(if has_time { ISO_TIME } else { ISO_DATE })).flatten();
        Cell { stored: date.filter(|date| *date != text).map(Stored::Date), text }
    }
}
