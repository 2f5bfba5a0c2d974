use jishi_kernel::page::Page;
use jishi_posts::{FeedQuery, PostItem, SearchQuery};

use crate::extract::{MaybeSigned, Query};
use crate::reply::Json;
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("feeds", [get_feed, search_posts])
}

/// Read the feed of the site, a section or an author
///
/// Pinned posts come first. A page may be short; only a null `next_cursor` is the end.
#[route(
    GET,
    "/v1/feed",
    returns("A page of posts, without their bodies"),
    refuses(404, "`not_found`: the section"),
    refuses(410, "`cursor_expired`: a hot cursor is over 30 minutes old")
)]
async fn get_feed(
    app: State,
    viewer: MaybeSigned,
    Query(query): Query<FeedQuery>,
) -> Result<Json<Page<PostItem>>> {
    Ok(Json::rendered(app.posts.feed(viewer.member(), query).await?))
}

/// Find posts by words in their titles and text
///
/// Newest first. A page may be short; only a null `next_cursor` is the end.
#[route(
    GET,
    "/v1/posts/search",
    returns("A page of posts, without their bodies"),
    refuses(404, "`not_found`: the section")
)]
async fn search_posts(
    app: State,
    viewer: MaybeSigned,
    Query(query): Query<SearchQuery>,
) -> Result<Json<Page<PostItem>>> {
    Json::new(&app.posts.search(viewer.member(), query).await?)
}
