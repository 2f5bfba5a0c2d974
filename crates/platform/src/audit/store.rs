//! Writes, reads and prunes audit records.

use std::time::Duration;

use jishi_kernel::page::{Page, PageRequest};
use jishi_kernel::{AuditId, Caller, Id, MemberId, Result, Timestamp, boxed};

use super::model::{Audit, AuditRecord};
use crate::Platform;
use crate::db::{Database, Sql, Table, Transaction};
use crate::jobs::Job;

pub(crate) async fn insert(
    transaction: &mut Transaction,
    platform: &Platform,
    audits: Vec<Audit>,
) -> Result<()> {
    if audits.is_empty() {
        return Ok(());
    }
    let created_at = platform.clock.now();
    let mut records = Vec::with_capacity(audits.len());
    for audit in audits {
        records.push(AuditRecord { id: platform.ids.next()?, audit, created_at });
    }
    transaction.insert_rows::<AuditRecord>(&records).await
}

/// Newest first.
#[boxed]
pub async fn find(
    db: &Database,
    member_id: Option<MemberId>,
    target: Option<&str>,
    page: &PageRequest,
) -> Result<Page<AuditRecord>> {
    let select = AuditRecord::select()
        .and_compare(AuditRecord::ID, "<", AuditId::new(page.last.unwrap_or(i64::MAX)))
        .and_eq_if_some(Audit::MEMBER_ID, member_id)
        .and_eq_if_some(Audit::TARGET, target)
        .push(" ORDER BY id DESC LIMIT ?")
        .bind(page.rows_to_fetch());
    Ok(page.page(db.all(select).await?, |record: &AuditRecord| record.id.get()))
}

/// Keeps of a member's records only who did what and when. The reason is removed too, since it may quote the member.
#[boxed]
pub async fn scrub(transaction: &mut Transaction, member_id: MemberId) -> Result<()> {
    let update = Sql::new(
        "UPDATE platform_audit SET before_json = 'null', after_json = 'null', reason = NULL, \
         source_address = CASE WHEN actor = ? THEN NULL ELSE source_address END WHERE member_id = ?",
    );
    transaction.execute(update.bind(Caller::Member(member_id).to_string()).bind(member_id)).await.map(drop)
}

pub(crate) fn pruning(retention: Duration) -> Job {
    Job::new("platform.prune_audit", Duration::from_secs(3600), move |platform| async move {
        loop {
            // A record that is dated in the future is as old as the next one that is not, and is deleted with it.
            let oldest = Sql::new(
                "SELECT id, created_at FROM platform_audit WHERE id > 0 AND created_at <= ? ORDER BY id LIMIT 1000",
            );
            let oldest: Vec<(AuditId, Timestamp)> =
                platform.db.all(oldest.bind(platform.clock.horizon())).await?;
            let now = platform.clock.steady_now();
            let expired = oldest.iter().take_while(|(_, created_at)| *created_at + retention < now);
            let Some((last, _)) = expired.last() else { return Ok(()) };
            platform.db.execute(AuditRecord::delete().and_compare(AuditRecord::ID, "<=", *last)).await?;
        }
    })
}
