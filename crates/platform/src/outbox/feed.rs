//! The feed: the numbered events of the last seven days, as services poll them.

use std::ops::RangeInclusive;

use jishi_kernel::page::{Cursor, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Permission, Result, Timestamp, boxed, errors};
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::sequencer::number_committed;
use super::store;
use super::stored_event::EventLine;
use crate::Platform;
use crate::counters::{LAST_EVENT, LAST_PRUNED_EVENT};
use crate::db::Database;

/// An event in the JSON format of CloudEvents 1.0.
#[derive(Debug, Serialize, ToSchema)]
pub struct CloudEvent {
    #[schema(example = "1.0")]
    specversion: &'static str,
    /// Deduplicate by this.
    pub id: String,
    #[schema(example = "/jishi")]
    source: &'static str,
    #[serde(rename = "type")]
    #[schema(example = "jishi.profile.changed")]
    pub kind: String,
    /// The events of one subject come in order.
    #[schema(example = "members/100001")]
    pub subject: String,
    pub time: Timestamp,
    #[schema(example = "application/json")]
    datacontenttype: &'static str,
    #[schema(value_type = Object)]
    pub data: Box<RawValue>,
    /// Its place in the feed.
    #[serde(skip)]
    pub number: i64,
}

impl CloudEvent {
    fn new(number: i64, line: &EventLine<'_>) -> Result<Self> {
        Ok(Self {
            specversion: "1.0",
            id: line.id.to_string(),
            source: "/jishi",
            kind: line.event_type.to_owned(),
            subject: line.subject.to_owned(),
            time: line.time,
            datacontenttype: "application/json",
            data: RawValue::from_string(line.data_json.to_owned()).map_err(Error::internal)?,
            number,
        })
    }

    /// The cursor for the events after this one. It holds the id too, because a database that went back in time gives
    /// the number to another event.
    pub fn cursor(&self) -> Cursor {
        Cursor { id: self.number, key: self.id.clone() }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EventPage {
    pub items: Vec<CloudEvent>,
    /// Always set: poll on from here.
    #[schema(value_type = String)]
    pub next_cursor: Cursor,
}

/// The numbered events that follow the one with `number`.
#[boxed]
pub async fn after(db: &Database, number: i64, limit: i64) -> Result<Vec<CloudEvent>> {
    let events = store::read(db, number, limit, |number, line| Some(CloudEvent::new(number, line))).await?;
    events.into_iter().collect()
}

/// What an event is about, without its data.
pub struct EventSubject {
    pub number: i64,
    pub id: i64,
    pub subject: String,
}

/// Like [`after`], for a reader that loads each subject's current state itself.
#[boxed]
pub async fn subjects_after(db: &Database, number: i64, limit: i64) -> Result<Vec<EventSubject>> {
    let subject_of = |number, line: &EventLine<'_>| {
        Some(EventSubject { number, id: line.id, subject: line.subject.to_owned() })
    };
    store::read(db, number, limit, subject_of).await
}

/// The positions that a reader can be at: from just before the oldest event kept to the newest.
#[boxed]
pub async fn positions(db: &Database) -> Result<RangeInclusive<i64>> {
    Ok(LAST_PRUNED_EVENT.read(db).await?..=LAST_EVENT.read(db).await?)
}

/// The cursor for the events that have no number yet.
#[boxed]
pub async fn newest_cursor(db: &Database) -> Result<Cursor> {
    let number = LAST_EVENT.read(db).await?;
    Ok(Cursor { id: number, key: id_at(db, number).await?.unwrap_or_default() })
}

async fn id_at(db: &Database, number: i64) -> Result<Option<String>> {
    let id_if_it_is_there = |found, line: &EventLine<'_>| (found == number).then(|| line.id.to_string());
    Ok(store::read(db, number.saturating_sub(1), 1, id_if_it_is_there).await?.pop())
}

#[boxed]
pub async fn list(platform: &Platform, caller: &Caller, query: PageQuery) -> Result<EventPage> {
    caller.require(Permission::ReadEvents)?;
    let page = query.check(STAFF_MAX_LIMIT)?;
    // So that a caller sees the event of a write that was just acknowledged.
    number_committed(platform).await?;
    let db = &platform.db;
    let items = after(db, page.last.unwrap_or(0), page.limit).await?;
    let is_another_event = match page.last {
        Some(number) if !page.last_key.is_empty() => {
            id_at(db, number).await?.as_ref() != Some(&page.last_key)
        }
        _ => false,
    };
    // Read after the events, so that a pruning in between is noticed.
    let pruned = LAST_PRUNED_EVENT.read(db).await?;
    let last = page.last.unwrap_or(pruned);
    if last < pruned || (is_another_event && last > pruned) {
        return Err(Error::CursorExpired);
    }
    if items.is_empty() && last > LAST_EVENT.read(db).await? {
        return Err(Error::invalid("cursor", errors::not_a_cursor()));
    }
    let next_cursor = items.last().map_or(Cursor { id: last, key: page.last_key }, CloudEvent::cursor);
    Ok(EventPage { next_cursor, items })
}
