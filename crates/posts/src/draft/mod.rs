//! Drafts, which only their author sees.

mod save;
mod store;

use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery, PageRequest};
use jishi_kernel::{Caller, Error, Id, MemberId, Result, SectionId, Timestamp};
use jishi_media::{Focus, Holder, Upload, UploadView};
use jishi_platform::db::{Sql, Transaction};
use serde::Serialize;
use utoipa::ToSchema;

pub use self::save::consume;
use self::store::Draft;
use crate::Posts;
use crate::poll::Poll;

fn not_found() -> Error {
    Error::NotFound("no such draft".into())
}

// SHIM
pub use jishi_kernel::DraftId;

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
#[schema(as = Draft)]
pub struct DraftView {
    pub id: DraftId,
    pub section_id: Option<SectionId>,
    pub title: String,
    /// Sanitised. Left out in a list.
    pub body_html: Option<String>,
    pub media: Vec<UploadView>,
    pub cover_focus: Focus,
    pub poll: Option<Poll>,
    pub version: i64,
    /// Seven days after the last save.
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

async fn media_of(transaction: &mut Transaction, id: DraftId) -> Result<Vec<Upload>> {
    Ok(Holder::Draft.lists(transaction, &[id]).await?.remove(&id).unwrap_or_default())
}

impl Posts {
    pub async fn read_draft(&self, caller: &Caller, id: DraftId) -> Result<DraftView> {
        self.whole_draft(caller.member()?, id).await
    }

    pub(crate) async fn whole_draft(&self, member_id: MemberId, id: DraftId) -> Result<DraftView> {
        let mut snapshot = self.platform.db.snapshot().await?;
        let draft = self.own_draft(member_id, snapshot.one(store::select(id)).await?)?;
        let (body_html, media) = (store::body(&mut snapshot, id).await?, media_of(&mut snapshot, id).await?);
        let body_html =
            self.media.html_for_owner(&mut snapshot, Holder::DraftBody.of(id), &body_html).await?;
        Ok(self.show_draft(draft, Some(body_html), &media))
    }

    /// Newest first.
    pub async fn list_drafts(&self, caller: &Caller, query: PageQuery) -> Result<Page<DraftView>> {
        self.drafts_of(caller.member()?, query.check(MAX_LIMIT)?).await
    }

    pub(crate) async fn drafts_of(&self, member_id: MemberId, page: PageRequest) -> Result<Page<DraftView>> {
        let sql = Sql::new(store::SELECT)
            .push(" WHERE member_id = ? AND id < ? AND expires_at > ? ORDER BY id DESC LIMIT ?");
        let sql =
            sql.bind(member_id.get()).bind(page.last.unwrap_or(i64::MAX)).bind(self.platform.clock.now());
        let mut snapshot = self.platform.db.snapshot().await?;
        let drafts: Vec<Draft> = snapshot.all(sql.bind(page.rows_to_fetch())).await?;
        let mut media =
            Holder::Draft.lists(&mut snapshot, &Vec::from_iter(drafts.iter().map(|draft| draft.id))).await?;
        let show = |draft: Draft| {
            let media = media.remove(&draft.id).unwrap_or_default();
            self.show_draft(draft, None, &media)
        };
        Ok(page.page(drafts.into_iter().map(show).collect(), |draft| draft.id.get()))
    }

    /// A draft is gone when its time is up, whenever the job gets to it.
    fn own_draft(&self, member_id: MemberId, found: Option<Draft>) -> Result<Draft> {
        found
            .filter(|draft| draft.member_id == member_id && draft.expires_at > self.platform.clock.now())
            .ok_or_else(not_found)
    }

    fn show_draft(&self, draft: Draft, body_html: Option<String>, media: &[Upload]) -> DraftView {
        let Draft {
            id,
            section_id,
            title,
            cover_focus,
            poll,
            version,
            expires_at,
            created_at,
            updated_at,
            ..
        } = draft;
        let media = media.iter().map(|upload| self.media.view_for_owner(upload)).collect();
        DraftView {
            id,
            section_id,
            title,
            body_html,
            media,
            cover_focus,
            poll,
            version,
            expires_at,
            created_at,
            updated_at,
        }
    }
}
