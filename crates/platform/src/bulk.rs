//! Bulk work, such as an import or a nightly job, leaves SQLite's one writer to orders and payments.
//!
//! A transaction cannot be interrupted, and another process cannot see who waits for it. So while a server runs on
//! the same file, bulk work keeps its transactions short, and after each it pauses for longer than the transaction took.

use std::cell::Cell;
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use jishi_kernel::Result;
use tokio::time::Instant;

const LOCK_FILE: &str = "serving.lock";
/// How long one step should hold the writer.
const TARGET_STEP_DURATION: Duration = Duration::from_millis(10);
/// Without a minimum, a slow disk would shrink a step to one row for each flush.
const MIN_STEP_ROWS: usize = 16;
/// SQLite's busy handler, which another process waits in, sleeps for up to that many times what it has waited so far.
const PAUSE_FACTOR: f64 = 1.5;
/// The longest sleep of that handler, and some more.
const MAX_PAUSE: Duration = Duration::from_millis(150);
/// A server can have the writer all the time, as in a flash sale.
const MAX_WAIT_FOR_WRITER: Duration = Duration::from_secs(600);

tokio::task_local! {
    static PACER: Pacer;
}

struct Pacer {
    lock_path: Option<PathBuf>,
    resume_at: Cell<Option<Instant>>,
    step_rows: Cell<usize>,
    /// The longest transaction since `step_rows` was last computed.
    longest_write: Cell<Duration>,
}

/// A file that a server keeps locked, which tells other processes that it runs. It has no path on MySQL.
pub(crate) struct ServingMark {
    path: Option<PathBuf>,
    lock: OnceLock<File>,
}

impl ServingMark {
    pub fn new(sqlite_folder: Option<&Path>) -> Self {
        Self { path: sqlite_folder.map(|folder| folder.join(LOCK_FILE)), lock: OnceLock::new() }
    }

    /// The system releases the lock when the process ends, however it ends.
    pub fn set(&self) {
        let Some(path) = &self.path else { return };
        match File::create(path).and_then(|file| file.lock_shared().map(|()| file)) {
            Ok(file) => drop(self.lock.set(file)),
            Err(error) => {
                tracing::warn!(%error, "cannot lock {}, so imports will slow orders", path.display())
            }
        }
    }

    pub fn clear(&self) {
        if let Some(file) = self.lock.get() {
            let _ = file.unlock();
        }
    }
}

impl Pacer {
    fn is_server_running(&self) -> bool {
        let Some(Ok(mark)) = self.lock_path.as_ref().map(File::open) else { return false };
        matches!(mark.try_lock(), Err(TryLockError::WouldBlock))
    }
}

impl crate::Platform {
    /// Runs `work` as bulk work. Tasks that it spawns do not count as bulk work.
    pub fn in_bulk<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        let pacer = Pacer {
            lock_path: self.serving_mark.path.clone(),
            resume_at: Cell::new(None),
            step_rows: Cell::new(MIN_STEP_ROWS),
            longest_write: Cell::new(Duration::ZERO),
        };
        PACER.scope(pacer, work)
    }
}

/// How many rows the next transaction should take: `max_rows`, unless that would keep a server waiting.
pub fn step_rows(max_rows: usize) -> usize {
    let paced = PACER.try_with(|pacer| {
        if !pacer.is_server_running() {
            return max_rows;
        }
        let rows = next_step_rows(pacer.step_rows.get(), pacer.longest_write.take());
        // A step that `max_rows` cuts short says nothing about longer ones.
        pacer.step_rows.set(rows.min(pacer.step_rows.get().max(max_rows)));
        rows.min(max_rows)
    });
    paced.unwrap_or(max_rows)
}

/// Passes `rows` to `store` in steps, and returns the outcomes of all. Each step must be a transaction of its own.
pub async fn in_steps<R, T>(
    mut rows: &[R],
    mut store: impl AsyncFnMut(&[R]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut outcomes = Vec::with_capacity(rows.len());
    while !rows.is_empty() {
        let (step, rest) = rows.split_at(step_rows(rows.len()));
        outcomes.extend(store(step).await?);
        rows = rest;
    }
    Ok(outcomes)
}

fn next_step_rows(rows: usize, elapsed: Duration) -> usize {
    if elapsed.is_zero() {
        return rows.max(MIN_STEP_ROWS);
    }
    let fitting = (rows as f64 * TARGET_STEP_DURATION.div_duration_f64(elapsed)) as usize;
    // The last rows may have been skipped at no cost, so it grows with care.
    fitting.min(rows + rows / 2).max(MIN_STEP_ROWS)
}

/// Whether the current task does bulk work, and should go on waiting for a server to leave it the writer.
pub(crate) fn keeps_waiting(waited: Duration) -> bool {
    waited < MAX_WAIT_FOR_WRITER && PACER.try_with(Pacer::is_server_running).unwrap_or(false)
}

/// Waits out the pause after the current task's last write, if it does bulk work.
pub(crate) async fn pause() {
    if let Ok(Some(resume_at)) = PACER.try_with(|pacer| pacer.resume_at.take()) {
        tokio::time::sleep_until(resume_at).await;
    }
}

/// Times one use of the writer, until it is dropped.
pub(crate) struct WriteTimer(Instant);

impl WriteTimer {
    /// `None` outside bulk work.
    pub fn start() -> Option<Self> {
        PACER.try_with(|_| Self(Instant::now())).ok()
    }

    /// Leaves the wait for another process's lock out of the time.
    pub fn restart(&mut self) {
        self.0 = Instant::now();
    }
}

impl Drop for WriteTimer {
    fn drop(&mut self) {
        let elapsed = self.0.elapsed();
        let _ = PACER.try_with(|pacer| {
            if pacer.is_server_running() {
                pacer.longest_write.set(pacer.longest_write.get().max(elapsed));
                pacer.resume_at.set(Some(Instant::now() + elapsed.mul_f64(PAUSE_FACTOR).min(MAX_PAUSE)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_settle_at_the_rows_that_fit_their_time() {
        for (row_micros, settled) in [(100, 100), (250, 40), (5000, MIN_STEP_ROWS)] {
            for mut rows in [MIN_STEP_ROWS, 1024] {
                for _ in 0..10 {
                    rows = next_step_rows(rows, Duration::from_micros(row_micros * rows as u64));
                }
                assert!(rows.abs_diff(settled) <= 1, "{rows} rows of {row_micros} µs");
            }
        }
    }
}
