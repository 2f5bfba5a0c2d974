//! Periodic work that one instance at a time does for all, under a lease in the database.
//!
//! A job's `due_at` is also the end of its lease, so the job of a dead instance becomes due again.
//! A job can therefore be cut short or repeated, and must check the real state before it acts.

mod admin;
mod clock_watch;
mod job;
mod scheduler;
mod store;

pub use self::admin::{JobState, list, run_now};
pub use self::job::{Job, Schedule};
pub(crate) use self::scheduler::start;
pub use self::store::make_due;
