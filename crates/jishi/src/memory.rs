//! Gives freed memory back to the system.

use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::tasks::PeriodicTask;

/// mimalloc does this only after every so many allocations, so a quiet server would keep the memory of its last crowd.
pub struct MemoryPurger;

impl PeriodicTask for MemoryPurger {
    const NAME: &'static str = "giving back freed memory";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        // Not forced, so memory that was freed only a moment ago stays ready for use.
        mimalloc::collect(false);
        Ok(())
    }
}
