//! Member profiles: what is shown of a member.

mod avatar;
pub mod bulk;
mod change;
mod completeness;
mod create;
mod edit;
pub mod errors;
mod filter;
mod history;
pub mod import;
mod model;
mod patch;
mod read;
mod reconcile;
pub mod regions;
mod reindex;
mod rulebook;
mod rules;
pub mod schema;
mod store;
mod tag_counts;
mod tag_expiry;
mod tags;
mod terms;
mod view;

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::Result;
use jishi_platform::cache::Cache;
use jishi_platform::db::Migration;
use jishi_platform::documents::Live;
use jishi_platform::jobs::Job;
use jishi_platform::throttle::Throttle;
use jishi_platform::{Platform, migration};
use jishi_words::Words;

pub use crate::change::Change;
pub use crate::completeness::{Distribution, ScoreCount};
pub use crate::create::NewProfile;
pub use crate::edit::{Locked, OwnStatus};
pub use crate::model::{Gender, Profile, Status};
pub use crate::patch::{ProfilePatch, StaffPatch};
pub use crate::read::{BatchGet, ProfileBatch, SearchQuery};
use crate::regions::Regions;
pub use crate::rulebook::Rulebook;
pub use crate::rules::Rules;
use crate::schema::Schema;
pub use crate::store::stored_completeness;
pub use crate::tag_counts::TagCount;
pub use crate::view::ProfileView;

pub const MIGRATION: Migration = migration!("0002_profiles");
pub const BULK_EDIT_CHINESE: Migration = migration!("0022_bulk_edit_chinese");

/// More than a person reads, and too few to copy the community by walking its ids.
const READS_OF_OTHERS_AT_ONCE: NonZeroU32 = NonZeroU32::new(300).unwrap();
const READS_OF_OTHERS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(60).unwrap();

pub struct Profiles {
    platform: Platform,
    cache: Cache<Profile>,
    rules: Arc<Rules>,
    schema: Arc<Live<Schema>>,
    regions: Arc<Live<Regions>>,
    words: Words,
    reads_of_others: Throttle,
}

impl Profiles {
    pub async fn open(platform: &Platform, rules: Rules, words: Words) -> Result<Arc<Self>> {
        let what = "reads of other members";
        Ok(Arc::new(Self {
            platform: platform.clone(),
            cache: platform.caches.of(),
            rules: Arc::new(rules),
            schema: Live::open(platform).await?,
            regions: Live::open(platform).await?,
            words,
            reads_of_others: Throttle::new(
                platform,
                what,
                READS_OF_OTHERS_AT_ONCE,
                READS_OF_OTHERS_PER_MINUTE,
            ),
        }))
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        const PAUSE: Duration = Duration::from_secs(15);
        vec![
            Job::of(self, reindex::JOB, PAUSE, |profiles| async move { profiles.reindex().await }),
            Job::of(self, bulk::JOB, PAUSE, |profiles| async move { profiles.run_bulk_edits().await }),
            Job::of(
                self,
                "profiles.expire_tags",
                PAUSE,
                |profiles| async move { profiles.expire_tags().await },
            ),
        ]
    }
}
