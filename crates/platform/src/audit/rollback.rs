//! A thing's history is its audit records. A rollback undoes them, newest first, as a new version.

use std::collections::BTreeMap;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, within};
use jishi_kernel::page::{PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Error, Result};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::db::Database;

#[derive(Deserialize, ToSchema)]
pub struct Rollback {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    /// The version that is to hold again.
    #[serde(default)]
    #[schema(value_type = i64, required, minimum = 1)]
    version: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl Rollback {
    /// The reason and the version.
    pub fn check(self) -> Result<(String, i64)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.reason(self.reason);
        let version = problems.required_with("version", self.version, within(1..=i64::MAX));
        problems.finish_with(|| reason.zip(version))
    }
}

/// What the changes after `version`, up to `newest`, replaced. Newest first.
pub async fn replaced_since(db: &Database, target: &str, version: i64, newest: i64) -> Result<Vec<Value>> {
    if version > newest {
        return Err(Error::invalid(
            "version",
            Invalid::new("out_of_range", "must be a version that it has had"),
        ));
    }
    // By version, since ids from different instances need not be in that order.
    let (mut befores, mut cursor) = (BTreeMap::new(), None);
    loop {
        let page = super::find(db, None, Some(target), &PageRequest::after(cursor, STAFF_MAX_LIMIT)).await?;
        let records =
            page.items.into_iter().filter_map(|record| Some((record.audit.version?, record.audit.before)));
        befores.extend(records.filter(|(made, _)| *made > version && *made <= newest));
        if befores.len() as i64 >= newest - version {
            return Ok(befores.into_values().rev().collect());
        }
        let pruned =
            Error::conflict("history_pruned", "the audit records since that version are no longer kept");
        cursor = Some(page.next_cursor.ok_or(pruned)?);
    }
}
