//! Signed requests, and verified replies.

use jishi_kernel::{Clock, boxed};
use jishi_platform::metrics::Metrics;
use reqwest::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde_json::Value;

use super::verifier::Verifier;
use crate::error::{Result, WechatError};
use crate::health::{CallHealth, Health};
use crate::settings::{AppSettings, PaySettings};
use crate::transport::{Reply, Transport, unexpected_status};

pub struct Pay {
    pub(super) app_id: String,
    pub(super) settings: PaySettings,
    pub(super) clock: Clock,
    pub(super) health: Health,
    transport: Transport,
    verifier: Verifier,
}

#[derive(Deserialize)]
struct Refusal {
    code: String,
    #[serde(default)]
    message: String,
}

#[boxed]
impl Pay {
    pub(crate) fn new(
        app: &AppSettings,
        settings: PaySettings,
        clock: &Clock,
        metrics: &Metrics,
    ) -> jishi_kernel::Result<Self> {
        Ok(Self {
            app_id: app.id.clone(),
            clock: clock.clone(),
            health: Health::new(clock, metrics),
            transport: Transport::new("wechat_pay", &settings.pay_url, app.timeout, metrics)?,
            verifier: Verifier::new(settings.public_key.clone(), settings.api_v3_key.clone(), clock),
            settings,
        })
    }

    pub fn settings(&self) -> &PaySettings {
        &self.settings
    }

    pub fn timeout(&self) -> std::time::Duration {
        self.transport.timeout
    }

    pub(crate) fn health(&self) -> Vec<CallHealth> {
        self.health.read()
    }

    /// Returns a verified success. As in WeChat's SDKs, the signature of a refusal is not checked.
    pub(super) async fn call(&self, method: Method, target: &str, body: Option<&Value>) -> Result<Reply> {
        let reply = self.call_unverified(method, target, body).await?;
        self.verify(&reply.headers, &reply.body).await?;
        Ok(reply)
    }

    pub(super) async fn verify(&self, headers: &HeaderMap, body: &[u8]) -> Result<()> {
        self.verifier.verify(headers, body, || async { self.download_certificates().await.map(drop) }).await
    }

    /// Returns whether the merchant has platform certificates. One who has only the public key does not.
    pub async fn download_certificates(&self) -> Result<bool> {
        let stored = match self.call_unverified(Method::GET, "/v3/certificates", None).await {
            Ok(reply) => self.verifier.store_certificates(&reply).map(|()| true),
            Err(error) if error.is(&["NOT_FOUND", "RESOURCE_NOT_EXISTS"]) => Ok(false),
            Err(error) => Err(error),
        };
        self.health.record("pay_certificates", stored)
    }

    async fn call_unverified(&self, method: Method, target: &str, body: Option<&Value>) -> Result<Reply> {
        let reply = self.send(method, target, body).await?;
        refusal_in(&reply).map_or(Ok(reply), Err)
    }

    pub(super) async fn send(&self, method: Method, target: &str, body: Option<&Value>) -> Result<Reply> {
        self.transport.send(self.signed(method, target, body)?).await
    }

    /// The signature covers `target` alone, so a proxy may be reached under a path of its own.
    pub(super) fn signed(
        &self,
        method: Method,
        target: &str,
        body: Option<&Value>,
    ) -> Result<RequestBuilder> {
        let PaySettings { merchant_id, serial, private_key, public_key, .. } = &self.settings;
        let json = body.map(Value::to_string);
        let timestamp = self.clock.now().as_seconds().to_string();
        let nonce = new_nonce();
        let lines = [method.as_str(), target, &timestamp, &nonce, json.as_deref().unwrap_or_default()];
        let signature = private_key.sign(&lines)?;
        let authorization = format!(
            "WECHATPAY2-SHA256-RSA2048 mchid=\"{merchant_id}\",nonce_str=\"{nonce}\",timestamp=\"{timestamp}\",\
             serial_no=\"{serial}\",signature=\"{signature}\""
        );
        let mut request = self.transport.request(method, target);
        request = request.header(AUTHORIZATION, authorization).header(ACCEPT, "application/json");
        if let Some((id, _)) = public_key {
            request = request.header("wechatpay-serial", id);
        }
        if let Some(json) = json {
            request = request.header(CONTENT_TYPE, "application/json").body(json);
        }
        Ok(request)
    }
}

pub(super) fn refusal_in(reply: &Reply) -> Option<WechatError> {
    if reply.status.is_success() {
        return None;
    }
    Some(match reply.json::<Refusal>() {
        Ok(Refusal { code, .. }) if reply.status == StatusCode::TOO_MANY_REQUESTS => {
            WechatError::OverQuota { code }
        }
        Ok(Refusal { code, message }) if reply.status.is_client_error() => {
            WechatError::refused(&code, &message)
        }
        _ => unexpected_status(reply.status),
    })
}

pub(super) fn new_nonce() -> String {
    hex::encode(rand::random::<[u8; 16]>())
}
