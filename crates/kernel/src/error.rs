//! Every way a use case can refuse or fail. Each transport translates these once.

use std::borrow::Cow;

use serde::Serialize;
use utoipa::ToSchema;

use crate::invalid::Invalid;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Malformed(String),
    #[error("{0}")]
    Unauthenticated(&'static str),
    #[error("{0}")]
    Forbidden(Cow<'static, str>),
    #[error("no such {0}")]
    NotFound(&'static str),
    #[error("{}", .0.iter().map(FieldError::to_string).collect::<Vec<_>>().join("; "))]
    Invalid(Vec<FieldError>),
    /// The request is sound, but the present state refuses it. `order_id` is an order that stands in the way.
    #[error("{detail}")]
    Conflict { code: &'static str, detail: &'static str, order_id: Option<i64> },
    /// Names what the caller calls its key.
    #[error("this {0} was used before, for a different request")]
    KeyReused(&'static str),
    #[error("the cursor names an item that is no longer kept; start again without one")]
    CursorExpired,
    #[error("it has changed and is now at version {current}; read it again")]
    VersionConflict { current: i64 },
    #[error("the body is larger than {limit_bytes} bytes")]
    TooLarge { limit_bytes: usize },
    #[error("too many {what}; try again in {retry_after_seconds} s")]
    RateLimited { what: &'static str, retry_after_seconds: i64 },
    /// A unique key refused a row.
    #[error("a unique key refused a row")]
    Duplicate,
    /// The transaction lost a deadlock or a wait for a lock. It changed nothing.
    #[error("the database is contended: {0}")]
    Contended(String),
    /// The connection broke before a commit. Nothing changed.
    #[error("the connection to the database broke: {0}")]
    Interrupted(String),
    /// A dependency is down or overloaded. The outcome of a write is unknown.
    #[error("{0}")]
    Unavailable(String),
    /// The maintenance switch is on. Nothing changed.
    #[error("Jishi is read-only for maintenance, and nothing was changed{}", .0.iter().map(|message| format!(": {message}")).collect::<String>())]
    ReadOnly(Option<String>),
    /// A fault of ours. Logged, never shown to the caller.
    #[error("{0}")]
    Internal(String),
}

impl Error {
    pub fn invalid(field: &str, invalid: Invalid) -> Self {
        Self::Invalid(vec![FieldError::new(field, invalid)])
    }

    pub fn conflict(code: &'static str, detail: &'static str) -> Self {
        Self::Conflict { code, detail, order_id: None }
    }

    /// For an edit whose retries are used up.
    pub fn edit_conflict_if_contended(self) -> Self {
        match self {
            Self::Contended(_) => {
                Self::conflict("edit_conflict", "other edits kept it busy; nothing was changed")
            }
            other => other,
        }
    }

    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Self::Internal(cause.to_string())
    }

    /// For a transaction that looks before it inserts: its next attempt will find the row that came between.
    pub fn retry_if_duplicate(self) -> Self {
        match self {
            Self::Duplicate => Self::Contended("another transaction inserted the same key".into()),
            other => other,
        }
    }

    /// Whether the same work may succeed later, as opposed to being wrong in itself.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Contended(_) | Self::Interrupted(_) | Self::Unavailable(_))
    }
}

/// One refused value.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct FieldError {
    #[schema(example = "nickname")]
    pub field: String,
    /// Stable, for a client to translate.
    #[schema(example = "too_long")]
    pub code: &'static str,
    pub message: String,
}

impl FieldError {
    pub fn new(field: &str, invalid: Invalid) -> Self {
        Self { field: field.to_owned(), code: invalid.code, message: invalid.message }
    }
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.field, self.message)
    }
}
