//! Calls with the access token.

use jishi_kernel::{Clock, boxed};
use jishi_platform::metrics::Metrics;
use parking_lot::Mutex;
use reqwest::{Method, RequestBuilder};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::token::{IssuedToken, TokenCache};
use crate::error::{BUSY, Result, WechatError};
use crate::health::{CallHealth, Health};
use crate::secret::Secret;
use crate::settings::AppSettings;
use crate::transport::{Transport, target, unexpected_status};

const TOKEN_REFUSALS: [&str; 3] = ["40001", "40014", "42001"];

pub struct Api {
    pub(super) settings: AppSettings,
    pub(super) clock: Clock,
    pub(super) transport: Transport,
    pub(super) health: Health,
    token: TokenCache,
    /// The last answer of `is_trade_managed`, and the uptime until which it is used.
    pub(super) trade_managed: Mutex<Option<(bool, std::time::Duration)>>,
}

/// Every reply has the status 200, and an error is told by these fields.
#[derive(Deserialize)]
struct Status {
    #[serde(default)]
    errcode: i64,
    #[serde(default)]
    errmsg: String,
}

#[boxed]
impl Api {
    pub(crate) fn new(settings: AppSettings, clock: &Clock, metrics: &Metrics) -> jishi_kernel::Result<Self> {
        Ok(Self {
            transport: Transport::new("wechat", &settings.api_url, settings.timeout, metrics)?,
            health: Health::new(clock, metrics),
            token: TokenCache::new(clock, settings.timeout),
            trade_managed: Mutex::default(),
            clock: clock.clone(),
            settings,
        })
    }

    pub fn app_id(&self) -> &str {
        &self.settings.id
    }

    pub(crate) fn health(&self) -> Vec<CallHealth> {
        self.health.read()
    }

    /// Asks for the access token, which WeChat gives only for the right id, secret and IP address.
    pub async fn check_credentials(&self) -> Result<()> {
        self.fetch_token(false).await.map(drop)
    }

    /// Posts with the access token. If WeChat refuses the token, it is renewed and the call is made once more.
    pub(super) async fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T> {
        let mut refused = None;
        loop {
            let token = self.token.get(refused.as_ref(), |is_forced| self.fetch_token(is_forced)).await?;
            let request =
                self.transport.request(Method::POST, &target(path, &[("access_token", token.expose())]));
            match self.send(request.json(body), &token).await {
                Err(error) if error.is(&TOKEN_REFUSALS) => match refused {
                    None => refused = Some(token),
                    Some(_) => {
                        return Err(WechatError::Unavailable(format!("it refused a new token: {error}")));
                    }
                },
                outcome => return outcome,
            }
        }
    }

    async fn fetch_token(&self, is_forced: bool) -> Result<IssuedToken> {
        let body = json!({
            "grant_type": "client_credential",
            "appid": self.settings.id,
            "secret": self.settings.secret.expose(),
            "force_refresh": is_forced,
        });
        let request = self.transport.request(Method::POST, "/cgi-bin/stable_token").json(&body);
        self.health.record("token", self.send(request, &self.settings.secret).await)
    }

    /// `secret` is what the request holds that must not be in an error.
    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        request: RequestBuilder,
        secret: &Secret,
    ) -> Result<T> {
        let reply = self.transport.send(request).await?;
        if !reply.status.is_success() {
            return Err(unexpected_status(reply.status));
        }
        let Status { errcode, errmsg } = reply.json()?;
        match errcode {
            0 => reply.json(),
            -1 => Err(WechatError::Unavailable(BUSY.into())),
            44991 | 45009 | 45011 => Err(WechatError::OverQuota { code: errcode.to_string() }),
            _ => Err(WechatError::refused(&errcode.to_string(), &secret.remove_from(&errmsg))),
        }
    }
}
