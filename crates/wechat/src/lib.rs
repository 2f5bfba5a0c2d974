//! WeChat's protocols: the mini-program's server API, the events that WeChat pushes, and WeChat Pay v3.
//!
//! It knows no domain and stores nothing, so none of its secrets can reach the database or a backup.

pub mod api;
mod error;
pub mod events;
mod health;
pub mod pay;
mod secret;
mod settings;
mod time;
mod transport;

use std::sync::Arc;

use jishi_kernel::{Clock, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::metrics::Metrics;

use crate::api::Api;
pub use crate::error::WechatError;
use crate::events::EventReader;
pub use crate::health::CallHealth;
use crate::pay::Pay;
pub use crate::secret::Secret;
pub use crate::settings::{AppSettings, EventSettings, PaySettings, Settings};
pub use crate::time::BEIJING;

/// Each part is `None` until it is configured.
pub struct Wechat {
    pub api: Option<Api>,
    pub events: Option<EventReader>,
    pub pay: Option<Pay>,
}

#[boxed]
impl Wechat {
    /// Makes no call, so Jishi starts while WeChat is down.
    pub async fn start(platform: &Platform, settings: Settings) -> Result<Arc<Self>> {
        Self::new(settings, &platform.clock, &platform.metrics).map(Arc::new)
    }

    /// For a command that opens no database.
    pub fn new(settings: Settings, clock: &Clock, metrics: &Metrics) -> Result<Self> {
        // The metric exists from the start, also while WeChat is off.
        health::counter(metrics, "token", "ok");
        let Some(app) = settings.app else { return Ok(Self { api: None, events: None, pay: None }) };
        Ok(Self {
            events: settings.events.map(|events| EventReader::new(&app.id, events, clock, metrics)),
            pay: settings.pay.map(|pay| Pay::new(&app, pay, clock, metrics)).transpose()?,
            api: Some(Api::new(app, clock, metrics)?),
        })
    }

    /// How each kind of call has gone on this instance.
    pub fn health(&self) -> Vec<CallHealth> {
        let api = self.api.iter().flat_map(Api::health);
        let events = self.events.iter().flat_map(EventReader::health);
        api.chain(events).chain(self.pay.iter().flat_map(Pay::health)).collect()
    }
}
