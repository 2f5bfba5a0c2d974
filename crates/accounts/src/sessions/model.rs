//! The tokens of a session.

use std::time::Duration;

use jishi_kernel::input::{Request, Required, Unknown};
use jishi_kernel::{MemberId, SessionId};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Copy)]
pub struct Lifetimes {
    pub access: Duration,
    /// Counted from the last refresh.
    pub refresh: Duration,
}

impl Lifetimes {
    /// An ended session is remembered for this long, so its access tokens stay refused under any setting.
    pub const MAX_ACCESS_MINUTES: u32 = 24 * 60;
}

#[derive(Serialize, ToSchema)]
pub struct MemberTokens {
    pub member_id: MemberId,
    pub access_token: String,
    #[schema(example = "Bearer")]
    pub token_type: &'static str,
    /// Seconds for which the access token works.
    pub expires_in: u64,
    /// Good for one refresh, which gives the next.
    pub refresh_token: String,
}

#[derive(Request)]
pub struct RefreshToken {
    pub(super) refresh_token: Required<String>,
    pub(super) unknown: Unknown,
}

/// A refresh token whose secret is that of a live session. Its nonce may be an old one.
pub struct VerifiedRefreshToken {
    pub(super) session_id: SessionId,
    pub member_id: MemberId,
    pub(super) secret: String,
    pub(super) nonce: String,
}
