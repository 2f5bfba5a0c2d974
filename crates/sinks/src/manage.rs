//! Creates, changes and removes sinks.

use jishi_kernel::input::{Edit, Reason};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Error, Id, Permission, Precondition, Result, SinkId, boxed};
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::{Table, retrying};
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::outbound::SigningSecret;
use jishi_platform::outbox;
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray;
use utoipa::ToSchema;

use crate::model::{Kind, Sink, SinkView};
use crate::patch::SinkPatch;
use crate::{Sinks, errors, store};

/// Every instance polls each sink four times a second.
const MAX_SINKS: usize = 50;

#[derive(Serialize, ToSchema)]
pub struct IssuedWebhook {
    #[serde(flatten)]
    pub sink: SinkView,
    /// What its deliveries are signed with. It is shown only now.
    pub secret: String,
}

/// Leaves out the URL's path, which may be a secret, since support staff read the audit records.
fn audited_fields(sink: &Sink) -> Value {
    let host =
        sink.url.as_deref().and_then(|url| Some(url::Url::parse(url).ok()?.origin().ascii_serialization()));
    json!({"name": sink.name, "origin": host, "event_types": sink.event_types, "status": sink.status})
}

#[boxed]
impl Sinks {
    pub(crate) async fn register_brokers(&self) -> Result<()> {
        let brokers = Kind::VARIANTS.iter().filter(|kind| **kind != Kind::Webhook);
        for &kind in brokers.filter(|kind| self.settings.has_settings_for(**kind)) {
            let name = json!(kind).as_str().unwrap_or_default().to_owned();
            let sink = Sink::new(SinkId::new(kind as i64), name, kind, self.platform.clock.now());
            match self.insert(&Actor::system(), &Idempotency::NONE, &sink).await {
                Ok(()) | Err(Error::Duplicate) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// A new sink starts with the next event.
    async fn insert(&self, actor: &Actor, key: &Idempotency, sink: &Sink) -> Result<()> {
        outbox::number_committed(&self.platform).await?;
        let newest = *outbox::positions(&self.platform.db).await?.end();
        retrying(|| async {
            let mut write = self.platform.write().await?;
            key.record(&mut write, sink.id.get()).await?;
            write.insert_row(sink).await?;
            sink.position().set(&mut write, newest, sink.created_at).await?;
            write.audit(Audit {
                after: audited_fields(sink),
                ..Audit::new(actor, "sink.created", sink.subject())
            });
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
        let find = |earlier: EarlierResult| store::require(&self.platform.db, earlier.id());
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
        let sink = new.create(&blank, &self.settings.guard)?;
        if self.platform.db.all::<Sink>(Sink::select()).await?.len() >= MAX_SINKS {
            return Err(errors::too_many_sinks(MAX_SINKS));
        }
        self.insert(actor, key, &sink).await.map(|()| sink)
    }

    /// Oldest first.
    pub async fn list(&self, caller: &Caller, query: PageQuery) -> Result<Page<SinkView>> {
        caller.require(Permission::ManageSystem)?;
        let page = query.by_default(STAFF_MAX_LIMIT).check(STAFF_MAX_LIMIT)?;
        let mut views = Vec::new();
        let select = Sink::select()
            .and_compare(Sink::ID, ">", SinkId::new(page.last.unwrap_or(0)))
            .push(" ORDER BY id LIMIT ?")
            .bind(page.rows_to_fetch());
        for sink in self.platform.db.all(select).await? {
            views.push(self.view(sink).await?);
        }
        Ok(page.page(views, |view| view.id().get()))
    }

    pub async fn read(&self, caller: &Caller, id: SinkId) -> Result<SinkView> {
        self.view(self.require(caller, id).await?).await
    }

    pub(crate) async fn require(&self, caller: &Caller, id: SinkId) -> Result<Sink> {
        caller.require(Permission::ManageSystem)?;
        store::require(&self.platform.db, id).await
    }

    async fn view(&self, sink: Sink) -> Result<SinkView> {
        store::view(&self.platform.db, sink, self.platform.clock.now()).await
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
        let apply = |old: &Sink| {
            expected.check(old.version)?;
            patch.clone().merge(old, &self.settings.guard)
        };
        self.change(actor, id, &reason, None, apply).await
    }

    /// Any change also ends the backoff. The sink goes back to `replay_from`, but never forward.
    pub(crate) async fn change(
        &self,
        actor: &Actor,
        id: SinkId,
        reason: &str,
        replay_from: Option<i64>,
        apply: impl Fn(&Sink) -> Result<Sink>,
    ) -> Result<SinkView> {
        let changing = retrying(|| async {
            let mut write = self.platform.write().await?;
            let old: Sink = write.one(store::select(id).for_update()).await?.ok_or_else(errors::no_sink)?;
            let new = apply(&old)?;
            let now = self.platform.clock.now();
            if new == old && replay_from.is_none() {
                return Ok((old, None));
            }
            // This takes the lease from a run that is under way, which would go on with the old settings.
            let mut new =
                Sink { due_at: now, lease_owner: None, version: old.version + 1, updated_at: now, ..new };
            let (mut before, mut after) = difference(&audited_fields(&old), &audited_fields(&new));
            let mut new_position = None;
            if let Some(wanted) = replay_from {
                // The lock of the sink's row keeps a delivery from moving it meanwhile.
                let current = write.one::<i64>(old.position().select()).await?.ok_or_else(errors::no_sink)?;
                let position = wanted.min(current);
                new_position = Some(position);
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
            write.update_row(&new).await?;
            let action = if replay_from.is_some() { "sink.replayed" } else { "sink.changed" };
            let reason = Some(reason.to_owned());
            write.audit(Audit {
                reason,
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, action, new.subject())
            });
            write.commit().await.map(|()| (new, new_position))
        });
        let (sink, new_position) = changing.await?;
        let view = self.view(sink).await?;
        // The relay may have moved on already.
        Ok(SinkView { cursor: new_position.map_or(view.cursor, Into::into), ..view })
    }

    /// The events that wait for the sink can then be pruned.
    pub async fn remove(&self, actor: &Actor, id: SinkId, reason: Reason) -> Result<()> {
        let sink = self.require(&actor.caller, id).await?;
        let reason = reason.check()?;
        if sink.kind != Kind::Webhook && self.settings.has_settings_for(sink.kind) {
            return Err(errors::sink_in_settings());
        }
        retrying(|| async {
            let mut write = self.platform.write().await?;
            write.execute(Sink::delete().and_eq(Sink::ID, id)).await?;
            write.execute(sink.position().delete()).await?;
            let reason = Some(reason.clone());
            let before = audited_fields(&sink);
            write.audit(Audit { reason, before, ..Audit::new(actor, "sink.removed", sink.subject()) });
            write.commit().await
        })
        .await
    }
}
