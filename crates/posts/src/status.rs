use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{Error, Result};
use jishi_platform::db::Row;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// Of a post or a comment. An operator hides, and an author deletes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ContentStatus {
    Visible = 1,
    Hidden = 2,
    Deleted = 3,
}

impl FromJson for ContentStatus {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        choice(value, "visible, hidden or deleted")
    }
}

impl ContentStatus {
    pub fn read(row: &Row, column: &str) -> Result<Self> {
        row.variant(column, &[Self::Visible, Self::Hidden, Self::Deleted], |status| status as i64)
    }

    /// The rule for what an operator may set.
    pub fn by_operator(self) -> Result<Self, Invalid> {
        (self != Self::Deleted)
            .then_some(self)
            .ok_or_else(|| Invalid::new("not_a_choice", "must be visible or hidden"))
    }

    pub fn require_not_deleted(self) -> Result<()> {
        (self != Self::Deleted)
            .then_some(())
            .ok_or(Error::conflict("content_deleted", "its author has deleted it"))
    }
}
