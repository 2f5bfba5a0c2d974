//! What a post was made from. Storing it makes publishing idempotent.

use jishi_kernel::{DraftId, MemberId, PostId, Timestamp};
use jishi_platform::db::Table;

/// Each source makes at most one post.
pub enum PostSource {
    IdempotencyKey { key: String, fingerprint: String },
    Draft { id: DraftId, version: i64 },
}

impl PostSource {
    pub fn key(&self) -> String {
        match self {
            Self::IdempotencyKey { key, .. } => format!("keys/{key}"),
            Self::Draft { id, .. } => format!("drafts/{id}"),
        }
    }

    pub fn fingerprint(&self) -> &str {
        match self {
            Self::IdempotencyKey { fingerprint, .. } => fingerprint,
            Self::Draft { .. } => "",
        }
    }
}

#[derive(Table)]
#[table("posts_source")]
pub struct SourceRow {
    #[column(key)]
    pub member_id: MemberId,
    #[column(key)]
    pub source_key: String,
    pub fingerprint: String,
    pub post_id: PostId,
    pub created_at: Timestamp,
}
