//! How far an index has come. It is stored in the index, so it is lost exactly when the index is.

use std::collections::{BTreeMap, BTreeSet};

use jishi_kernel::Result;
use jishi_platform::db::Database;
use jishi_platform::outbox;
use serde::{Deserialize, Serialize};

use super::source::Source;

const EVENTS_PER_READ: i64 = 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct Progress {
    pub position: Position,
    /// While the index is first filled: the table, and the last id that was read from it.
    pub scan: Option<(Source, i64)>,
}

/// The last event whose change the index has.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    pub number: i64,
    /// A database that was restored gives the number to another event. It is empty if the event was pruned already.
    id: String,
}

/// The rows that some events are about.
pub struct Changes {
    pub ids: BTreeMap<Source, BTreeSet<i64>>,
    /// After the last of those events.
    pub position: Position,
    pub has_more: bool,
}

impl Position {
    pub async fn newest(db: &Database) -> Result<Self> {
        let cursor = outbox::newest_cursor(db).await?;
        Ok(Self { number: cursor.id, id: cursor.key })
    }

    /// Reads the next events. `None` if the outbox cannot lead on from here: it has another history, as after a
    /// restore, or it has pruned events that were not read.
    pub async fn next_changes(&self, db: &Database) -> Result<Option<Changes>> {
        // It begins with the position's own event.
        let events = outbox::subjects_after(db, (self.number - 1).max(0), EVENTS_PER_READ).await?;
        let own = events.first().filter(|event| event.number == self.number);
        let leads_on = match own {
            Some(own) => own.id.to_string() == self.id,
            None => {
                let kept = outbox::positions(db).await?;
                self.number == *kept.start() || (self.id.is_empty() && kept.contains(&self.number))
            }
        };
        let has_more = events.len() as i64 == EVENTS_PER_READ;
        let new_events = &events[events.partition_point(|event| event.number <= self.number)..];
        let position = match new_events.last() {
            Some(last) => Self { number: last.number, id: last.id.to_string() },
            None => self.clone(),
        };
        let mut changes = Changes { ids: BTreeMap::new(), position, has_more };
        for (source, id) in new_events.iter().filter_map(|event| Source::of_subject(&event.subject)) {
            changes.ids.entry(source).or_default().insert(id);
        }
        Ok(leads_on.then_some(changes))
    }
}
