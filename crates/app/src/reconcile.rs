//! `jishi reconcile`, and the same each night: every domain's checks, and those that span domains.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::{Actor, Caller, Error, Id, MemberId, Permission, Result, text};
use jishi_platform::db::Sql;
use jishi_platform::jobs::{Job, Schedule};
use jishi_platform::reconcile::{Drift, Reconciliation};
use jishi_platform::{Platform, checkpoint};
use jishi_profiles::Profiles;
use jishi_words::Words;
use serde_json::{Value, json};

use crate::{App, Settings};

/// Also the checkpoint that holds its last report.
pub const JOB: &str = "app.reconcile";
const MAX_REPORTED: usize = 50;
const NIGHTLY_HOUR: i8 = 3;
const MEMBERS_PER_READ: i64 = 8192;
/// Whether the profile says that there is a phone, and whether the account has one.
const PHONES: &str = "SELECT p.id, p.has_phone, a.phone IS NOT NULL FROM profiles_profile AS p \
    LEFT JOIN accounts_account AS a ON a.id = p.id";

async fn check_all(platform: &Platform, profiles: &Profiles, run: &mut Reconciliation) -> Result<()> {
    // Before the scores, which count the phone.
    check_phones(platform, profiles, run).await?;
    profiles.reconcile(run).await?;
    jishi_points::reconcile(platform, run).await?;
    jishi_posts::reconcile(platform, run).await?;
    jishi_sales::reconcile(platform, run).await
}

impl Settings {
    /// Returns where the database is.
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<String> {
        self.platform.require_existing().await?.close().await;
        let check = self.platform.with_platform(async |platform| {
            let profiles =
                Profiles::open(platform, self.profile_rules.clone(), Words::open(platform).await?).await?;
            check_all(platform, &profiles, run).await.map(|()| platform.db.description().to_owned())
        });
        check.await
    }
}

pub(crate) fn nightly(profiles: Arc<Profiles>, zone: TimeZone) -> Job {
    Job::new(JOB, Schedule::Daily { hour: NIGHTLY_HOUR, zone }, move |platform| {
        let (profiles, metrics) = (profiles.clone(), platform.metrics.clone());
        let (first_few, found) = std::sync::mpsc::sync_channel(MAX_REPORTED);
        let mut run = Reconciliation::new(
            Some(Actor::system()),
            move |Drift { check, subject, detail }, is_repaired| {
                tracing::warn!(check, subject, is_repaired, "reconciliation found a difference: {detail}");
                let detail = text::truncate(detail, 255);
                let _ = first_few.try_send(
                    json!({"check": check, "subject": subject, "detail": detail, "is_repaired": is_repaired}),
                );
                let labels = [("check", *check), ("repaired", if is_repaired { "true" } else { "false" })];
                metrics
                    .counter("reconcile_drifts", "Differences that the nightly reconciliation found", &labels)
                    .inc();
            },
        );
        async move {
            check_all(&platform, &profiles, &mut run).await?;
            run.skipped.iter().for_each(|what| tracing::warn!("reconciliation did not check {what}"));
            let report = json!({
                "finished_at": platform.clock.now(), "checked": run.checked, "skipped": run.skipped,
                "repaired": run.repaired, "unrepaired": run.unrepaired, "drifts": Vec::from_iter(found.try_iter()),
            });
            checkpoint::save(&platform, JOB, &report).await
        }
    })
}

impl App {
    /// What the job found when it last ran to its end.
    pub async fn last_reconciliation(&self, caller: &Caller) -> Result<Option<Value>> {
        caller.require(Permission::ManageSystem)?;
        checkpoint::load(&self.platform, JOB).await
    }
}

async fn check_phones(platform: &Platform, profiles: &Profiles, run: &mut Reconciliation) -> Result<()> {
    let mut last = Some(0);
    while let Some(after) = last {
        let page = Sql::new(PHONES).push(" WHERE p.id > ? ORDER BY p.id LIMIT ?");
        let rows: Vec<(i64, bool, bool)> = platform.db.all(page.bind(after).bind(MEMBERS_PER_READ)).await?;
        for &(id, shown, _) in rows.iter().filter(|(_, shown, actual)| shown != actual) {
            let detail = format!("has_phone is {shown}, but its account says otherwise");
            let drift = Drift { check: "profiles.has_phone", subject: format!("members/{id}"), detail };
            let is_repaired =
                run.try_repair(|actor| repair_phone(platform, profiles, Id::new(id), &drift, actor)).await?;
            run.report(&drift, is_repaired);
        }
        last = rows.last().map(|(id, ..)| *id);
    }
    Ok(())
}

async fn repair_phone(
    platform: &Platform,
    profiles: &Profiles,
    id: MemberId,
    drift: &Drift,
    actor: &Actor,
) -> Result<bool> {
    let mut write = platform.write().await?;
    let locked = match profiles.lock(&mut write, id).await {
        Err(Error::Conflict { code: "member_erased", .. }) => return Ok(false),
        locked => locked?,
    };
    let row = write.one::<(i64, bool, bool)>(Sql::new(PHONES).push(" WHERE p.id = ?").bind(id.get())).await?;
    let has_phone = row.is_some_and(|(.., actual)| actual);
    locked.set_has_phone(&mut write, has_phone, actor, drift.audit(actor).reason.as_deref()).await?;
    write.commit().await.map(|()| true)
}
