//! `jishi reconcile`, and the same each night: the checks of every domain.

use std::sync::Arc;

use jishi_kernel::message::StoredMessage;
use jishi_kernel::{Actor, Caller, Message, Permission, Result, Timestamp, boxed};
use jishi_platform::jobs::{Job, Schedule};
use jishi_platform::reconcile::{Discrepancy, Reconciliation};
use jishi_platform::{Platform, checkpoint};
use jishi_profiles::Profiles;
use jishi_words::Words;
use serde::{Deserialize, Serialize};

use crate::App;
use crate::domain::ReconcileContext;
use crate::domains::DOMAINS;
use crate::services::Services;
use crate::settings::Settings;

/// Also the checkpoint that holds its last report.
pub const JOB: &str = "app.reconcile";
const MAX_REPORTED: usize = 50;
const NIGHTLY_HOUR: i8 = 3;
const MAX_TEXT_CHARS: usize = 255;

/// What a nightly run found.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub finished_at: Timestamp,
    /// How many things of each kind were checked.
    pub checked: Vec<(StoredMessage, usize)>,
    pub skipped: Vec<StoredMessage>,
    pub repaired: u64,
    pub unrepaired: u64,
    /// The first 50. The name in JSON is the one that stored reports have.
    #[serde(rename = "drifts")]
    pub discrepancies: Vec<ReportedDiscrepancy>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ReportedDiscrepancy {
    pub check: String,
    /// The check's name for people. A report of release 0.1 has none.
    pub title: Option<StoredMessage>,
    pub subject: String,
    pub detail: StoredMessage,
    pub is_repaired: bool,
}

fn stored(message: &Message) -> StoredMessage {
    StoredMessage::new(message, MAX_TEXT_CHARS)
}

async fn check_all(context: ReconcileContext<'_>, run: &mut Reconciliation) -> Result<()> {
    for domain in DOMAINS {
        domain.reconcile(&context, run).await?;
    }
    Ok(())
}

#[boxed]
impl Settings {
    /// Returns where the database is.
    pub async fn reconcile(&self, run: &mut Reconciliation) -> Result<String> {
        self.platform.require_existing().await?.close().await;
        let check = self.platform.with_platform(async |platform| {
            let profiles =
                Profiles::open(platform, self.profile_rules.clone(), Words::open(platform).await?).await?;
            check_all(ReconcileContext { platform, profiles: &profiles, settings: self }, run)
                .await
                .map(|()| platform.db.description().to_owned())
        });
        check.await
    }
}

pub(crate) fn nightly_job(services: &Services) -> Job {
    let zone = services.time_zone().clone();
    let profiles = services.profiles.clone();
    let settings = services.settings.clone();
    Job::new(JOB, Schedule::Daily { hour: NIGHTLY_HOUR, zone }, move |platform| {
        repair_and_report(platform, profiles.clone(), settings.clone())
    })
}

async fn repair_and_report(
    platform: Platform,
    profiles: Arc<Profiles>,
    settings: Arc<Settings>,
) -> Result<()> {
    let metrics = platform.metrics.clone();
    let (sender, receiver) = std::sync::mpsc::sync_channel(MAX_REPORTED);
    let listener = move |Discrepancy { check, subject, detail }: &Discrepancy, is_repaired: bool| {
        tracing::warn!(
            check = check.name,
            subject,
            is_repaired,
            "reconciliation found a difference: {detail}"
        );
        // A full channel drops it: the report keeps only the first few.
        let _ = sender.try_send(ReportedDiscrepancy {
            check: check.name.to_owned(),
            title: Some(stored(&(check.title)())),
            subject: subject.clone(),
            detail: stored(detail),
            is_repaired,
        });
        let labels = [("check", check.name), ("repaired", if is_repaired { "true" } else { "false" })];
        metrics
            .counter("reconcile_drifts", "Differences that the nightly reconciliation found", &labels)
            .inc();
    };
    let mut run = Reconciliation::with_listener(Some(Actor::system()), listener);
    check_all(ReconcileContext { platform: &platform, profiles: &profiles, settings: &settings }, &mut run)
        .await?;
    for skipped in &run.skipped_checks {
        tracing::warn!("reconciliation did not check {skipped}");
    }
    let report = Report {
        finished_at: platform.clock.now(),
        checked: run.checked_counts.iter().map(|(things, count)| (stored(things), *count)).collect(),
        skipped: run.skipped_checks.iter().map(stored).collect(),
        repaired: run.repaired,
        unrepaired: run.unrepaired,
        discrepancies: receiver.try_iter().collect(),
    };
    checkpoint::save(&platform, JOB, &report).await
}

#[boxed]
impl App {
    /// What the job found when it last ran to its end.
    pub async fn last_reconciliation_report(&self, caller: &Caller) -> Result<Option<Report>> {
        caller.require(Permission::ManageSystem)?;
        checkpoint::load(&self.platform, JOB).await
    }
}
