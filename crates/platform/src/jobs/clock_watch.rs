//! Detects a clock that jumps, and reschedules the jobs that it scheduled too far ahead.

use std::collections::HashMap;
use std::time::Duration;

use jishi_kernel::{Clock, Result, Timestamp};

use super::store::LEASE_DURATION;
use crate::Platform;
use crate::counters::{CounterRow, SharedCounter};
use crate::db::{Sql, Table};
use crate::metrics::Counter;
use crate::tasks::PeriodicTask;

/// While another instance's clock stays ahead, it schedules a job wrongly each time that the job runs.
const MIN_RESCHEDULE_INTERVAL: Duration = Duration::from_secs(60);

/// The row of `platform_counter` that holds the steady time in milliseconds, for the next process to start from.
const STEADY_TIME: SharedCounter = SharedCounter("steady_time");
const SAVE_INTERVAL: Duration = Duration::from_secs(15);

pub(super) struct ClockWatch {
    platform: Platform,
    /// When this process started, according to the last reading of the clock.
    started_at: Timestamp,
    /// The uptime at which each job was last rescheduled.
    rescheduled_at: HashMap<String, Duration>,
    /// The uptime at which the steady time was last stored.
    saved_at: Option<Duration>,
    faults: Counter,
}

impl ClockWatch {
    /// Must come before any job runs.
    pub async fn start(platform: &Platform) -> Result<()> {
        let clock = &platform.clock;
        clock.resume_from(platform.db.one(STEADY_TIME.select()).await?.map(Timestamp::from_millis));
        let help = "Jumps of this instance's clock, and jobs that a clock which was ahead had scheduled";
        let mut watch = Self {
            platform: platform.clone(),
            started_at: clock.now() - clock.uptime(),
            rescheduled_at: HashMap::new(),
            saved_at: None,
            faults: platform.metrics.counter("clock_faults", help, &[]),
        };
        watch.reschedule_jobs().await?;
        platform.tasks.spawn_periodic(watch);
        Ok(())
    }

    fn detect_jump(&mut self) {
        let clock = &self.platform.clock;
        let started_at = clock.now() - clock.uptime();
        let seconds = started_at.as_seconds() - self.started_at.as_seconds();
        self.started_at = started_at;
        if seconds.unsigned_abs() > Clock::MAX_SKEW.as_secs() {
            tracing::warn!(seconds, "the system clock jumped");
            self.faults.inc();
        }
    }

    async fn save_steady_time(&mut self) -> Result<()> {
        let clock = &self.platform.clock;
        // Read at every step, since a jump is timed from when the steady time first meets it.
        let steady_ms = clock.steady_now().as_millis();
        if self.saved_at.is_some_and(|saved_at| clock.uptime() < saved_at + SAVE_INTERVAL) {
            return Ok(());
        }
        self.saved_at = Some(clock.uptime());
        let save = CounterRow::new(STEADY_TIME.0, steady_ms, clock.now()).replace_sql();
        self.platform.db.execute(save).await.map(drop)
    }

    async fn reschedule_jobs(&mut self) -> Result<()> {
        let db = &self.platform.db;
        let clock = &self.platform.clock;
        let ahead = Sql::new("SELECT name, updated_at FROM platform_job WHERE due_at > ? AND updated_at > ?")
            .bind(clock.horizon())
            .bind(clock.horizon());
        let ahead: Vec<(String, Timestamp)> = db.all(ahead).await?;
        self.rescheduled_at
            .retain(|_, rescheduled_at| clock.uptime() < *rescheduled_at + MIN_RESCHEDULE_INTERVAL);
        for (name, scheduled_at) in ahead {
            if self.rescheduled_at.contains_key(&name) {
                continue;
            }
            let now = clock.now();
            // A run that may be under way gets one more lease, in which it renews or finishes.
            let update = Sql::new(
                "UPDATE platform_job SET due_at = CASE WHEN lease_owner IS NULL THEN ? ELSE ? END, updated_at = ? \
                 WHERE name = ? AND updated_at = ?",
            );
            let update =
                update.bind(now).bind(now + LEASE_DURATION).bind(now).bind(name.as_str()).bind(scheduled_at);
            if db.execute(update).await? == 1 {
                tracing::warn!(job = name, %scheduled_at, "a clock that was ahead scheduled a job; it is due again");
                self.faults.inc();
                self.rescheduled_at.insert(name, clock.uptime());
            }
        }
        Ok(())
    }
}

impl PeriodicTask for ClockWatch {
    const NAME: &'static str = "watching the clock";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        self.detect_jump();
        self.save_steady_time().await?;
        self.reschedule_jobs().await
    }
}
