//! Paces the work on long stored bodies, which a request of a few bytes can ask for again and again.

use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::fair::{Bandwidth, FairSemaphore};

const MAX_LOADS: usize = 16;

static CACHED: Bandwidth = Bandwidth::new("long posts");
static LOADS: FairSemaphore = FairSemaphore::new("posts and drafts", MAX_LOADS, Duration::from_secs(10));
/// Only holders of a permit wait here, so the wait is short and never fails a write that has been committed.
static LOADED: Bandwidth = Bandwidth::new("long posts and drafts");

/// For a body that all its readers share, so that waiting takes no memory.
pub async fn wait_for_cached(html: &str) -> Result<()> {
    CACHED.wait_for(html.len()).await
}

/// For a body from the database, whose length shows only once it is read. The permit is kept during the wait, so few
/// such bodies wait in memory.
pub async fn paced<T>(
    load: impl Future<Output = Result<T>>,
    body_bytes: impl FnOnce(&T) -> usize,
) -> Result<T> {
    let _permit = LOADS.acquire().await?;
    let loaded = load.await?;
    LOADED.wait_for(body_bytes(&loaded)).await?;
    Ok(loaded)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use futures_util::FutureExt;
    use futures_util::future::try_join_all;

    use super::*;

    #[tokio::test]
    async fn a_flood_of_long_bodies_is_loaded_a_few_at_a_time_and_short_ones_never_wait() {
        let loaded_count = Cell::new(0);
        let flood = |bytes: usize| {
            let load = async || {
                loaded_count.set(loaded_count.get() + 1);
                Ok(())
            };
            async move { try_join_all((0..MAX_LOADS + 4).map(|_| paced(load(), |()| bytes))).await }
        };
        assert!(matches!(flood(128 * 1024 - 1).now_or_never(), Some(Ok(_))));
        assert_eq!(loaded_count.take(), MAX_LOADS + 4);

        let mut long_flood = Box::pin(flood(128 * 1024));
        assert!(long_flood.as_mut().now_or_never().is_none());
        assert_eq!(loaded_count.get(), MAX_LOADS);
        long_flood.await.unwrap();
        assert_eq!(loaded_count.get(), MAX_LOADS + 4);
    }
}
