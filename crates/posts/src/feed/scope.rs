//! Which posts a list is of.

use std::hash::Hash;
use std::sync::Arc;

use jishi_kernel::input::Invalid;
use jishi_kernel::{Error, Id, MemberId, Result, SectionId};
use jishi_platform::db::{Sql, Value};

use crate::lists::SITE;
use crate::post::{Pin, Post};
use crate::section::Sections;
use crate::status::ContentStatus;

fn no_section() -> Error {
    Error::NotFound("no such section".into())
}

pub struct Scope {
    pub sections: Arc<Sections>,
    /// One that is not merged into another.
    section_id: Option<SectionId>,
    author_id: Option<MemberId>,
    status: ContentStatus,
    is_public: bool,
}

/// The rule for an author in a query.
pub fn author(viewer: Option<MemberId>) -> impl FnOnce(String) -> Result<MemberId, Invalid> {
    move |text| match &*text {
        "me" => viewer.ok_or_else(|| Invalid::new("not_an_id", "can be me only with a member's token")),
        _ => MemberId::read_json(&text.into()),
    }
}

impl Scope {
    pub fn public(
        sections: Arc<Sections>,
        section_id: Option<SectionId>,
        author_id: Option<MemberId>,
    ) -> Result<Self> {
        let section_id =
            section_id.map(|id| Ok(sections.showing(id).ok_or_else(no_section)?.id)).transpose()?;
        Ok(Self { sections, section_id, author_id, status: ContentStatus::Visible, is_public: true })
    }

    /// Hidden sections too.
    pub fn for_staff(
        sections: Arc<Sections>,
        section_id: Option<SectionId>,
        author_id: Option<MemberId>,
        status: ContentStatus,
    ) -> Result<Self> {
        let section_id = section_id
            .map(|id| sections.get(id).map(|_| sections.current_id(id)).ok_or_else(no_section))
            .transpose()?;
        Ok(Self { sections, section_id, author_id, status, is_public: false })
    }

    /// For a public scope, as are the next three.
    pub fn holds(&self, post: &Post) -> bool {
        post.is_shown(&self.sections)
            && self.section_id.is_none_or(|id| id == self.sections.current_id(post.section_id))
            && self.author_id.is_none_or(|id| id == post.author_id)
    }

    pub fn honours(&self, pin: Option<Pin>) -> bool {
        pin == Some(Pin::Site) || (pin.is_some() && (self.section_id.is_some() || self.author_id.is_some()))
    }

    /// Its part of a cache key.
    pub fn key(&self) -> impl Hash + use<> {
        (self.section_id, self.author_id, self.sections.version)
    }

    /// The lists whose versions rise when a post joins or leaves it.
    pub fn lists(&self) -> Vec<i64> {
        match (self.author_id, self.section_id) {
            (Some(author_id), _) => vec![author_id.get()],
            (None, Some(id)) => self.sections.group(id).iter().map(|id| id.get()).collect(),
            (None, None) => vec![SITE],
        }
    }

    /// Appends a condition on the columns of `posts_post`.
    pub fn push_condition(&self, sql: Sql) -> Sql {
        let mut sql = sql.push(" status = ?").bind(self.status as i64);
        if let Some(author_id) = self.author_id {
            sql = sql.push(" AND author_id = ?").bind(author_id.get());
        }
        match self.section_id {
            Some(id) => sql.push(" AND section_id IN").push_ids(self.sections.group(id)),
            None if self.is_public && !self.sections.hidden.is_empty() => {
                sql.push(" AND section_id NOT IN").push_ids(&self.sections.hidden)
            }
            None => sql,
        }
    }

    /// Appends a query for the ids of its newest posts below `before`. It reads one index, from that id on.
    pub fn push_newest(&self, sql: Sql, before: Option<i64>, count: i64) -> Sql {
        let before = before.unwrap_or(i64::MAX);
        let from = |index| {
            self.push_condition(
                sql.clone()
                    .push("SELECT id FROM posts_post ")
                    .push(index)
                    .push(" WHERE id < ? AND")
                    .bind(before),
            )
        };
        let sql = match (self.author_id, self.section_id) {
            (Some(_), _) => from("/*! FORCE INDEX (idx_author) */"),
            (None, None) => from("/*! FORCE INDEX (idx_site) */"),
            // With IN, the database would sort all the posts of a merged section for each page.
            (None, Some(id)) => sql.push_union(
                "SELECT id FROM (SELECT id FROM posts_post /*! FORCE INDEX (idx_section) */ \
                 WHERE section_id = ? AND status = ? AND id < ? ORDER BY id DESC LIMIT ?) AS newest",
                self.sections
                    .group(id)
                    .iter()
                    .map(|id| [id.get(), self.status as i64, before, count].map(Value::from)),
            ),
        };
        sql.push(" ORDER BY id DESC LIMIT ?").bind(count)
    }
}
