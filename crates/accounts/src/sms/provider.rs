//! What Aliyun and Tencent have in common.

use hmac::{Hmac, KeyInit, Mac};
use jishi_platform::outbound::CallError;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::{Position, Url};

const MAX_ERROR_CODE_CHARS: usize = 100;

#[derive(Clone)]
pub enum Provider {
    Aliyun,
    Tencent { app_id: String, region: String },
}

impl Provider {
    pub fn default_url(&self) -> &'static str {
        match self {
            Self::Aliyun => "https://dysmsapi.aliyuncs.com/",
            Self::Tencent { .. } => "https://sms.tencentcloudapi.com/",
        }
    }
}

/// A variable of the template. Aliyun knows it by its name, and Tencent by its place.
#[derive(Clone, Copy, PartialEq)]
pub enum TemplateParam {
    Code,
    Minutes,
}

impl TemplateParam {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Minutes => "minutes",
        }
    }
}

#[derive(Clone)]
pub struct ProviderSettings {
    pub provider: Provider,
    pub url: Url,
    pub access_key: String,
    pub secret_key: String,
    pub sign_name: String,
    pub template_id: String,
    pub template_params: Vec<TemplateParam>,
}

impl ProviderSettings {
    /// With the port, unless that is the usual one.
    pub(super) fn host(&self) -> &str {
        &self.url[Position::BeforeHost..Position::AfterPort]
    }
}

pub(super) struct Sms<'a> {
    /// E.164.
    pub phone: &'a str,
    pub code: &'a str,
    pub minutes: u64,
}

impl Sms<'_> {
    pub fn value_of(&self, param: TemplateParam) -> String {
        match param {
            TemplateParam::Code => self.code.to_owned(),
            TemplateParam::Minutes => self.minutes.to_string(),
        }
    }
}

pub(super) struct SignedRequest {
    pub query: String,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

/// What a gateway that works can answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Accepted,
    BadPhone,
    /// The provider's own limit for one phone.
    TooOften,
}

/// A reply that is not the provider's own may come from a proxy, after the provider has acted.
pub(super) fn unreadable(status: u16) -> CallError {
    CallError::OutcomeUnknown(format!("it answered {status}, without a result"))
}

/// Only the code of an error is kept. Its message may repeat the request, with the phone and the sign-in code.
pub(super) fn failure(code: &str, may_have_acted: bool) -> CallError {
    let is_plain = |letter: &char| letter.is_ascii_alphanumeric() || "._-".contains(*letter);
    let text = format!(
        "it answered {}",
        String::from_iter(code.chars().filter(is_plain).take(MAX_ERROR_CODE_CHARS))
    );
    if may_have_acted { CallError::OutcomeUnknown(text) } else { CallError::Refused(text) }
}

pub(super) fn parse_reply(body: &[u8]) -> Value {
    serde_json::from_slice(body).unwrap_or_default()
}

pub(super) fn sha256_hex(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

pub(super) fn hmac_sha256(key: &[u8], text: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(text).finalize().into_bytes().to_vec()
}

/// The requests that `scripts/check-sms-signatures` has the providers' own SDKs make, and what they are made from.
#[cfg(test)]
pub(super) mod examples {
    use jishi_kernel::Timestamp;
    use serde_json::json;

    use super::*;

    /// Late in the day in UTC, when it is already the next day in China.
    pub const NOW: Timestamp = Timestamp::from_millis(1_798_842_600_000);
    pub const SMS: Sms = Sms { phone: "+8613812341234", code: "042517", minutes: 5 };

    pub fn settings(provider: Provider, template_id: &str) -> ProviderSettings {
        ProviderSettings {
            url: provider.default_url().parse().unwrap(),
            provider,
            access_key: "the-access-key".into(),
            secret_key: "the-secret-key".into(),
            sign_name: "集市 A+B*~".into(),
            template_id: template_id.into(),
            template_params: vec![TemplateParam::Code, TemplateParam::Minutes],
        }
    }

    #[track_caller]
    pub fn assert_same_as_sdk(name: &str, SignedRequest { query, headers, body }: SignedRequest) {
        let expected: Value = serde_json::from_str(include_str!("sdk_requests.json")).unwrap();
        assert_eq!(
            json!({"query": query, "headers": Value::from_iter(headers), "body": body}),
            expected[name]
        );
    }
}
