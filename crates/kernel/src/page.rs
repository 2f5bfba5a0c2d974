//! Paging by cursor. A cursor names the last item served, so deep pages cost what the first does.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use futures_util::{Stream, stream};
use serde::Serialize;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use crate::input::{
    Components, Digits, Field, FromJson, HasSchema, Invalid, Problems, Request, RequestField, Schema,
    Unknown, reference, within,
};
use crate::{Error, Result, errors};

const DEFAULT_LIMIT: i64 = 20;
pub const MAX_LIMIT: i64 = 100;
/// For lists that operators and services read.
pub const STAFF_MAX_LIMIT: i64 = 1_000;
/// The end of the year 9999 in milliseconds, since a rank may be a time.
const MAX_RANK: i64 = 253_402_300_799_999;

/// Opaque to callers, so that what it holds can change.
#[derive(Clone, Debug, PartialEq)]
pub struct Cursor {
    pub id: i64,
    /// In a list that is ordered by something else before the id, that item's value of it.
    pub key: String,
}

impl From<i64> for Cursor {
    fn from(id: i64) -> Self {
        Self { id, key: String::new() }
    }
}

/// For a list that is ordered by a number, and then by id.
impl From<(i64, i64)> for Cursor {
    fn from((rank, id): (i64, i64)) -> Self {
        Self { id, key: rank.to_string() }
    }
}

impl Serialize for Cursor {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&URL_SAFE_NO_PAD.encode([&self.id.to_be_bytes(), self.key.as_bytes()].concat()))
    }
}

impl Cursor {
    fn decode(text: &str) -> Option<Self> {
        let bytes = URL_SAFE_NO_PAD.decode(text).ok()?;
        let (id, key) = bytes.split_first_chunk()?;
        Some(Self { id: i64::from_be_bytes(*id), key: str::from_utf8(key).ok()?.to_owned() })
    }
}

impl FromJson for Cursor {
    fn from_json(value: Value) -> Result<Self, Invalid> {
        value.as_str().and_then(Self::decode).filter(|cursor| cursor.id >= 0).ok_or_else(errors::not_a_cursor)
    }
}

impl HasSchema for Cursor {
    fn json_schema(components: &mut Components) -> Value {
        String::json_schema(components)
    }
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct PageQuery {
    /// How many items at most: up to 100, or 1,000 under `/v1/admin` and `/v1/events`.
    #[request(default = DEFAULT_LIMIT)]
    limit: Field<Limit>,
    /// The `next_cursor` of the page before.
    cursor: Field<Cursor>,
    unknown: Unknown,
}

crate::field_type! {
    /// Its maximum depends on the list, so `PageQuery::collect` checks it.
    struct Limit: i64,
    read = Digits::<1, STAFF_MAX_LIMIT>::read,
    check = Ok,
    schema = Digits::<1, STAFF_MAX_LIMIT>::json_schema(&mut Components::new()),
}

impl PageQuery {
    pub fn collect(self, max_limit: i64, problems: &mut Problems) -> PageRequest {
        problems.add_unknown(&self.unknown);
        let limit = problems.optional_with("limit", self.limit, within(1..=max_limit));
        let cursor = problems.optional("cursor", self.cursor);
        PageRequest::after(cursor, limit.unwrap_or(DEFAULT_LIMIT))
    }

    /// For a list that is short enough to be wanted whole.
    pub fn by_default(mut self, limit: i64) -> Self {
        if let Field::Absent = self.limit {
            self.limit = Field::Set(limit);
        }
        self
    }

    /// Takes `limit` and `cursor` out of a query whose other names are not fixed.
    pub fn take_from(query: &mut Map<String, Value>) -> Self {
        Self {
            limit: Field::of(query.remove("limit")),
            cursor: Field::of(query.remove("cursor")),
            unknown: Unknown::default(),
        }
    }

    pub fn check(self, max_limit: i64) -> Result<PageRequest> {
        let mut problems = Problems::default();
        let page = self.collect(max_limit, &mut problems);
        problems.finish_with(|| Some(page))
    }
}

#[derive(Clone, Debug)]
pub struct PageRequest {
    pub limit: i64,
    /// The id of the last item already served.
    pub last: Option<i64>,
    /// See [`Cursor::key`].
    pub last_key: String,
}

impl PageRequest {
    /// For code that walks a whole list.
    pub fn after(cursor: Option<Cursor>, limit: i64) -> Self {
        let (last, last_key) = cursor.map(|cursor| (cursor.id, cursor.key)).unzip();
        Self { limit, last, last_key: last_key.unwrap_or_default() }
    }

    /// The number and id of the last item served, in a list that is ordered by both.
    pub fn last_ranked(&self) -> Result<Option<(i64, i64)>> {
        let rank = self.last_key.parse().ok().filter(|rank| (0..=MAX_RANK).contains(rank));
        let ranked = |id| Ok((rank.ok_or_else(|| Error::invalid("cursor", errors::not_a_cursor()))?, id));
        self.last.map(ranked).transpose()
    }

    /// One more than is served: the extra row shows whether another page follows.
    pub fn rows_to_fetch(&self) -> i64 {
        self.limit + 1
    }

    pub fn page<T, C: Into<Cursor>>(&self, mut items: Vec<T>, key: impl Fn(&T) -> C) -> Page<T> {
        let has_more = items.len() as i64 > self.limit;
        items.truncate(self.limit as usize);
        Page { next_cursor: items.last().filter(|_| has_more).map(|item| key(item).into()), items }
    }
}

#[derive(Debug, Serialize)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the next page. Null at the end.
    pub next_cursor: Option<Cursor>,
}

impl<T: ToSchema> utoipa::__dev::ComposeSchema for Page<T> {
    fn compose(_: Vec<Schema>) -> Schema {
        page_schema(reference::<T>(&mut Components::new()))
    }
}

fn page_schema(item: serde_json::Value) -> Schema {
    let items = json!({"type": "array", "items": item});
    let description = "Pass it as `cursor` for the next page. Null at the end.";
    let next_cursor = json!({"type": ["string", "null"], "description": description});
    let properties = json!({"items": items, "next_cursor": next_cursor});
    let page = json!({"type": "object", "properties": properties, "required": ["items", "next_cursor"]});
    serde_json::from_value(page).expect("it is a valid schema")
}

/// A page of `Order`s is an `OrderPage`.
impl<T: ToSchema> ToSchema for Page<T> {
    fn name() -> std::borrow::Cow<'static, str> {
        format!("{}Page", T::name()).into()
    }

    fn schemas(components: &mut Components) {
        reference::<T>(components);
    }
}

/// The items of each page of a list.
pub fn pages<T, F: Future<Output = Result<Page<T>>>>(
    fetch: impl Fn(PageRequest) -> F,
) -> impl Stream<Item = Result<Vec<T>>> {
    pages_of(STAFF_MAX_LIMIT, fetch)
}

/// Like [`pages`], with at most `limit` items in each.
pub fn pages_of<T, F: Future<Output = Result<Page<T>>>>(
    limit: i64,
    fetch: impl Fn(PageRequest) -> F,
) -> impl Stream<Item = Result<Vec<T>>> {
    stream::try_unfold(Some(None), move |cursor| {
        let fetching = cursor.map(|cursor| fetch(PageRequest::after(cursor, limit)));
        async move {
            let Some(fetching) = fetching else { return Ok(None) };
            fetching.await.map(|page| Some((page.items, page.next_cursor.map(Some))))
        }
    })
}
