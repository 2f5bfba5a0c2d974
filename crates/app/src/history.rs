//! A member's audit records, as their download shows them.

use std::sync::Arc;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{Caller, MemberId, Result, Timestamp};
use jishi_platform::audit::{self, AuditRecord};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use crate::App;

/// An audit record can hold a profile's 64 KB twice.
pub const RECORDS_PER_PAGE: i64 = 16;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
pub struct HistoryItem {
    action: String,
    is_own: bool,
    #[schema(value_type = Option<Object>, required)]
    before: Value,
    #[schema(value_type = Option<Object>, required)]
    after: Value,
    source_address: Option<String>,
    created_at: Timestamp,
}

pub async fn history_of(app: Arc<App>, id: MemberId, page: PageRequest) -> Result<Page<HistoryItem>> {
    let profile = app.profiles.require(id).await?;
    let own_name = Caller::Member(id).to_string();
    let item = |AuditRecord { audit, created_at, .. }| {
        let audit = profile.without_internal_tags(audit)?;
        let is_own = audit.actor == own_name;
        let source_address = audit.source_address.filter(|_| is_own);
        Some(HistoryItem {
            action: audit.action,
            is_own,
            before: audit.before,
            after: audit.after,
            source_address,
            created_at,
        })
    };
    let records = audit::find(&app.platform.db, Some(id), None, &page).await?;
    Ok(Page { items: records.items.into_iter().filter_map(item).collect(), next_cursor: records.next_cursor })
}
