//! Members' inboxes, announcements and banners.
//!
//! A notification stores only ids. Its text, and whether it is shown at all, follow from the present state of what it
//! is about, which `app` looks up through [`Sources`]. So hiding a post or a section changes no row here.

pub mod errors;
mod inbox;
mod publication;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use jiff::tz::TimeZone;
pub use jishi_events::{NotificationCause, NotificationKind};
use jishi_kernel::{Result, boxed};
use jishi_platform::cache::Memo;
use jishi_platform::db::{Migration, Table};
use jishi_platform::jobs::Job;
use jishi_platform::throttle::Throttle;
use jishi_platform::{Platform, migration};

pub use crate::inbox::changes::{Changes, Reach};
pub use crate::inbox::erasure::{delete_notification, erase_inbox};
use crate::inbox::former_like::FormerLike;
pub use crate::inbox::list::NotificationQuery;
pub use crate::inbox::mark_read::ReadRequest;
pub use crate::inbox::model::{Key, NewNotification, Notification, Target};
use crate::inbox::receipt::Receipt;
use crate::inbox::recount::RecountNumber;
pub use crate::inbox::sources::{Details, NotificationActor, Sources};
pub use crate::inbox::unread::UnreadCounts;
use crate::inbox::unread::UnreadState;
pub use crate::inbox::view::{NotificationTarget, NotificationTargetType, NotificationView};
pub use crate::publication::announcement::{Announcement, AnnouncementPatch, NewAnnouncement};
pub use crate::publication::banner::{Banner, BannerPatch, BannerQuery, DEFAULT_PLACEMENT, NewBanner};
use crate::publication::current::Current;
pub use crate::publication::model::{Publication, PublicationStatus};

pub const MIGRATION: Migration = migration!("0029_notifications");

/// How long a notification is kept, and the longest that an announcement runs.
const RETENTION_DAYS: u64 = 90;
pub const RETENTION: Duration = Duration::from_secs(RETENTION_DAYS * 24 * 3600);
const PRUNING_INTERVAL: Duration = Duration::from_secs(600);
const INBOX_CALLS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(240).unwrap();

pub struct Notifications {
    platform: Platform,
    /// Of the times in texts.
    time_zone: TimeZone,
    unread_cache: Memo<UnreadState>,
    recount_cache: Memo<RecountNumber>,
    current_cache: Memo<Current>,
    /// Counts the calls that always reach the database. The unread count is not one.
    inbox_throttle: Throttle,
}

#[boxed]
impl Notifications {
    pub async fn open(platform: &Platform, time_zone: TimeZone) -> Result<Arc<Self>> {
        inbox::recount::create_counter(platform).await?;
        Ok(Arc::new(Self {
            platform: platform.clone(),
            time_zone,
            unread_cache: platform.caches.memo(),
            recount_cache: platform.caches.memo(),
            current_cache: platform.caches.memo(),
            inbox_throttle: Throttle::new(
                platform,
                "reads of notifications",
                INBOX_CALLS_PER_MINUTE,
                INBOX_CALLS_PER_MINUTE,
            ),
        }))
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        vec![
            Job::of(self, "notifications.prune", PRUNING_INTERVAL, |notifications| async move {
                notifications.prune().await
            }),
            Job::deleting_expired("notifications.prune_former_likes", FormerLike::TABLE),
            Job::deleting_expired("notifications.prune_receipts", Receipt::TABLE),
        ]
    }
}
