//! Paging by cursor. A cursor names the last item served, so deep pages cost what the first does.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};

use crate::Result;
use crate::input::{Field, FromJson, Invalid, Problems, Unknown, within};

const DEFAULT_LIMIT: i64 = 20;
/// For lists that operators and services read.
pub const STAFF_MAX_LIMIT: i64 = 1_000;

/// Opaque to callers, so that what it holds can change.
#[derive(Clone, Copy, Debug, PartialEq, ToSchema)]
#[schema(value_type = String)]
pub struct Cursor(pub i64);

impl Serialize for Cursor {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&URL_SAFE_NO_PAD.encode(self.0.to_be_bytes()))
    }
}

impl FromJson for Cursor {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        let bytes = value.as_str().and_then(|text| URL_SAFE_NO_PAD.decode(text).ok());
        bytes
            .and_then(|bytes| Some(i64::from_be_bytes(bytes.try_into().ok()?)))
            .filter(|after| *after >= 0)
            .map(Self)
            .ok_or_else(|| Invalid::new("not_a_cursor", "must be the next_cursor of an earlier page"))
    }
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// How many items at most.
    #[param(value_type = Option<i64>, minimum = 1, maximum = 1000, default = 20)]
    limit: Field<String>,
    /// The `next_cursor` of the page before.
    #[param(value_type = Option<String>)]
    cursor: Field<Cursor>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    unknown: Unknown,
}

impl PageQuery {
    pub fn collect(self, max_limit: i64, problems: &mut Problems) -> PageRequest {
        problems.add_unknown(&self.unknown);
        let limit = problems.optional("limit", self.limit, |text| {
            text.parse().map_err(|_| Invalid::wrong_type("a whole number")).and_then(within(1..=max_limit))
        });
        let last = problems.optional("cursor", self.cursor, |cursor| Ok(cursor.0));
        PageRequest { limit: limit.unwrap_or(DEFAULT_LIMIT), last }
    }

    pub fn check(self, max_limit: i64) -> Result<PageRequest> {
        let mut problems = Problems::default();
        let page = self.collect(max_limit, &mut problems);
        problems.finish_with(|| Some(page))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PageRequest {
    pub limit: i64,
    /// The key of the last item already served.
    pub last: Option<i64>,
}

impl PageRequest {
    /// One more than is served: the extra row shows whether another page follows.
    pub fn rows_to_fetch(&self) -> i64 {
        self.limit + 1
    }

    pub fn page<T>(&self, mut items: Vec<T>, key: impl Fn(&T) -> i64) -> Page<T> {
        let has_more = items.len() as i64 > self.limit;
        items.truncate(self.limit as usize);
        Page { next_cursor: items.last().filter(|_| has_more).map(|item| Cursor(key(item))), items }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page. Null at the end.
    #[schema(required)]
    pub next_cursor: Option<Cursor>,
}
