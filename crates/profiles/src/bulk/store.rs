use jishi_kernel::page::PageRequest;
use jishi_kernel::{BulkEditId, Id, MemberId, Result, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use serde_json::json;

use super::model::{BulkEdit, BulkOutcome, BulkResult, BulkStatus};

const SELECT: &str = "SELECT id, actor, source_address, reason, changes_json, filter_json, cursor_json, status, total, \
                      detail, changed, unchanged, failed, created_at, updated_at FROM profiles_bulk_edit";

pub fn select(id: BulkEditId) -> Sql {
    Sql::new(SELECT).push(" WHERE id = ?").bind(id.get())
}

pub fn select_page(page: &PageRequest) -> Sql {
    Sql::new(SELECT)
        .push(" WHERE id < ? ORDER BY id DESC LIMIT ?")
        .bind(page.last.unwrap_or(i64::MAX))
        .bind(page.rows_to_fetch())
}

/// The oldest that is not done, so that edits of one member apply in the order that they were given.
pub fn select_next() -> Sql {
    Sql::new(SELECT).push(" WHERE status <= ? ORDER BY id LIMIT 1").bind(BulkStatus::Running as i64)
}

pub fn select_ended_before(time: Timestamp) -> Sql {
    Sql::new(SELECT)
        .push(" WHERE status > ? AND updated_at < ? LIMIT 1")
        .bind(BulkStatus::Running as i64)
        .bind(time)
}

impl FromRow for BulkEdit {
    fn from_row(row: &Row) -> Result<Self> {
        use BulkStatus::{Cancelled, Finished, Running, Selecting};
        Ok(Self {
            id: row.id("id")?,
            status: row
                .variant("status", &[Selecting, Running, Finished, Cancelled], |status| status as i64)?,
            detail: row.optional("detail")?,
            actor: row.get("actor")?,
            reason: row.get("reason")?,
            changes: row.json("changes_json")?,
            filter: row.json("filter_json")?,
            total: row.get("total")?,
            changed: row.get("changed")?,
            unchanged: row.get("unchanged")?,
            failed: row.get("failed")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
            source_address: row.optional("source_address")?,
            cursor: row.json("cursor_json")?,
        })
    }
}

pub async fn insert(transaction: &mut Transaction, edit: &BulkEdit) -> Result<()> {
    let sql = Sql::new(
        "INSERT INTO profiles_bulk_edit (id, actor, source_address, reason, changes_json, filter_json, status, total, \
         created_at, updated_at, cursor_json, changed, unchanged, failed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'null', 0, 0, 0)",
    );
    let sql = sql
        .bind(edit.id.get())
        .bind(edit.actor.as_str())
        .bind(edit.source_address.as_deref())
        .bind(edit.reason.as_str());
    let sql = sql
        .bind(json!(edit.changes).to_string())
        .bind(json!(edit.filter).to_string())
        .bind(edit.status as i64);
    transaction.execute(sql.bind(edit.total).bind(edit.created_at).bind(edit.updated_at)).await.map(drop)
}

pub async fn save_progress(transaction: &mut Transaction, edit: &BulkEdit) -> Result<()> {
    let sql = Sql::new(
        "UPDATE profiles_bulk_edit SET status = ?, cursor_json = ?, total = ?, changed = ?, unchanged = ?, failed = ?, \
         detail = ?, updated_at = ? WHERE id = ?",
    );
    let sql = sql.bind(edit.status as i64).bind(edit.cursor.to_string()).bind(edit.total).bind(edit.changed);
    transaction
        .execute(
            sql.bind(edit.unchanged)
                .bind(edit.failed)
                .bind(edit.detail.as_deref())
                .bind(edit.updated_at)
                .bind(edit.id.get()),
        )
        .await
        .map(drop)
}

/// By member id.
pub fn select_results(id: BulkEditId, outcome: Option<BulkOutcome>, after: i64, limit: i64) -> Sql {
    let sql = Sql::new("SELECT member_id, outcome, detail FROM profiles_bulk_result WHERE bulk_edit_id = ?")
        .bind(id.get());
    let sql = outcome.into_iter().fold(sql, |sql, outcome| sql.push(" AND outcome = ?").bind(outcome as i64));
    sql.push(" AND member_id > ? ORDER BY member_id LIMIT ?").bind(after).bind(limit)
}

impl FromRow for BulkResult {
    fn from_row(row: &Row) -> Result<Self> {
        use BulkOutcome::{Changed, Failed, Pending, Unchanged};
        let outcome =
            row.variant("outcome", &[Pending, Changed, Unchanged, Failed], |outcome| outcome as i64)?;
        Ok(Self { member_id: row.id("member_id")?, outcome, detail: row.optional("detail")? })
    }
}

pub fn select_among(id: BulkEditId, members: &[MemberId]) -> Sql {
    let sql = Sql::new("SELECT member_id FROM profiles_bulk_result WHERE bulk_edit_id = ? AND member_id IN");
    sql.bind(id.get()).push_list(members.iter().map(|id| id.get()))
}

pub async fn add_members(transaction: &mut Transaction, edit: &BulkEdit, members: &[MemberId]) -> Result<()> {
    let (pending, now) = (BulkOutcome::Pending as i64, edit.updated_at);
    let rows = members
        .iter()
        .map(|id| [edit.id.get().into(), id.get().into(), pending.into(), now.into(), now.into()]);
    transaction
        .insert(
            "profiles_bulk_result (bulk_edit_id, member_id, outcome, created_at, updated_at)",
            rows.collect(),
        )
        .await
}

pub async fn save_results(
    transaction: &mut Transaction,
    edit: &BulkEdit,
    mut results: Vec<BulkResult>,
) -> Result<()> {
    results.sort_by_key(|result| result.outcome as i64);
    for alike in results.chunk_by(|a, b| a.outcome == b.outcome && a.detail == b.detail) {
        let sql = Sql::new(
            "UPDATE profiles_bulk_result SET outcome = ?, detail = ?, updated_at = ? WHERE bulk_edit_id = ? AND member_id IN",
        );
        let sql = sql
            .bind(alike[0].outcome as i64)
            .bind(alike[0].detail.as_deref())
            .bind(edit.updated_at)
            .bind(edit.id.get());
        transaction.execute(sql.push_list(alike.iter().map(|result| result.member_id.get()))).await?;
    }
    Ok(())
}

/// Without a last member, the bulk edit itself.
pub fn delete_through(id: BulkEditId, last: Option<MemberId>) -> Sql {
    match last {
        Some(last) => Sql::new("DELETE FROM profiles_bulk_result WHERE bulk_edit_id = ? AND member_id <= ?")
            .bind(id.get())
            .bind(last.get()),
        None => Sql::new("DELETE FROM profiles_bulk_edit WHERE id = ?").bind(id.get()),
    }
}

/// A bulk edit of one member is about that member, and goes with their erasure.
pub fn scrub(member_id: MemberId) -> Sql {
    Sql::new(
        "UPDATE profiles_bulk_edit SET reason = '', changes_json = '{}', filter_json = 'null', cursor_json = 'null' \
         WHERE total = 1 AND status <> ? AND EXISTS \
         (SELECT 1 FROM profiles_bulk_result WHERE bulk_edit_id = profiles_bulk_edit.id AND member_id = ?)",
    )
    .bind(BulkStatus::Selecting as i64)
    .bind(member_id.get())
}
