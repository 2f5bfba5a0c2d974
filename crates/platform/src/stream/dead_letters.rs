//! Stream entries that could not be settled.
//!
//! A dead letter holds ids, amounts and times, as orders and points entries do after an erasure. It holds nothing that a person
//! wrote and no address, so an erasure has nothing to remove from it.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp, text};
use serde_json::{Map, Value};

use crate::Platform;
use crate::db::{Sql, Table};
use crate::jobs::Job;

pub(super) const UNREADABLE: &str = "unreadable";

const RETENTION: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_STORED_CHARS: usize = 1000;
/// The fields whose text is kept, besides those named `…_id`. A sender needs them to find its request.
const KEPT_TEXT_FIELDS: [&str; 7] = ["at", "day", "id", "kind", "of", "source", "way"];

pub(super) fn insert(
    platform: &Platform,
    stream: &str,
    entry_id: &str,
    json: Option<&[u8]>,
    reason: &str,
) -> Result<Sql> {
    Ok(DeadLetter {
        id: platform.ids.next_raw()?,
        stream_key: stream.to_owned(),
        entry_id: entry_id.to_owned(),
        content: json.and_then(redact),
        reason: text::truncate(reason, MAX_STORED_CHARS).to_owned(),
        created_at: platform.clock.now(),
    }
    .insert_sql())
}

/// Nothing is kept of an entry that is not a JSON object, since its ids cannot be told from its text.
fn redact(json: &[u8]) -> Option<String> {
    let mut fields: Map<String, Value> = serde_json::from_slice(json).ok()?;
    remove_texts(&mut fields);
    Some(Value::Object(fields).to_string()).filter(|json| json.len() <= MAX_STORED_CHARS)
}

fn remove_texts(fields: &mut Map<String, Value>) {
    fields.retain(|name, value| match value {
        Value::Object(inner) => {
            remove_texts(inner);
            true
        }
        Value::String(_) => name.ends_with("_id") || KEPT_TEXT_FIELDS.contains(&name.as_str()),
        Value::Array(_) => false,
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
    });
}

#[derive(Table)]
#[table("platform_dead_letter")]
struct DeadLetter {
    id: i64,
    stream_key: String,
    entry_id: String,
    content: Option<String>,
    reason: String,
    created_at: Timestamp,
}

impl DeadLetter {
    /// The statement that deletes it, or that redacts what release 0.1 stored whole.
    fn cleanup(&self, now: Timestamp) -> Option<Sql> {
        if self.created_at + RETENTION <= now {
            return Some(DeadLetter::delete().and_eq(DeadLetter::ID, self.id));
        }
        let content = self.content.as_ref().and_then(|json| redact(json.as_bytes()));
        // The parser's message could quote the entry.
        let reason = if self.reason.starts_with(UNREADABLE) { UNREADABLE } else { &self.reason };
        if content == self.content && reason == self.reason {
            return None;
        }
        let update = DeadLetter::update().set(DeadLetter::CONTENT, content).set(DeadLetter::REASON, reason);
        Some(update.and_eq(DeadLetter::ID, self.id))
    }
}

pub(crate) fn pruning() -> Job {
    Job::new("platform.prune_dead_letters", Duration::from_secs(3600), |platform| async move {
        let mut last_id = 0_i64;
        loop {
            let page = DeadLetter::select()
                .and_compare(DeadLetter::ID, ">", last_id)
                .push(" ORDER BY id LIMIT 1000");
            let letters: Vec<DeadLetter> = platform.db.all(page).await?;
            let Some(last) = letters.last() else { return Ok(()) };
            last_id = last.id;
            for letter in &letters {
                if let Some(cleanup) = letter.cleanup(platform.clock.steady_now()) {
                    platform.db.execute(cleanup).await?;
                }
            }
        }
    })
}
