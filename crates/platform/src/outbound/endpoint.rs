//! One URL that Jishi calls.

use jishi_kernel::{Error, Result, Timestamp, boxed};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, StatusCode};
use url::Url;

use super::guard::AddressGuard;
use super::signing::SigningSecret;
use crate::Platform;
use crate::metrics::Dependency;

const MAX_REPLY_BYTES: usize = 1 << 20;

/// Why a call failed. It holds neither the URL nor a body, since either may hold a secret.
#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// The other side did not act.
    #[error("{0}")]
    Refused(String),
    /// The other side may have acted.
    #[error("{0}")]
    OutcomeUnknown(String),
}

impl From<reqwest::Error> for CallError {
    fn from(error: reqwest::Error) -> Self {
        let kind = if error.is_connect() { Self::Refused } else { Self::OutcomeUnknown };
        kind(root_cause(&error.without_url()))
    }
}

fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Redirects are not followed, and no proxy is used.
pub struct Endpoint {
    client: Client,
    url: Url,
    calls: Dependency,
}

#[boxed]
impl Endpoint {
    /// For a URL from the settings. `name` is its label in the metrics.
    pub fn new(platform: &Platform, name: &str, url: Url) -> Result<Self> {
        Self::build(platform, name, url, Client::builder())
    }

    /// For a URL that came through the API.
    pub fn guarded(platform: &Platform, name: &str, url: Url, guard: &AddressGuard) -> Result<Self> {
        guard.check_literal(&url).map_err(|refusal| Error::Unavailable(refusal.into()))?;
        Self::build(platform, name, url, Client::builder().dns_resolver(guard.clone()))
    }

    fn build(platform: &Platform, name: &str, url: Url, builder: ClientBuilder) -> Result<Self> {
        let builder = builder
            .user_agent(concat!("jishi/", env!("CARGO_PKG_VERSION")))
            .timeout(platform.bounds.call_timeout)
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy();
        // A machine without root certificates can still make plain calls.
        let builder = if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder };
        let unusable = |error| Error::Unavailable(format!("cannot set up TLS: {}", root_cause(&error)));
        Ok(Self { client: builder.build().map_err(unusable)?, url, calls: platform.metrics.dependency(name) })
    }

    pub async fn get(&self) -> Result<Vec<u8>, CallError> {
        read_body(require_success(self.send(self.client.get(self.url.clone())).await?)?).await
    }

    /// Posts to an API that reports its errors in the body. `judge` gets the status and the body, and decides
    /// what the metrics count as a failure.
    pub async fn call<T>(
        &self,
        query: &str,
        headers: &[(&'static str, String)],
        body: String,
        judge: impl FnOnce(u16, &[u8]) -> Result<T, CallError>,
    ) -> Result<T, CallError> {
        let mut url = self.url.clone();
        url.set_query(Some(query).filter(|query| !query.is_empty()));
        let mut request = self.client.post(url).header("content-length", body.len()).body(body);
        for (name, value) in headers {
            request = request.header(*name, value);
        }
        let call = async {
            let response = request.send().await?;
            let status = response.status().as_u16();
            judge(status, &read_body(response).await?)
        };
        self.calls.time(call).await
    }

    pub async fn post(
        &self,
        secret: &SigningSecret,
        id: i64,
        at: Timestamp,
        json: String,
    ) -> Result<(), CallError> {
        let request = self.signed(secret, id, at, json).header(CONTENT_TYPE, "application/json");
        require_success(self.send(request).await?).map(drop)
    }

    /// Returns the status of whatever answer came.
    pub async fn post_event(
        &self,
        secret: &SigningSecret,
        id: i64,
        at: Timestamp,
        json: String,
    ) -> Result<u16, CallError> {
        let request = self.signed(secret, id, at, json).header(CONTENT_TYPE, "application/cloudevents+json");
        Ok(self.send(request).await?.status().as_u16())
    }

    async fn send(&self, request: RequestBuilder) -> reqwest::Result<Response> {
        self.calls
            .time_with(request.send(), |sent| sent.as_ref().is_ok_and(|reply| reply.status().is_success()))
            .await
    }

    fn signed(&self, secret: &SigningSecret, id: i64, at: Timestamp, json: String) -> RequestBuilder {
        self.client
            .post(self.url.clone())
            .header("webhook-id", id)
            .header("webhook-timestamp", at.as_seconds())
            .header("webhook-signature", secret.sign(id, at, &json))
            .body(json)
    }
}

async fn read_body(mut response: Response) -> Result<Vec<u8>, CallError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Err(CallError::OutcomeUnknown(format!(
                "its reply is longer than {MAX_REPLY_BYTES} bytes"
            )));
        }
    }
    Ok(body)
}

fn require_success(response: Response) -> Result<Response, CallError> {
    match response.status() {
        status if status.is_success() => Ok(response),
        status if status.is_server_error() && status != StatusCode::SERVICE_UNAVAILABLE => {
            Err(CallError::OutcomeUnknown(format!("it answered {status}")))
        }
        status => Err(CallError::Refused(format!("it answered {status}"))),
    }
}
