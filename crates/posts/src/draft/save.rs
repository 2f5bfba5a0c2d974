//! Saving, publishing and deleting drafts.

use std::time::Duration;

use jishi_kernel::{Actor, Caller, DraftId, Error, Id, MemberId, Precondition, Result, boxed};
use jishi_media::{Focus, Holder};
use jishi_platform::Write;
use jishi_platform::db::{Sql, retrying};
use jishi_platform::idempotency::Idempotency;

use super::store::{self, Draft};
use super::view::DraftView;
use crate::body::pacing::paced;
use crate::post::changes::{PostChanges, SaveMode};
use crate::post::details::PostDetails;
use crate::post::model::{cover_id_of, ids_of};
use crate::post::patch::PostPatch;
use crate::post::publish::Writer;
use crate::post::source::PostSource;
use crate::post::view::PostView;
use crate::{Posts, errors};

/// Counted from the last save.
const DRAFT_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_DRAFTS_PER_MEMBER: i64 = 100;

#[boxed]
impl Posts {
    pub async fn create_draft(
        &self,
        caller: &Caller,
        key: &Idempotency,
        new: PostPatch,
    ) -> Result<DraftView> {
        let member_id = caller.member()?;
        key.once(self.store_new_draft(member_id, key, new), |earlier| self.read_draft(caller, earlier.id()))
            .await
    }

    async fn store_new_draft(
        &self,
        member_id: MemberId,
        key: &Idempotency,
        new: PostPatch,
    ) -> Result<DraftView> {
        let changes = self.validate_patch(member_id, new, SaveMode::Draft, None).await?;
        let saved = retrying(|| async {
            let mut write = self.platform.write().await?;
            let now = self.platform.clock.now();
            let count = Sql::new("SELECT COUNT(*) FROM posts_draft")
                .and_eq(Draft::MEMBER_ID, member_id)
                .and_compare(Draft::EXPIRES_AT, ">", now);
            if write.one(count).await? >= Some(MAX_DRAFTS_PER_MEMBER) {
                return Err(errors::too_many_drafts(MAX_DRAFTS_PER_MEMBER));
            }
            let blank = Draft {
                id: self.platform.ids.next()?,
                member_id,
                section_id: None,
                title: String::new(),
                cover_focus: Focus::CENTRE,
                poll: None,
                details: PostDetails::default(),
                version: 0,
                expires_at: now,
                created_at: now,
                updated_at: now,
            };
            key.record(&mut write, blank.id.get()).await?;
            self.save_draft(write, blank, &changes).await
        });
        self.with_shop(saved.await?).await
    }

    pub async fn edit_draft(
        &self,
        caller: &Caller,
        id: DraftId,
        expected: Precondition,
        patch: PostPatch,
    ) -> Result<DraftView> {
        let member_id = caller.member()?;
        let changes = self.validate_patch(member_id, patch, SaveMode::Draft, None).await?;
        let saved = retrying(|| async {
            let mut write = self.platform.write().await?;
            let draft = self.require_own_draft(member_id, store::lock(&mut write, id).await?)?;
            expected.check(draft.version)?;
            self.save_draft(write, draft, &changes).await
        });
        self.with_shop(paced(saved, DraftView::body_bytes).await?).await
    }

    async fn save_draft(&self, mut write: Write, old: Draft, changes: &PostChanges) -> Result<DraftView> {
        let now = self.platform.clock.now();
        let old_media = store::find_media(&mut write, old.id).await?;
        let media = changes.media.as_ref().unwrap_or(&old_media);
        let is_same_cover = cover_id_of(media) == cover_id_of(&old_media);
        let draft = Draft {
            section_id: changes.section_id.unwrap_or(old.section_id),
            title: changes.title.clone().unwrap_or(old.title),
            cover_focus: changes.cover_focus.merge(if is_same_cover {
                old.cover_focus
            } else {
                Focus::CENTRE
            }),
            poll: changes.merge_poll(old.poll)?,
            details: changes.details.merge(old.details)?,
            version: old.version + 1,
            expires_at: now + DRAFT_LIFETIME,
            updated_at: now,
            ..old
        };
        store::save(&mut write, &draft, changes.body.as_ref().map(|body| &*body.html)).await?;
        Holder::Draft.of(draft.id).hold_all(&mut write, draft.member_id, &ids_of(media), now).await?;
        let body_html = match &changes.body {
            Some(body) => {
                Holder::DraftBody
                    .of(draft.id)
                    .hold(&mut write, draft.member_id, &body.upload_ids, now)
                    .await?;
                body.html.clone()
            }
            None => store::find_body(&mut write, draft.id).await?,
        };
        let body_html =
            self.media.html_for_owner(&mut write, Holder::DraftBody.of(draft.id), &body_html).await?;
        write.commit().await.map(|()| self.draft_view(draft, Some(body_html), media))
    }

    /// Creates the post and deletes the draft in one transaction. A repeated request returns the same post.
    pub async fn publish_draft(
        &self,
        actor: &Actor,
        id: DraftId,
        expected: Precondition,
    ) -> Result<PostView> {
        let member_id = actor.caller.member()?;
        let draft = match self.load_full_draft(member_id, id).await {
            Err(Error::NotFound(_)) => {
                let source = PostSource::Draft { id, version: 0 };
                return self.find_published(member_id, Some(&source)).await?.ok_or_else(errors::no_draft);
            }
            found => found?,
        };
        expected.check(draft.version)?;
        let source = PostSource::Draft { id, version: draft.version };
        self.publish_once(Writer { actor, author_id: member_id }, Some(&source), draft.into()).await
    }

    pub async fn delete_draft(&self, caller: &Caller, id: DraftId, expected: Precondition) -> Result<()> {
        let member_id = caller.member()?;
        let should_delete =
            |found| expected.check(self.require_own_draft(member_id, found)?.version).map(|()| true);
        self.delete_draft_if(id, should_delete).await
    }

    pub(crate) async fn expire_drafts(&self) -> Result<()> {
        let now = self.platform.clock.steady_now();
        let is_expired = |found: Option<Draft>| Ok(found.is_some_and(|draft| draft.expires_at <= now));
        loop {
            let expired =
                Sql::new("SELECT id FROM posts_draft WHERE expires_at <= ? ORDER BY expires_at LIMIT 1000");
            let ids: Vec<DraftId> = self.platform.db.all(expired.bind(now)).await?;
            if ids.is_empty() {
                return Ok(());
            }
            for id in ids {
                self.delete_draft_if(id, is_expired).await?;
            }
        }
    }

    pub(crate) async fn erase_draft(&self, id: DraftId) -> Result<()> {
        self.delete_draft_if(id, |_| Ok(true)).await
    }

    async fn delete_draft_if(
        &self,
        id: DraftId,
        should_delete: impl Fn(Option<Draft>) -> Result<bool>,
    ) -> Result<()> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let found = store::lock(&mut write, id).await?;
            if should_delete(found.clone())?
                && let Some(draft) = found
            {
                store::delete(&mut write, &draft, self.platform.clock.now()).await?;
            }
            write.commit().await
        })
        .await
    }
}
