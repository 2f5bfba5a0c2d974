//! The tables of bulk edits and of their results.

use jishi_kernel::page::PageRequest;
use jishi_kernel::{BulkEditId, MemberId, Result, Timestamp};
use jishi_platform::db::{Columns, Sql, Table, Transaction};

use super::model::{BulkEdit, BulkOutcome, BulkResult, BulkStatus};

#[derive(Table)]
#[table("profiles_bulk_result")]
struct BulkResultRow {
    #[column(key)]
    bulk_edit_id: BulkEditId,
    #[column(key)]
    member_id: MemberId,
    outcome: BulkOutcome,
    detail: Option<String>,
    detail_zh: Option<String>,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub fn select(id: BulkEditId) -> Sql {
    BulkEdit::select().and_eq(BulkEdit::ID, id)
}

pub fn select_page(page: &PageRequest) -> Sql {
    BulkEdit::select()
        .and("id < ? ORDER BY id DESC LIMIT ?")
        .bind(page.last.unwrap_or(i64::MAX))
        .bind(page.rows_to_fetch())
}

/// The oldest that is not done, so that edits of one member apply in the order that they were given.
pub fn select_next() -> Sql {
    BulkEdit::select().and_compare(BulkEdit::STATUS, "<=", BulkStatus::Running).push(" ORDER BY id LIMIT 1")
}

pub fn select_ended_before(time: Timestamp) -> Sql {
    BulkEdit::select()
        .and_compare(BulkEdit::STATUS, ">", BulkStatus::Running)
        .and_compare(BulkEdit::UPDATED_AT, "<", time)
        .push(" LIMIT 1")
}

/// Leaves out the request's own columns, which can be large and never change.
pub async fn save_progress(transaction: &mut Transaction, edit: &BulkEdit) -> Result<()> {
    let sql = BulkEdit::update()
        .set(BulkEdit::STATUS, edit.status)
        .push(", cursor_json = ?")
        .bind(edit.cursor.to_string())
        .set(BulkEdit::TOTAL, edit.total)
        .set(BulkEdit::CHANGED, edit.changed)
        .set(BulkEdit::UNCHANGED, edit.unchanged)
        .set(BulkEdit::FAILED, edit.failed)
        .set(BulkEdit::DETAIL, edit.detail.clone())
        .set(BulkEdit::DETAIL_ZH, edit.detail_zh.clone())
        .set(BulkEdit::UPDATED_AT, edit.updated_at)
        .and_eq(BulkEdit::ID, edit.id);
    transaction.execute(sql).await.map(drop)
}

/// In the order of the members' ids.
pub fn select_results(id: BulkEditId, outcome: Option<BulkOutcome>, after: i64, limit: i64) -> Sql {
    BulkResult::select_from(BulkResultRow::TABLE)
        .and_eq(BulkResultRow::BULK_EDIT_ID, id)
        .and_eq_if_some(BulkResultRow::OUTCOME, outcome)
        .and("member_id > ? ORDER BY member_id LIMIT ?")
        .bind(after)
        .bind(limit)
}

/// Those of `members` that the bulk edit has already.
pub fn select_among(id: BulkEditId, members: &[MemberId]) -> Sql {
    Sql::new("SELECT member_id FROM profiles_bulk_result")
        .and_eq(BulkResultRow::BULK_EDIT_ID, id)
        .and_in(BulkResultRow::MEMBER_ID, members)
}

pub async fn add_members(transaction: &mut Transaction, edit: &BulkEdit, members: &[MemberId]) -> Result<()> {
    let pending = |&member_id| BulkResultRow {
        bulk_edit_id: edit.id,
        member_id,
        outcome: BulkOutcome::Pending,
        detail: None,
        detail_zh: None,
        created_at: edit.updated_at,
        updated_at: edit.updated_at,
    };
    let rows = Vec::from_iter(members.iter().map(pending));
    transaction.insert_rows::<BulkResultRow>(&rows).await
}

/// Sends one statement for each run of equal results.
pub async fn save_results(
    transaction: &mut Transaction,
    edit: &BulkEdit,
    mut results: Vec<BulkResult>,
) -> Result<()> {
    results.sort_by_key(|result| result.outcome as i64);
    for alike in results.chunk_by(|a, b| a.outcome == b.outcome && a.detail == b.detail) {
        let members = Vec::from_iter(alike.iter().map(|result| result.member_id));
        let sql = BulkResultRow::update()
            .set(BulkResultRow::OUTCOME, alike[0].outcome)
            .set(BulkResultRow::DETAIL, alike[0].detail.clone())
            .set(BulkResultRow::DETAIL_ZH, alike[0].detail_zh.clone())
            .set(BulkResultRow::UPDATED_AT, edit.updated_at)
            .and_eq(BulkResultRow::BULK_EDIT_ID, edit.id)
            .and_in(BulkResultRow::MEMBER_ID, &members);
        transaction.execute(sql).await?;
    }
    Ok(())
}

pub fn delete_results_through(id: BulkEditId, last: MemberId) -> Sql {
    BulkResultRow::delete().and_eq(BulkResultRow::BULK_EDIT_ID, id).and_compare(
        BulkResultRow::MEMBER_ID,
        "<=",
        last,
    )
}

pub fn delete(id: BulkEditId) -> Sql {
    BulkEdit::delete().and_eq(BulkEdit::ID, id)
}

/// A bulk edit of one member is about that member, and goes with their erasure.
pub fn scrub(member_id: MemberId) -> Sql {
    Sql::new(
        "UPDATE profiles_bulk_edit SET reason = '', changes_json = '{}', filter_json = 'null', cursor_json = 'null' \
         WHERE total = 1 AND status <> ? AND EXISTS \
         (SELECT 1 FROM profiles_bulk_result WHERE bulk_edit_id = profiles_bulk_edit.id AND member_id = ?)",
    )
    .bind(BulkStatus::Selecting)
    .bind(member_id)
}
