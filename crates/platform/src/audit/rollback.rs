//! An entity's history is its audit records. A rollback undoes them, newest first, as a new version.

use std::collections::BTreeMap;

use jishi_kernel::input::{Int, Problems, ReasonText, Request, Required, Unknown};
use jishi_kernel::page::{PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Error, Result, boxed};
use serde_json::Value;

use super::store::find;
use crate::db::Database;
use crate::errors;

#[derive(Request)]
pub struct Rollback {
    /// Why; kept in the audit record.
    reason: Required<ReasonText>,
    /// The version that is to hold again.
    version: Required<Int<1, { i64::MAX }>>,
    unknown: Unknown,
}

impl Rollback {
    /// The reason and the version.
    pub fn check(self) -> Result<(String, i64)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.required("reason", self.reason);
        let version = problems.required("version", self.version);
        problems.finish_with(|| reason.zip(version))
    }
}

/// The old values that the changes after `version` replaced, up to `newest`. Newest first.
#[boxed]
pub async fn replaced_since(db: &Database, target: &str, version: i64, newest: i64) -> Result<Vec<Value>> {
    if version > newest {
        return Err(Error::invalid("version", errors::unknown_version(newest)));
    }
    // By version, since ids from different instances need not be in that order.
    let mut old_values = BTreeMap::new();
    let mut cursor = None;
    loop {
        let page = find(db, None, Some(target), &PageRequest::after(cursor, STAFF_MAX_LIMIT)).await?;
        let records =
            page.items.into_iter().filter_map(|record| Some((record.audit.version?, record.audit.before)));
        old_values.extend(records.filter(|(made, _)| *made > version && *made <= newest));
        if old_values.len() as i64 >= newest - version {
            return Ok(old_values.into_values().rev().collect());
        }
        cursor = Some(page.next_cursor.ok_or_else(errors::history_pruned)?);
    }
}
