//! Dates as people and programs write them.

use jishi_kernel::{Message, text};

use super::cells;
use super::mapping::DateOrder;
use crate::errors;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Makes the message for a cell.
type Refusal = fn(&str) -> Message;

/// As `YYYY-MM-DD`, if it can be read in only one way or `order` says in which. Otherwise, why not.
pub fn read(cell: &str, order: Option<DateOrder>) -> Result<String, Message> {
    let narrow: String = cell.chars().map(text::half_width).flat_map(char::to_lowercase).collect();
    let (date, time) = split_time(&narrow);
    let [year, month, day] = parts(date, order).map_err(|refusal| refusal(cell))?;
    if !is_midnight(time) {
        return Err(errors::time_of_day(cell));
    }
    Ok(format!("{year}-{month:0>2}-{day:0>2}"))
}

fn split_time(text: &str) -> (&str, &str) {
    let start = text.find(':').and_then(|colon| text[..colon].rfind([' ', 't']));
    text.split_at(start.unwrap_or(text.len()))
}

fn is_midnight(time: &str) -> bool {
    let time = time.trim_start_matches([' ', 't']);
    let morning = time.strip_suffix("am").or(time.strip_prefix("上午")).map(str::trim);
    let clock = morning.and_then(|clock| clock.strip_prefix("12")).unwrap_or(time);
    let without_zone = clock.split(['z', '+', '-']).next().unwrap_or_default();
    without_zone.chars().all(|c| matches!(c, '0' | ':' | '.' | ' '))
}

/// The year, the month and the day.
fn parts(date: &str, order: Option<DateOrder>) -> Result<[String; 3], Refusal> {
    let separators = ['-', '/', '.', ',', ' ', '年', '月', '日', '号'];
    let words = cells::whole_number(date).split(separators).filter(|word| !word.is_empty());
    let mut named_month = None;
    let mut numbers = Vec::new();
    for word in words {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
        if cells::is_digits(digits) {
            numbers.push(digits);
            continue;
        }
        let month = MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word));
        if named_month.replace((month.ok_or(errors::not_a_date as Refusal)? + 1).to_string()).is_some() {
            return Err(errors::not_a_date);
        }
    }
    let parts = match (named_month.as_deref(), &numbers[..]) {
        (Some(month), &[year, day] | &[day, year]) if year.len() == 4 => [year, month, day],
        (Some(_), [_, _]) => return Err(errors::short_year),
        (Some(_), _) => return Err(errors::not_a_date),
        (None, &[year, month, day]) if year.len() == 4 => [year, month, day],
        (None, &[first, second, year]) if year.len() == 4 => match order.or(only_order(first, second)) {
            Some(DateOrder::Dmy) => [year, second, first],
            Some(DateOrder::Mdy) => [year, first, second],
            None => return Err(errors::unknown_date_order),
        },
        (None, [_, _, _]) => return Err(errors::short_year),
        (None, &[digits]) if digits.len() == 8 => [&digits[..4], &digits[4..6], &digits[6..]],
        (None, [_]) => return Err(errors::count_of_days),
        (None, _) => return Err(errors::not_a_date),
    };
    Ok(parts.map(String::from))
}

fn only_order(first: &str, second: &str) -> Option<DateOrder> {
    let first: u32 = first.parse().ok()?;
    let second: u32 = second.parse().ok()?;
    if first > 12 || first == second { Some(DateOrder::Dmy) } else { (second > 12).then_some(DateOrder::Mdy) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_read_only_if_it_can_be_no_other() {
        for cell in [
            "1990-01-02",
            "1990/1/2",
            "1990.1.2",
            "1990年1月2日",
            "1990/1/2 0:00",
            "1990-01-02T00:00:00",
            "19900102",
            "１９９０／１／２",
        ] {
            assert_eq!(read(cell, None).as_deref(), Ok("1990-01-02"), "{cell}");
        }
        for cell in ["01/02/1990", "90/1/2", "32875", "1990-01-01 16:00:00", "1990/1"] {
            assert!(read(cell, None).is_err(), "{cell}");
        }
        let ordered = [DateOrder::Dmy, DateOrder::Mdy].map(|order| read("01/02/1990", Some(order)).unwrap());
        assert_eq!(ordered, ["1990-02-01", "1990-01-02"]);
    }
}
