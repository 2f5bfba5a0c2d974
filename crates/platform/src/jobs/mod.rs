//! Periodic work that one instance at a time does for all, under a lease in the database.
//!
//! A job's `due_at` doubles as the end of its lease, so the job of a dead instance simply falls due again.
//! A job can therefore be cut short or repeated, and must check the real state before it acts.

mod oversight;
mod recovery;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::tz::TimeZone;
use jishi_kernel::{Error, Result, Timestamp};

pub use self::oversight::{JobState, list, run_now};
use self::recovery::ClockWatch;
use crate::Platform;
use crate::db::{Sql, Transaction};
use crate::tasks::{PeriodicTask, catch_panic};

const LEASE: Duration = Duration::from_secs(30);
const RENEW_EVERY: Duration = Duration::from_secs(10);
const RETRY_WITHIN: Duration = Duration::from_secs(60);
const MAX_ERROR_CHARS: usize = 500;

type Work = dyn Fn(Platform) -> BoxFuture<'static, Result<()>> + Send + Sync;

#[derive(Clone)]
pub struct Job {
    name: &'static str,
    schedule: Schedule,
    work: Arc<Work>,
}

#[derive(Clone)]
pub enum Schedule {
    /// At once, and then after each pause of this length.
    Every(Duration),
    Daily {
        hour: i8,
        zone: TimeZone,
    },
}

impl From<Duration> for Schedule {
    fn from(pause: Duration) -> Self {
        Self::Every(pause)
    }
}

impl Schedule {
    fn first(&self, now: Timestamp) -> Timestamp {
        if let Self::Every(_) = self { now } else { self.next(now) }
    }

    fn next(&self, now: Timestamp) -> Timestamp {
        match self {
            Self::Every(pause) => now + *pause,
            Self::Daily { hour, zone } => now.next_at_hour(*hour, zone),
        }
    }
}

impl Job {
    pub fn new<F>(
        name: &'static str,
        schedule: impl Into<Schedule>,
        work: impl Fn(Platform) -> F + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        Self { name, schedule: schedule.into(), work: Arc::new(move |platform| Box::pin(work(platform))) }
    }

    /// For work that a domain does with what it holds.
    pub fn of<D: Send + Sync + 'static, F: Future<Output = Result<()>> + Send + 'static>(
        domain: &Arc<D>,
        name: &'static str,
        schedule: impl Into<Schedule>,
        work: fn(Arc<D>) -> F,
    ) -> Self {
        let domain = domain.clone();
        Self::new(name, schedule, move |_| work(domain.clone()))
    }

    /// Deletes the rows of `table` whose indexed `expires_at` has passed, about a thousand at a time.
    pub fn deleting_expired(name: &'static str, table: &'static str) -> Self {
        Self::new(name, Duration::from_secs(600), move |platform| async move {
            let expired =
                |start, by: Timestamp| Sql::new(start).push(table).push(" WHERE expires_at <= ?").bind(by);
            let now = platform.clock.steady_now();
            loop {
                let oldest = expired("SELECT expires_at FROM ", now).push(" ORDER BY expires_at LIMIT 1000");
                let Some(last) = platform.db.all(oldest).await?.pop() else { return Ok(()) };
                platform.db.execute(expired("DELETE FROM ", last)).await?;
            }
        })
    }
}

/// Makes a job that is not running due now, for the work that `transaction` gives it.
pub async fn make_due(transaction: &mut Transaction, name: &str, now: Timestamp) -> Result<()> {
    let sql =
        Sql::new("UPDATE platform_job SET due_at = ?, updated_at = ? WHERE name = ? AND lease_owner IS NULL");
    transaction.execute(sql.bind(now).bind(now).bind(name)).await.map(drop)
}

pub(crate) async fn start(platform: &Platform, jobs: Vec<Job>) -> Result<()> {
    ClockWatch::start(platform).await?;
    let now = platform.clock.now();
    for job in &jobs {
        let sql =
            Sql::new("INSERT INTO platform_job (name, due_at, created_at, updated_at) VALUES (?, ?, ?, ?)");
        platform
            .db
            .insert_if_absent(sql.bind(job.name).bind(job.schedule.first(now)).bind(now).bind(now))
            .await?;
        if let Schedule::Daily { .. } = job.schedule {
            // The time zone may have changed.
            let sql = Sql::new(
                "UPDATE platform_job SET due_at = ?, updated_at = ? \
                 WHERE name = ? AND due_at > ? AND lease_owner IS NULL AND last_error IS NULL",
            );
            platform.db.execute(sql.bind(job.schedule.next(now)).bind(now).bind(job.name).bind(now)).await?;
        }
    }
    platform.tasks.spawn_periodic(Scheduler { platform: platform.clone(), jobs });
    Ok(())
}

struct Scheduler {
    platform: Platform,
    jobs: Vec<Job>,
}

impl PeriodicTask for Scheduler {
    const NAME: &'static str = "scheduling jobs";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        let (db, now) = (&self.platform.db, self.platform.clock.now());
        let due: Vec<String> =
            db.all(Sql::new("SELECT name FROM platform_job WHERE due_at <= ?").bind(now)).await?;
        for job in self.jobs.iter().filter(|job| due.iter().any(|name| name == job.name)) {
            let owner = self.platform.ids.next_raw()?;
            let claim = Sql::new(
                "UPDATE platform_job SET lease_owner = ?, due_at = ?, updated_at = ? WHERE name = ? AND due_at <= ?",
            );
            if db.execute(claim.bind(owner).bind(now + LEASE).bind(now).bind(job.name).bind(now)).await? == 1
            {
                self.platform
                    .tasks
                    .spawn(Run { platform: self.platform.clone(), job: job.clone(), owner }.run());
            }
        }
        Ok(())
    }
}

struct Run {
    platform: Platform,
    job: Job,
    owner: i64,
}

impl Run {
    async fn run(self) {
        let work = self.platform.in_bulk(catch_panic((self.job.work)(self.platform.clone())));
        let recorded = tokio::select! {
            outcome = work => self.finish(outcome).await,
            () = self.platform.tasks.stopping() => self.fall_due_in(Duration::ZERO).await.map(drop),
            lost = self.hold_lease() => Err(lost),
        };
        if let Err(error) = recorded {
            tracing::warn!(job = self.job.name, %error, "a job will run again when its lease lapses");
        }
    }

    /// Returns only when the lease is lost.
    async fn hold_lease(&self) -> Error {
        loop {
            tokio::time::sleep(RENEW_EVERY).await;
            match self.fall_due_in(LEASE).await {
                Ok(true) => {}
                Ok(false) => return Error::Unavailable("another instance took the job".into()),
                Err(error) => return error,
            }
        }
    }

    async fn fall_due_in(&self, delay: Duration) -> Result<bool> {
        let now = self.platform.clock.now();
        let sql =
            Sql::new("UPDATE platform_job SET due_at = ?, updated_at = ? WHERE name = ? AND lease_owner = ?");
        let sql = sql.bind(now + delay).bind(now).bind(self.job.name).bind(self.owner);
        Ok(self.platform.db.execute(sql).await? == 1)
    }

    async fn finish(&self, outcome: Result<()>) -> Result<()> {
        let (name, now) = (self.job.name, self.platform.clock.now());
        let next = self.job.schedule.next(now);
        let (result, due_at) =
            if outcome.is_ok() { ("ok", next) } else { ("error", next.min(now + RETRY_WITHIN)) };
        self.platform
            .metrics
            .counter("job_runs", "Runs of leased jobs", &[("job", name), ("result", result)])
            .inc();
        let error = outcome.err().map(|error| {
            tracing::error!(job = name, %error, "a job failed");
            error.to_string().chars().take(MAX_ERROR_CHARS).collect::<String>()
        });
        let sql = Sql::new(
            "UPDATE platform_job SET lease_owner = NULL, due_at = ?, finished_at = ?, last_error = ?, updated_at = ? \
             WHERE name = ? AND lease_owner = ?",
        );
        let sql = sql.bind(due_at).bind(now).bind(error).bind(now).bind(name).bind(self.owner);
        self.platform.db.execute(sql).await.map(drop)
    }
}

// SHIM: use make_due
pub use self::make_due as hasten;
