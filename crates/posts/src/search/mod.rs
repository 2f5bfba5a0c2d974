//! Finding posts by their words, newest first.
//!
//! The posts of the rarest term are walked, and the other terms looked up for each. The walk goes a window at
//! a time and gives up after a few, so that no query costs more as posts pile up.

mod index;

use std::collections::BTreeSet;
use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Id, MemberId, PostId, Result, SectionId, text};
use jishi_platform::db::{Database, Sql, Value};
use jishi_words::terms;
use serde::Deserialize;
use utoipa::IntoParams;

pub use self::index::{Shift, terms_of};
use crate::feed::{self, Listed, Scope};
use crate::{PostItem, Posts};

const MAX_QUERY_CHARS: usize = 64;
/// Folding can turn one character into many.
const MAX_TERMS: usize = 64;
const WINDOW: i64 = 2_000;
const WINDOWS_PER_PAGE: usize = 10;
/// After the first window, only so many of the rarest terms are counted again.
const RIVALS: usize = 4;
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(5);

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct SearchQuery {
    /// Words that the title and text must all have between them.
    #[param(value_type = String, required = true, max_length = 64)]
    q: Field<String>,
    #[param(value_type = Option<String>)]
    section_id: Field<SectionId>,
    /// A member's id, or `me`.
    #[param(value_type = Option<String>)]
    author_id: Field<String>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

fn query_terms(query: String) -> Result<Vec<String>, Invalid> {
    let terms =
        BTreeSet::from_iter(terms::of_query(&text::paragraph(MAX_QUERY_CHARS)(query)?).take(MAX_TERMS));
    let refusal = || Invalid::new("blank", "must contain a letter, a digit or an emoji");
    (!terms.is_empty()).then(|| Vec::from_iter(terms)).ok_or_else(refusal)
}

/// The next posts of one term.
struct Window<'a> {
    term: &'a String,
    /// The lowest id in it, unless it reaches the term's oldest post.
    floor: Option<i64>,
}

/// First that of the term with the fewest posts below `before`, or else the one that reaches furthest back.
async fn sparsest<'a>(db: &Database, terms: &[&'a String], before: i64) -> Result<Vec<Window<'a>>> {
    let rows = (0_i64..)
        .zip(terms)
        .map(|(place, term)| [place.into(), term.as_str().into(), before.into(), WINDOW.into()]);
    let sql = Sql::new("").push_union(
        "SELECT COUNT(*), COALESCE(MIN(post_id), 0), ? FROM \
         (SELECT post_id FROM posts_term WHERE term = ? AND post_id < ? ORDER BY post_id DESC LIMIT ?) AS next",
        rows,
    );
    let mut counted: Vec<(i64, i64, i64)> = db.all(sql).await?;
    counted.sort_unstable();
    let window = |(count, lowest, place)| Window {
        term: terms[place as usize],
        floor: (count == WINDOW).then_some(lowest),
    };
    Ok(counted.into_iter().take(RIVALS).map(window).collect())
}

/// Scalar subqueries leave the database no choice of plan.
fn matches(window: &Window, terms: &[String], scope: &Scope, before: i64, count: i64) -> Sql {
    let mut sql = Sql::new(
        "SELECT t.post_id FROM posts_term AS t WHERE t.term = ? AND t.post_id < ? AND t.post_id >= ? AND ",
    );
    sql = sql.bind(window.term.as_str()).bind(before).bind(window.floor.unwrap_or(0));
    if terms.len() > 1 {
        let others =
            terms.iter().filter(|term| *term != window.term).map(|term| [Value::from(term.as_str())]);
        sql = sql
            .push_all("(SELECT 1 FROM posts_term WHERE term = ? AND post_id = t.post_id) = 1", others)
            .push(" AND ");
    }
    let sql = scope.push_condition(sql.push("(SELECT 1 FROM posts_post WHERE id = t.post_id AND"));
    sql.push(") = 1 ORDER BY t.post_id DESC LIMIT ?").bind(count)
}

async fn find(db: &Database, terms: &[String], scope: &Scope, page: &PageRequest) -> Result<Listed> {
    let (mut ids, mut before) = (Vec::new(), Some(page.last.unwrap_or(i64::MAX)));
    let mut rivals = Vec::from_iter(terms);
    for _ in 0..WINDOWS_PER_PAGE {
        let wanted = page.rows_to_fetch() - ids.len() as i64;
        let Some(from) = before.filter(|_| wanted > 0) else { break };
        let windows = sparsest(db, &rivals, from).await?;
        let Some(window) = windows.first() else { break };
        ids.extend(db.all(matches(window, terms, scope, from, wanted)).await?.into_iter().map(PostId::new));
        (before, rivals) = (window.floor, windows.iter().map(|window| window.term).collect());
    }
    let Page { items, next_cursor } = page.page(ids, |id| id.get());
    Ok(Listed { ids: items, next_cursor: next_cursor.or(before.map(Into::into)) })
}

impl Posts {
    pub async fn search(&self, viewer: Option<MemberId>, query: SearchQuery) -> Result<Page<PostItem>> {
        let mut problems = Problems::default();
        let terms = problems.required_with("q", query.q, query_terms);
        let section_id = problems.optional_with("section_id", query.section_id, Ok);
        let author_id = problems.optional_with("author_id", query.author_id, feed::author(viewer));
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        let terms = problems.finish_with(|| terms)?;
        let scope = Scope::public(self.sections().await?, section_id, author_id)?;
        let _turn = self.searches.take().await?;
        self.fill(find(&self.platform.db, &terms, &scope, &page).await?, &scope, viewer).await
    }
}
