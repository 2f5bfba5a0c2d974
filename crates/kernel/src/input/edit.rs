//! What an operator sends with every change: the reason.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::field::{Field, Required, Unknown};
use super::json::Nested;
use super::problems::Problems;
use super::types::Line;

pub type ReasonText = Line<255>;

/// An operator's change to something that exists.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(bound = "T: DeserializeOwned")]
pub struct Edit<T: DeserializeOwned> {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<ReasonText>,
    #[serde(default)]
    #[schema(value_type = T, required)]
    changes: Field<Nested<T>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl<T: DeserializeOwned> Edit<T> {
    /// The reason and the changes.
    pub fn check(self) -> crate::Result<(String, T)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.required("reason", self.reason.required());
        let changes = problems.required("changes", self.changes.required());
        problems.finish_with(|| Some((reason?, changes?.0)))
    }
}

/// The body of an operator's action that needs nothing but its reason.
#[derive(Debug, jishi_macros::Request)]
pub struct Reason {
    /// Why; kept in the audit record.
    reason: Required<ReasonText>,
    unknown: Unknown,
}

impl Reason {
    pub fn check(self) -> crate::Result<String> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.required("reason", self.reason);
        problems.finish_with(|| reason)
    }
}

// SHIM: use Required<ReasonText>
impl Problems {
    pub fn reason(&mut self, reason: Field<String>) -> Option<String> {
        self.required_with("reason", reason, crate::text::line(255))
    }
}
