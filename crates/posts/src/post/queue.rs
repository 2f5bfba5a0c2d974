//! The posts that wait for review: for operators, for a team's own checker, and for the content check.

use jishi_kernel::extra;
use jishi_kernel::input::{Field, Problems, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{
    Actor, Caller, Error, Id, MemberId, Permission, PostId, Precondition, Result, Timestamp, boxed,
};
use jishi_media::UploadView;
use jishi_platform::audit::Audit;
use jishi_platform::db::Sql;
use serde_json::json;

use super::brief::PostBrief;
use super::model::{FullPost, Post, ids_of};
use super::store;
use super::view::PostItem;
use crate::Posts;
use crate::body::limits::WORKERS;
use crate::body::text::BodyText;
use crate::status::{ContentStatus, HoldReason, Verdict};

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct HeldPostQuery {
    hold_reason: Field<HoldReason>,
    #[request(flatten)]
    page: PageQuery,
}

/// All that a content check must read of a post.
pub struct HeldPost {
    pub version: i64,
    pub author_id: MemberId,
    pub held_at: Timestamp,
    /// The title, body, poll, topics and `extra`, each on lines of its own.
    pub text: String,
    /// Those of its body too. Their URLs work without a token while the post is pending.
    pub uploads: Vec<UploadView>,
}

fn whole_text(full: &FullPost, body: &BodyText) -> String {
    let mut lines = vec![full.post.title.as_str()];
    lines.extend(body.paragraphs());
    lines.extend(body.labels.iter().map(String::as_str));
    if let Some(poll) = &full.poll {
        lines.extend(poll.question.iter().chain(&poll.options).map(String::as_str));
    }
    lines.extend(full.post.topics.iter().map(String::as_str));
    lines.extend(extra::texts_of(&full.post.extra));
    lines.retain(|line| !line.trim().is_empty());
    lines.join("\n")
}

#[boxed]
impl Posts {
    /// Lists the oldest post first.
    pub async fn list_held(&self, caller: &Caller, query: HeldPostQuery) -> Result<Page<PostItem>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let reason = problems.optional("hold_reason", query.hold_reason);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;

        let ids = self.held_ids(reason, page.last.map(PostId::new), page.rows_to_fetch()).await?;
        let Page { items: ids, next_cursor } = page.page(ids, |id| id.get());
        let mut posts = store::find(&self.platform.db, &ids).await?;
        posts.retain(|post| post.status == ContentStatus::Pending);
        posts.sort_unstable_by_key(|post| post.id);
        let items = self.post_items(&Vec::from_iter(&posts), &*self.sections().await?, None).await?;
        Ok(Page { items, next_cursor })
    }

    /// Walks the queue in the order of the ids.
    pub async fn held_posts(
        &self,
        reason: HoldReason,
        after: Option<PostId>,
        limit: i64,
    ) -> Result<Vec<PostBrief>> {
        self.post_briefs(&self.held_ids(Some(reason), after, limit).await?).await
    }

    async fn held_ids(
        &self,
        reason: Option<HoldReason>,
        after: Option<PostId>,
        limit: i64,
    ) -> Result<Vec<PostId>> {
        let mut select = Sql::new("SELECT id FROM posts_post /*! FORCE INDEX (idx_site) */ WHERE id > ?")
            .bind(after.map_or(0, Id::get))
            .and_eq(Post::STATUS, ContentStatus::Pending);
        if reason.is_some() {
            select = select.and_eq(Post::HOLD_REASON, reason);
        }
        self.platform.db.all(select.push(" ORDER BY id LIMIT ?").bind(limit)).await
    }

    /// `None` unless the post waits for review.
    pub async fn held_content(&self, id: PostId) -> Result<Option<HeldPost>> {
        let full = self.load_full_post(id).await?;
        let Post { version, author_id, status: ContentStatus::Pending, held_at: Some(held_at), .. } =
            full.post
        else {
            return Ok(None);
        };
        let read = move || {
            let body = BodyText::of_stored(&full.body_html);
            let mut upload_ids = [ids_of(&full.media), body.uploads.clone()].concat();
            upload_ids.sort_unstable();
            upload_ids.dedup();
            (whole_text(&full, &body), upload_ids)
        };
        let (text, upload_ids) = WORKERS.run(read).await?;
        let uploads = self.media.own(author_id, &upload_ids).await?;
        let uploads = uploads.iter().map(|upload| self.media.view_for_owner(upload)).collect();
        Ok(Some(HeldPost { version, author_id, held_at, text, uploads }))
    }

    /// Applies the verdict of the content check. Returns false, and changes nothing, unless the post still has
    /// `version` and waits only for that check.
    pub async fn decide_post(
        &self,
        actor: &Actor,
        id: PostId,
        version: i64,
        verdict: Verdict,
    ) -> Result<bool> {
        actor.caller.require(Permission::ModerateContent)?;
        let change = |full: &mut FullPost| {
            let post = &mut full.post;
            if post.status != ContentStatus::Pending || post.hold_reason != Some(HoldReason::ContentCheck) {
                return Ok(None);
            }
            let now = self.platform.clock.now();
            let (action, reason) = match &verdict {
                // Nearly every post passes, so that is not audited.
                Verdict::Approve => {
                    post.set_status(ContentStatus::Visible, None, now);
                    return Ok(None);
                }
                Verdict::Reject(reason) => {
                    post.set_status(ContentStatus::Hidden, Some(reason), now);
                    ("post.rejected", Some(reason.clone()))
                }
                Verdict::Hold(reason) => {
                    post.hold(*reason, now);
                    ("post.held", None)
                }
            };
            Ok(Some(Audit {
                member_id: Some(post.author_id),
                reason,
                before: json!({"status": ContentStatus::Pending}),
                after: json!({"status": post.status}),
                ..Audit::new(actor, action, post.audit_target())
            }))
        };
        match self.change_post(actor, id, Precondition::OneOf(vec![version]), change).await {
            Ok(decided) => Ok(decided.post.version > version),
            Err(Error::VersionConflict { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }
}
