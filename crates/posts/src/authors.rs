//! The current nickname and avatar of an author. Profiles are another domain, so `app` looks them up.

use futures_util::future::BoxFuture;
use jishi_kernel::{MemberId, Result};
use serde::Serialize;
use utoipa::ToSchema;

/// Of a member who has left, only the id.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema)]
pub struct Author {
    pub id: MemberId,
    pub nickname: Option<String>,
    pub avatar_url: Option<String>,
}

pub trait Authors: Send + Sync + 'static {
    /// Returns one author for each of `ids`, in that order.
    fn find<'a>(&'a self, ids: &'a [MemberId]) -> BoxFuture<'a, Result<Vec<Author>>>;

    /// A counter that rises whenever any author may have changed.
    fn changes(&self) -> u64;
}
