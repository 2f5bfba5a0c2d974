//! The tags in use, so that operators can review which of them members see.

use std::collections::BTreeMap;

use jishi_kernel::page::{Cursor, Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Caller, Error, Permission, Result, boxed};
use jishi_platform::db::Sql;
use serde::Serialize;
use utoipa::ToSchema;

use crate::Profiles;
use crate::tags::Tag;

const ROWS_PER_QUERY: i64 = 5_000;
/// The index holds only hashes of tags, so a page reads the members. This bounds its cost.
const QUERIES_PER_PAGE: usize = 100;

#[derive(Default, Serialize, ToSchema)]
pub struct TagCount {
    pub name: String,
    /// How many members have it and can read it.
    pub shown_count: i64,
    /// How many members have it as an internal tag.
    pub internal_count: i64,
}

#[boxed]
impl Profiles {
    /// By name, for one range of members after another. The cursor holds the range's start and the last name.
    pub async fn count_tags(&self, caller: &Caller, query: PageQuery) -> Result<Page<TagCount>> {
        caller.require(Permission::ReadMembers)?;
        let page = query.check(STAFF_MAX_LIMIT)?;
        let now = self.platform.clock.now();
        let range_start = page.last.unwrap_or(0);
        let mut next_member = Some(range_start);
        let mut counts: BTreeMap<String, TagCount> = BTreeMap::new();
        for _ in 0..QUERIES_PER_PAGE {
            let Some(after) = next_member else { break };
            let sql = Sql::new(
                "SELECT member_id, tags_json FROM profiles_extension WHERE member_id > ? ORDER BY member_id LIMIT ?",
            );
            let rows: Vec<(i64, String)> = self.platform.db.all(sql.bind(after).bind(ROWS_PER_QUERY)).await?;
            next_member = rows.last().map(|(id, _)| *id).filter(|_| rows.len() as i64 == ROWS_PER_QUERY);
            for (_, json) in rows {
                let tags: Vec<Tag> = serde_json::from_str(&json).map_err(Error::internal)?;
                for tag in tags.into_iter().filter(|tag| tag.is_active_at(now) && tag.name > page.last_key) {
                    let count = counts.entry(tag.name).or_default();
                    count.shown_count += i64::from(tag.is_shown);
                    count.internal_count += i64::from(!tag.is_shown);
                    if counts.len() as i64 > page.rows_to_fetch() {
                        counts.pop_last();
                    }
                }
            }
        }
        let items = counts.into_iter().map(|(name, count)| TagCount { name, ..count }).collect();
        let mut found = page.page(items, |count| Cursor { id: range_start, key: count.name.clone() });
        found.next_cursor = found.next_cursor.or(next_member.map(Cursor::from));
        Ok(found)
    }
}
