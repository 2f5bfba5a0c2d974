//! A poll as callers see it.

use jishi_kernel::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Poll)]
pub struct PollView {
    pub question: Option<String>,
    pub options: Vec<PollOption>,
    pub vote_count: i64,
    pub closes_at: Option<Timestamp>,
    pub closed: bool,
    /// What the calling member chose.
    pub voted_option: Option<i64>,
}

#[derive(Serialize, ToSchema)]
pub struct PollOption {
    pub text: String,
    pub vote_count: i64,
}
