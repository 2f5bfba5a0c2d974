//! Making, changing and removing sinks.

use jishi_kernel::input::{Edit, Field, Invalid, Problems, Reason, Unknown, at_most};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, Permission, Precondition, Result, SinkId, text};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::{Sql, retrying};
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::outbound::{Guard, SigningSecret};
use jishi_platform::outbox;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;

use crate::model::{Kind, Sink, Status};
use crate::store::{self, not_found};
use crate::{SinkView, Sinks};

/// Every instance looks at each four times a second.
const MAX_SINKS: usize = 50;
const MAX_TYPES: usize = 100;

#[derive(Clone, Deserialize, ToSchema)]
#[schema(example = json!({"name": "search", "url": "https://search.example.com/jishi", "event_types": ["jishi.profile.*"]}))]
pub struct SinkPatch {
    /// A new webhook needs one.
    #[serde(default)]
    #[schema(value_type = Option<String>, nullable = false, min_length = 1, max_length = 64)]
    name: Field<String>,
    /// Only for a webhook, and a new one needs it.
    #[serde(default)]
    #[schema(value_type = Option<String>, nullable = false, max_length = 1024)]
    url: Field<String>,
    /// Whole types, or their starts with `*`. Empty for all.
    #[serde(default)]
    #[schema(value_type = Option<Vec<String>>, max_items = 100)]
    event_types: Field<Vec<String>>,
    /// A paused sink keeps its position, and its events.
    #[serde(default)]
    #[schema(value_type = Option<Status>, nullable = false)]
    status: Field<Status>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct IssuedWebhook {
    #[serde(flatten)]
    pub sink: SinkView,
    /// What its deliveries are signed with. It is shown only now.
    pub secret: String,
}

fn event_types(types: Vec<String>) -> Result<Vec<String>, Invalid> {
    let is_plain =
        |name: &str| name.len() <= 64 && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'_' | b'.'));
    match types.iter().all(|name| {
        name.starts_with("jishi.")
            && (name.ends_with('*') || name.matches('.').count() > 1)
            && is_plain(name.strip_suffix('*').unwrap_or(name))
    }) {
        true => at_most(MAX_TYPES)(types),
        false => {
            Err(Invalid::new("not_an_event_type", "each item must be like jishi.order.paid or jishi.order.*"))
        }
    }
}

impl SinkPatch {
    fn merge(self, old: &Sink, is_new: bool, guard: &Guard) -> Result<Sink> {
        let mut problems = Problems::new(&self.unknown);
        for (name, _) in
            [("name", &self.name), ("url", &self.url)].iter().filter(|(_, field)| is_new && field.is_absent())
        {
            problems.add(name, jishi_kernel::errors::required());
        }
        let url = problems.replacement_with("url", self.url, |url| {
            if old.kind != Kind::Webhook {
                return Err(Invalid::new("not_applicable", "a broker's address is a setting"));
            }
            let url = text::web_url(&url)?;
            guard
                .check_literal(&url)
                .map(|()| url.into())
                .map_err(|refusal| Invalid::new("address_not_allowed", refusal))
        });
        let new = Sink {
            name: problems
                .replacement_with("name", self.name, text::line(64))
                .unwrap_or_else(|| old.name.clone()),
            url: url.or_else(|| old.url.clone()),
            event_types: problems
                .merge_with("event_types", self.event_types, &Some(old.event_types.clone()), event_types)
                .unwrap_or_default(),
            status: problems.replacement_with("status", self.status, Ok).unwrap_or(old.status),
            ..old.clone()
        };
        problems.finish().map(|()| new)
    }
}

/// Support staff read the audit record, and a URL's path may be a secret.
fn audited(sink: &Sink) -> Value {
    let host =
        sink.url.as_deref().and_then(|url| Some(url::Url::parse(url).ok()?.origin().ascii_serialization()));
    json!({"name": sink.name, "origin": host, "event_types": sink.event_types, "status": sink.status})
}

impl Sinks {
    pub(crate) async fn register_brokers(&self) -> Result<()> {
        for kind in
            Kind::ALL.into_iter().filter(|kind| *kind != Kind::Webhook && self.settings.provides(*kind))
        {
            let name = json!(kind).as_str().unwrap_or_default().to_owned();
            match self
                .insert(
                    &Actor::system(),
                    &Idempotency::NONE,
                    &Sink::new(SinkId::new(kind as i64), name, kind, self.platform.clock.now()),
                )
                .await
            {
                Ok(()) | Err(Error::Duplicate) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// It starts with the next event.
    async fn insert(&self, actor: &Actor, key: &Idempotency, sink: &Sink) -> Result<()> {
        outbox::number_committed(&self.platform).await?;
        let newest = *outbox::positions(&self.platform.db).await?.end();
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, sink.id.get()).await?;
            store::put(&mut write, sink).await?;
            sink.position().set(&mut write, newest, sink.created_at).await?;
            write.audit(Audit { after: audited(sink), ..Audit::new(actor, "sink.created", sink.subject()) });
            write.commit().await
        })
        .await
    }

    pub async fn create_webhook(
        &self,
        actor: &Actor,
        key: &Idempotency,
        new: SinkPatch,
    ) -> Result<IssuedWebhook> {
        actor.caller.require(Permission::ManageSystem)?;
        let find = |created: Created| async move {
            self.platform.db.one(store::select(created.id())).await?.ok_or_else(not_found)
        };
        let sink = key.once(self.store_new_webhook(actor, key, new), find).await?;
        let secret = sink.secret.clone().unwrap_or_default();
        Ok(IssuedWebhook { sink: self.view(sink).await?, secret })
    }

    async fn store_new_webhook(&self, actor: &Actor, key: &Idempotency, new: SinkPatch) -> Result<Sink> {
        let id = self.platform.ids.next()?;
        let blank = Sink {
            secret: Some(SigningSecret::generate()),
            ..Sink::new(id, String::new(), Kind::Webhook, self.platform.clock.now())
        };
        let sink = new.merge(&blank, true, &self.settings.guard)?;
        if self.platform.db.all::<Sink>(store::select_all()).await?.len() >= MAX_SINKS {
            return Err(Error::conflict("too_many_sinks", "there can be at most 50 sinks"));
        }
        self.insert(actor, key, &sink).await.map(|()| sink)
    }

    /// Oldest first.
    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<SinkView>> {
        caller.require(Permission::ManageSystem)?;
        let (page, mut views) = (query.by_default(STAFF_MAX_LIMIT).check(STAFF_MAX_LIMIT)?, Vec::new());
        let sql = store::select_all().push(" WHERE id > ? ORDER BY id LIMIT ?");
        for sink in self.platform.db.all(sql.bind(page.last.unwrap_or(0)).bind(page.rows_to_fetch())).await? {
            views.push(self.view(sink).await?);
        }
        Ok(page.page(views, |view| view.id().get()))
    }

    pub async fn read(&self, caller: &Caller, id: SinkId) -> Result<SinkView> {
        self.view(self.require(caller, id).await?).await
    }

    pub(crate) async fn require(&self, caller: &Caller, id: SinkId) -> Result<Sink> {
        caller.require(Permission::ManageSystem)?;
        self.platform.db.one(store::select(id)).await?.ok_or_else(not_found)
    }

    async fn view(&self, sink: Sink) -> Result<SinkView> {
        let db = &self.platform.db;
        store::view(db, sink, *outbox::positions(db).await?.end(), self.platform.clock.now()).await
    }

    pub async fn edit(
        &self,
        actor: &Actor,
        id: SinkId,
        expected: Precondition,
        edit: Edit<SinkPatch>,
    ) -> Result<SinkView> {
        actor.caller.require(Permission::ManageSystem)?;
        let (reason, patch) = edit.check()?;
        let decide = |old: &Sink| {
            expected.check(old.version).and_then(|()| patch.clone().merge(old, false, &self.settings.guard))
        };
        self.change(actor, id, &reason, None, decide).await
    }

    /// Any change also ends the backoff. The sink goes back to `replay_from`, but never forward.
    pub(crate) async fn change(
        &self,
        actor: &Actor,
        id: SinkId,
        reason: &str,
        replay_from: Option<i64>,
        decide: impl Fn(&Sink) -> Result<Sink>,
    ) -> Result<SinkView> {
        let changing = retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Sink = write.one(store::select(id).for_update()).await?.ok_or_else(not_found)?;
            let (new, now) = (decide(&old)?, self.platform.clock.now());
            if new == old && replay_from.is_none() {
                return Ok(old);
            }
            let mut new = Sink { due_at: now, version: old.version + 1, updated_at: now, ..new };
            let (mut before, mut after) = difference(&audited(&old), &audited(&new));
            if let Some(wanted) = replay_from {
                // The lock of the sink's row keeps a delivery from moving it meanwhile.
                let current = write.one::<i64>(old.position().select()).await?.ok_or_else(not_found)?;
                let position = wanted.min(current);
                before.insert("position".into(), current.into());
                after.insert("position".into(), position.into());
                new.position().set(&mut write, position, now).await?;
                // The attempts are those of the next event. The error shows until a delivery succeeds.
                if position < current {
                    new.attempts = 0;
                }
            } else {
                new.attempts = 0;
                new.last_error = None;
            }
            store::put(&mut write, &new).await?;
            let action = if replay_from.is_some() { "sink.replayed" } else { "sink.changed" };
            let reason = Some(reason.to_owned());
            write.audit(Audit {
                reason,
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, action, new.subject())
            });
            write.commit().await.map(|()| new)
        });
        self.view(changing.await?).await
    }

    /// Its events are kept for it no longer.
    pub async fn remove(&self, actor: &Actor, id: SinkId, reason: Reason) -> Result<()> {
        let (sink, reason) = (self.require(&actor.caller, id).await?, reason.check()?);
        if sink.kind != Kind::Webhook && self.settings.provides(sink.kind) {
            return Err(Error::conflict(
                "sink_in_settings",
                "take this broker out of the settings first, or pause it",
            ));
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            write.execute(Sql::new("DELETE FROM sinks_sink WHERE id = ?").bind(id.get())).await?;
            write.execute(sink.position().delete()).await?;
            let (reason, before) = (Some(reason.clone()), audited(&sink));
            write.audit(Audit { reason, before, ..Audit::new(actor, "sink.removed", sink.subject()) });
            write.commit().await
        })
        .await
    }
}
