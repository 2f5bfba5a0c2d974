//! The one way by which this installation sends its codes.

use std::time::Duration;

use jishi_kernel::{Result, Timestamp, boxed};
use jishi_platform::Platform;
use jishi_platform::outbound::{CallError, Endpoint, SigningSecret};
use parking_lot::Mutex;
use serde_json::json;
use url::Url;

use super::provider::{Delivery, Provider, ProviderSettings, SignedRequest, Sms};
use super::{aliyun, tencent};
use crate::secret;

#[derive(Clone)]
pub enum Route {
    Webhook { url: Url, secret: SigningSecret },
    Provider(ProviderSettings),
}

/// What this instance has seen since it started.
#[derive(Clone)]
pub struct GatewayState {
    /// `webhook`, `aliyun` or `tencent`.
    pub name: &'static str,
    pub last_sent_at: Option<Timestamp>,
    /// Why the last call failed, if it did.
    pub failure: Option<String>,
}

pub struct Gateway {
    platform: Platform,
    endpoint: Endpoint,
    route: Route,
    state: Mutex<GatewayState>,
}

#[boxed]
impl Gateway {
    pub fn new(platform: &Platform, route: Route) -> Result<Self> {
        let (name, url) = match &route {
            Route::Webhook { url, .. } => ("webhook", url),
            Route::Provider(ProviderSettings { provider: Provider::Aliyun, url, .. }) => ("aliyun", url),
            Route::Provider(ProviderSettings { provider: Provider::Tencent { .. }, url, .. }) => {
                ("tencent", url)
            }
        };
        Ok(Self {
            platform: platform.clone(),
            endpoint: Endpoint::new(platform, "sms", url.clone())?,
            state: Mutex::new(GatewayState { name, last_sent_at: None, failure: None }),
            route,
        })
    }

    pub fn state(&self) -> GatewayState {
        self.state.lock().clone()
    }

    /// `id` names this message. Nothing is tried twice, since each message costs money.
    pub(crate) async fn send(
        &self,
        id: i64,
        phone: &str,
        code: &str,
        lifetime: Duration,
    ) -> Result<Delivery, CallError> {
        let now = self.platform.clock.now();
        let outcome = match &self.route {
            Route::Webhook { secret, .. } => {
                let data = json!({"phone": phone, "code": code, "expires_in": lifetime.as_secs()});
                let body = json!({"type": "jishi.sms.code", "timestamp": now, "data": data}).to_string();
                self.endpoint.post(secret, id, now, body).await.map(|()| Delivery::Accepted)
            }
            Route::Provider(settings) => {
                let sms = Sms { phone, code, minutes: lifetime.as_secs() / 60 };
                self.send_through(settings, &sms, now).await
            }
        };
        let mut state = self.state.lock();
        state.failure = outcome.as_ref().err().map(ToString::to_string);
        if let Ok(Delivery::Accepted) = outcome {
            state.last_sent_at = Some(now);
        }
        outcome
    }

    async fn send_through(
        &self,
        settings: &ProviderSettings,
        sms: &Sms<'_>,
        now: Timestamp,
    ) -> Result<Delivery, CallError> {
        match &settings.provider {
            Provider::Aliyun => {
                let request = aliyun::send_request(settings, sms, now, &secret::generate());
                self.call(request, aliyun::read_delivery).await
            }
            Provider::Tencent { app_id, region } => {
                self.call(tencent::send_request(settings, app_id, region, sms, now), tencent::read_delivery)
                    .await
            }
        }
    }

    /// Asks the provider whether it takes the keys and has approved the template. It sends no message.
    /// A webhook cannot be asked, and passes.
    pub async fn check(&self) -> Result<(), String> {
        let Route::Provider(settings) = &self.route else { return Ok(()) };
        let now = self.platform.clock.now();
        let answer = match &settings.provider {
            Provider::Aliyun => {
                let request = aliyun::template_request(settings, now, &secret::generate());
                self.call(request, aliyun::read_template).await
            }
            Provider::Tencent { region, .. } => {
                self.call(tencent::template_request(settings, region, now), tencent::read_template).await
            }
        };
        match answer {
            Ok(true) => Ok(()),
            Ok(false) => Err("the provider has not approved the template of sms_template_id".into()),
            Err(error) => Err(format!(
                "the provider did not show the template: {error}. Check sms_access_key, sms_secret_key and sms_template_id"
            )),
        }
    }

    async fn call<T>(
        &self,
        SignedRequest { query, headers, body }: SignedRequest,
        read: fn(u16, &[u8]) -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        self.endpoint.call(&query, &headers, body, read).await
    }
}
