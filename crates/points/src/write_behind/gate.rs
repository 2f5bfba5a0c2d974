//! What Redis holds for write-behind, in 16 shards that each keep to one cluster slot.
//!
//! | key | holds |
//! | --- | --- |
//! | `entries` | The stream of unsettled postings |
//! | `shard` | The shard's current opening. A gate from an earlier opening is ignored |
//! | `gate` | For one member, the total of what was queued |
//! | `key`, `entry` | A posting, by its source and by its id, until just after it is settled |

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{EntryId, Error, Id, MemberId, Result, snowflake};
use jishi_platform::Platform;
use jishi_platform::documents::Versioned;
use jishi_platform::redis::{Link, jittered_ms};
use redis::Script;
use sha2::{Digest, Sha256};

use super::mode::Mode;
use crate::posting::Posting;

pub const SHARDS: usize = 16;
/// Longer than a read of the database may take, so that a repeat finds its posting either there or here.
const SETTLED_MARKER_TTL: Duration = Duration::from_secs(15);

static EXPIRE_MARKERS: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("expire_markers.lua")));

/// The shards match MySQL's partitions, so that a stream's batch touches one partition.
pub fn shard_of(member_id: MemberId) -> usize {
    snowflake::place_among(member_id.get(), SHARDS)
}

pub fn by_shard<T>(
    items: impl Iterator<Item = T>,
    member: impl Fn(&T) -> MemberId,
) -> BTreeMap<usize, Vec<T>> {
    let mut shards = BTreeMap::<_, Vec<_>>::new();
    items.for_each(|item| shards.entry(shard_of(member(&item))).or_default().push(item));
    shards
}

#[derive(Clone)]
pub struct Gate {
    pub(super) platform: Platform,
}

impl Gate {
    pub async fn if_ever_used(platform: &Platform) -> Result<Option<Self>> {
        let mode = Versioned::<Mode>::load_or_default(Some(&platform.db)).await?;
        Ok(mode.changed_at.map(|_| Self { platform: platform.clone() }))
    }

    pub(super) fn link(&self) -> Result<Link> {
        self.platform
            .redis
            .link()
            .ok_or_else(|| Error::Unavailable("points are written behind, and there is no Redis".into()))
    }

    pub(super) fn stream_key(&self, shard: usize) -> String {
        self.platform.redis.key("points:entries", shard)
    }

    pub(super) fn shard_key(&self, shard: usize) -> String {
        self.platform.redis.key("points:shard", shard)
    }

    pub(super) fn gate_key(&self, member_id: MemberId) -> String {
        format!("{}:{member_id}", self.platform.redis.key("points:gate", shard_of(member_id)))
    }

    /// A digest, since a source may be long and hold anything.
    pub(super) fn source_marker(&self, Posting { member_id, source, .. }: &Posting) -> String {
        let digest =
            URL_SAFE_NO_PAD.encode(&Sha256::digest(format!("{member_id} {source}"))[..18]).to_lowercase();
        format!("{}:{digest}", self.platform.redis.key("points:key", shard_of(*member_id)))
    }

    pub(super) fn id_marker(&self, member_id: MemberId, id: EntryId) -> String {
        format!("{}:{id}", self.platform.redis.key("points:entry", shard_of(member_id)))
    }

    /// Makes the markers of settled postings expire soon. If this fails, they only use memory for longer.
    pub(super) async fn expire_markers(&self, postings: &[Posting]) {
        let Some(link) = self.platform.redis.draining_link() else { return };
        for postings in by_shard(postings.iter(), |posting| posting.member_id).into_values() {
            let mut script = EXPIRE_MARKERS.arg(jittered_ms(SETTLED_MARKER_TTL));
            for posting in postings {
                script.key(self.source_marker(posting)).key(self.id_marker(posting.member_id, posting.id));
            }
            let _ = link.run::<()>(&script).await;
        }
    }
}
