//! Who changed what, and why. A record is written in the transaction of its change.

mod rollback;

use std::time::Duration;

use jishi_kernel::input::{Field, Line, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, PageRequest, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Id, MemberId, Permission, Result, Timestamp};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};
use utoipa::ToSchema;

pub use self::rollback::{Rollback, replaced_since};
use crate::Platform;
use crate::db::{Database, FromRow, Row, Sql, Transaction};
use crate::jobs::Job;

// SHIM
pub use jishi_kernel::AuditId;

#[derive(Debug, Serialize, ToSchema)]
pub struct Audit {
    /// Who: `member:ID`, `operator:ID`, `service:KEY_ID`, `admin_token`, `command_line` or `system`.
    pub actor: String,
    #[schema(example = "profile.changed")]
    pub action: String,
    #[schema(example = "members/100001")]
    pub target: String,
    /// The version of a profile, section, post or comment that the change made.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i64>,
    /// The member concerned, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member_id: Option<MemberId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The fields that changed, as they were. Null for a creation, and once the member is erased.
    #[schema(value_type = Option<Object>, required)]
    pub before: Json,
    /// The same fields, as they became.
    #[schema(value_type = Option<Object>, required)]
    pub after: Json,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_address: Option<String>,
}

impl Audit {
    pub fn new(actor: &Actor, action: &str, target: String) -> Self {
        Self {
            actor: actor.caller.to_string(),
            action: action.to_owned(),
            target,
            version: None,
            member_id: None,
            reason: None,
            before: Json::Null,
            after: Json::Null,
            source_address: actor.address.map(|address| address.to_canonical().to_string()),
        }
    }
}

/// The members of two objects that differ: as they were, and as they became. What one lacks is null there.
pub fn difference(before: &impl Serialize, after: &impl Serialize) -> (Map<String, Json>, Map<String, Json>) {
    let (before, after) = (json!(before), json!(after));
    let names = [&before, &after].into_iter().filter_map(Json::as_object).flat_map(Map::keys);
    let changed: Vec<_> = names.filter(|name| before[name] != after[name]).collect();
    let part = |whole: &Json| changed.iter().map(|name| (name.to_string(), whole[name].clone())).collect();
    (part(&before), part(&after))
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AuditRecord {
    pub id: AuditId,
    #[serde(flatten)]
    #[schema(inline)]
    pub audit: Audit,
    pub created_at: Timestamp,
}

impl FromRow for AuditRecord {
    fn from_row(row: &Row) -> Result<Self> {
        let audit = Audit {
            actor: row.get("actor")?,
            action: row.get("action_name")?,
            target: row.get("target")?,
            version: row.optional("target_version")?,
            member_id: row.optional("member_id")?.map(MemberId::new),
            reason: row.optional("reason")?,
            before: row.json("before_json")?,
            after: row.json("after_json")?,
            source_address: row.optional("source_address")?,
        };
        Ok(Self { id: row.id("id")?, audit, created_at: row.get("created_at")? })
    }
}

pub(crate) async fn insert(
    transaction: &mut Transaction,
    platform: &Platform,
    audits: Vec<Audit>,
) -> Result<()> {
    let now = platform.clock.now();
    let rows = audits.into_iter().map(|audit| {
        Ok([
            platform.ids.next_raw()?.into(),
            audit.actor.into(),
            audit.action.into(),
            audit.target.into(),
            audit.version.into(),
            audit.member_id.map(Id::get).into(),
            audit.reason.into(),
            audit.before.to_string().into(),
            audit.after.to_string().into(),
            audit.source_address.into(),
            now.into(),
        ])
    });
    let target = "platform_audit (id, actor, action_name, target, target_version, member_id, reason, before_json, \
                  after_json, source_address, created_at)";
    transaction.insert(target, rows.collect::<Result<_>>()?).await
}

#[derive(Debug, Request)]
#[request(query)]
pub struct AuditQuery {
    /// Only the records that concern this member.
    member_id: Field<MemberId>,
    /// Only the history of this, such as `sections/100001`
    target: Field<Line<64>>,
    #[request(flatten)]
    page: PageQuery,
}

/// Newest first.
pub async fn list(platform: &Platform, caller: &Caller, query: AuditQuery) -> Result<Page<AuditRecord>> {
    caller.require(Permission::ReadAudit)?;
    let mut problems = Problems::default();
    let member_id = problems.optional("member_id", query.member_id);
    let target = problems.optional("target", query.target);
    let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
    problems.finish()?;
    find(&platform.db, member_id, target.as_deref(), &page).await
}

/// Newest first.
pub async fn find(
    db: &Database,
    member_id: Option<MemberId>,
    target: Option<&str>,
    page: &PageRequest,
) -> Result<Page<AuditRecord>> {
    let mut sql = Sql::new(
        "SELECT id, actor, action_name, target, target_version, member_id, reason, before_json, after_json, \
         source_address, created_at FROM platform_audit WHERE id < ?",
    )
    .bind(page.last.unwrap_or(i64::MAX));
    if let Some(member_id) = member_id {
        sql = sql.push(" AND member_id = ?").bind(member_id.get());
    }
    if let Some(target) = target {
        sql = sql.push(" AND target = ?").bind(target);
    }
    let records = db.all(sql.push(" ORDER BY id DESC LIMIT ?").bind(page.rows_to_fetch())).await?;
    Ok(page.page(records, |record: &AuditRecord| record.id.get()))
}

/// Leaves of a member's records only who did what and when. A reason goes too, since it may quote them.
pub async fn scrub(transaction: &mut Transaction, member_id: MemberId) -> Result<()> {
    let sql = Sql::new(
        "UPDATE platform_audit SET before_json = 'null', after_json = 'null', reason = NULL, \
         source_address = CASE WHEN actor = ? THEN NULL ELSE source_address END WHERE member_id = ?",
    );
    transaction.execute(sql.bind(Caller::Member(member_id).to_string()).bind(member_id.get())).await.map(drop)
}

pub(crate) fn pruning(retention: Duration) -> Job {
    Job::new("platform.prune_audit", Duration::from_secs(3600), move |platform| async move {
        loop {
            // A record that is dated in the future is as old as the next one that is not, and is deleted with it.
            let oldest = Sql::new(
                "SELECT id, created_at FROM platform_audit WHERE id > 0 AND created_at <= ? ORDER BY id LIMIT 1000",
            );
            let oldest: Vec<(i64, Timestamp)> =
                platform.db.all(oldest.bind(platform.clock.horizon())).await?;
            let now = platform.clock.steady_now();
            let expired = oldest.iter().take_while(|(_, created_at)| *created_at + retention < now);
            let Some((last, _)) = expired.last() else { return Ok(()) };
            platform.db.execute(Sql::new("DELETE FROM platform_audit WHERE id <= ?").bind(*last)).await?;
        }
    })
}
