//! Saving, publishing and removing drafts.

use std::time::Duration;

use jishi_kernel::input::{Field, Nested};
use jishi_kernel::{Caller, Error, Id, MemberId, Precondition, Result, Timestamp};
use jishi_media::{Focus, Holder};
use jishi_platform::Write;
use jishi_platform::db::{Sql, Transaction, retrying};
use jishi_platform::idempotency::Idempotency;

use super::store::{self, Draft};
use super::{DraftId, DraftView, media_of, not_found};
use crate::post::{Changes, Purpose, Source, cover_of, ids_of};
use crate::{PostPatch, PostView, Posts};

const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_PER_MEMBER: i64 = 100;

/// Removes the draft that a post is being made of, unless it has been saved since it was read.
pub async fn consume(transaction: &mut Transaction, id: DraftId, version: i64, now: Timestamp) -> Result<()> {
    let draft: Draft = transaction.one(store::select(id).for_update()).await?.ok_or_else(not_found)?;
    Precondition::OneOf(vec![version]).check(draft.version)?;
    store::remove(transaction, &draft, now).await
}

impl Posts {
    pub async fn create_draft(
        &self,
        caller: &Caller,
        key: &Idempotency,
        new: PostPatch,
    ) -> Result<DraftView> {
        let member_id = caller.member()?;
        key.once(self.store_new_draft(member_id, key, new), |created| self.read_draft(caller, created.id()))
            .await
    }

    async fn store_new_draft(
        &self,
        member_id: MemberId,
        key: &Idempotency,
        new: PostPatch,
    ) -> Result<DraftView> {
        let changes = self.check_patch(member_id, new, Purpose::Drafting).await?;
        retrying(|| async {
            let (mut write, now) = (self.platform.write().await?, self.platform.clock.now());
            let count = Sql::new("SELECT COUNT(*) FROM posts_draft WHERE member_id = ? AND expires_at > ?");
            if write.one(count.bind(member_id.get()).bind(now)).await? >= Some(MAX_PER_MEMBER) {
                return Err(Error::conflict(
                    "too_many_drafts",
                    "a member can have at most 100 drafts; delete one",
                ));
            }
            let blank = Draft {
                id: self.platform.ids.next()?,
                member_id,
                section_id: None,
                title: String::new(),
                cover_focus: Focus::CENTRE,
                poll: None,
                version: 0,
                expires_at: now,
                created_at: now,
                updated_at: now,
            };
            key.record(&mut write, blank.id.get()).await?;
            self.save_draft(write, blank, &changes).await
        })
        .await
    }

    pub async fn edit_draft(
        &self,
        caller: &Caller,
        id: DraftId,
        expected: Precondition,
        patch: PostPatch,
    ) -> Result<DraftView> {
        let member_id = caller.member()?;
        let changes = self.check_patch(member_id, patch, Purpose::Drafting).await?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let draft = self.own_draft(member_id, write.one(store::select(id).for_update()).await?)?;
            expected.check(draft.version)?;
            self.save_draft(write, draft, &changes).await
        })
        .await
    }

    async fn save_draft(&self, mut write: Write, old: Draft, changes: &Changes) -> Result<DraftView> {
        let (now, old_media) = (self.platform.clock.now(), media_of(&mut write, old.id).await?);
        let media = changes.media.as_ref().unwrap_or(&old_media);
        let kept_focus =
            if cover_of(media) == cover_of(&old_media) { old.cover_focus } else { Focus::CENTRE };
        let draft = Draft {
            section_id: changes.section_id.unwrap_or(old.section_id),
            title: changes.title.clone().unwrap_or(old.title),
            cover_focus: changes.cover_focus.merge(kept_focus),
            poll: changes.poll_from(old.poll)?,
            version: old.version + 1,
            expires_at: now + KEPT_FOR,
            updated_at: now,
            ..old
        };
        store::put(&mut write, &draft, changes.body.as_ref().map(|body| &*body.html)).await?;
        Holder::Draft.of(draft.id).hold_all(&mut write, draft.member_id, &ids_of(media), now).await?;
        let body_html = match &changes.body {
            Some(body) => {
                Holder::DraftBody.of(draft.id).hold(&mut write, draft.member_id, &body.uploads, now).await?;
                body.html.clone()
            }
            None => store::body(&mut write, draft.id).await?,
        };
        let body_html =
            self.media.html_for_owner(&mut write, Holder::DraftBody.of(draft.id), &body_html).await?;
        write.commit().await.map(|()| self.show_draft(draft, Some(body_html), media))
    }

    /// The draft goes as the post comes. Asking again gives the same post.
    pub async fn publish_draft(
        &self,
        caller: &Caller,
        id: DraftId,
        expected: Precondition,
    ) -> Result<PostView> {
        let member_id = caller.member()?;
        let draft = match self.whole_draft(member_id, id).await {
            Err(Error::NotFound(_)) => {
                return self
                    .published_before(member_id, Some(&Source::Draft { id, version: 0 }))
                    .await?
                    .ok_or_else(not_found);
            }
            found => found?,
        };
        expected.check(draft.version)?;
        let new = PostPatch {
            section_id: draft.section_id.into(),
            title: Field::Set(draft.title),
            body_html: draft.body_html.into(),
            media_ids: Field::Set(draft.media.iter().map(|upload| upload.id).collect()),
            cover_focus: Field::Set(draft.cover_focus.into()),
            poll: draft.poll.map(|poll| Nested(poll.into())).into(),
            ..PostPatch::default()
        };
        self.publish_once(member_id, Some(&Source::Draft { id, version: draft.version }), new).await
    }

    pub async fn delete_draft(&self, caller: &Caller, id: DraftId, expected: Precondition) -> Result<()> {
        let member_id = caller.member()?;
        let is_to_go = |found| expected.check(self.own_draft(member_id, found)?.version).map(|()| true);
        self.remove_draft_if(id, is_to_go).await
    }

    pub(crate) async fn expire_drafts(&self) -> Result<()> {
        let now = self.platform.clock.steady_now();
        loop {
            let expired =
                Sql::new("SELECT id FROM posts_draft WHERE expires_at <= ? ORDER BY expires_at LIMIT 1000");
            let ids: Vec<i64> = self.platform.db.all(expired.bind(now)).await?;
            if ids.is_empty() {
                return Ok(());
            }
            for id in ids {
                self.remove_draft_if(DraftId::new(id), |found| {
                    Ok(found.is_some_and(|draft| draft.expires_at <= now))
                })
                .await?;
            }
        }
    }

    pub(crate) async fn erase_draft(&self, id: DraftId) -> Result<()> {
        self.remove_draft_if(id, |_| Ok(true)).await
    }

    async fn remove_draft_if(
        &self,
        id: DraftId,
        is_to_go: impl Fn(Option<Draft>) -> Result<bool>,
    ) -> Result<()> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let found: Option<Draft> = write.one(store::select(id).for_update()).await?;
            if is_to_go(found.clone())?
                && let Some(draft) = found
            {
                store::remove(&mut write, &draft, self.platform.clock.now()).await?;
            }
            write.commit().await
        })
        .await
    }
}
