//! Notices a clock that jumps, and frees the jobs that it scheduled too far ahead.

use std::collections::HashMap;
use std::time::Duration;

use jishi_kernel::{Clock, Result, Timestamp};

use super::LEASE;
use crate::Platform;
use crate::db::Sql;
use crate::metrics::Counter;
use crate::tasks::Chore;

/// While another instance's clock stays ahead, it schedules a job wrongly each time that the job runs.
const MIN_PAUSE_PER_JOB: Duration = Duration::from_secs(60);

pub(super) struct ClockWatch {
    platform: Platform,
    /// When this process started, according to the last reading of the clock.
    started_at: Timestamp,
    /// The uptime at which each job was last freed.
    freed_at: HashMap<String, Duration>,
    faults: Counter,
}

impl ClockWatch {
    /// Must come before any job's row is written, since those rows tell when Jishi last ran.
    pub async fn start(platform: &Platform) -> Result<()> {
        let clock = &platform.clock;
        let runs = Sql::new("SELECT updated_at FROM platform_job ORDER BY name LIMIT 1000");
        clock.resume_from(platform.db.all::<Timestamp>(runs).await?.into_iter().max());
        let help = "Jumps of this instance's clock, and jobs that a clock which was ahead had scheduled";
        let mut watch = Self {
            platform: platform.clone(),
            started_at: clock.now() - clock.uptime(),
            freed_at: HashMap::new(),
            faults: platform.metrics.counter("clock_faults", help, &[]),
        };
        watch.step().await?;
        platform.tasks.repeat(watch);
        Ok(())
    }

    fn notice_jump(&mut self) {
        let clock = &self.platform.clock;
        let started_at = clock.now() - clock.uptime();
        let seconds = started_at.as_seconds() - self.started_at.as_seconds();
        self.started_at = started_at;
        if seconds.unsigned_abs() > Clock::MAX_SKEW.as_secs() {
            tracing::warn!(seconds, "the system clock jumped");
            self.faults.inc();
        }
        // A jump is timed from when the steady time first meets it.
        clock.steady_now();
    }

    async fn free_jobs(&mut self) -> Result<()> {
        let db = &self.platform.db;
        let clock = &self.platform.clock;
        let ahead = Sql::new("SELECT name, updated_at FROM platform_job WHERE due_at > ? AND updated_at > ?")
            .bind(clock.horizon())
            .bind(clock.horizon());
        let ahead: Vec<(String, Timestamp)> = db.all(ahead).await?;
        self.freed_at.retain(|_, freed_at| clock.uptime() < *freed_at + MIN_PAUSE_PER_JOB);
        for (name, scheduled_at) in ahead {
            if self.freed_at.contains_key(&name) {
                continue;
            }
            let now = clock.now();
            // A run that may be under way gets one more lease, in which it renews or finishes.
            let free = Sql::new(
                "UPDATE platform_job SET due_at = CASE WHEN lease_owner IS NULL THEN ? ELSE ? END, updated_at = ? \
                 WHERE name = ? AND updated_at = ?",
            );
            let free = free.bind(now).bind(now + LEASE).bind(now).bind(name.as_str()).bind(scheduled_at);
            if db.execute(free).await? == 1 {
                tracing::warn!(job = name, %scheduled_at, "a clock that was ahead scheduled a job; it is due again");
                self.faults.inc();
                self.freed_at.insert(name, clock.uptime());
            }
        }
        Ok(())
    }
}

impl Chore for ClockWatch {
    const NAME: &'static str = "watching the clock";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        self.notice_jump();
        self.free_jobs().await
    }
}
