//! A poll, and its cached results.

use jishi_kernel::{Error, Result, Timestamp};
use jishi_platform::cache::Memoized;
use jishi_platform::db::Columns;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::errors;

pub const MIN_OPTIONS: usize = 2;
pub const MAX_OPTIONS: usize = 10;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, ToSchema, Columns)]
#[schema(as = DraftPoll)]
pub struct Poll {
    pub question: Option<String>,
    #[column(json, name = "options_json")]
    pub options: Vec<String>,
    pub closes_at: Option<Timestamp>,
}

impl Poll {
    pub(crate) fn is_closed_at(&self, now: Timestamp) -> bool {
        self.closes_at.is_some_and(|end| end <= now)
    }

    /// Only a new poll is checked. An edit may set a time that has passed, which closes the poll.
    pub(crate) fn require_open_at(&self, now: Timestamp) -> Result<()> {
        if self.is_closed_at(now) {
            return Err(Error::invalid("poll.closes_at", errors::closes_in_the_past()));
        }
        Ok(())
    }
}

/// The votes for each option. Options can change only while there is no vote, so an edit need not invalidate this.
pub struct VoteCounts(pub Vec<i64>);

impl Memoized for VoteCounts {
    const NAME: &'static str = "posts:tally";

    fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}
