use jishi_kernel::{Id, MemberId, Result, SectionId, Timestamp};
use jishi_media::{Focus, Holder};
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use serde_json::json;

use super::DraftId;
use crate::poll::Poll;
use crate::post::store::read_focus;

pub const SELECT: &str = "SELECT id, member_id, section_id, title, focus_x, focus_y, poll_json, version, expires_at, \
    created_at, updated_at FROM posts_draft";

/// Without its body and media.
#[derive(Clone)]
pub struct Draft {
    pub id: DraftId,
    pub member_id: MemberId,
    pub section_id: Option<SectionId>,
    pub title: String,
    pub cover_focus: Focus,
    pub poll: Option<Poll>,
    pub version: i64,
    pub expires_at: Timestamp,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

impl FromRow for Draft {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            id: row.id("id")?,
            member_id: row.id("member_id")?,
            section_id: row.optional("section_id")?.map(SectionId::new),
            title: row.get("title")?,
            cover_focus: read_focus(row)?,
            poll: row.json("poll_json")?,
            version: row.get("version")?,
            expires_at: row.get("expires_at")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

pub fn select(id: DraftId) -> Sql {
    Sql::new(SELECT).push(" WHERE id = ?").bind(id.get())
}

pub async fn body(transaction: &mut Transaction, id: DraftId) -> Result<String> {
    let sql = Sql::new("SELECT body_html FROM posts_draft_body WHERE draft_id = ?").bind(id.get());
    Ok(transaction.one(sql).await?.unwrap_or_default())
}

pub async fn put(transaction: &mut Transaction, draft: &Draft, body_html: Option<&str>) -> Result<()> {
    let target = "posts_draft (id, member_id, section_id, title, focus_x, focus_y, poll_json, version, expires_at, \
                  created_at, updated_at)";
    let row = [
        draft.id.get().into(),
        draft.member_id.get().into(),
        draft.section_id.map(Id::get).into(),
        draft.title.as_str().into(),
        draft.cover_focus.x.into(),
        draft.cover_focus.y.into(),
        json!(draft.poll).to_string().into(),
        draft.version.into(),
        draft.expires_at.into(),
        draft.created_at.into(),
        draft.updated_at.into(),
    ];
    transaction.replace(target, vec![row]).await?;
    let body = body_html.map(|html| [draft.id.get().into(), html.into(), draft.updated_at.into()]);
    transaction.replace("posts_draft_body (draft_id, body_html, created_at)", Vec::from_iter(body)).await
}

/// It must be locked.
pub async fn remove(transaction: &mut Transaction, draft: &Draft, now: Timestamp) -> Result<()> {
    for holder in [Holder::Draft, Holder::DraftBody] {
        holder.of(draft.id).hold(transaction, draft.member_id, &[], now).await?;
    }
    transaction
        .execute(Sql::new("DELETE FROM posts_draft_body WHERE draft_id = ?").bind(draft.id.get()))
        .await?;
    transaction.execute(Sql::new("DELETE FROM posts_draft WHERE id = ?").bind(draft.id.get())).await.map(drop)
}
