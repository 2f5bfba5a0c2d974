//! Finding posts. The index gives ids, and the posts as they are now decide what is shown.

use jishi_kernel::input::{Choice, Field, Problems, Request, Required, Text};
use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Id, MemberId, PostId, Result, SectionId, boxed};
use jishi_search::{Highlight, Hit, Index, Order, Phrases, Query};
use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use super::document::{POSTS, author_tag, document_of, section_tag};
use crate::Posts;
use crate::feed::filter::{PostFilter, parse_author_id};
use crate::post::view::PostItem;

/// Each excerpt needs its post's whole body, so a page of very long posts ends early.
const BODY_BYTES_PER_PAGE: i64 = 1 << 20;
/// Each makes the query slower. The posts of the others are left out after it.
const MAX_BLOCKED_IN_QUERY: usize = 100;

#[derive(Clone, Copy, Debug, Serialize, ToSchema, Choice, VariantArray)]
#[serde(rename_all = "snake_case")]
enum SearchOrder {
    Latest,
    Relevance,
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct PostSearch {
    /// Words or phrases, with spaces between them. The title, text and topics must have all of them together.
    q: Required<Text<64>>,
    section_id: Field<SectionId>,
    /// A member's id, or `me`.
    author_id: Field<String>,
    /// `relevance` puts matches in the title first.
    #[request(default = SearchOrder::Latest)]
    order: Field<SearchOrder>,
    #[request(flatten)]
    page: PageQuery,
}

#[derive(Serialize, ToSchema)]
pub struct FoundPost {
    #[serde(flatten)]
    pub post: PostItem,
    pub highlight: Highlight,
}

/// Ends the page before the post that would pass the budget. The first post always stays.
fn within_budget(Page { mut items, next_cursor }: Page<Hit>) -> Page<Hit> {
    let mut bytes = 0;
    let fitting = items.iter().take_while(|hit| {
        bytes += hit.size_bytes;
        bytes <= BODY_BYTES_PER_PAGE
    });
    let count = fitting.count().max(1);
    if count >= items.len() {
        return Page { items, next_cursor };
    }
    items.truncate(count);
    Page { next_cursor: items.last().map(|hit| hit.cursor.clone()), items }
}

#[boxed]
impl Posts {
    /// `blocked_ids` are the authors whom the viewer has blocked, in rising order.
    pub async fn find_by_words(
        &self,
        index: &Index,
        viewer: Option<MemberId>,
        blocked_ids: &[MemberId],
        search: PostSearch,
    ) -> Result<Page<FoundPost>> {
        let mut problems = Problems::default();
        let phrases = problems.required_with("q", search.q, |text| Phrases::parse(POSTS.matching, &text));
        let section_id = problems.optional("section_id", search.section_id);
        let author_id =
            problems.optional_with("author_id", search.author_id, |text| parse_author_id(text, viewer));
        let order = match problems.optional("order", search.order) {
            None | Some(SearchOrder::Latest) => Order::NewestFirst,
            Some(SearchOrder::Relevance) => Order::TitleFirst,
        };
        let page = search.page.collect(MAX_LIMIT, &mut problems);
        let phrases = problems.finish_with(|| phrases)?;
        let filter = PostFilter::public(self.sections().await?, section_id, author_id)?;

        let mut query = Query::new(POSTS, phrases.clone(), order);
        query.require_any(author_id.map(author_tag));
        match section_id {
            Some(id) => query.require_any(filter.sections.group(id).iter().copied().map(section_tag)),
            None => query.exclude(filter.sections.hidden_ids.iter().copied().map(section_tag)),
        }
        query.exclude(blocked_ids.iter().take(MAX_BLOCKED_IN_QUERY).copied().map(author_tag));

        let session = index.session().await?;
        let Page { items: hits, next_cursor } = within_budget(session.find(&query, &page).await?);
        let ids = Vec::from_iter(hits.iter().map(|hit| PostId::new(hit.id)));
        let mut current = Vec::from_iter(self.full_post_cache.get_many(&ids).await?.into_iter().flatten());
        current.retain(|full| {
            filter.matches(&full.post) && blocked_ids.binary_search(&full.post.author_id).is_err()
        });
        let highlight_all = move || {
            let highlighted = current.into_iter().filter_map(|full| {
                let highlight = phrases.highlight(&document_of(&full.post, &full.body_html))?;
                Some((full.post.clone(), highlight))
            });
            highlighted.unzip()
        };
        let (posts, highlights): (Vec<_>, Vec<_>) = session.compute(highlight_all).await?;
        let items = self.post_items(&Vec::from_iter(&posts), &filter.sections, viewer).await?;
        session.finish().await;
        let found = items.into_iter().zip(highlights).map(|(post, highlight)| FoundPost { post, highlight });
        Ok(Page { items: found.collect(), next_cursor })
    }
}
