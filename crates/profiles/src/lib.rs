//! Member profiles: what is shown of a member.

mod avatar;
pub mod bulk;
mod change;
mod completeness;
mod context;
mod create;
mod distribution;
mod edit;
pub mod errors;
mod filter;
mod history;
pub mod import;
mod jobs;
mod model;
mod patch;
mod public_values;
mod read;
mod reconcile;
pub mod regions;
mod reindex;
mod rules;
pub mod schema;
mod score_counts;
pub mod search;
mod shown_field;
mod store;
mod tag_counts;
mod tag_expiry;
mod tags;
mod terms;
mod view;

use std::num::NonZeroU32;
use std::sync::Arc;

use jishi_kernel::{Result, boxed};
use jishi_platform::cache::Cache;
use jishi_platform::db::Migration;
use jishi_platform::documents::LiveDocument;
use jishi_platform::throttle::Throttle;
use jishi_platform::{Platform, migration};
use jishi_words::Words;

pub use crate::change::Change;
pub use crate::context::ProfileContext;
pub use crate::create::NewProfile;
pub use crate::distribution::{Distribution, ScoreCount};
pub use crate::edit::{LockedProfile, OwnStatus};
pub use crate::model::{Gender, MemberStatus, Profile};
pub use crate::patch::{ProfilePatch, StaffPatch};
pub use crate::public_values::{PublicExtra, PublicValues};
pub use crate::read::{BatchGet, ProfileBatch};
use crate::regions::Regions;
pub use crate::rules::Rules;
use crate::schema::Schema;
pub use crate::shown_field::ShownField;
pub use crate::store::{present_among, stored_completeness};
pub use crate::tag_counts::TagCount;
pub use crate::view::ProfileView;

pub const MIGRATION: Migration = migration!("0002_profiles");
pub const BULK_EDIT_CHINESE: Migration = migration!("0022_bulk_edit_chinese");

/// The burst is more than a person reads, and too small for copying all profiles by walking their ids.
const READS_OF_OTHERS_AT_ONCE: NonZeroU32 = NonZeroU32::new(300).unwrap();
const READS_OF_OTHERS_PER_MINUTE: NonZeroU32 = NonZeroU32::new(60).unwrap();

pub struct Profiles {
    platform: Platform,
    cache: Cache<Profile>,
    rules: Arc<Rules>,
    schema: Arc<LiveDocument<Schema>>,
    regions: Arc<LiveDocument<Regions>>,
    words: Words,
    reads_of_others: Throttle,
}

#[boxed]
impl Profiles {
    pub async fn open(platform: &Platform, rules: Rules, words: Words) -> Result<Arc<Self>> {
        let what = "reads of other members";
        Ok(Arc::new(Self {
            platform: platform.clone(),
            cache: platform.caches.of(),
            rules: Arc::new(rules),
            schema: LiveDocument::open(platform).await?,
            regions: LiveDocument::open(platform).await?,
            words,
            reads_of_others: Throttle::new(
                platform,
                what,
                READS_OF_OTHERS_AT_ONCE,
                READS_OF_OTHERS_PER_MINUTE,
            ),
        }))
    }
}
