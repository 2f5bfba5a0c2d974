use jishi_kernel::page::{Page, PageQuery};
use jishi_kernel::{CommentId, PostId};
use jishi_posts::{CommentView, NewComment};

use crate::extract::{Creation, PathId, Query, Signed};
use crate::reply::{Created, Json, NoContent};
use crate::route::{Route, route, tagged};
use crate::{Result, State};

pub fn routes() -> Vec<Route> {
    tagged("comments", [create_comment, list_comments, list_replies, delete_comment])
}

/// Comment on a post, or reply to a comment
#[route(POST, "/v1/posts/{id}/comments")]
async fn create_comment(
    app: State,
    PathId(id): PathId<PostId>,
    Creation { actor, key, new }: Creation<NewComment>,
) -> Result<Created<CommentView>> {
    Ok(Json::new(&app.posts.comment(&actor.caller, &key, id, new).await?)?.created())
}

/// List a post's comments, each with its first replies
#[route(GET, "/v1/posts/{id}/comments", returns("A page of comments, oldest first"))]
async fn list_comments(
    app: State,
    PathId(id): PathId<PostId>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<CommentView>>> {
    Json::new(&app.posts.comments(id, query).await?)
}

/// List a comment's replies
#[route(GET, "/v1/comments/{id}/replies", returns("A page of replies, oldest first"))]
async fn list_replies(
    app: State,
    PathId(id): PathId<CommentId>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<CommentView>>> {
    Json::new(&app.posts.replies(id, query).await?)
}

/// Delete your comment
///
/// Its replies go out of sight with it.
#[route(DELETE, "/v1/comments/{id}", returns("It is deleted, however often this is asked"))]
async fn delete_comment(
    app: State,
    Signed(actor): Signed,
    PathId(id): PathId<CommentId>,
) -> Result<NoContent> {
    app.posts.delete_comment(&actor.caller, id).await?;
    Ok(NoContent)
}
