//! The lists that operators keep.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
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

    /// How many words `other` lacks, in all lists together.
    pub(crate) fn count_missing_from(&self, other: &Self) -> usize {
        let pairs = self.by_name().into_iter().zip(other.by_name());
        pairs.map(|((_, these), (_, those))| only_in(these, those).len()).sum()
    }

    /// The words that `other` lacks. An audit record holds only the removed and added words, not whole lists.
    pub(crate) fn missing_from(&self, other: &Self) -> Value {
        let pairs = self.by_name().into_iter().zip(other.by_name());
        pairs.map(|((name, these), (_, those))| (name, json!(only_in(these, those)))).collect()
    }
}

fn only_in<'a>(these: &'a [String], those: &[String]) -> Vec<&'a String> {
    let those: HashSet<_> = those.iter().collect();
    these.iter().filter(|word| !those.contains(word)).collect()
}
