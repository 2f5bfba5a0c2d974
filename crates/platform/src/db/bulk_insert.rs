//! Splits the rows of an `INSERT` or a `REPLACE` into statements.
//!
//! On MySQL a round trip is expensive, so a batch is one statement. Preparing one for each number of rows would fill
//! the server's cache of statements, so a long one is not prepared, and holds its values as literals.

use std::ops::Range;

use super::literal::write_literal;
use super::value::Value;

/// MySQL prepares a statement for each number of rows up to this.
pub(super) const MAX_PREPARED_ROWS_ON_MYSQL: usize = 8;
const MAX_ROWS_ON_SQLITE: usize = 256;
/// Within the smallest usual `max_allowed_packet`. A single row may be larger.
const MAX_LITERAL_BYTES: usize = 1_000_000;
/// The longest literal of a number or a time, with its comma. A text's quotes and prefix are shorter.
const MAX_FIXED_BYTES: usize = 32;

/// A power of two, so that a few prepared statements serve every batch. There is no round trip to save.
pub(super) fn rows_in_next_sqlite_statement(rows: &[Vec<Value>]) -> usize {
    1 << rows.len().clamp(1, MAX_ROWS_ON_SQLITE).ilog2()
}

/// As many as fit, and at least one.
pub(super) fn rows_in_next_mysql_statement(rows: &[Vec<Value>]) -> usize {
    let mut bytes = 0;
    let fitting = rows.iter().take_while(|row| {
        bytes += row.iter().map(max_literal_bytes).sum::<usize>();
        bytes <= MAX_LITERAL_BYTES
    });
    fitting.count().max(1)
}

fn max_literal_bytes(value: &Value) -> usize {
    let length = match value {
        Value::Text(Some(text)) => text.len(),
        Value::Bytes(Some(bytes)) => bytes.len(),
        _ => 0,
    };
    MAX_FIXED_BYTES + 2 * length
}

/// `head`, followed by `(…),(…)` in MySQL's dialect.
pub(super) fn with_literals(head: &str, rows: &[Vec<Value>]) -> String {
    let mut statement = head.to_owned();
    // The rows of a batch share most of their times and texts, and copying a literal is faster than writing it.
    let mut above: Vec<(&Value, Range<usize>)> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        statement.push_str(if index == 0 { " (" } else { ",(" });
        for (column, value) in row.iter().enumerate() {
            if column > 0 {
                statement.push(',');
            }
            let start = statement.len();
            match above.get(column) {
                Some((same, literal)) if *same == value => statement.extend_from_within(literal.clone()),
                // Writing to a string cannot fail.
                _ => _ = write_literal(&mut statement, value),
            }
            let written = (value, start..statement.len());
            match above.get_mut(column) {
                Some(cell) => *cell = written,
                None => above.push(written),
            }
        }
        statement.push(')');
    }
    statement
}

#[cfg(test)]
mod tests {
    use jishi_kernel::Timestamp;

    use super::*;

    #[test]
    fn only_plain_text_is_written_between_quotes() {
        let rows = [
            vec![Value::Integer(Some(-7)), "orders/7".into(), "'\\".into(), "集".into()],
            vec![Value::Text(None), Value::Bytes(Some(vec![0, 255])), Timestamp::from_millis(1005).into()],
        ];
        assert_eq!(
            with_literals("VALUES", &rows),
            "VALUES (-7,'orders/7',_utf8mb4 x'275c',_utf8mb4 x'e99b86'),(NULL,x'00ff','1970-01-01 00:00:01.005')"
        );
    }

    #[test]
    fn a_value_that_repeats_the_one_above_gets_the_same_literal() {
        let rows = [("集", 1_i64), ("集", 2), ("a", 2), ("a", 2)]
            .map(|(text, number)| vec![text.into(), number.into()]);
        assert_eq!(
            with_literals("", &rows),
            " (_utf8mb4 x'e99b86',1),(_utf8mb4 x'e99b86',2),('a',2),('a',2)"
        );
    }

    #[test]
    fn a_statement_stays_under_a_megabyte_unless_one_row_is_larger() {
        let rows = vec![vec![Value::from("集".repeat(10_000))]; 100];
        let count = rows_in_next_mysql_statement(&rows);
        assert!((900_000..=MAX_LITERAL_BYTES).contains(&with_literals("", &rows[..count]).len()));
        assert_eq!(rows_in_next_mysql_statement(&vec![vec!["x".repeat(2 << 20).into()]; 2]), 1);
    }
}
