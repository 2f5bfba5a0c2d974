//! All that Jishi holds about one member: handing it over, and erasing it. Every domain has a part in both.

use std::time::Duration;

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use jishi_accounts::account::{self, Account};
use jishi_kernel::input::{Field, Invalid, Problems, Reason, Unknown};
use jishi_kernel::page::pages;
use jishi_kernel::{Actor, Error, MemberId, Permission, Result, Timestamp};
use jishi_media::UploadView;
use jishi_platform::audit::{self, AuditRecord};
use jishi_platform::db::retrying;
use jishi_platform::idempotency;
use jishi_platform::limits::Limit;
use jishi_points::{Entry, Summary};
use jishi_posts::{Contributions, PostView};
use jishi_profiles::ProfileView;
use jishi_sales::{Order, Payment};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{App, handles};

const DOWNLOADS: Limit =
    Limit { name: "download", what: "downloads of your data", most: 5, window: Duration::from_secs(3600) };

#[derive(Serialize, ToSchema)]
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
    // Last and empty, for `download` to write them into.
    posts: Vec<PostView>,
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

#[derive(Deserialize, ToSchema)]
pub struct Confirmation {
    /// Must be true: an erasure cannot be undone.
    #[serde(default)]
    #[schema(value_type = bool, required)]
    confirm: Field<bool>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl App {
    /// The JSON of [`PersonalData`], in pieces.
    pub async fn download(
        &self,
        actor: &Actor,
        id: MemberId,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let mut start = serde_json::to_vec(&self.gather(actor, id).await?).map_err(Error::internal)?;
        let end = start.split_off(start.len() - b"]}".len());
        let posts = self.posts.clone().posts_of(id).await?.enumerate().map(|(place, post)| {
            let mut piece = if place == 0 { Vec::new() } else { b",".into() };
            serde_json::to_writer(&mut piece, &post?).map_err(Error::internal).map(|()| piece)
        });
        Ok(stream::iter([Ok(start)]).chain(posts).chain(stream::iter([Ok(end)])))
    }

    async fn gather(&self, actor: &Actor, id: MemberId) -> Result<PersonalData> {
        actor.caller.require_self(id)?;
        self.platform.limits.take(&[DOWNLOADS.of(id)]).await?;
        let (db, own) = (&self.platform.db, actor.caller.to_string());
        let profile = self.profiles.require(id).await?;
        let records =
            pages(|page| async move { audit::find(db, Some(id), None, &page).await }).try_concat().await?;
        let orders = pages(|page| self.sales.orders_of(id, page)).try_concat().await?;
        let item = |AuditRecord { audit, created_at, .. }| {
            let audit = profile.without_internal_tags(audit)?;
            let is_own = audit.actor == own;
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
        Ok(PersonalData {
            profile: self.profiles.rulebook().own_view(&profile),
            extra_as_stored: profile.fields.extra.values(),
            account: account::read(&self.platform, actor, id).await?,
            points: self.points.summary(id).await?,
            points_entries: pages(|page| self.points.entries_of(id, page)).try_concat().await?,
            payments: self.sales.payments_for(&orders).await?,
            orders,
            community: self.posts.contributions_of(id).await?,
            uploads: pages(|page| self.media.uploads_of(id, page)).try_concat().await?,
            history: records.into_iter().filter_map(item).collect(),
            posts: Vec::new(),
        })
    }

    pub async fn erase_self(&self, actor: &Actor, id: MemberId, confirmation: Confirmation) -> Result<()> {
        actor.caller.require_self(id)?;
        let mut problems = Problems::new(&confirmation.unknown);
        let is_true =
            |is_confirmed: bool| is_confirmed.then_some(()).ok_or_else(|| Invalid::wrong_type("true"));
        problems.required("confirm", confirmation.confirm, is_true);
        problems.finish()?;
        // Their address is theirs too.
        self.erase(&Actor { address: None, ..actor.clone() }, id, None).await
    }

    pub async fn erase_as_operator(&self, actor: &Actor, id: MemberId, reason: Reason) -> Result<()> {
        actor.caller.require(Permission::EraseMembers)?;
        self.erase(actor, id, Some(&reason.check()?)).await
    }

    /// Orders, payments and points stay: they name no one but by id, and the books must go on adding up.
    async fn erase(&self, actor: &Actor, id: MemberId, reason: Option<&str>) -> Result<()> {
        let orders = self.sales.prepare_erasure(id).await?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let locked = match self.profiles.lock(&mut write, id).await {
                Err(Error::Conflict { code: "member_erased", .. }) => return Ok(()),
                locked => locked?,
            };
            let status = locked.profile.fields.status;
            let handle_hashes =
                handles::release_all(&mut write, id, status, self.platform.clock.now()).await?;
            orders.begin(&mut write, &handle_hashes, self.platform.clock.now()).await?;
            account::erase(&mut write, id, self.platform.clock.now()).await?;
            jishi_points::erase(&mut write, id, self.platform.clock.now()).await?;
            jishi_posts::begin_erasure(&mut write, id, self.platform.clock.now()).await?;
            idempotency::erase(&mut write, id).await?;
            audit::scrub(&mut write, id).await?;
            locked.erase(&mut write, actor, reason).await?;
            write.commit().await
        })
        .await?;
        self.sales.hasten_erasure(id).await;
        self.posts.hasten_erasure(id).await;
        Ok(())
    }
}
