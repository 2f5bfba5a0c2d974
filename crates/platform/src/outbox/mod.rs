//! The transactional outbox. A transaction stores its events in one row. The sequencer numbers the row after the
//! commit, and readers then follow the numbers.

mod event;
mod feed;
mod lag;
mod position;
mod pruning;
mod registry;
mod sequencer;
mod set_aside;
pub(crate) mod store;
mod stored_event;
pub mod subscriber;
mod subscription;

pub use self::event::{Event, EventEnum, NewEvent};
pub use self::feed::{
    CloudEvent, EventPage, EventSubject, after, list, newest_cursor, positions, subjects_after,
};
pub use self::lag::is_behind;
pub use self::position::Position;
pub(crate) use self::pruning::pruning;
pub(crate) use self::registry::Subscribers;
pub(crate) use self::sequencer::keep_numbering;
pub use self::sequencer::number_committed;
pub(crate) use self::set_aside::retrying_job;
pub use self::set_aside::{FailedEvent, discard_failed, list_failed};
pub use self::subscription::subscribe;
use crate::db::Migration;

pub const MIGRATION: Migration = crate::migration!("0021_outbox");
