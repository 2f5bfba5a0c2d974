//! A job and its schedule.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use jiff::tz::TimeZone;
use jishi_kernel::{Result, Timestamp};

use crate::Platform;
use crate::db::Sql;

type Work = dyn Fn(Platform) -> BoxFuture<'static, Result<()>> + Send + Sync;

#[derive(Clone)]
pub struct Job {
    pub(super) name: &'static str,
    pub(super) schedule: Schedule,
    pub(super) work: Arc<Work>,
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
    pub(super) fn first(&self, now: Timestamp) -> Timestamp {
        if let Self::Every(_) = self { now } else { self.next(now) }
    }

    pub(super) fn next(&self, now: Timestamp) -> Timestamp {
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

    /// A job whose work is a method of a domain's service.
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
