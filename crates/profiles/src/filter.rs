//! Finding members by what operators ask about. One index leads, and the list is in its order.

use jishi_kernel::input::{FromJson, Invalid, Problems, within};
use jishi_kernel::page::{Cursor, Page, PageRequest};
use jishi_kernel::{Error, Id, MemberId, Result, Timestamp, text};
use jishi_platform::db::{self, Database, Sql};
use serde_json::{Map, Value, json};

use crate::schema::{FieldType, Schema};
use crate::terms::term;
use crate::{Status, regions, store};

const MAX_TERMS: usize = 8;

/// All that is set must hold.
#[derive(Default)]
pub struct Filter {
    terms: Vec<String>,
    nickname_prefix: Option<String>,
    city: Option<String>,
    status: Option<Status>,
    min_completeness: Option<i64>,
    max_completeness: Option<i64>,
    created_from: Option<Timestamp>,
    created_before: Option<Timestamp>,
}

/// What the list is ordered by, before the id.
#[derive(Clone, Copy)]
enum Key {
    Nickname,
    City,
    Creation,
    Completeness,
}

impl Filter {
    pub fn active_with_nickname_prefix(prefix: &str) -> Self {
        Self {
            nickname_prefix: Some(store::nickname_key(prefix)),
            status: Some(Status::Active),
            ..Self::default()
        }
    }

    /// From a query, whose values are all text, or from JSON.
    pub fn read(query: Map<String, Value>, schema: &Schema, problems: &mut Problems) -> Self {
        let mut filter = Self::default();
        for (name, value) in query {
            let taken = filter.take(&name, value, schema);
            problems.check(&name, taken);
        }
        filter
    }

    fn take(&mut self, name: &str, value: Value, schema: &Schema) -> Result<(), Invalid> {
        let score = |value| within(0..=100)(i64::from_json(FieldType::Number.convert(value))?);
        match name {
            "nickname_prefix" => self.nickname_prefix = Some(nickname_prefix(String::from_json(value)?)?),
            "city" => self.city = Some(regions::code(String::from_json(value)?)?),
            "min_completeness" => self.min_completeness = Some(score(value)?),
            "max_completeness" => self.max_completeness = Some(score(value)?),
            "created_from" => self.created_from = Some(Timestamp::from_json(value)?),
            "created_before" => self.created_before = Some(Timestamp::from_json(value)?),
            "tag" => self.terms.push(term(name, &String::from_json(value)?.into())),
            "status" => match Status::from_json(value)? {
                Status::Active => self.status = Some(Status::Active),
                rare => self.terms.push(term(name, &json!(rare))),
            },
            _ => {
                let field =
                    schema.field_at(name).ok_or_else(|| Invalid::new("unknown_field", "is not a filter"))?;
                if !field.searchable {
                    return Err(Invalid::new(
                        "not_searchable",
                        "is not searchable; set that in its definition",
                    ));
                }
                let value = match field.kind {
                    FieldType::Number => Some(field.kind.convert(value)).filter(Value::is_number),
                    FieldType::Boolean => Some(field.kind.convert(value)).filter(Value::is_boolean),
                    _ => Some(value).filter(Value::is_string),
                };
                self.terms.push(term(
                    name,
                    &value.ok_or_else(|| Invalid::wrong_type("one value of the field's type"))?,
                ));
            }
        }
        match self.terms.len() <= MAX_TERMS {
            true => Ok(()),
            false => Err(Invalid::new(
                "too_many",
                format!("a filter may name at most {MAX_TERMS} tags and fields"),
            )),
        }
    }

    fn key(&self) -> Option<Key> {
        match self {
            _ if !self.terms.is_empty() => None,
            Self { nickname_prefix: Some(_), .. } => Some(Key::Nickname),
            Self { city: Some(_), .. } => Some(Key::City),
            _ if self.created_from.or(self.created_before).is_some() => Some(Key::Creation),
            _ => self.min_completeness.or(self.max_completeness).map(|_| Key::Completeness),
        }
    }

    pub async fn find(&self, db: &Database, page: &PageRequest, now: Timestamp) -> Result<Page<MemberId>> {
        let (limit, last) = (page.rows_to_fetch(), page.last.unwrap_or(0));
        let Some(key) = self.key() else {
            let id = if self.terms.is_empty() { "p.id" } else { "t.member_id" };
            let sql = self
                .select("p.id", now)
                .push(" AND ")
                .push(id)
                .push(" > ? ORDER BY ")
                .push(id)
                .push(" LIMIT ?");
            let ids: Vec<i64> = db.all(sql.bind(last).bind(limit)).await?;
            return Ok(page.page(ids.into_iter().map(MemberId::new).collect(), |id| id.get()));
        };
        // Two ranges, since neither database seeks well to "(key, id) > (?, ?)" in a form that both take.
        let (column, mut found) = (key.column(), Vec::new());
        let mut later = self.select(column, now);
        if page.last.is_some() {
            let value = key
                .value(&page.last_key)
                .ok_or_else(|| Error::invalid("cursor", jishi_kernel::errors::not_a_cursor()))?;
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

    /// Stops at `most`.
    pub async fn count(&self, db: &Database, most: i64, now: Timestamp) -> Result<i64> {
        let found = self.select("p.id", now).push(" LIMIT ?").bind(most);
        Ok(db.one(Sql::new("SELECT COUNT(*) FROM (").append(found).push(") AS fitting")).await?.unwrap_or(0))
    }

    /// Looks at one page of the leading index and no further, however few of it fit the rest.
    pub async fn find_within_stretch(
        &self,
        db: &Database,
        page: &PageRequest,
        now: Timestamp,
    ) -> Result<Page<MemberId>> {
        let none = Self::default();
        let leader = match self.key() {
            None => Self { terms: self.terms.iter().take(1).cloned().collect(), ..none },
            Some(Key::Nickname) => Self { nickname_prefix: self.nickname_prefix.clone(), ..none },
            Some(Key::City) => Self { city: self.city.clone(), ..none },
            Some(Key::Creation) => {
                Self { created_from: self.created_from, created_before: self.created_before, ..none }
            }
            Some(Key::Completeness) => Self {
                min_completeness: self.min_completeness,
                max_completeness: self.max_completeness,
                ..none
            },
        };
        let Page { items, next_cursor } = leader.find(db, page, now).await?;
        let sift = self.select("p.id", now).push(" AND p.id IN").push_list(items.into_iter().map(Id::get));
        Ok(Page { items: db.all(sift).await?.into_iter().map(MemberId::new).collect(), next_cursor })
    }

    fn select(&self, column: &'static str, now: Timestamp) -> Sql {
        const HOLDS: &str = "term = ? AND (expires_at IS NULL OR expires_at > ?)";
        let mut sql = Sql::new("SELECT p.id, ").push(column).push(" AS sort_key FROM ");
        sql = match self.terms.first() {
            Some(first) => {
                let joined =
                    sql.push("profiles_term AS t JOIN profiles_profile AS p ON p.id = t.member_id WHERE ");
                joined.push(HOLDS).bind(first.as_str()).bind(now)
            }
            None => sql.push("profiles_profile AS p WHERE 1 = 1"),
        };
        for term in self.terms.iter().skip(1) {
            sql = sql.push(" AND EXISTS (SELECT 1 FROM profiles_term WHERE member_id = p.id AND ");
            sql = sql.push(HOLDS).push(")").bind(term.as_str()).bind(now);
        }
        let prefix = self.nickname_prefix.as_deref();
        let conditions: [(_, Option<db::Value>); 9] = [
            (" AND p.nickname_key >= ?", prefix.map(Into::into)),
            (" AND p.nickname_key <= ?", prefix.map(|prefix| format!("{prefix}{}", char::MAX).into())),
            (" AND p.city >= ?", self.city.as_deref().map(Into::into)),
            (
                " AND p.city <= ?",
                self.city.as_deref().map(|code| format!("{:9<6}", regions::stem(code)).into()),
            ),
            (" AND p.status = ?", self.status.map(|status| (status as i64).into())),
            (" AND p.completeness >= ?", self.min_completeness.map(Into::into)),
            (" AND p.completeness <= ?", self.max_completeness.map(Into::into)),
            (" AND p.created_at >= ?", self.created_from.map(Into::into)),
            (" AND p.created_at < ?", self.created_before.map(Into::into)),
        ];
        let set = conditions.into_iter().filter_map(|(condition, value)| Some((condition, value?)));
        set.fold(sql, |sql, (condition, value)| sql.push(condition).bind(value))
    }
}

fn nickname_prefix(text: String) -> Result<String, Invalid> {
    text::line(64)(text).map(|prefix| store::nickname_key(&prefix))
}

impl Key {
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
