//! An author's changes to their post, and the way that every change takes.

use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown, within};
use jishi_kernel::{Actor, Error, MediaId, MemberId, PostId, Precondition, Result};
use jishi_media::Upload;
use jishi_platform::audit::Audit;
use jishi_platform::db::retrying;
use jishi_platform::limits::Limit;
use serde::Deserialize;
use utoipa::ToSchema;

use super::{Content, PostPatch, PostView, Purpose, not_found, store};
use crate::Posts;
use crate::status::ContentStatus;

const EDITS: Limit =
    Limit { name: "post_edit", what: "edits of posts", most: 30, window: Duration::from_secs(60) };
fn not_the_author() -> Error {
    Error::Forbidden("only its author may do this".into())
}

/// What becomes of one image or video of a post.
#[derive(Deserialize, ToSchema)]
pub struct MediaPlacement {
    /// Another upload to put in its place.
    #[serde(default)]
    #[schema(value_type = Option<MediaId>, nullable = false)]
    media_id: Field<MediaId>,
    /// Its new place, from 0.
    #[serde(default)]
    #[schema(value_type = Option<i64>, nullable = false, minimum = 0, maximum = 8)]
    position: Field<i64>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// The list without that upload, and where it stood.
fn without(media: &[Upload], id: MediaId) -> Result<(Vec<Upload>, usize, Upload)> {
    let place = media
        .iter()
        .position(|upload| upload.id == id)
        .ok_or(Error::NotFound("no such upload in this post".into()))?;
    let mut rest = media.to_vec();
    let upload = rest.remove(place);
    Ok((rest, place, upload))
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
        let changes = self.check_patch(author_id, patch, Purpose::Editing).await?;
        let sections = self.sections().await?;
        self.edit_own(actor, id, expected, |content| content.apply(&changes, &sections)).await
    }

    pub async fn place_media(
        &self,
        actor: &Actor,
        id: PostId,
        media_id: MediaId,
        expected: Precondition,
        request: MediaPlacement,
    ) -> Result<PostView> {
        let (author_id, mut problems) =
            (self.require_author(actor, id).await?, Problems::new(&request.unknown));
        let (other, position) = (
            problems.replacement_with("media_id", request.media_id, Ok),
            problems.replacement_with("position", request.position, Ok),
        );
        let other = self.own_uploads(author_id, other.as_slice(), "media_id", &mut problems).await?.pop();
        problems.finish()?;
        self.edit_own(actor, id, expected, |content| {
            let (mut media, place, upload) = without(&content.media, media_id)?;
            let upload = other.clone().unwrap_or(upload);
            if media.contains(&upload) {
                return Err(Error::invalid("media_id", Invalid::new("repeated", "is in this post already")));
            }
            let place = within(0..=media.len() as i64)(position.unwrap_or(place as i64));
            media.insert(place.map_err(|invalid| Error::invalid("position", invalid))? as usize, upload);
            content.set_media(media);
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
        self.edit_own(actor, id, expected, |content| {
            without(&content.media, media_id).map(|(rest, ..)| content.set_media(rest))
        })
        .await
    }

    /// An author may also delete what is hidden, and do so again.
    pub async fn delete(&self, actor: &Actor, id: PostId, expected: Precondition) -> Result<()> {
        let (member_id, post) = (actor.caller.member()?, self.cards.get(id).await?.ok_or_else(not_found)?);
        if post.author_id != member_id {
            return Err(if post.is_shown(&*self.sections().await?) { not_the_author() } else { not_found() });
        }
        let delete = |content: &mut Content| {
            content.delete();
            Ok(None)
        };
        self.revise(actor, id, expected, delete).await.map(drop)
    }

    async fn require_author(&self, actor: &Actor, id: PostId) -> Result<MemberId> {
        let member_id = actor.caller.member()?;
        (self.shown(id).await?.author_id == member_id).then_some(member_id).ok_or_else(not_the_author)
    }

    async fn edit_own(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        change: impl Fn(&mut Content) -> Result<()>,
    ) -> Result<PostView> {
        let change = |content: &mut Content| match content.post.status {
            ContentStatus::Visible => change(content).map(|()| None),
            _ => Err(not_found()),
        };
        self.show(self.revise(actor, id, expected, change).await?, actor.caller.member().ok()).await
    }

    /// Lets `change` work on the stored post, and stores the result if no other edit came between.
    pub(crate) async fn revise(
        &self,
        actor: &Actor,
        id: PostId,
        expected: Precondition,
        change: impl Fn(&mut Content) -> Result<Option<Audit>>,
    ) -> Result<Content> {
        let revised = retrying(|| async {
            let old = self.stored(id).await?;
            expected.check(old.post.version)?;
            let mut new = old.clone();
            let record = change(&mut new)?;
            if new == old {
                return Ok(old);
            }
            let (version, now) = (old.post.version, self.platform.clock.now_after(old.post.updated_at));
            (new.post.version, new.post.updated_at) = (version + 1, now);
            new.post.pinned_at = new.post.pin.map(|_| old.post.pinned_at.unwrap_or(now));
            let revision = self.prepare(Some(old), new).await?;

            let mut write = self.platform.write().await?;
            let locked = store::lock(&mut write, id).await?;
            if locked.post.version != version {
                return Err(Error::Contended("another edit came between".into()));
            }
            let is_by_author = actor.caller.is(locked.post.author_id);
            if is_by_author && revision.new.post.status != ContentStatus::Deleted {
                self.platform.limits.take_within(&mut write, &[EDITS.of(locked.post.author_id)]).await?;
            }
            revision.update(&mut write, locked.counts.active_at, is_by_author).await?;
            record.into_iter().for_each(|record| write.audit(Audit { version: Some(version + 1), ..record }));
            write.commit().await.map(|()| revision.new)
        });
        revised.await.map_err(Error::edit_conflict_if_contended)
    }
}
