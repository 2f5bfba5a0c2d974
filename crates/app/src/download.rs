//! All that Jishi holds about one member, as one JSON file. It is written a page at a time, and never held whole.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use jishi_accounts::account::Account;
use jishi_kernel::{Actor, MemberId, Result};
use jishi_media::UploadView;
use jishi_platform::fair::Bandwidth;
use jishi_platform::limits::RateLimit;
use jishi_points::{Entry, Summary};
use jishi_posts::{CommentView, DraftView, Like, PostView, Report, Vote};
use jishi_profiles::ProfileView;
use jishi_sales::{Order, Payment};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::App;
use crate::domains::DOMAINS;
use crate::export_field::ExportField;
use crate::history::HistoryItem;

const DOWNLOADS: RateLimit = RateLimit {
    name: "download",
    what: "downloads of your data",
    max_uses: 5,
    window: Duration::from_secs(3600),
};

static LONG_CHUNKS: Bandwidth = Bandwidth::new("long downloads");

/// The order of these fields in the file. Any other field follows them.
const FIELD_ORDER: &[&str] = &[
    "profile",
    "extra_as_stored",
    "account",
    "points",
    "points_entries",
    "orders",
    "payments",
    "drafts",
    "comments",
    "likes",
    "votes",
    "reports",
    "uploads",
    "history",
    "posts",
];

#[derive(ToSchema)]
#[expect(dead_code, reason = "it only describes what `download` writes")]
pub struct PersonalData {
    profile: ProfileView,
    /// The extension fields as they were written, also those that are retired or have changed their type.
    #[schema(value_type = Object)]
    extra_as_stored: Map<String, Value>,
    account: Account,
    points: Summary,
    /// Newest first.
    points_entries: Vec<Entry>,
    /// Newest first.
    orders: Vec<Order>,
    payments: Vec<Payment>,
    #[serde(flatten)]
    #[schema(inline)]
    community: Contributions,
    /// Newest first.
    notifications: Vec<jishi_notifications::NotificationView>,
    activity: jishi_statistics::MemberActivity,
    uploads: Vec<UploadView>,
    /// The audit records, newest first, without the staff's names, addresses and reasons.
    history: Vec<HistoryItem>,
    /// Newest first, hidden and deleted ones too.
    posts: Vec<PostView>,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it is a part of `PersonalData`")]
struct Contributions {
    drafts: Vec<DraftView>,
    /// Hidden and deleted ones too.
    comments: Vec<CommentView>,
    likes: Vec<Like>,
    held_fields: Vec<crate::wechat::content::HeldField>,
    comment_likes: Vec<jishi_posts::personal_data::CommentLike>,
    favorites: Vec<jishi_posts::personal_data::Favorite>,
    takedowns: Vec<jishi_posts::takedown::Takedown>,
    votes: Vec<Vote>,
    reports: Vec<Report>,
}

impl App {
    /// The JSON of [`PersonalData`], in chunks.
    pub async fn download(
        self: Arc<Self>,
        actor: &Actor,
        id: MemberId,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        actor.caller.require_self(id)?;
        self.platform.limits.acquire(&[DOWNLOADS.for_subject(id)]).await?;
        let mut fields = Vec::new();
        for domain in DOMAINS {
            fields.extend(domain.export_member(&self, actor, id).await?);
        }
        Ok(json_object(fields))
    }
}

fn json_object(mut fields: Vec<ExportField>) -> BoxStream<'static, Result<Vec<u8>>> {
    fields.sort_by_key(|field| FIELD_ORDER.iter().position(|name| *name == field.name).unwrap_or(usize::MAX));
    let mut parts = Vec::new();
    let mut separator = '{';
    for ExportField { name, chunks } in fields {
        let key = format!(r#"{separator}"{name}":"#);
        parts.push(stream::iter([Ok(key.into_bytes())]).chain(chunks));
        separator = ',';
    }
    stream::iter(parts).flatten().and_then(pace).chain(stream::iter([Ok(b"}".into())])).boxed()
}

/// At full speed, a few downloads of long drafts or posts would keep the cores busy.
async fn pace(chunk: Vec<u8>) -> Result<Vec<u8>> {
    LONG_CHUNKS.wait_for(chunk.len()).await?;
    Ok(chunk)
}
