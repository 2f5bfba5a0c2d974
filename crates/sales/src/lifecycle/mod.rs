//! What happens to a stored order: it is paid, cancelled, expired, refunded or redeemed.
//!
//! Each of these is a `transition`. The `rules` check it, a `batch` collects its effects in memory, and the
//! `handler` stores the batch under the lock of the sale. So if two transitions race, exactly one wins.

pub mod actions;
mod batch;
pub mod erasure;
pub mod expiry;
pub mod handler;
mod rules;
mod transition;
