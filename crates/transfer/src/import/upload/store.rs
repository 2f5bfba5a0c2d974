use std::time::Duration;

use jishi_kernel::page::PageRequest;
use jishi_kernel::{Id, ImportId, Timestamp};
use jishi_platform::db::{Sql, Table, Value};

use super::model::{Import, Report};

/// Short, since the refused rows hold members' details, which an erasure does not reach.
pub const RETENTION: Duration = Duration::from_secs(24 * 3600);

/// A part of the file of refused rows.
#[derive(Table)]
#[table("app_import_refusal")]
pub struct RefusalsPart {
    #[column(key)]
    pub import_id: ImportId,
    #[column(key)]
    pub part_number: i64,
    pub content: Vec<u8>,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
}

pub fn select(id: ImportId) -> Sql {
    Import::select().and_eq(Import::ID, id)
}

pub fn select_page(page: &PageRequest) -> Sql {
    Import::select()
        .and_compare(Import::ID, "<", ImportId::new(page.last.unwrap_or(i64::MAX)))
        .push(" ORDER BY id DESC LIMIT ?")
        .bind(page.rows_to_fetch())
}

pub fn update(id: ImportId, report: &Report, now: Timestamp) -> Sql {
    Import::update()
        .push(" SET report_json = ?")
        .bind(Value::json(Some(report)))
        .set(Import::UPDATED_AT, now)
        .and_eq(Import::ID, id)
}

pub fn select_part(id: ImportId, number: i64) -> Sql {
    RefusalsPart::select().and_eq(RefusalsPart::IMPORT_ID, id).and_eq(RefusalsPart::PART_NUMBER, number)
}
