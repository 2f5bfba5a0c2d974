//! Values as MySQL's literals, for a statement that is not prepared.

use std::fmt::Write as _;

use super::value::{Value, utc_date_time};

/// Nothing is escaped, so no `sql_mode` or character set can change what a literal means. Text that would need
/// escaping is written in hex.
pub(super) fn write_literal(statement: &mut String, value: &Value) -> std::fmt::Result {
    match value {
        Value::Integer(Some(integer)) => statement.write_str(itoa::Buffer::new().format(*integer)),
        Value::Text(Some(text)) if text.bytes().all(is_plain) => write!(statement, "'{text}'"),
        Value::Text(Some(text)) => write_hex(statement, "_utf8mb4 ", text.as_bytes()),
        Value::Bytes(Some(bytes)) => write_hex(statement, "", bytes),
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

fn write_hex(statement: &mut String, prefix: &str, bytes: &[u8]) -> std::fmt::Result {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    write!(statement, "{prefix}x'")?;
    for byte in bytes {
        statement.push(DIGITS[usize::from(byte >> 4)].into());
        statement.push(DIGITS[usize::from(byte & 0xf)].into());
    }
    statement.write_char('\'')
}
