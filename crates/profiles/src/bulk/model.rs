//! A bulk edit, and its result for each member.

use jishi_kernel::input::Choice;
use jishi_kernel::{BulkEditId, Language, MemberId, Message, Timestamp};
use jishi_platform::db::{Column, Columns, Table};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::VariantArray;
use utoipa::ToSchema;

/// The widths of the columns.
const MAX_EDIT_DETAIL_CHARS: usize = 255;
const MAX_RESULT_DETAIL_CHARS: usize = 500;

/// Its column holds JSON's `null` for `None`. The derive would write SQL's `NULL` for a field that is written as an `Option`.
type StoredFilter = Option<Map<String, Value>>;

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, ToSchema, Table)]
#[table("profiles_bulk_edit")]
pub struct BulkEdit {
    pub id: BulkEditId,
    pub status: BulkStatus,
    /// Why it was cancelled.
    pub detail: Option<String>,
    /// The same in Chinese, if Jishi cancelled it.
    pub detail_zh: Option<String>,
    /// Who ordered it, as in the audit record.
    pub actor: String,
    pub reason: String,
    #[schema(value_type = Object)]
    #[column(json, name = "changes_json")]
    pub changes: Map<String, Value>,
    #[schema(value_type = Option<Object>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[column(json, name = "filter_json")]
    pub filter: StoredFilter,
    /// It grows while the status is `selecting`.
    pub total: i64,
    pub changed: i64,
    pub unchanged: i64,
    pub failed: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(super) source_address: Option<String>,
    /// Where the selection goes on.
    #[serde(skip)]
    #[column(json, name = "cursor_json")]
    pub(super) cursor: Value,
}

impl BulkEdit {
    /// Why it was cancelled. An operator's reason is in their own words, whatever the language.
    pub fn detail_in(&self, language: Language) -> Option<&str> {
        in_language(self.detail.as_deref(), self.detail_zh.as_deref(), language)
    }

    pub(super) fn cancel_because(&mut self, cause: &Message) {
        self.status = BulkStatus::Cancelled;
        self.detail = Some(truncated(cause, Language::English, MAX_EDIT_DETAIL_CHARS));
        self.detail_zh = Some(truncated(cause, Language::Chinese, MAX_EDIT_DETAIL_CHARS));
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema, Column)]
#[serde(rename_all = "snake_case")]
pub enum BulkStatus {
    Selecting = 1,
    Running = 2,
    Finished = 3,
    Cancelled = 4,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema, Columns)]
pub struct BulkResult {
    pub member_id: MemberId,
    pub outcome: BulkOutcome,
    /// Why it failed.
    pub detail: Option<String>,
    /// The same in Chinese. A result that version 0.1.0 stored has none.
    pub detail_zh: Option<String>,
}

impl BulkResult {
    pub(super) fn new(member_id: MemberId, outcome: BulkOutcome) -> Self {
        Self { member_id, outcome, detail: None, detail_zh: None }
    }

    pub(super) fn failure(member_id: MemberId, cause: &Message) -> Self {
        Self {
            member_id,
            outcome: BulkOutcome::Failed,
            detail: Some(truncated(cause, Language::English, MAX_RESULT_DETAIL_CHARS)),
            detail_zh: Some(truncated(cause, Language::Chinese, MAX_RESULT_DETAIL_CHARS)),
        }
    }

    /// Why it failed. A result without Chinese gives its English.
    pub fn detail_in(&self, language: Language) -> Option<&str> {
        in_language(self.detail.as_deref(), self.detail_zh.as_deref(), language)
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, Choice, Column)]
#[serde(rename_all = "snake_case")]
pub enum BulkOutcome {
    Pending = 0,
    Changed = 1,
    Unchanged = 2,
    Failed = 3,
}

fn truncated(message: &Message, language: Language, max_chars: usize) -> String {
    message.text(language).chars().take(max_chars).collect()
}

fn in_language<'a>(
    english: Option<&'a str>,
    chinese: Option<&'a str>,
    language: Language,
) -> Option<&'a str> {
    match language {
        Language::English => english,
        Language::Chinese => chinese.or(english),
    }
}

#[cfg(test)]
mod tests {
    use jishi_kernel::Id;

    use super::*;
    use crate::errors;

    #[test]
    fn a_failure_reads_in_both_languages_and_one_without_chinese_in_english() {
        let mut result = BulkResult::failure(MemberId::new(1), &errors::member_erased().message());
        assert_eq!(result.detail_in(Language::English), Some("this member has been erased"));
        assert_eq!(result.detail_in(Language::Chinese), Some("该会员已注销"));
        result.detail_zh = None;
        assert_eq!(result.detail_in(Language::Chinese), Some("this member has been erased"));
    }
}
