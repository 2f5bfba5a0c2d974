//! Finding members by a filter. One index drives the query, and the list is in that index's order.

use jishi_kernel::errors::not_a_cursor;
use jishi_kernel::input::{FromJson, Invalid, Problems, within};
use jishi_kernel::page::{Cursor, Page, PageRequest};
use jishi_kernel::{Error, Id, MemberId, Result, Timestamp, text};
use jishi_platform::db::{self, Database, Sql};
use serde_json::{Map, Value, json};

use crate::model::MemberStatus;
use crate::regions::code;
use crate::rules::MAX_NICKNAME_CHARS;
use crate::schema::field::FieldType;
use crate::schema::model::Schema;
use crate::terms::term;
use crate::{errors, store};

const MAX_TERMS: usize = 8;

/// A member must match every condition that is set.
#[derive(Default)]
pub struct Filter {
    terms: Vec<String>,
    nickname_prefix: Option<String>,
    city: Option<String>,
    status: Option<MemberStatus>,
    min_completeness: Option<i64>,
    max_completeness: Option<i64>,
    created_from: Option<Timestamp>,
    created_before: Option<Timestamp>,
}

/// What the list is ordered by, before the id.
#[derive(Clone, Copy)]
enum SortKey {
    Nickname,
    City,
    Creation,
    Completeness,
}

impl Filter {
    pub fn active_with_nickname_prefix(prefix: &str) -> Self {
        Self {
            nickname_prefix: Some(store::nickname_key(prefix)),
            status: Some(MemberStatus::Active),
            ..Self::default()
        }
    }

    /// From a query, whose values are all text, or from JSON.
    pub fn read(query: Map<String, Value>, schema: &Schema, problems: &mut Problems) -> Self {
        let mut filter = Self::default();
        for (name, value) in query {
            let added = filter.add_condition(&name, value, schema);
            problems.check(&name, added);
        }
        filter
    }

    fn add_condition(&mut self, name: &str, value: Value, schema: &Schema) -> Result<(), Invalid> {
        let score = |value| within(0..=100)(i64::from_json(FieldType::Number.convert(value))?);
        match name {
            "nickname_prefix" => self.nickname_prefix = Some(nickname_prefix(String::from_json(value)?)?),
            "city" => self.city = Some(code::check(String::from_json(value)?)?),
            "min_completeness" => self.min_completeness = Some(score(value)?),
            "max_completeness" => self.max_completeness = Some(score(value)?),
            "created_from" => self.created_from = Some(Timestamp::from_json(value)?),
            "created_before" => self.created_before = Some(Timestamp::from_json(value)?),
            "tag" => self.terms.push(term(name, &String::from_json(value)?.into())),
            "status" => match MemberStatus::from_json(value)? {
                MemberStatus::Active => self.status = Some(MemberStatus::Active),
                status => self.terms.push(term(name, &json!(status))),
            },
            _ => {
                let field = schema.field_at(name).ok_or_else(errors::not_a_filter)?;
                if !field.searchable {
                    return Err(errors::not_searchable());
                }
                let value = match field.kind {
                    FieldType::Number => Some(field.kind.convert(value)).filter(Value::is_number),
                    FieldType::Boolean => Some(field.kind.convert(value)).filter(Value::is_boolean),
                    _ => Some(value).filter(Value::is_string),
                };
                self.terms.push(term(name, &value.ok_or_else(errors::not_a_filter_value)?));
            }
        }
        match self.terms.len() <= MAX_TERMS {
            true => Ok(()),
            false => Err(errors::too_many_filter_terms(MAX_TERMS)),
        }
    }

    fn sort_key(&self) -> Option<SortKey> {
        match self {
            _ if !self.terms.is_empty() => None,
            Self { nickname_prefix: Some(_), .. } => Some(SortKey::Nickname),
            Self { city: Some(_), .. } => Some(SortKey::City),
            _ if self.created_from.or(self.created_before).is_some() => Some(SortKey::Creation),
            _ => self.min_completeness.or(self.max_completeness).map(|_| SortKey::Completeness),
        }
    }

    pub async fn find(&self, db: &Database, page: &PageRequest, now: Timestamp) -> Result<Page<MemberId>> {
        let limit = page.rows_to_fetch();
        let last = page.last.unwrap_or(0);
        let Some(key) = self.sort_key() else {
            let id = if self.terms.is_empty() { "p.id" } else { "t.member_id" };
            let sql = self
                .select("p.id", now)
                .push(" AND ")
                .push(id)
                .push(" > ? ORDER BY ")
                .push(id)
                .push(" LIMIT ?");
            let ids: Vec<MemberId> = db.all(sql.bind(last).bind(limit)).await?;
            return Ok(page.page(ids, |id| id.get()));
        };
        // Two ranges, since neither database seeks well to "(key, id) > (?, ?)" in a form that both add_condition.
        let column = key.column();
        let mut found = Vec::new();
        let mut later = self.select(column, now);
        if page.last.is_some() {
            let value = key.value(&page.last_key).ok_or_else(|| Error::invalid("cursor", not_a_cursor()))?;
            let same =
                later.clone().push(" AND ").push(column).push(" = ? AND p.id > ? ORDER BY p.id LIMIT ?");
            found = key.fetch(db, same.bind(value.clone()).bind(last).bind(limit)).await?;
            later = later.push(" AND ").push(column).push(" > ?").bind(value);
        }
        if (found.len() as i64) < limit {
            found.extend(
                key.fetch(db, later.push(" ORDER BY ").push(column).push(", p.id LIMIT ?").bind(limit))
                    .await?,
            );
        }
        let Page { items, next_cursor } = page.page(found, Cursor::clone);
        Ok(Page { items: items.iter().map(|cursor| MemberId::new(cursor.id)).collect(), next_cursor })
    }

    /// Stops at `max`.
    pub async fn count(&self, db: &Database, max: i64, now: Timestamp) -> Result<i64> {
        let found = self.select("p.id", now).push(" LIMIT ?").bind(max);
        Ok(db.one(Sql::new("SELECT COUNT(*) FROM (").append(found).push(") AS fitting")).await?.unwrap_or(0))
    }

    /// Reads one page of the driving index and no more, however few of its members match the other conditions.
    pub async fn find_in_index_page(
        &self,
        db: &Database,
        page: &PageRequest,
        now: Timestamp,
    ) -> Result<Page<MemberId>> {
        let none = Self::default();
        let leading_filter = match self.sort_key() {
            None => Self { terms: self.terms.iter().take(1).cloned().collect(), ..none },
            Some(SortKey::Nickname) => Self { nickname_prefix: self.nickname_prefix.clone(), ..none },
            Some(SortKey::City) => Self { city: self.city.clone(), ..none },
            Some(SortKey::Creation) => {
                Self { created_from: self.created_from, created_before: self.created_before, ..none }
            }
            Some(SortKey::Completeness) => Self {
                min_completeness: self.min_completeness,
                max_completeness: self.max_completeness,
                ..none
            },
        };
        let Page { items, next_cursor } = leading_filter.find(db, page, now).await?;
        let matching = self.select("p.id", now).push(" AND p.id IN").push_list(items);
        Ok(Page { items: db.all(matching).await?, next_cursor })
    }

    fn select(&self, column: &'static str, now: Timestamp) -> Sql {
        const HAS_TERM: &str = "term = ? AND (expires_at IS NULL OR expires_at > ?)";
        let mut sql = Sql::new("SELECT p.id, ").push(column).push(" AS sort_key FROM ");
        sql = match self.terms.first() {
            Some(first) => {
                let joined =
                    sql.push("profiles_term AS t JOIN profiles_profile AS p ON p.id = t.member_id WHERE ");
                joined.push(HAS_TERM).bind(first.as_str()).bind(now)
            }
            None => sql.push("profiles_profile AS p WHERE 1 = 1"),
        };
        for term in self.terms.iter().skip(1) {
            sql = sql.push(" AND EXISTS (SELECT 1 FROM profiles_term WHERE member_id = p.id AND ");
            sql = sql.push(HAS_TERM).push(")").bind(term.as_str()).bind(now);
        }
        let prefix = self.nickname_prefix.as_deref();
        let conditions: [(_, Option<db::Value>); 9] = [
            (" AND p.nickname_key >= ?", prefix.map(Into::into)),
            (" AND p.nickname_key <= ?", prefix.map(|prefix| format!("{prefix}{}", char::MAX).into())),
            (" AND p.city >= ?", self.city.as_deref().map(Into::into)),
            (
                " AND p.city <= ?",
                self.city.as_deref().map(|city| format!("{:9<6}", code::code_prefix(city)).into()),
            ),
            (" AND p.status = ?", self.status.map(Into::into)),
            (" AND p.completeness >= ?", self.min_completeness.map(Into::into)),
            (" AND p.completeness <= ?", self.max_completeness.map(Into::into)),
            (" AND p.created_at >= ?", self.created_from.map(Into::into)),
            (" AND p.created_at < ?", self.created_before.map(Into::into)),
        ];
        for (condition, value) in conditions {
            if let Some(value) = value {
                sql = sql.push(condition).bind(value);
            }
        }
        sql
    }
}

fn nickname_prefix(text: String) -> Result<String, Invalid> {
    text::line(MAX_NICKNAME_CHARS)(text).map(|prefix| store::nickname_key(&prefix))
}

impl SortKey {
    fn column(self) -> &'static str {
        match self {
            Self::Nickname => "p.nickname_key",
            Self::City => "p.city",
            Self::Creation => "p.created_at",
            Self::Completeness => "p.completeness",
        }
    }

    fn value(self, text: &str) -> Option<db::Value> {
        match self {
            Self::Nickname | Self::City => Some(text.into()),
            Self::Creation => text.parse::<Timestamp>().ok().map(Into::into),
            Self::Completeness => text.parse::<i64>().ok().map(Into::into),
        }
    }

    async fn fetch(self, db: &Database, sql: Sql) -> Result<Vec<Cursor>> {
        fn cursors<T: ToString>(rows: Vec<(i64, T)>) -> Vec<Cursor> {
            rows.into_iter().map(|(id, key)| Cursor { id, key: key.to_string() }).collect()
        }
        Ok(match self {
            Self::Nickname | Self::City => cursors::<String>(db.all(sql).await?),
            Self::Creation => cursors::<Timestamp>(db.all(sql).await?),
            Self::Completeness => cursors::<i64>(db.all(sql).await?),
        })
    }
}
