//! What operators do with posts.

use jishi_kernel::input::{Edit, Field, Invalid, Problems, Unknown};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{
    Actor, Caller, Error, Id, MemberId, Permission, PostId, Precondition, Result, SectionId, text,
};
use jishi_media::FocusPatch;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::Sql;
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};

use super::{Content, Pin, Post, PostItem, PostView, store};
use crate::Posts;
use crate::body::MAX_SUMMARY_CHARS;
use crate::feed::Scope;
use crate::status::ContentStatus;

/// Each page of a feed that is not cached reads them all.
const MAX_PINNED: usize = 500;

#[derive(Deserialize, ToSchema)]
pub struct PostModeration {
    /// `hidden` or `visible`. Hiding upholds the post's open reports.
    #[serde(default)]
    #[schema(value_type = Option<ContentStatus>, nullable = false)]
    status: Field<ContentStatus>,
    /// Stands through the author's edits. Null goes back to the first paragraph.
    #[serde(default)]
    #[schema(value_type = Option<String>, max_length = 140)]
    summary: Field<String>,
    #[serde(default)]
    #[schema(value_type = Option<Pin>)]
    pin: Field<Pin>,
    #[serde(default)]
    #[schema(value_type = Option<SectionId>, nullable = false)]
    section_id: Field<SectionId>,
    #[serde(default)]
    #[schema(value_type = Option<FocusPatch>)]
    cover_focus: Field<FocusPatch>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct PostQuery {
    /// By default `visible`, which here includes the posts of hidden sections.
    #[param(value_type = Option<String>, pattern = "^(visible|hidden|deleted)$")]
    status: Field<ContentStatus>,
    #[param(value_type = Option<String>)]
    section_id: Field<SectionId>,
    #[param(value_type = Option<String>)]
    author_id: Field<MemberId>,
    #[serde(flatten)]
    #[param(ignore, value_type = Object)]
    page: PageQuery,
}

fn moderated(post: &Post) -> Value {
    json!({
        "status": post.status, "summary": post.summary_override, "pin": post.pin,
        "section_id": post.section_id, "cover_focus": post.cover_focus,
    })
}

impl Posts {
    pub async fn moderate(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        edit: Edit<PostModeration>,
    ) -> Result<PostView> {
        actor.caller.require(Permission::ModerateContent)?;
        let ((reason, patch), sections) = (edit.check()?, self.sections().await?);
        let mut problems = Problems::new(&patch.unknown);
        let status = problems.replacement_with("status", patch.status, ContentStatus::by_operator);
        let summary = problems.clearable_with("summary", patch.summary, text::paragraph(MAX_SUMMARY_CHARS));
        let (pin, focus) = (
            problems.clearable_with("pin", patch.pin, Ok),
            FocusPatch::read(patch.cover_focus, &mut problems),
        );
        let section_id = problems.replacement_with("section_id", patch.section_id, |id| {
            sections.get(id).map(|_| id).ok_or_else(|| Invalid::new("not_found", "names no section"))
        });
        problems.finish()?;
        if let Some(Some(_)) = pin {
            let pinned: Vec<Post> = self.platform.db.all(store::select_pinned()).await?;
            if pinned.iter().filter(|post| post.id != id).count() >= MAX_PINNED {
                return Err(Error::conflict("too_many_pinned", "at most 500 posts can be pinned"));
            }
        }

        let change = |content: &mut Content| {
            content.post.status.require_not_deleted()?;
            let before = moderated(&content.post);
            section_id.into_iter().for_each(|id| content.file_under(id, &sections));
            let post = &mut content.post;
            let action = match status.filter(|status| *status != post.status) {
                Some(ContentStatus::Hidden) => "post.hidden",
                Some(_) => "post.restored",
                None => "post.changed",
            };
            (post.status, post.pin) = (status.unwrap_or(post.status), pin.unwrap_or(post.pin));
            post.summary_override = summary.clone().unwrap_or(post.summary_override.take());
            post.cover_focus = focus.merge(post.cover_focus);
            let (before, after) = difference(&before, &moderated(post));
            let (member_id, reason, before, after) =
                (Some(post.author_id), Some(reason.clone()), before.into(), after.into());
            Ok(Some(Audit { member_id, reason, before, after, ..Audit::new(actor, action, post.subject()) }))
        };
        self.show(self.revise(actor, id, expected, change).await?, None).await
    }

    pub async fn read_any(&self, caller: &Caller, id: PostId) -> Result<PostView> {
        caller.require(Permission::ReadContent)?;
        self.show(self.stored(id).await?, None).await
    }

    /// Newest first, and from the database, so that the items agree with the filter.
    pub async fn list_any(&self, caller: &Caller, query: PostQuery) -> Result<Page<PostItem>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional_with("status", query.status, Ok).unwrap_or(ContentStatus::Visible);
        let section_id = problems.optional_with("section_id", query.section_id, Ok);
        let author_id = problems.optional_with("author_id", query.author_id, Ok);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;

        let (db, scope) =
            (&self.platform.db, Scope::for_staff(self.sections().await?, section_id, author_id, status)?);
        let ids: Vec<i64> = db.all(scope.push_newest(Sql::new(""), page.last, page.rows_to_fetch())).await?;
        let mut posts: Vec<Post> =
            db.all(store::select(&Vec::from_iter(ids.into_iter().map(PostId::new)))).await?;
        posts.sort_by_key(|post| std::cmp::Reverse(post.id));
        let Page { items: posts, next_cursor } = page.page(posts, |post| post.id.get());
        Ok(Page { items: self.items(&Vec::from_iter(&posts), &scope.sections, None).await?, next_cursor })
    }
}
