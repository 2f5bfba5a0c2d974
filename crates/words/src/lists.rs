//! The lists that operators keep.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lists {
    /// Refused in everything that members write.
    pub blocked: Vec<String>,
    /// A post or comment with one of these waits for review.
    #[serde(default)]
    #[schema(required)]
    pub review: Vec<String>,
    /// A word of the other lists that lies wholly inside one of these passes.
    pub allowed: Vec<String>,
    /// Refused in a nickname, unless an operator sets it.
    pub reserved: Vec<String>,
}

impl Lists {
    pub fn by_name(&self) -> [(&'static str, &[String]); 4] {
        [
            ("blocked", &self.blocked),
            ("review", &self.review),
            ("allowed", &self.allowed),
            ("reserved", &self.reserved),
        ]
    }

    pub(crate) fn word_count(&self) -> usize {
        self.by_name().iter().map(|(_, words)| words.len()).sum()
    }

    /// The words that `other` lacks. An audit record holds only the removed and added words, not whole lists.
    pub(crate) fn missing_from(&self, other: &Self) -> Self {
        Self {
            blocked: only_in(&self.blocked, &other.blocked),
            review: only_in(&self.review, &other.review),
            allowed: only_in(&self.allowed, &other.allowed),
            reserved: only_in(&self.reserved, &other.reserved),
        }
    }
}

fn only_in(these: &[String], those: &[String]) -> Vec<String> {
    let those: HashSet<_> = those.iter().collect();
    these.iter().filter(|word| !those.contains(word)).cloned().collect()
}
