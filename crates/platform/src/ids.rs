//! Leases a Snowflake worker id, and with it a span of time that no other holder of that id will get.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::snowflake::{Sequence, WORKERS};
use jishi_kernel::{Clock, Error, Id, Result, Timestamp, boxed};
use parking_lot::Mutex;

use crate::db::{Database, Sql, Table};
use crate::tasks::{PeriodicTask, Tasks};

const LEASE_DURATION: Duration = Duration::from_secs(60);

#[derive(Table)]
#[table("platform_worker")]
struct WorkerRow {
    id: i64,
    lease_owner: i64,
    leased_until: Timestamp,
    created_at: Timestamp,
    updated_at: Timestamp,
}

#[derive(Clone)]
pub struct Ids {
    db: Database,
    clock: Clock,
    /// Tells this process's leases from those of others.
    owner: i64,
    sequence: Arc<Mutex<Sequence>>,
}

#[boxed]
impl Ids {
    pub async fn lease(db: &Database, clock: &Clock, tasks: &Tasks) -> Result<Self> {
        let owner = rand::random_range(1..i64::MAX);
        let sequence = Arc::new(Mutex::new(lease_free_worker(db, owner, 0, clock.now()).await?));
        let ids = Self { db: db.clone(), clock: clock.clone(), owner, sequence };
        tasks.spawn_periodic(ids.clone());
        Ok(ids)
    }

    pub fn next<T: Id>(&self) -> Result<T> {
        self.next_raw().map(T::new)
    }

    pub fn next_raw(&self) -> Result<i64> {
        let now = self.clock.now();
        let id = self.sequence.lock().next(now);
        id.ok_or_else(|| Error::Unavailable("no ids are left until the worker's lease is renewed".into()))
    }

    pub fn worker(&self) -> i64 {
        self.sequence.lock().worker()
    }

    /// Gives back the part of the span that was not used.
    pub async fn release(&self) -> Result<()> {
        let unused_from = self.sequence.lock().close();
        let sql = WorkerRow::update()
            .set(WorkerRow::LEASED_UNTIL, unused_from)
            .set(WorkerRow::UPDATED_AT, self.clock.now())
            .and_eq(WorkerRow::ID, self.worker())
            .and_eq(WorkerRow::LEASE_OWNER, self.owner);
        self.db.execute(sql).await.map(drop)
    }
}

impl PeriodicTask for Ids {
    const NAME: &'static str = "renewing the worker id";
    const PAUSE: Duration = Duration::from_secs(10);

    async fn step(&mut self) -> Result<()> {
        let now = self.clock.now();
        // Ids only rise within a worker. Lists are ordered by id, and a queued order is found by its id's time.
        if self.sequence.lock().is_past(self.clock.horizon()) {
            tracing::warn!("a clock that was ahead has dated this worker's ids; taking another worker id");
            let taken = lease_free_worker(&self.db, self.owner, 0, now).await?;
            *self.sequence.lock() = taken;
            return Ok(());
        }
        let until = now + LEASE_DURATION;
        // The span never shrinks, even if the clock has stepped back.
        let renew = Sql::new(
            "UPDATE platform_worker SET leased_until = CASE WHEN leased_until > ? THEN leased_until ELSE ? END, \
             updated_at = ? WHERE id = ? AND lease_owner = ?",
        );
        let renew = renew.bind(until).bind(until).bind(now).bind(self.worker()).bind(self.owner);
        if self.db.execute(renew).await? == 1 {
            self.sequence.lock().extend(until);
        } else {
            // It tries its own id first. After the database went back in time, the others are in use though they look free.
            let taken = lease_free_worker(&self.db, self.owner, self.worker(), now).await?;
            let mut sequence = self.sequence.lock();
            if taken.worker() == sequence.worker() {
                sequence.extend(until);
            } else {
                *sequence = taken;
            }
        }
        Ok(())
    }
}

async fn lease_free_worker(db: &Database, owner: i64, first: i64, now: Timestamp) -> Result<Sequence> {
    let until = now + LEASE_DURATION;
    let known: Vec<(i64, Timestamp)> =
        db.all(Sql::new("SELECT id, leased_until FROM platform_worker")).await?;
    for worker in (first..WORKERS).chain(0..first) {
        let claim = match known.iter().find(|(id, _)| *id == worker) {
            Some((_, leased_until)) if *leased_until > now => continue,
            Some(_) => WorkerRow::update()
                .set(WorkerRow::LEASE_OWNER, owner)
                .set(WorkerRow::LEASED_UNTIL, until)
                .set(WorkerRow::UPDATED_AT, now)
                .and_eq(WorkerRow::ID, worker)
                .and_compare(WorkerRow::LEASED_UNTIL, "<=", now),
            None => WorkerRow {
                id: worker,
                lease_owner: owner,
                leased_until: until,
                created_at: now,
                updated_at: now,
            }
            .insert_sql(),
        };
        match db.execute(claim).await {
            Ok(1) => return Ok(Sequence::new(worker, now, until)),
            Ok(_) | Err(Error::Duplicate) => {}
            Err(error) => return Err(error),
        }
    }
    Err(Error::Unavailable(format!(
        "all {WORKERS} worker ids are leased; stop an instance, or check the clock"
    )))
}
