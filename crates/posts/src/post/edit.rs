//! An author's changes to their post, and the transaction that every change of a post goes through.

use std::time::Duration;

use jishi_kernel::input::{Edit, Field, Int, Problems, Request, Unknown, within};
use jishi_kernel::{Actor, Caller, Error, MediaId, Permission, PostId, Precondition, Result, boxed};
use jishi_media::Upload;
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::limits::RateLimit;

use super::changes::SaveMode;
use super::model::{FullPost, Post};
use crate::takedown::mute::require_unmuted;

use super::patch::{MAX_MEDIA, PostPatch};

use super::view::PostView;
use crate::status::ContentStatus;
use crate::{Posts, errors};

const EDITS_PER_MINUTE: RateLimit =
    RateLimit { name: "post_edit", what: "edits of posts", max_uses: 30, window: Duration::from_secs(60) };
const MAX_POSITION: i64 = MAX_MEDIA as i64 - 1;

/// Replaces or moves one image or video of a post.
#[derive(Debug, Request)]
pub struct MediaPlacement {
    /// Another upload to put in its place.
    #[request(not_null)]
    media_id: Field<MediaId>,
    /// Its new place, from 0.
    #[request(not_null)]
    position: Field<Int<0, MAX_POSITION>>,
    unknown: Unknown,
}

fn position_of(media: &[Upload], id: MediaId) -> Result<usize> {
    media.iter().position(|upload| upload.id == id).ok_or_else(errors::no_upload_in_post)
}

fn require_content(full: &FullPost) -> Result<()> {
    if full.is_blank() { Err(Error::invalid("body_html", errors::blank_post())) } else { Ok(()) }
}

#[boxed]
impl Posts {
    pub async fn edit(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        patch: PostPatch,
    ) -> Result<PostView> {
        let post = self.own_post(actor, id).await?;
        let changes = self.validate_patch(post.author_id, patch, SaveMode::Edit, post.shop_id).await?;
        let sections = self.sections().await?;
        let apply = |full: &mut FullPost| changes.apply_to(full, &sections);
        self.edit_as_author(actor, id, expected, changes.has_review_word, apply).await
    }

    /// An operator's edit of an official post, which may be hidden meanwhile.
    pub async fn edit_official(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        edit: Edit<PostPatch>,
    ) -> Result<PostView> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, patch) = edit.check()?;
        let post = self.load_full_post(id).await?.post;
        if !post.is_official {
            return Err(errors::not_official());
        }
        let changes = self.validate_patch(post.author_id, patch, SaveMode::Edit, post.shop_id).await?;
        let sections = self.sections().await?;
        let change = |full: &mut FullPost| {
            full.post.status.require_not_deleted()?;
            changes.apply_to(full, &sections)?;
            require_content(full)?;
            let audit = Audit::new(actor, "post.edited", full.post.audit_target());
            Ok(Some(Audit { reason: Some(reason.clone()), ..audit }))
        };
        self.post_view(self.change_post(actor, id, expected, change).await?, None).await
    }

    pub async fn place_media(
        &self,
        actor: &Actor,
        id: PostId,
        media_id: MediaId,
        expected: Precondition,
        request: MediaPlacement,
    ) -> Result<PostView> {
        let author_id = self.own_post(actor, id).await?.author_id;
        let mut problems = Problems::new(&request.unknown);
        let new_id = problems.replacement("media_id", request.media_id);
        let new_position = problems.replacement("position", request.position);
        let replacement =
            self.find_own_uploads(author_id, new_id.as_slice(), "media_id", &mut problems).await?.pop();
        problems.finish()?;
        self.edit_as_author(actor, id, expected, false, |full| {
            let mut media = full.media.clone();
            let old_position = position_of(&media, media_id)?;
            let old_upload = media.remove(old_position);
            let upload = replacement.clone().unwrap_or(old_upload);
            if media.contains(&upload) {
                return Err(Error::invalid("media_id", errors::upload_already_in_post()));
            }
            let position = within(0..=media.len() as i64)(new_position.unwrap_or(old_position as i64))
                .map_err(|invalid| Error::invalid("position", invalid))?;
            media.insert(position as usize, upload);
            full.set_media(media);
            Ok(())
        })
        .await
    }

    pub async fn remove_media(
        &self,
        actor: &Actor,
        id: PostId,
        media_id: MediaId,
        expected: Precondition,
    ) -> Result<PostView> {
        self.own_post(actor, id).await?;
        self.edit_as_author(actor, id, expected, false, |full| {
            let mut media = full.media.clone();
            media.remove(position_of(&media, media_id)?);
            full.set_media(media);
            Ok(())
        })
        .await
    }

    /// An author may also delete a post that is hidden or already deleted.
    pub async fn delete(&self, actor: &Actor, id: PostId, expected: Precondition) -> Result<()> {
        let member_id = actor.caller.member()?;
        let post = self.post_cache.get(id).await?.ok_or_else(errors::no_post)?;
        if post.author_id != member_id {
            let is_public = post.is_public(&*self.sections().await?);
            return Err(if is_public { errors::not_the_author() } else { errors::no_post() });
        }
        let delete = |full: &mut FullPost| {
            full.delete();
            Ok(None)
        };
        self.change_post(actor, id, expected, delete).await.map(drop)
    }

    /// Reads from the cache a post that the caller wants to edit.
    async fn own_post(&self, actor: &Actor, id: PostId) -> Result<Post> {
        let member_id = actor.caller.member()?;
        let post = self.post_cache.get(id).await?;
        let sections = self.sections().await?;
        let post =
            post.filter(|post| post.is_shown_to(Some(member_id), &sections)).ok_or_else(errors::no_post)?;
        if post.author_id != member_id {
            return Err(errors::not_the_author());
        }
        self.authors.check_writer(actor).await?;
        Ok(Post::clone(&post))
    }

    /// Only a decision ends the wait for review: no edit does.
    async fn edit_as_author(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        has_review_word: bool,
        change: impl Fn(&mut FullPost) -> Result<()>,
    ) -> Result<PostView> {
        let sections = self.sections().await?;
        let change = |full: &mut FullPost| {
            match full.post.status {
                ContentStatus::Visible | ContentStatus::Pending => {}
                ContentStatus::Hidden => return Err(errors::hidden_post()),
                ContentStatus::Deleted => return Err(errors::no_post()),
            }
            let old = full.clone();
            change(full)?;
            require_content(full)?;
            if full.body_html != old.body_html || full.post.section_id != old.post.section_id {
                self.require_reviewable(&sections, full)?;
            }
            if full.says_more_than(&old)
                && let Some(reason) = self.hold_reason_in(&sections, full.post.section_id, has_review_word)
            {
                full.post.hold(reason, self.platform.clock.now());
            }
            Ok(None)
        };
        let changed = self.change_post(actor, id, expected, change).await?;
        self.post_view(changed, actor.caller.member().ok()).await
    }

    /// Applies `change` to the stored post, with optimistic locking: if another edit came between, it starts again.
    pub(crate) async fn change_post(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        change: impl Fn(&mut FullPost) -> Result<Option<Audit>>,
    ) -> Result<FullPost> {
        let changed = retrying(|| async {
            let old = self.load_full_post(id).await?;
            expected.check(old.post.version)?;
            let mut new = old.clone();
            let audit = change(&mut new)?;
            if new == old {
                return Ok(old);
            }
            let mut revision = self.next_revision(old, new).await?;
            revision.is_automatic = matches!(actor.caller, Caller::Job(_));

            let post = &revision.new.post;
            let is_by_author = actor.caller.is(post.author_id);
            let is_authors_edit = is_by_author && post.status != ContentStatus::Deleted;
            let mut write = self.platform.write().await?;
            if is_authors_edit {
                require_unmuted(&mut write, post.author_id).await?;
            }
            let locked = revision.lock_post(&mut write).await?;
            if is_authors_edit {
                self.platform
                    .limits
                    .acquire_in(&mut write, &[EDITS_PER_MINUTE.for_subject(post.author_id)])
                    .await?;
            }
            self.store_revision(&mut write, &revision, locked.counters, is_by_author).await?;
            if let Some(audit) = audit {
                write.audit(Audit { version: Some(post.version), ..audit });
            }
            write.commit().await.map(|()| revision.new)
        });
        changed.await.map_err(Error::edit_conflict_if_contended)
    }
}
