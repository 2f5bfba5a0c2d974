use jishi_kernel::page::{Page, PageQuery};
use jishi_posts::{FeedQuery, PostItem, SearchQuery};
use jishi_server::reply::Reply;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{MaybeSigned, Query};
use crate::{Result, State};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_feed)).routes(routes!(search_posts))
}

/// Read the feed of the site, a section or an author
///
/// Pinned posts come first. A page may be short; only a null `next_cursor` is the end.
#[utoipa::path(
    get, path = "/v1/feed", tag = "feeds", security((), ("bearer" = [])),
    params(FeedQuery, PageQuery),
    responses(
        (status = 200, description = "A page of posts, without their bodies", body = Page<PostItem>),
        (status = 404, description = "`not_found`: the section"),
        (status = 410, description = "`cursor_expired`: a hot cursor is over 30 minutes old"),
    ),
)]
async fn get_feed(app: State, viewer: MaybeSigned, Query(query): Query<FeedQuery>) -> Result<Reply> {
    Ok(Reply::ready(app.posts.feed(viewer.member(), query).await?))
}

/// Find posts by words in their titles and text
///
/// Newest first. A page may be short; only a null `next_cursor` is the end.
#[utoipa::path(
    get, path = "/v1/posts/search", tag = "feeds", security((), ("bearer" = [])),
    params(SearchQuery, PageQuery),
    responses(
        (status = 200, description = "A page of posts, without their bodies", body = Page<PostItem>),
        (status = 404, description = "`not_found`: the section"),
    ),
)]
async fn search_posts(app: State, viewer: MaybeSigned, Query(query): Query<SearchQuery>) -> Result<Reply> {
    Reply::json(&app.posts.search(viewer.member(), query).await?)
}
