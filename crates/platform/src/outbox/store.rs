//! The table `platform_outbox`, which has a row for each transaction that emitted events.
//!
//! The database gives a row its `commit_order` at the insert, while the transaction still holds its locks. The next
//! transaction on the same subject waits for those locks, so its row gets a higher one.
//!
//! A row holds the events numbered `last_number - event_count + 1` to `last_number`.

use jishi_kernel::{Error, Result, Timestamp};

use super::event::NewEvent;
use super::stored_event::{EventLine, split_lines};
use crate::Ids;
use crate::db::{Columns, Database, Sql, Table, Transaction};

/// A transaction with more events than fit in one row gets several rows. A reader of one event loads its whole row.
const MAX_EVENTS_PER_ROW: i64 = 1024;
const FULL_ROW_BYTES: usize = 256 << 10;

#[derive(Table)]
#[table("platform_outbox")]
struct NewRow {
    id: i64,
    event_count: i64,
    event_lines: String,
    invalidations: Option<String>,
    created_at: Timestamp,
}

impl NewRow {
    fn is_full(&self) -> bool {
        self.event_count == MAX_EVENTS_PER_ROW || self.event_lines.len() >= FULL_ROW_BYTES
    }
}

#[derive(Columns)]
struct NumberedRow {
    last_number: i64,
    event_count: i64,
    event_lines: String,
}

impl NumberedRow {
    /// Each with its event's number.
    fn lines(&self) -> Result<impl Iterator<Item = (i64, &str)>> {
        let lines = split_lines(&self.event_lines);
        if lines.len() as i64 != self.event_count {
            return Err(self.damaged());
        }
        let first_number = self.last_number - self.event_count + 1;
        Ok((first_number..).zip(lines))
    }

    fn damaged(&self) -> Error {
        Error::Internal(format!("the outbox row of event {} is damaged", self.last_number))
    }
}

/// Call it last before the commit, when the transaction has all its locks. Returns the id of the first row, if
/// there are events.
pub(crate) async fn insert(
    transaction: &mut Transaction,
    ids: &Ids,
    events: &[NewEvent],
    mut invalidations: Option<String>,
    now: Timestamp,
) -> Result<Option<i64>> {
    let mut rows: Vec<NewRow> = Vec::new();
    for event in events {
        let line = EventLine::new(ids.next_raw()?, event, now)?;
        let mut row = rows.pop_if(|row| !row.is_full()).unwrap_or_else(|| NewRow {
            id: line.id,
            event_count: 0,
            event_lines: String::new(),
            invalidations: invalidations.take(),
            created_at: now,
        });
        line.append_to(&mut row.event_lines);
        row.event_count += 1;
        rows.push(row);
    }
    for row in &rows {
        transaction.insert_row(row).await?;
    }
    Ok(rows.first().map(|row| row.id))
}

/// The locking read waits for the row's transaction, if that is still open.
pub(crate) async fn was_committed(db: &Database, row_id: i64) -> Result<bool> {
    let find = Sql::new("SELECT id FROM platform_outbox").and_eq(NewRow::ID, row_id).for_update();
    Ok(db.begin().await?.one::<i64>(find).await?.is_some())
}

/// Converts the first `limit` numbered events that follow the one with the number `after`. It keeps those for
/// which `convert` gives something.
pub(super) async fn read<T>(
    db: &Database,
    after: i64,
    limit: i64,
    mut convert: impl FnMut(i64, &EventLine<'_>) -> Option<T>,
) -> Result<Vec<T>> {
    let Some(through) = last_number_of_page(db, after, limit).await? else { return Ok(Vec::new()) };
    let select = NumberedRow::select_from(NewRow::TABLE)
        .and_compare(NumberedRow::LAST_NUMBER, ">", after)
        .and_compare(NumberedRow::LAST_NUMBER, "<=", through)
        .push(" ORDER BY last_number");
    let mut converted = Vec::new();
    let mut room = limit as usize;
    for row in db.all::<NumberedRow>(select).await? {
        for (number, line) in row.lines()?.filter(|(number, _)| *number > after).take(room) {
            let line = EventLine::parse(line).ok_or_else(|| row.damaged())?;
            converted.extend(convert(number, &line));
            room -= 1;
        }
    }
    Ok(converted)
}

/// The `last_number` of the row in which the page ends. This query is separate, because loading `limit` whole rows
/// could load a thousand times too many events.
async fn last_number_of_page(db: &Database, after: i64, limit: i64) -> Result<Option<i64>> {
    let select = Sql::new(
        "SELECT last_number, event_count FROM platform_outbox WHERE last_number > ? ORDER BY last_number LIMIT ?",
    );
    let rows: Vec<(i64, i64)> = db.all(select.bind(after).bind(limit)).await?;
    let Some((last_number, event_count)) = rows.first() else { return Ok(None) };
    // The events just after `after` may have been pruned.
    let page_end = after.max(last_number - event_count) + limit;
    let last_row = rows.iter().find(|(last_number, _)| *last_number >= page_end).or(rows.last());
    Ok(last_row.map(|(last_number, _)| *last_number))
}

/// The id and the encoded invalidations of each row that ends with an event numbered `after + 1` to `through`.
pub(crate) async fn invalidations(db: &Database, after: i64, through: i64) -> Result<Vec<(i64, String)>> {
    let select = Sql::new(
        "SELECT id, invalidations FROM platform_outbox \
         WHERE last_number > ? AND last_number <= ? AND invalidations IS NOT NULL",
    );
    db.all(select.bind(after).bind(through)).await
}
