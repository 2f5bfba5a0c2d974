//! Running a search. Results come newest first.
//!
//! The search scans the posts of the rarest term, and looks up the other terms for each post. It scans one window at
//! a time and stops after a few, so its cost does not grow with the number of posts.

use std::collections::BTreeSet;

use jishi_kernel::input::{Field, Invalid, Problems, Request, Required, Text};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Id, MemberId, PostId, Result, SectionId};
use jishi_platform::db::{Database, Sql, Value};
use jishi_words::terms;

use crate::feed::caches::PostIdPage;
use crate::feed::filter::{PostFilter, parse_author_id};
use crate::post::view::PostItem;
use crate::{Posts, errors};

/// Folding can turn one character into many, so the length of a query does not bound its terms.
const MAX_QUERY_TERMS: usize = 64;
const POSTS_PER_WINDOW: i64 = 2_000;
const WINDOWS_PER_PAGE: usize = 10;
/// After the first window, only this many of the rarest terms are counted again.
const MAX_CANDIDATE_TERMS: usize = 4;

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct SearchQuery {
    /// Words that the title and text must all have between them.
    q: Required<Text<64>>,
    section_id: Field<SectionId>,
    /// A member's id, or `me`.
    author_id: Field<String>,
    #[request(flatten)]
    page: PageQuery,
}

fn query_terms(query: String) -> Result<Vec<String>, Invalid> {
    let terms = BTreeSet::from_iter(terms::of_query(&query).take(MAX_QUERY_TERMS));
    (!terms.is_empty()).then(|| Vec::from_iter(terms)).ok_or_else(errors::nothing_to_search_for)
}

/// The next posts of one term.
struct Window<'a> {
    term: &'a String,
    /// `None` if the window reaches the term's oldest post.
    lowest_id: Option<i64>,
}

/// Returns the next window of each of the rarest terms. The first is that of the term with the fewest posts below
/// `before`. If all windows are full, the first is the one that reaches furthest back.
async fn rarest_windows<'a>(db: &Database, terms: &[&'a String], before: i64) -> Result<Vec<Window<'a>>> {
    let rows = (0_i64..)
        .zip(terms)
        .map(|(index, term)| [index.into(), term.as_str().into(), before.into(), POSTS_PER_WINDOW.into()]);
    let sql = Sql::new("").push_union(
        "SELECT COUNT(*), COALESCE(MIN(post_id), 0), ? FROM \
         (SELECT post_id FROM posts_term WHERE term = ? AND post_id < ? ORDER BY post_id DESC LIMIT ?) AS next",
        rows,
    );
    let mut counted: Vec<(i64, i64, i64)> = db.all(sql).await?;
    counted.sort_unstable();
    let to_window = |(count, lowest_id, index)| Window {
        term: terms[index as usize],
        lowest_id: (count == POSTS_PER_WINDOW).then_some(lowest_id),
    };
    Ok(counted.into_iter().take(MAX_CANDIDATE_TERMS).map(to_window).collect())
}

/// Uses scalar subqueries, which leave the database no choice of plan.
fn select_matches(window: &Window, terms: &[String], filter: &PostFilter, before: i64, count: i64) -> Sql {
    let mut sql = Sql::new(
        "SELECT t.post_id FROM posts_term AS t WHERE t.term = ? AND t.post_id < ? AND t.post_id >= ? AND ",
    );
    sql = sql.bind(window.term.as_str()).bind(before).bind(window.lowest_id.unwrap_or(0));
    if terms.len() > 1 {
        let others =
            terms.iter().filter(|term| *term != window.term).map(|term| [Value::from(term.as_str())]);
        sql = sql
            .push_all("(SELECT 1 FROM posts_term WHERE term = ? AND post_id = t.post_id) = 1", others)
            .push(" AND ");
    }
    let sql = filter.push_conditions(sql.push("(SELECT 1 FROM posts_post WHERE id = t.post_id"));
    sql.push(") = 1 ORDER BY t.post_id DESC LIMIT ?").bind(count)
}

async fn find(
    db: &Database,
    terms: &[String],
    filter: &PostFilter,
    page: &PageRequest,
) -> Result<PostIdPage> {
    let mut ids = Vec::new();
    let mut next_before = Some(page.last.unwrap_or(i64::MAX));
    let mut candidates = Vec::from_iter(terms);
    for _ in 0..WINDOWS_PER_PAGE {
        let wanted = page.rows_to_fetch() - ids.len() as i64;
        let Some(before) = next_before.filter(|_| wanted > 0) else { break };
        let windows = rarest_windows(db, &candidates, before).await?;
        let Some(window) = windows.first() else { break };
        ids.extend(db.all::<PostId>(select_matches(window, terms, filter, before, wanted)).await?);
        next_before = window.lowest_id;
        candidates = windows.iter().map(|window| window.term).collect();
    }
    let Page { items, next_cursor } = page.page(ids, |id| id.get());
    Ok(PostIdPage { ids: items, next_cursor: next_cursor.or(next_before.map(Into::into)) })
}

impl Posts {
    pub async fn search(&self, viewer: Option<MemberId>, query: SearchQuery) -> Result<Page<PostItem>> {
        let mut problems = Problems::default();
        let terms = problems.required_with("q", query.q, query_terms);
        let section_id = problems.optional("section_id", query.section_id);
        let author_id =
            problems.optional_with("author_id", query.author_id, |text| parse_author_id(text, viewer));
        let page = query.page.collect(MAX_LIMIT, &mut problems);
        let terms = problems.finish_with(|| terms)?;
        let filter = PostFilter::public(self.sections().await?, section_id, author_id)?;
        let _permit = self.search_permits.acquire().await?;
        let id_page = find(&self.platform.db, &terms, &filter, &page).await?;
        self.load_items(id_page, &filter, viewer).await
    }
}
