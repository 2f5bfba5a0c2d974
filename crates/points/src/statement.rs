//! A member's statement, newest first. The crate `app` checks whether the caller may read it.

use std::cmp::Reverse;

use jishi_kernel::input::{Field, Invalid, Problems, Request, one_of};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Error, MemberId, Result, Timestamp, boxed};
use jishi_platform::db::{Columns, Sql, Table};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::Points;
use crate::entry::{Entry, Kind, Status};
use crate::month::{Month, MonthText};

/// A member's first entries lie together and are quick to filter, so SQLite's index by kind leaves them out. For most
/// members that saves a page in each write. To SQLite the hints are comments.
const FIRST_ENTRIES: &str = " /*! FORCE INDEX (PRIMARY) */ WHERE entry_number <= 1000";
/// The `+ 0` keeps SQLite from reading them all by the primary key. Its index has the same condition.
const LATER_ENTRIES: &str = " /*! FORCE INDEX (idx_kind) */ WHERE entry_number + 0 > 1000";

#[derive(Debug, Request)]
#[request(query)]
pub struct EntryQuery {
    /// Only these
    kind: Field<Kind>,
    /// Only those of this local month, such as `2027-01`
    month: Field<MonthText>,
    /// `settled`, which is the default, or `rejected`
    status: Field<StoredStatus>,
    #[request(flatten)]
    page: PageQuery,
}

const STORED_STATUSES: [Status; 2] = [Status::Settled, Status::Rejected];

jishi_kernel::field_type! {
    /// A queued entry is not in the database, so a statement cannot list it.
    struct StoredStatus: Status,
    read = read_stored_status,
    check = Ok,
    schema = json!({"type": "string", "enum": STORED_STATUSES}),
}

fn read_stored_status(json: Value) -> Result<Status, Invalid> {
    one_of(json, &STORED_STATUSES)
}

struct Filter {
    kind: Option<Kind>,
    month: Option<Month>,
    status: Status,
}

#[boxed]
impl Points {
    pub async fn statement(&self, member_id: MemberId, query: EntryQuery) -> Result<Page<Entry>> {
        let mut problems = Problems::default();
        let filter = Filter {
            status: problems.optional("status", query.status).unwrap_or(Status::Settled),
            kind: problems.optional("kind", query.kind),
            month: problems.optional("month", query.month),
        };
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        problems.finish()?;
        let entries = match filter {
            Filter { kind: None, month: None, status } => {
                self.platform.db.all(select_newest(member_id, Some(status), &page)).await?
            }
            _ => self.filtered_entries(member_id, filter, &page).await?,
        };
        Ok(page.page(entries, |entry: &Entry| entry.number))
    }

    /// For the member's download of their data.
    pub async fn entries_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<Entry>> {
        let entries = self.platform.db.all(select_newest(member_id, None, &page)).await?;
        Ok(page.page(entries, |entry: &Entry| entry.number))
    }

    /// Merges a page of the first entries, and one of each kind of the later ones. So one index serves both filters.
    async fn filtered_entries(
        &self,
        member_id: MemberId,
        filter: Filter,
        page: &PageRequest,
    ) -> Result<Vec<Entry>> {
        let last = match page.last {
            Some(number) => Some((self.time_of_entry(member_id, number).await?, number)),
            None => None,
        };
        let page_of = |part: &'static str, kind: Option<Kind>| {
            let mut select = Entry::select()
                .push(part)
                .and_eq(Entry::MEMBER_ID, member_id)
                .and_eq_if_some(Entry::KIND, kind)
                .push(status_condition(Some(filter.status)));
            if let Some(month) = filter.month {
                select = select.and_compare(Entry::CREATED_AT, ">=", month.starts_at(&self.zone));
            }
            // One upper bound, since SQLite seeks by only one of two.
            let month_end = filter.month.map(|month| month.ends_at(&self.zone));
            select = match last.filter(|(time, _)| month_end.is_none_or(|end| *time < end)) {
                Some((time, number)) => select
                    .and_compare(Entry::CREATED_AT, "<=", time)
                    .and("(created_at < ? OR entry_number < ?)")
                    .bind(time)
                    .bind(number),
                None => select.and_compare_if_some(Entry::CREATED_AT, "<", month_end),
            };
            let select = select
                .push(" ORDER BY created_at DESC, entry_number DESC LIMIT ?")
                .bind(page.rows_to_fetch());
            Entry::select_from("(").append(select).push(") AS part")
        };
        let mut union = page_of(FIRST_ENTRIES, filter.kind);
        for kind in Kind::VARIANTS.iter().filter(|kind| filter.kind.is_none_or(|only| only == **kind)) {
            union = union.push(" UNION ALL ").append(page_of(LATER_ENTRIES, Some(*kind)));
        }
        let mut entries: Vec<Entry> = self.platform.db.all(union).await?;
        entries.sort_unstable_by_key(|entry| Reverse((entry.created_at, entry.number)));
        Ok(entries)
    }

    async fn time_of_entry(&self, member_id: MemberId, number: i64) -> Result<Timestamp> {
        let select = Sql::new("SELECT created_at FROM points_entry")
            .and_eq(Entry::MEMBER_ID, member_id)
            .and_eq(Entry::NUMBER, number);
        let time = self.platform.db.one(select).await?;
        time.ok_or_else(|| Error::invalid("cursor", jishi_kernel::errors::not_a_cursor()))
    }
}

/// Without a `status`, the rejected too.
fn status_condition(status: Option<Status>) -> &'static str {
    match status {
        None => "",
        Some(Status::Rejected) => " AND rejection IS NOT NULL",
        Some(_) => " AND rejection IS NULL",
    }
}

fn select_newest(member_id: MemberId, status: Option<Status>, page: &PageRequest) -> Sql {
    Entry::select()
        .and_eq(Entry::MEMBER_ID, member_id)
        .and_compare(Entry::NUMBER, "<", page.last.unwrap_or(i64::MAX))
        .push(status_condition(status))
        .push(" ORDER BY entry_number DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}
