//! Stream entries that could not be settled.
//!
//! A dead letter holds ids, amounts and times, as the books do after an erasure. It holds nothing that a person
//! wrote and no address, so an erasure has nothing to remove from it.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp};
use serde_json::{Map, Value};

use crate::Platform;
use crate::db::{FromRow, Row, Sql};
use crate::jobs::Job;

pub(super) const UNREADABLE: &str = "unreadable";

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_STORED_CHARS: usize = 1000;
/// The fields whose text is kept, besides those named `…_id`. A sender needs them to find its request.
const KEPT_TEXTS: [&str; 7] = ["at", "day", "id", "kind", "of", "source", "way"];

pub(super) fn insert(
    platform: &Platform,
    stream: &str,
    entry_id: &str,
    json: Option<&[u8]>,
    reason: &str,
) -> Result<Sql> {
    let sql = Sql::new(
        "INSERT INTO platform_dead_letter (id, stream_key, entry_id, content, reason, created_at) \
         VALUES (?, ?, ?, ?, ?, ?)",
    );
    Ok(sql
        .bind(platform.ids.next_raw()?)
        .bind(stream)
        .bind(entry_id)
        .bind(json.and_then(redact))
        .bind(reason.chars().take(MAX_STORED_CHARS).collect::<String>())
        .bind(platform.clock.now()))
}

/// Nothing is kept of what is no JSON object, since its ids cannot be told from its text.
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
        Value::String(_) => name.ends_with("_id") || KEPT_TEXTS.contains(&name.as_str()),
        Value::Array(_) => false,
        Value::Null | Value::Bool(_) | Value::Number(_) => true,
    });
}

struct DeadLetter {
    id: i64,
    content: Option<String>,
    reason: String,
    created_at: Timestamp,
}

impl FromRow for DeadLetter {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            content: row.optional("content")?,
            reason: row.get("reason")?,
            created_at: row.get("created_at")?,
        })
    }
}

impl DeadLetter {
    /// The statement that deletes it, or that redacts what release 0.1 stored whole.
    fn cleanup(&self, now: Timestamp) -> Option<Sql> {
        if self.created_at + KEPT_FOR <= now {
            return Some(Sql::new("DELETE FROM platform_dead_letter WHERE id = ?").bind(self.id));
        }
        let content = self.content.as_ref().and_then(|json| redact(json.as_bytes()));
        // The parser's message could quote the entry.
        let reason = if self.reason.starts_with(UNREADABLE) { UNREADABLE } else { &self.reason };
        if content == self.content && reason == self.reason {
            return None;
        }
        let update = Sql::new("UPDATE platform_dead_letter SET content = ?, reason = ? WHERE id = ?");
        Some(update.bind(content).bind(reason).bind(self.id))
    }
}

pub(crate) fn pruning() -> Job {
    Job::new("platform.prune_dead_letters", Duration::from_secs(3600), |platform| async move {
        let mut last_id = 0;
        loop {
            let page = Sql::new(
                "SELECT id, content, reason, created_at FROM platform_dead_letter WHERE id > ? ORDER BY id LIMIT 1000",
            );
            let letters: Vec<DeadLetter> = platform.db.all(page.bind(last_id)).await?;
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
