//! An author's changes to their post, and the transaction that every change of a post goes through.

use std::time::Duration;

use jishi_kernel::input::{Field, Int, Problems, Request, Unknown, within};
use jishi_kernel::{Actor, Error, MediaId, MemberId, PostId, Precondition, Result};
use jishi_media::Upload;
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::limits::RateLimit;

use super::changes::SaveMode;
use super::model::FullPost;
use super::patch::{MAX_MEDIA, PostPatch};
use super::store::PostRow;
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

impl Posts {
    pub async fn edit(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        patch: PostPatch,
    ) -> Result<PostView> {
        let author_id = self.require_author(actor, id).await?;
        let changes = self.validate_patch(author_id, patch, SaveMode::Edit).await?;
        let sections = self.sections().await?;
        self.edit_as_author(actor, id, expected, |full| changes.apply_to(full, &sections)).await
    }

    pub async fn place_media(
        &self,
        actor: &Actor,
        id: PostId,
        media_id: MediaId,
        expected: Precondition,
        request: MediaPlacement,
    ) -> Result<PostView> {
        let author_id = self.require_author(actor, id).await?;
        let mut problems = Problems::new(&request.unknown);
        let new_id = problems.replacement("media_id", request.media_id);
        let new_position = problems.replacement("position", request.position);
        let replacement =
            self.find_own_uploads(author_id, new_id.as_slice(), "media_id", &mut problems).await?.pop();
        problems.finish()?;
        self.edit_as_author(actor, id, expected, |full| {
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
        self.require_author(actor, id).await?;
        self.edit_as_author(actor, id, expected, |full| {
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

    async fn require_author(&self, actor: &Actor, id: PostId) -> Result<MemberId> {
        let member_id = actor.caller.member()?;
        let post = self.public_post(id).await?;
        (post.author_id == member_id).then_some(member_id).ok_or_else(errors::not_the_author)
    }

    async fn edit_as_author(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        change: impl Fn(&mut FullPost) -> Result<()>,
    ) -> Result<PostView> {
        let change = |full: &mut FullPost| match full.post.status {
            ContentStatus::Visible => change(full).map(|()| None),
            _ => Err(errors::no_post()),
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
            let old_version = old.post.version;
            expected.check(old_version)?;
            let mut new = old.clone();
            let audit = change(&mut new)?;
            if new == old {
                return Ok(old);
            }
            let now = self.platform.clock.now_after(old.post.updated_at);
            new.post.version = old_version + 1;
            new.post.updated_at = now;
            new.post.pinned_at = new.post.pin.map(|_| old.post.pinned_at.unwrap_or(now));
            let revision = self.prepare_revision(Some(old), new).await?;

            let mut write = self.platform.write().await?;
            let locked = PostRow::lock(&mut write, id).await?;
            if locked.post.version != old_version {
                return Err(Error::Contended("another edit came between".into()));
            }
            let is_by_author = actor.caller.is(locked.post.author_id);
            if is_by_author && revision.new.post.status != ContentStatus::Deleted {
                self.platform
                    .limits
                    .acquire_in(&mut write, &[EDITS_PER_MINUTE.for_subject(locked.post.author_id)])
                    .await?;
            }
            revision.update(&mut write, locked.counters, is_by_author).await?;
            if let Some(audit) = audit {
                write.audit(Audit { version: Some(revision.new.post.version), ..audit });
            }
            write.commit().await.map(|()| revision.new)
        });
        changed.await.map_err(Error::edit_conflict_if_contended)
    }
}
