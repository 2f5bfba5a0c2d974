//! What operators do with posts.

use jishi_kernel::input::{Edit, Field, Problems, Request, Text, Unknown};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Id, MemberId, Permission, PostId, Precondition, Result, SectionId, boxed};
use jishi_media::{Focus, FocusPatch};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::Sql;
use serde::Serialize;

use super::model::{FullPost, Pin, Post};
use super::store;
use super::view::{PostItem, PostView};
use crate::body::text::MAX_SUMMARY_CHARS;
use crate::feed::filter::PostFilter;
use crate::status::ContentStatus;
use crate::{Posts, errors};

/// Each uncached page of a feed reads all the pinned posts.
const MAX_PINNED: usize = 500;

#[derive(Debug, Request)]
pub struct PostModeration {
    /// `hidden` or `visible`, which reject and approve a pending post. Hiding upholds the post's open reports, and
    /// shows the `reason` to its author.
    #[request(not_null)]
    status: Field<ContentStatus>,
    /// The author's edits do not change it. Null goes back to the first paragraph.
    summary: Field<Text<MAX_SUMMARY_CHARS>>,
    pin: Field<Pin>,
    #[request(not_null)]
    section_id: Field<SectionId>,
    cover_focus: Field<FocusPatch>,
    unknown: Unknown,
}

impl PostModeration {
    fn changes_more_than_status(&self) -> bool {
        !(self.summary.is_absent()
            && self.pin.is_absent()
            && self.section_id.is_absent()
            && self.cover_focus.is_absent())
    }
}

#[derive(Debug, Default, Request)]
#[request(query)]
pub struct PostQuery {
    /// By default `visible`, which here includes the posts of hidden sections.
    status: Field<ContentStatus>,
    section_id: Field<SectionId>,
    author_id: Field<MemberId>,
    #[request(flatten)]
    page: PageQuery,
}

/// The fields that an operator can change, as the audit record names them.
#[derive(Serialize)]
struct AuditedFields {
    status: ContentStatus,
    summary: Option<String>,
    pin: Option<Pin>,
    section_id: SectionId,
    cover_focus: Focus,
}

impl AuditedFields {
    fn of(post: &Post) -> Self {
        Self {
            status: post.status,
            summary: post.summary_override.clone(),
            pin: post.pin,
            section_id: post.section_id,
            cover_focus: post.cover_focus,
        }
    }
}

#[boxed]
impl Posts {
    pub async fn moderate(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        edit: Edit<PostModeration>,
    ) -> Result<PostView> {
        actor.caller.require(Permission::ModerateContent)?;
        let (reason, patch) = edit.check()?;
        if patch.changes_more_than_status() {
            actor.caller.require(Permission::ManageContent)?;
        }
        let sections = self.sections().await?;
        let mut problems = Problems::new(&patch.unknown);
        let status = problems.replacement_with("status", patch.status, ContentStatus::check_operator_may_set);
        let summary = problems.clearable("summary", patch.summary);
        let pin = problems.clearable("pin", patch.pin);
        let focus = FocusPatch::read(patch.cover_focus, &mut problems);
        let section_id = problems.replacement_with("section_id", patch.section_id, |id| {
            sections.get(id).map(|_| id).ok_or_else(errors::unknown_section)
        });
        problems.finish()?;
        if let Some(Some(_)) = pin {
            let pinned = store::find_pinned(&self.platform.db).await?;
            if pinned.iter().filter(|post| post.id != id).count() >= MAX_PINNED {
                return Err(errors::too_many_pinned(MAX_PINNED));
            }
        }

        let change = |full: &mut FullPost| {
            let post = &mut full.post;
            post.status.require_not_deleted()?;
            let before = AuditedFields::of(post);
            let action = match (post.status, status.filter(|status| *status != post.status)) {
                (_, None) => "post.changed",
                (ContentStatus::Pending, Some(ContentStatus::Hidden)) => "post.rejected",
                (ContentStatus::Pending, Some(_)) => "post.approved",
                (_, Some(ContentStatus::Hidden)) => "post.hidden",
                (_, Some(_)) => "post.restored",
            };
            if let Some(section_id) = section_id {
                post.move_to(section_id, &sections);
            }
            if let Some(summary) = &summary {
                post.summary_override.clone_from(summary);
            }
            if let Some(status) = status {
                post.set_status(status, Some(&reason), self.platform.clock.now());
            }
            post.pin = pin.unwrap_or(post.pin);
            post.cover_focus = focus.merge(post.cover_focus);
            let (before, after) = difference(&before, &AuditedFields::of(post));
            Ok(Some(Audit {
                member_id: Some(post.author_id),
                reason: Some(reason.clone()),
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, action, post.audit_target())
            }))
        };
        let changed = self.change_post(actor, id, expected, change).await?;
        if status == Some(ContentStatus::Hidden) {
            self.keep_hidden(actor, id, id.get(), &reason).await?;
        }
        self.post_view(changed, None).await
    }

    pub async fn read_any(&self, caller: &Caller, id: PostId) -> Result<PostView> {
        caller.require(Permission::ReadContent)?;
        self.post_view(self.load_full_post(id).await?, None).await
    }

    /// Lists the newest first. The posts come from the database, so that they agree with the filter.
    pub async fn list_any(&self, caller: &Caller, query: PostQuery) -> Result<Page<PostItem>> {
        caller.require(Permission::ReadContent)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status).unwrap_or(ContentStatus::Visible);
        let section_id = problems.optional("section_id", query.section_id);
        let author_id = problems.optional("author_id", query.author_id);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;

        let db = &self.platform.db;
        let filter = PostFilter::for_staff(self.sections().await?, section_id, author_id, status)?;
        let ids: Vec<PostId> =
            db.all(filter.push_newest(Sql::new(""), page.last, page.rows_to_fetch())).await?;
        let mut posts = store::find(db, &ids).await?;
        posts.sort_unstable_by_key(|post| std::cmp::Reverse(post.id));
        let Page { items: posts, next_cursor } = page.page(posts, |post| post.id.get());
        let items = self.post_items(&Vec::from_iter(&posts), &filter.sections, None).await?;
        Ok(Page { items, next_cursor })
    }
}
