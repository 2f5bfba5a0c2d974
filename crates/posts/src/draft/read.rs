//! Reading drafts.

use jishi_kernel::page::{MAX_LIMIT, Page, PageQuery};
use jishi_kernel::{Caller, DraftId, Id, MemberId, Result, boxed};
use jishi_media::{Holder, Upload};
use jishi_platform::db::Table;

use super::store::{self, Draft};
use super::view::DraftView;
use crate::body::pacing::paced;
use crate::body::portable::{with_absolute_urls, with_known_tags};
use crate::{Posts, errors};

#[boxed]
impl Posts {
    pub async fn read_draft(&self, caller: &Caller, id: DraftId) -> Result<DraftView> {
        self.load_full_draft(caller.member()?, id).await
    }

    pub(crate) async fn load_full_draft(&self, member_id: MemberId, id: DraftId) -> Result<DraftView> {
        self.with_shop(paced(self.query_draft(member_id, id), DraftView::body_bytes).await?).await
    }

    async fn query_draft(&self, member_id: MemberId, id: DraftId) -> Result<DraftView> {
        let mut snapshot = self.platform.db.snapshot().await?;
        let draft = self.require_own_draft(member_id, store::find(&mut snapshot, id).await?)?;
        let body_html = store::find_body(&mut snapshot, id).await?;
        let media = store::find_media(&mut snapshot, id).await?;
        let body_html =
            self.media.html_for_owner(&mut snapshot, Holder::DraftBody.of(id), &body_html).await?;
        drop(snapshot);
        Ok(self.draft_view(draft, Some(body_html), &media))
    }

    /// Lists the newest first.
    pub async fn list_drafts(&self, caller: &Caller, query: PageQuery) -> Result<Page<DraftView>> {
        let member_id = caller.member()?;
        let page = query.check(MAX_LIMIT)?;
        let select = Draft::select()
            .and_eq(Draft::MEMBER_ID, member_id)
            .and_compare(Draft::ID, "<", DraftId::new(page.last.unwrap_or(i64::MAX)))
            .and_compare(Draft::EXPIRES_AT, ">", self.platform.clock.now())
            .push(" ORDER BY id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        let mut snapshot = self.platform.db.snapshot().await?;
        let drafts: Vec<Draft> = snapshot.all(select).await?;
        let ids = Vec::from_iter(drafts.iter().map(|draft| draft.id));
        let mut media = Holder::Draft.lists(&mut snapshot, &ids).await?;
        let to_view = |draft: Draft| {
            let media = media.remove(&draft.id).unwrap_or_default();
            self.draft_view(draft, None, &media)
        };
        let mut views = Vec::from_iter(drafts.into_iter().map(to_view));
        drop(snapshot);
        self.add_shops(&mut views).await?;
        Ok(page.page(views, |draft| draft.id.get()))
    }

    /// Call it outside any transaction, because a shop that is not cached takes another connection.
    async fn add_shops(&self, drafts: &mut [DraftView]) -> Result<()> {
        let ids = Vec::from_iter(drafts.iter().filter_map(|draft| draft.shop_id));
        let shops = self.shops_by_id(&ids).await?;
        for draft in drafts {
            draft.shop = draft.shop_id.and_then(|id| shops.get(&id).cloned());
        }
        Ok(())
    }

    pub(super) async fn with_shop(&self, mut draft: DraftView) -> Result<DraftView> {
        self.add_shops(std::slice::from_mut(&mut draft)).await?;
        Ok(draft)
    }

    /// An expired draft is not found, even before the job has deleted it.
    pub(super) fn require_own_draft(&self, member_id: MemberId, found: Option<Draft>) -> Result<Draft> {
        found
            .filter(|draft| draft.member_id == member_id && draft.expires_at > self.platform.clock.now())
            .ok_or_else(errors::no_draft)
    }

    pub(super) fn draft_view(&self, draft: Draft, body_html: Option<String>, media: &[Upload]) -> DraftView {
        DraftView {
            id: draft.id,
            section_id: draft.section_id,
            title: draft.title,
            body_html: body_html.map(|html| with_absolute_urls(&with_known_tags(&html), &self.media.urls)),
            media: media.iter().map(|upload| self.media.view_for_owner(upload)).collect(),
            cover_focus: draft.cover_focus,
            poll: draft.poll,
            shop_id: draft.details.shop_id,
            shop: None,
            rating: draft.details.rating,
            topics: draft.details.topics,
            mention_ids: draft.details.mention_ids,
            extra: draft.details.extra,
            version: draft.version,
            expires_at: draft.expires_at,
            created_at: draft.created_at,
            updated_at: draft.updated_at,
        }
    }
}
