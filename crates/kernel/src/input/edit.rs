//! What an operator sends with every change: the reason.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use utoipa::ToSchema;

use super::{Field, Nested, Problems, Unknown};
use crate::text;

/// An operator's change to something that exists.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(bound = "T: DeserializeOwned")]
pub struct Edit<T> {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    #[serde(default)]
    #[schema(value_type = T, required)]
    changes: Field<Nested<T>>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl<T> Edit<T> {
    /// The reason and the changes.
    pub fn check(self) -> crate::Result<(String, T)> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.reason(self.reason);
        let changes = problems.required("changes", self.changes, Ok);
        problems.finish_with(|| Some((reason?, changes?.0)))
    }
}

/// The body of an operator's action that needs nothing but its reason.
#[derive(Debug, Deserialize, ToSchema)]
pub struct Reason {
    /// Why; kept in the audit record.
    #[serde(default)]
    #[schema(value_type = String, required, max_length = 255)]
    reason: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl Reason {
    pub fn check(self) -> crate::Result<String> {
        let mut problems = Problems::new(&self.unknown);
        let reason = problems.reason(self.reason);
        problems.finish_with(|| reason)
    }
}

impl Problems {
    pub fn reason(&mut self, reason: Field<String>) -> Option<String> {
        self.required("reason", reason, text::line(255))
    }
}
