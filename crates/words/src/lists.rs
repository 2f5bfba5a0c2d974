//! The lists that operators keep.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

#[derive(Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Lists {
    /// Refused in everything that members write.
    pub blocked: Vec<String>,
    /// A blocked or reserved word that lies wholly inside one of these passes.
    pub allowed: Vec<String>,
    /// Refused in a nickname, unless an operator sets it.
    pub reserved: Vec<String>,
}

impl Lists {
    /// The words that `other` lacks. An audit record holds only the removed and added words, not whole lists.
    pub(crate) fn missing_from(&self, other: &Self) -> Value {
        let only = |these: &[String], those: &[String]| {
            let those: HashSet<_> = those.iter().collect();
            json!(Vec::from_iter(these.iter().filter(|word| !those.contains(word))))
        };
        json!({
            "blocked": only(&self.blocked, &other.blocked),
            "allowed": only(&self.allowed, &other.allowed),
            "reserved": only(&self.reserved, &other.reserved),
        })
    }
}
