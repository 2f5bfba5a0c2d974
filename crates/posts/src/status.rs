//! The status that posts and comments share.

use jishi_kernel::Result;
use jishi_kernel::input::{Choice, Invalid, one_of};
use jishi_platform::db::Column;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::VariantArray;
use utoipa::ToSchema;

use crate::errors;

/// Of a post or a comment. An operator hides, and an author deletes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, Column, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum ContentStatus {
    Visible = 1,
    Hidden = 2,
    Deleted = 3,
}

impl ContentStatus {
    pub(crate) fn check_operator_may_set(self) -> Result<Self, Invalid> {
        one_of(json!(self), &[Self::Visible, Self::Hidden])
    }

    pub(crate) fn require_not_deleted(self) -> Result<()> {
        if self == Self::Deleted { Err(errors::content_deleted()) } else { Ok(()) }
    }
}
