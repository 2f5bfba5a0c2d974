use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use jiff::SignedDuration;

use crate::Timestamp;

/// The system's time plus an offset, which tests move instead of sleeping.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    offset_ms: Arc<AtomicI64>,
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        Timestamp::from_millis(
            jiff::Timestamp::now().as_millisecond() + self.offset_ms.load(Ordering::Relaxed),
        )
    }

    /// The time of a change to something last changed at `previous`: later than that, even if the other
    /// instance's clock runs ahead of ours. The events of one subject are ordered by it.
    pub fn now_after(&self, previous: Timestamp) -> Timestamp {
        self.now().after(previous)
    }

    pub fn shift(&self, by: SignedDuration) {
        self.offset_ms.fetch_add(by.as_millis() as i64, Ordering::Relaxed);
    }
}
