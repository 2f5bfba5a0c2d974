//! Whether a format only dresses a number, or makes a reader see another.

use crate::import::stored::{MULTIPLIERS, Stored};

/// What a column of numbers takes in place of `text`. `None` if the text is another number than the one that is
/// stored, as `"2026"0000` and `0"万"` make it: then the column must read the text, or refuse it.
pub fn stored(text: &str, exact: &str, is_percentage: bool) -> Option<Stored> {
    let number: f64 = exact.parse().ok()?;
    let same = |rounded| Some(Stored::Number { exact: exact.into(), rounded });
    let is_digit = |c: char| c.is_ascii_digit();
    // Such as the dash that stands for zero.
    let Some((start, last)) = text.find(is_digit).zip(text.rfind(is_digit)) else { return same(None) };
    if text.starts_with('-') && number > 0.0 {
        return None;
    }
    let span = &text[start..=last];
    let scale = if is_percentage { 0.01 } else { multiplier(&text[last + 1..]) };
    let mut digits = span.replace(|c: char| !is_digit(c) && c != '.', "");
    if digits.matches('.').count() > 1 {
        // As between the parts of a phone number.
        digits = digits.replace('.', "");
    } else if text[..start].ends_with('.') && number.abs() < 1.0 {
        digits.insert_str(0, "0.");
    }
    let shown: f64 = digits.parse().ok()?;
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    let max_rounding = 0.5 * scale * 0.1_f64.powi(decimals as i32);
    let float_error = (number.abs() + max_rounding) * f64::EPSILON * 4.0;
    if (shown * scale - number.abs()).abs() > max_rounding + float_error {
        return None;
    }
    let sign = if number < 0.0 { "-" } else { "" };
    same((scale == 1.0).then(|| format!("{sign}{digits}")))
}

/// Of a unit such as `万元` or `k`.
fn multiplier(unit: &str) -> f64 {
    let unit = unit.trim_start();
    match unit.split(|c: char| !c.is_ascii_alphabetic()).next() {
        Some("k" | "K") => 1e3,
        Some("w" | "W") => 1e4,
        Some("M") => 1e6,
        // Kilograms and kilometres are what the number counts.
        _ if unit.starts_with("千克") || unit.starts_with("千米") => 1.0,
        _ => {
            let factor = |c| MULTIPLIERS.iter().find(|(sign, _)| *sign == c).map(|(_, factor)| *factor);
            unit.chars().map_while(factor).product()
        }
    }
}
