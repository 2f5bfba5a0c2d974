use std::collections::HashMap;

use jishi_kernel::{Id, MediaId, PostId, Result, Timestamp};
use jishi_media::{Focus, Holder};
use jishi_platform::cache::Cacheable;
use jishi_platform::db::{Database, FromRow, Row, Sql, Transaction, Value};

use super::{Content, Pin, Post, not_found};
use crate::counts::Counts;
use crate::status::ContentStatus;
use crate::{archive, poll};

const COLUMNS: &str = "SELECT p.id, p.author_id, p.section_id, p.title, p.summary, p.summary_override, p.cover_id, \
    p.focus_x, p.focus_y, p.media_count, p.has_poll, p.pin, p.pinned_at, p.status, p.version, p.like_count, \
    p.comment_count, p.view_count, p.counts_version, p.active_at, p.created_at, p.updated_at";

pub fn select(ids: &[PostId]) -> Sql {
    Sql::new(COLUMNS).push(" FROM posts_post AS p WHERE p.id IN").push_ids(ids)
}

/// The last one pinned comes first.
pub fn select_pinned() -> Sql {
    let sql = Sql::new(COLUMNS)
        .push(" FROM posts_post AS p WHERE p.pinned_at > ? ORDER BY p.pinned_at DESC, p.id DESC");
    sql.bind(Timestamp::from_millis(0))
}

pub fn read_focus(row: &Row) -> Result<Focus> {
    Ok(Focus { x: row.get("focus_x")?, y: row.get("focus_y")? })
}

impl FromRow for Post {
    fn from_row(row: &Row) -> Result<Self> {
        let pin = |_: i64| row.variant("pin", &[Pin::Section, Pin::Site], |pin| pin as i64);
        Ok(Self {
            id: row.id("id")?,
            author_id: row.id("author_id")?,
            section_id: row.id("section_id")?,
            title: row.get("title")?,
            summary: row.get("summary")?,
            summary_override: row.optional("summary_override")?,
            cover_id: row.optional("cover_id")?.map(MediaId::new),
            cover_focus: read_focus(row)?,
            media_count: row.get("media_count")?,
            has_poll: row.get("has_poll")?,
            pin: row.optional("pin")?.map(pin).transpose()?,
            pinned_at: row.optional("pinned_at")?,
            status: ContentStatus::read(row, "status")?,
            version: row.get("version")?,
            created_at: row.get("created_at")?,
            updated_at: row.get("updated_at")?,
        })
    }
}

/// A post's whole row.
pub struct Counted {
    pub post: Post,
    pub counts: Counts,
}

impl FromRow for Counted {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { post: Post::from_row(row)?, counts: Counts::from_row(row)? })
    }
}

pub async fn lock(transaction: &mut Transaction, id: PostId) -> Result<Counted> {
    transaction.one(select(&[id]).for_update()).await?.ok_or_else(not_found)
}

impl Cacheable for Post {
    type Id = PostId;
    const NAME: &'static str = "posts:card";

    fn id(&self) -> PostId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(db: &Database, ids: &[PostId]) -> Result<Vec<Self>> {
        db.all(select(ids)).await
    }
}

/// As yet without its media and poll.
impl FromRow for Content {
    fn from_row(row: &Row) -> Result<Self> {
        let body_html = match row.optional("body_html")? {
            Some(html) => html,
            None => archive::unpack(&row.get::<Vec<u8>>("body_gzip")?)?,
        };
        Ok(Self { post: Post::from_row(row)?, body_html, media: Vec::new(), poll: None })
    }
}

impl Cacheable for Content {
    type Id = PostId;
    const NAME: &'static str = "posts:post";

    fn id(&self) -> PostId {
        self.post.id
    }

    fn version(&self) -> i64 {
        self.post.version
    }

    async fn load(db: &Database, ids: &[PostId]) -> Result<Vec<Self>> {
        let sql = Sql::new(COLUMNS).push(
            ", b.body_html, a.body_gzip FROM posts_post AS p LEFT JOIN posts_body AS b ON b.post_id = p.id \
             LEFT JOIN posts_archived_body AS a ON a.post_id = p.id WHERE p.id IN",
        );
        let mut snapshot = db.snapshot().await?;
        let mut contents: Vec<Self> = snapshot.all(sql.push_ids(ids)).await?;
        let (mut media, mut polls) = (HashMap::new(), HashMap::new());
        if contents.iter().any(|content| content.post.media_count > 0) {
            media = Holder::Post.lists(&mut snapshot, ids).await?;
        }
        if contents.iter().any(|content| content.post.has_poll) {
            polls = poll::store::find(&mut snapshot, ids).await?;
        }
        for content in &mut contents {
            content.media = media.remove(&content.post.id).unwrap_or_default();
            content.poll = polls.remove(&content.post.id);
        }
        Ok(contents)
    }
}

/// In the order of both statements below.
fn values(post: &Post, active_at: Timestamp) -> [Value; 16] {
    [
        post.section_id.get().into(),
        post.title.as_str().into(),
        post.summary.as_str().into(),
        post.summary_override.as_deref().into(),
        post.cover_id.map(Id::get).into(),
        post.cover_focus.x.into(),
        post.cover_focus.y.into(),
        post.media_count.into(),
        post.has_poll.into(),
        post.pin.map(|pin| pin as i64).into(),
        post.pinned_at.into(),
        (post.status as i64).into(),
        post.version.into(),
        active_at.into(),
        post.updated_at.into(),
        post.id.get().into(),
    ]
}

pub fn insert(post: &Post) -> Sql {
    let sql = Sql::new(
        "INSERT INTO posts_post (section_id, title, summary, summary_override, cover_id, focus_x, focus_y, media_count, \
         has_poll, pin, pinned_at, status, version, active_at, updated_at, id, author_id, created_at, like_count, \
         comment_count, view_count, counts_version) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, 0, 0, 1)",
    );
    sql.bind_all(values(post, post.created_at)).bind(post.author_id.get()).bind(post.created_at)
}

pub fn update(post: &Post, active_at: Timestamp) -> Sql {
    let sql = Sql::new(
        "UPDATE posts_post SET section_id = ?, title = ?, summary = ?, summary_override = ?, cover_id = ?, focus_x = ?, \
         focus_y = ?, media_count = ?, has_poll = ?, pin = ?, pinned_at = ?, status = ?, version = ?, active_at = ?, \
         updated_at = ? WHERE id = ?",
    );
    sql.bind_all(values(post, active_at))
}

pub async fn put_body(
    transaction: &mut Transaction,
    Content { post, body_html, .. }: &Content,
) -> Result<()> {
    let row = [post.id.get().into(), body_html.as_str().into(), post.updated_at.into()];
    transaction.replace("posts_body (post_id, body_html, created_at)", vec![row]).await
}
