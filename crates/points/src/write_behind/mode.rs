//! Whether postings are written behind. Every instance follows this document, and the last one to start has set it.

use jishi_kernel::{Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::documents::{Document, LiveDocument};
use serde::{Deserialize, Serialize};
use tokio::sync::OnceCell;

#[derive(Default, Serialize, Deserialize)]
pub struct Mode {
    pub is_write_behind: bool,
    /// `None` if write-behind has never been on.
    pub changed_at: Option<Timestamp>,
    /// Set once this instance has seen the streams empty in this mode.
    #[serde(skip)]
    pub drained: OnceCell<()>,
}

impl Document for Mode {
    const NAME: &'static str = "points.mode";
}

pub async fn switch(platform: &Platform, mode: &LiveDocument<Mode>, is_write_behind: bool) -> Result<()> {
    let mut write = platform.write().await?;
    let old = mode.lock(&mut write).await?;
    if old.is_write_behind == is_write_behind {
        return Ok(());
    }
    let new = Mode { is_write_behind, changed_at: Some(platform.clock.now()), ..Mode::default() };
    mode.commit(write, &old, new).await?;
    match (is_write_behind, platform.redis.link()) {
        (false, None) => tracing::warn!(
            "points now go straight to the database; any that Redis still holds are settled when an instance reaches it"
        ),
        _ => tracing::info!(is_write_behind, "every instance now follows this one's points_write_behind"),
    }
    Ok(())
}
