use jishi_kernel::page::{Page, PageQuery};
use jishi_posts::PostItem;
use jishi_posts::feed::FeedQuery;
use jishi_posts::topic::Topic;

use crate::extract::{MaybeSignedWithProfile, Query};
use crate::negotiation::{Negotiated, Negotiation};
use crate::reply::Json;
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("feeds", [get_feed, list_topics])
}

/// Read the feed of the site, a section, an author, a shop, a topic, or those whom you follow
///
/// Pinned posts come first. A member's feeds leave out those whom they block. A page may be short; only a null
/// `next_cursor` is the end.
#[route(
    GET,
    "/v1/feed",
    returns("A page of posts, without their bodies"),
    refuses(404, "`not_found`: the section or the shop"),
    refuses(410, "`cursor_expired`: a hot cursor is over 30 minutes old")
)]
async fn get_feed(
    app: State,
    MaybeSignedWithProfile(caller, profile): MaybeSignedWithProfile,
    Query(query): Query<FeedQuery>,
    negotiation: Negotiation,
) -> Result<Negotiated<Page<PostItem>>> {
    let page = app.feed(caller.as_ref(), profile.as_deref().map(|cached| &**cached), query).await?;
    Ok(negotiation.reply(&app, &page))
}

/// List the busiest topics
///
/// Up to 100, by how many members have posted under each in the last 30 days.
#[route(GET, "/v1/topics")]
async fn list_topics(app: State, Query(query): Query<PageQuery>) -> Result<Json<Page<Topic>>> {
    Json::new(&app.posts.busiest_topics(query).await?)
}
