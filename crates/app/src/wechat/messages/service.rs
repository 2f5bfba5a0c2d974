//! What operators and the mini-program do with the templates.

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_kernel::input::Edit;
use jishi_kernel::{Actor, Caller, Permission, Precondition, Result, boxed};
use jishi_notifications::NotificationCause;
use jishi_platform::audit::{Audit, difference};
use jishi_platform::db::{Table, retrying};
use jishi_platform::documents::{LiveDocument, Versioned};
use jishi_platform::jobs::Job;
use jishi_platform::{Platform, outbox};
use jishi_wechat::{CallHealth, Wechat};
use serde::Serialize;
use utoipa::ToSchema;

use super::queue::{self, Enqueuer, QueuedMessage};
use super::sender::Sender;
use super::template::{Templates, WechatTemplates, WechatTemplatesPatch};
use crate::notifications::Inboxes;

const MAX_COUNTED: i64 = 10_000;

pub struct WechatMessages {
    platform: Platform,
    wechat: Arc<Wechat>,
    templates: Arc<LiveDocument<Templates>>,
}

#[derive(Serialize, ToSchema)]
pub struct WechatTemplateIds {
    pub items: Vec<WechatTemplateId>,
}

#[derive(Serialize, ToSchema)]
pub struct WechatTemplateId {
    pub cause: NotificationCause,
    pub template_id: String,
}

/// For the console.
pub struct MessageState {
    pub is_configured: bool,
    /// Counted up to 10,000.
    pub waiting: usize,
    /// On this instance.
    pub calls: Option<CallHealth>,
}

fn view(stored: &Versioned<Templates>) -> WechatTemplates {
    WechatTemplates { templates: stored.0.values().cloned().collect(), version: stored.version }
}

#[boxed]
impl WechatMessages {
    pub(crate) async fn open(platform: &Platform, wechat: &Arc<Wechat>) -> Result<Arc<Self>> {
        let templates = LiveDocument::open(platform).await?;
        Ok(Arc::new(Self { platform: platform.clone(), wechat: wechat.clone(), templates }))
    }

    pub(crate) async fn serve(&self, inboxes: &Arc<Inboxes>, time_zone: &TimeZone) -> Result<()> {
        let platform = &self.platform;
        let sender = Sender {
            platform: platform.clone(),
            wechat: self.wechat.clone(),
            inboxes: inboxes.clone(),
            templates: self.templates.clone(),
            time_zone: time_zone.clone(),
        };
        sender.start();
        if self.wechat.api.is_none() {
            return Ok(());
        }
        outbox::subscribe(
            platform,
            Enqueuer { platform: platform.clone(), templates: self.templates.clone() },
        )
        .await
    }

    pub(crate) fn pruning() -> Job {
        Job::deleting_expired("app.prune_wechat_messages", QueuedMessage::TABLE)
    }

    /// What the mini-program asks its user to subscribe to. It is empty while WeChat is off.
    pub fn template_ids(&self) -> WechatTemplateIds {
        let templates = self.templates.get();
        let usable = templates.0.values().filter(|_| self.wechat.api.is_some());
        let items =
            usable.map(|each| WechatTemplateId { cause: each.cause, template_id: each.template_id.clone() });
        WechatTemplateIds { items: items.collect() }
    }

    pub fn templates(&self, caller: &Caller) -> Result<WechatTemplates> {
        caller.require(Permission::ManageContent)?;
        Ok(view(&self.templates.get()))
    }

    pub async fn edit_templates(
        &self,
        actor: &Actor,
        expected: Precondition,
        edit: Edit<WechatTemplatesPatch>,
    ) -> Result<WechatTemplates> {
        actor.caller.require(Permission::ManageContent)?;
        let (reason, patch) = edit.check()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let old = self.templates.lock(&mut write).await?;
            expected.check(old.version)?;
            let new = patch.clone().merge(&old)?;
            if new == old.content {
                return Ok(view(&old));
            }
            let (before, after) = difference(&old.content, &new);
            write.audit(Audit {
                reason: Some(reason.clone()),
                before: before.into(),
                after: after.into(),
                ..Audit::new(actor, "wechat_templates.changed", "wechat-templates".to_owned())
            });
            Ok(view(&*self.templates.commit(write, &old, new).await?))
        })
        .await
    }

    pub async fn state(&self, caller: &Caller) -> Result<MessageState> {
        caller.require(Permission::ManageContent)?;
        Ok(MessageState {
            is_configured: self.wechat.api.is_some(),
            waiting: queue::count(&self.platform.db, MAX_COUNTED).await?,
            calls: self.wechat.health().into_iter().find(|health| health.call == "send_message"),
        })
    }
}
