//! An event as the outbox holds it: one line of `ID TIME_MS TYPE SUBJECT DATA_JSON`.

use std::fmt::Write as _;

use jishi_kernel::{Error, Result, Timestamp};
use memchr::{memchr, memchr_iter};

use super::event::NewEvent;
use crate::db::Columns;

/// These two are the widths of the columns in which an event is set aside.
const MAX_SUBJECT_CHARS: usize = 64;
const MAX_DATA_CHARS: usize = 2048;

/// Its data is not parsed yet, so that an event with unreadable data can be set aside too.
#[derive(Clone, Columns)]
pub(super) struct StoredEvent {
    /// Its place in the feed.
    #[column(name = "sequence_number")]
    pub number: i64,
    pub event_type: String,
    pub subject: String,
    pub data_json: String,
    #[column(name = "occurred_at")]
    pub time: Timestamp,
}

/// A line that is split into its parts, without a copy.
#[derive(Debug, PartialEq)]
pub(super) struct EventLine<'a> {
    pub id: i64,
    pub time: Timestamp,
    pub event_type: &'a str,
    pub subject: &'a str,
    /// Compact JSON, which has no line break.
    pub data_json: &'a str,
}

impl<'a> EventLine<'a> {
    /// Fails for an event that could not be read back, or not be set aside.
    pub fn new(id: i64, event: &'a NewEvent, now: Timestamp) -> Result<Self> {
        let NewEvent { event_type, subject, data_json, time, .. } = event;
        let is_storable = !subject.contains(char::is_whitespace)
            && subject.chars().count() <= MAX_SUBJECT_CHARS
            && data_json.chars().count() <= MAX_DATA_CHARS;
        if !is_storable {
            return Err(Error::Internal(format!("{event_type} is too long, or has a space in its subject")));
        }
        Ok(Self { id, time: time.unwrap_or(now), event_type, subject, data_json })
    }

    pub fn parse(line: &'a str) -> Option<Self> {
        let mut rest = line;
        let mut next_word = || {
            let (word, tail) = rest.split_at(memchr(b' ', rest.as_bytes())?);
            rest = &tail[1..];
            Some(word)
        };
        Some(Self {
            id: next_word()?.parse().ok()?,
            time: Timestamp::from_millis(next_word()?.parse().ok()?),
            event_type: next_word()?,
            subject: next_word()?,
            data_json: rest,
        })
    }

    pub fn append_to(&self, lines: &mut String) {
        let Self { id, time, event_type, subject, data_json } = self;
        if !lines.is_empty() {
            lines.push('\n');
        }
        // Writing to a string cannot fail.
        let _ = write!(lines, "{id} {} {event_type} {subject} {data_json}", time.as_millis());
    }

    pub fn to_stored(&self, number: i64) -> StoredEvent {
        StoredEvent {
            number,
            event_type: self.event_type.to_owned(),
            subject: self.subject.to_owned(),
            data_json: self.data_json.to_owned(),
            time: self.time,
        }
    }
}

/// Every reader of the outbox splits every row, so this is faster than `str::lines`.
pub(super) fn split_lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        lines.push(&text[start..end]);
        start = end + 1;
    }
    lines
}

#[cfg(test)]
mod tests {
    use serde::{Deserialize, Serialize};

    use super::*;
    use crate::outbox::Event;

    #[derive(Serialize, Deserialize)]
    struct Noted {
        subject: String,
        text: String,
    }

    impl Event for Noted {
        const TYPE: &'static str = "test.noted";

        fn subject(&self) -> String {
            self.subject.clone()
        }
    }

    fn noted(subject: &str, text: &str) -> NewEvent {
        Noted { subject: subject.into(), text: text.into() }.into()
    }

    #[test]
    fn data_with_spaces_and_line_breaks_is_read_back() {
        let event = noted("notes/1", "a b\r\nc\u{2028}集市");
        let line = EventLine::new(7, &event, Timestamp::from_millis(5)).unwrap();
        let mut lines = String::new();
        line.append_to(&mut lines);
        line.append_to(&mut lines);
        let lines = split_lines(&lines);
        assert_eq!(lines.len(), 2);
        assert!(lines.iter().all(|text| EventLine::parse(text).as_ref() == Some(&line)));
        assert_eq!(EventLine::parse("7 5 test.noted notes/1"), None);
    }

    #[test]
    fn an_event_that_could_not_be_read_back_or_set_aside_is_refused() {
        for event in [noted("notes 1", ""), noted(&"n".repeat(65), ""), noted("notes/1", &"x".repeat(2048))] {
            assert!(EventLine::new(7, &event, Timestamp::from_millis(5)).is_err());
        }
    }
}
