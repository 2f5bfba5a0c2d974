use jishi_kernel::page::PageRequest;
use jishi_kernel::{Error, Id, Result, Timestamp};
use jishi_platform::db::{FromRow, Row, Sql};
use serde_json::json;

use super::{Import, ImportId, KEPT_FOR, Report};

const SELECT: &str = "SELECT id, report_json, created_at, updated_at FROM app_import WHERE ";

pub fn select(id: ImportId) -> Sql {
    Sql::new(SELECT).push("id = ?").bind(id.get())
}

pub fn select_page(page: &PageRequest) -> Sql {
    Sql::new(SELECT)
        .push("id < ? ORDER BY id DESC LIMIT ?")
        .bind(page.last.unwrap_or(i64::MAX))
        .bind(page.rows_to_fetch())
}

pub fn insert(id: ImportId, report: &Report, now: Timestamp) -> Sql {
    let sql = Sql::new(
        "INSERT INTO app_import (id, report_json, expires_at, created_at, updated_at) VALUES (?, ?, ?, ?, ?)",
    );
    sql.bind(id.get()).bind(json!(report).to_string()).bind(now + KEPT_FOR).bind(now).bind(now)
}

pub fn update(id: ImportId, report: &Report, now: Timestamp) -> Sql {
    let sql = Sql::new("UPDATE app_import SET report_json = ?, updated_at = ? WHERE id = ?");
    sql.bind(json!(report).to_string()).bind(now).bind(id.get())
}

pub fn select_part(id: ImportId, number: i64) -> Sql {
    Sql::new("SELECT content FROM app_import_refusal WHERE import_id = ? AND part_number = ?")
        .bind(id.get())
        .bind(number)
}

pub fn insert_part(id: ImportId, number: i64, content: Vec<u8>, now: Timestamp) -> Sql {
    let sql = Sql::new(
        "REPLACE INTO app_import_refusal (import_id, part_number, content, expires_at, created_at) VALUES (?, ?, ?, ?, ?)",
    );
    sql.bind(id.get()).bind(number).bind(content).bind(now + KEPT_FOR).bind(now)
}

impl FromRow for Import {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            report: serde_json::from_value(row.json("report_json")?).map_err(Error::internal)?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}
