//! Values as MySQL's literals, for a statement that is not prepared.

use std::fmt::Write as _;

use super::value::{Value, utc_date_time};

/// `text` with a literal in place of each `?` that is outside quotes.
pub(super) fn inline_values(text: &str, values: &[Value]) -> String {
    let mut statement = String::new();
    let mut values = values.iter();
    let mut open_quote = None;
    for letter in text.chars() {
        match (letter, open_quote) {
            ('?', None) if let Some(value) = values.next() => {
                // Writing to a string cannot fail.
                _ = write_literal(&mut statement, value);
                continue;
            }
            ('\'' | '`', None) => open_quote = Some(letter),
            (_, Some(quote)) if letter == quote => open_quote = None,
            _ => {}
        }
        statement.push(letter);
    }
    statement
}

/// Nothing is escaped, so no `sql_mode` or character set can change what a literal means. Text that would need
/// escaping is written in hex.
pub(super) fn write_literal(statement: &mut String, value: &Value) -> std::fmt::Result {
    match value {
        Value::Integer(Some(integer)) => statement.write_str(itoa::Buffer::new().format(*integer)),
        Value::Text(Some(text)) if text.bytes().all(is_plain) => write!(statement, "'{text}'"),
        Value::Text(Some(text)) => write!(statement, "_utf8mb4 x'{}'", hex::encode(text)),
        Value::Bytes(Some(bytes)) => write!(statement, "x'{}'", hex::encode(bytes)),
        Value::Time(Some(time)) if let Some(utc) = utc_date_time(*time) => {
            let (hour, minute, second, millisecond) = utc.as_hms_milli();
            write!(statement, "'{} {hour:02}:{minute:02}:{second:02}.{millisecond:03}'", utc.date())
        }
        Value::Integer(None) | Value::Text(None) | Value::Bytes(None) | Value::Time(_) => {
            statement.write_str("NULL")
        }
    }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b" _-.:/".contains(&byte)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_mark_in_a_name_a_text_or_a_value_is_no_parameter() {
        assert_eq!(
            inline_values("SELECT `a``'?`, '`?', ?, ? LIMIT ?", &["?".into(), "a".into(), 5_i64.into()]),
            "SELECT `a``'?`, '`?', _utf8mb4 x'3f', 'a' LIMIT 5"
        );
    }
}
