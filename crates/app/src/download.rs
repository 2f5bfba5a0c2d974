//! All that Jishi holds about one member, as one JSON file. It is written a page at a time, and never held whole.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use jishi_accounts::account::{self, Account};
use jishi_kernel::page::{Page, PageRequest, pages_of};
use jishi_kernel::{Actor, Caller, Error, MemberId, Result, Timestamp};
use jishi_media::UploadView;
use jishi_platform::audit::{self, AuditRecord};
use jishi_platform::limits::Limit;
use jishi_points::{Entry, Summary};
use jishi_posts::{CommentView, DraftView, Like, PostView, Report, Vote};
use jishi_profiles::ProfileView;
use jishi_sales::{Order, Payment};
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::App;

const DOWNLOADS: Limit =
    Limit { name: "download", what: "downloads of your data", most: 5, window: Duration::from_secs(3600) };
const ROWS_PER_PAGE: i64 = 256;
/// An audit record can hold a profile's 64 KB twice.
const RECORDS_PER_PAGE: i64 = 16;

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
    votes: Vec<Vote>,
    reports: Vec<Report>,
}

/// The fields of [`PersonalData`] that are no lists.
#[derive(Serialize)]
struct Head {
    profile: ProfileView,
    extra_as_stored: Map<String, Value>,
    account: Account,
    points: Summary,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, ToSchema)]
struct HistoryItem {
    action: String,
    is_own: bool,
    #[schema(value_type = Option<Object>, required)]
    before: Value,
    #[schema(value_type = Option<Object>, required)]
    after: Value,
    source_address: Option<String>,
    created_at: Timestamp,
}

type Pieces = BoxStream<'static, Result<Vec<u8>>>;

impl App {
    /// The JSON of [`PersonalData`], in pieces.
    pub async fn download(
        self: Arc<Self>,
        actor: &Actor,
        id: MemberId,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        actor.caller.require_self(id)?;
        self.platform.limits.take(&[DOWNLOADS.of(id)]).await?;
        let mut head = serde_json::to_vec(&self.head(actor, id).await?).map_err(Error::internal)?;
        let closing_brace = head.split_off(head.len() - 1);
        let lists = [
            self.list("points_entries", ROWS_PER_PAGE, move |app, page| async move {
                app.points.entries_of(id, page).await
            }),
            self.list("orders", ROWS_PER_PAGE, move |app, page| async move {
                app.sales.orders_of(id, page).await
            }),
            self.list("payments", ROWS_PER_PAGE, move |app, page| app.payments_of(id, page)),
            json_list("drafts", self.posts.clone().whole_drafts_of(id).await?.map_ok(|draft| vec![draft])),
            self.list("comments", ROWS_PER_PAGE, move |app, page| async move {
                app.posts.comments_of(id, page).await
            }),
            self.list(
                "likes",
                ROWS_PER_PAGE,
                move |app, page| async move { app.posts.likes_of(id, page).await },
            ),
            self.list(
                "votes",
                ROWS_PER_PAGE,
                move |app, page| async move { app.posts.votes_of(id, page).await },
            ),
            self.list("reports", ROWS_PER_PAGE, move |app, page| async move {
                app.posts.reports_of(id, page).await
            }),
            self.list("uploads", ROWS_PER_PAGE, move |app, page| async move {
                app.media.uploads_of(id, page).await
            }),
            self.list("history", RECORDS_PER_PAGE, move |app, page| app.history_of(id, page)),
            json_list("posts", self.posts.clone().posts_of(id).await?.map_ok(|post| vec![post])),
        ];
        Ok(stream::iter([Ok(head)])
            .chain(stream::iter(lists).flatten())
            .chain(stream::iter([Ok(closing_brace)])))
    }

    async fn head(&self, actor: &Actor, id: MemberId) -> Result<Head> {
        let profile = self.profiles.require(id).await?;
        Ok(Head {
            profile: self.profiles.rulebook().own_view(&profile),
            extra_as_stored: profile.fields.extra.values(),
            account: account::read(&self.platform, actor, id).await?,
            points: self.points.summary(id).await?,
        })
    }

    fn list<T: Serialize + Send + 'static, F: Future<Output = Result<Page<T>>> + Send + 'static>(
        self: &Arc<Self>,
        name: &str,
        limit: i64,
        fetch: impl Fn(Arc<Self>, PageRequest) -> F + Send + 'static,
    ) -> Pieces {
        let app = self.clone();
        json_list(name, pages_of(limit, move |page| fetch(app.clone(), page)))
    }

    /// Those of one page of the member's orders.
    async fn payments_of(self: Arc<Self>, id: MemberId, page: PageRequest) -> Result<Page<Payment>> {
        let orders = self.sales.orders_of(id, page).await?;
        Ok(Page { items: self.sales.payments_for(&orders.items).await?, next_cursor: orders.next_cursor })
    }

    async fn history_of(self: Arc<Self>, id: MemberId, page: PageRequest) -> Result<Page<HistoryItem>> {
        let profile = self.profiles.require(id).await?;
        let own_name = Caller::Member(id).to_string();
        let item = |AuditRecord { audit, created_at, .. }| {
            let audit = profile.without_internal_tags(audit)?;
            let is_own = audit.actor == own_name;
            let source_address = audit.source_address.filter(|_| is_own);
            Some(HistoryItem {
                action: audit.action,
                is_own,
                before: audit.before,
                after: audit.after,
                source_address,
                created_at,
            })
        };
        let records = audit::find(&self.platform.db, Some(id), None, &page).await?;
        Ok(Page {
            items: records.items.into_iter().filter_map(item).collect(),
            next_cursor: records.next_cursor,
        })
    }
}

/// `,"name":[…]`, with a piece for each page.
fn json_list<T: Serialize>(name: &str, pages: impl Stream<Item = Result<Vec<T>>> + Send + 'static) -> Pieces {
    let mut separator: &[u8] = b"";
    let items = pages.map(move |page| {
        let mut piece = Vec::new();
        for item in page? {
            piece.extend(std::mem::replace(&mut separator, b","));
            serde_json::to_writer(&mut piece, &item).map_err(Error::internal)?;
        }
        Ok(piece)
    });
    let start = format!(r#","{name}":["#).into_bytes();
    stream::iter([Ok(start)]).chain(items).chain(stream::iter([Ok(b"]".into())])).boxed()
}
