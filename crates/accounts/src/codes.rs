//! One-time codes that prove who holds a phone. The team's gateway turns each into an SMS.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems, Unknown};
use jishi_kernel::{Error, Result, text};
use jishi_platform::db::{Sql, retrying};
use jishi_platform::limits::{Limit, network};
use jishi_platform::outbound::{CallError, Endpoint, SigningSecret};
use jishi_platform::{Platform, Write};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;
use utoipa::ToSchema;

use crate::account::rules;
use crate::tokens::Tokens;

const LIFETIME: Duration = Duration::from_secs(5 * 60);
const MAX_WRONG_GUESSES: i64 = 5;
const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const TO_ONE_PHONE: [Limit; 3] = [
    Limit { name: "code_phone_minute", what: "codes to this phone", most: 1, window: MINUTE },
    Limit { name: "code_phone_hour", what: "codes to this phone in an hour", most: 5, window: HOUR },
    Limit { name: "code_phone_day", what: "codes to this phone in a day", most: 10, window: DAY },
];

#[derive(Clone)]
pub struct Settings {
    pub gateway_url: Url,
    pub gateway_secret: SigningSecret,
    /// Digits only. Messages abroad cost more, which makes them a target for fraud.
    pub calling_codes: Vec<String>,
    pub per_address_per_hour: i64,
    pub per_day: i64,
}

#[derive(Deserialize, ToSchema)]
pub struct CodeRequest {
    /// A mobile number; without a calling code, of mainland China.
    #[serde(default)]
    #[schema(value_type = String, required, example = "138 1234 1234")]
    phone: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
pub struct CodeSent {
    /// Seconds for which the code works.
    pub expires_in: u64,
    /// Seconds before another can be asked for, at the least.
    pub resend_in: u64,
}

#[derive(Deserialize, ToSchema)]
pub struct PhoneProof {
    #[serde(default)]
    #[schema(value_type = String, required, example = "138 1234 1234")]
    phone: Field<String>,
    /// Six digits.
    #[serde(default)]
    #[schema(value_type = String, required, example = "042517")]
    code: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// A well-formed [`PhoneProof`], which may yet be wrong.
pub struct Guess {
    pub phone: String,
    code_hash: String,
}

pub struct Codes {
    platform: Platform,
    tokens: Arc<Tokens>,
    gateway: Option<Gateway>,
}

pub struct Gateway {
    endpoint: Endpoint,
    settings: Settings,
}

impl Gateway {
    pub fn new(platform: &Platform, settings: Settings) -> Result<Self> {
        Ok(Self { endpoint: Endpoint::new(platform, "sms", settings.gateway_url.clone())?, settings })
    }
}

impl Codes {
    pub fn new(platform: &Platform, tokens: Arc<Tokens>, gateway: Option<Gateway>) -> Self {
        Self { platform: platform.clone(), tokens, gateway }
    }

    /// The same whether or not a member has that phone.
    pub async fn send(self: &Arc<Self>, address: Option<IpAddr>, request: CodeRequest) -> Result<CodeSent> {
        // In a task of its own, so that the code works even if the phone's connection drops meanwhile.
        let codes = self.clone();
        self.platform.tasks.to_the_end(async move { codes.send_and_store(address, request).await }).await
    }

    async fn send_and_store(&self, address: Option<IpAddr>, request: CodeRequest) -> Result<CodeSent> {
        let is_off =
            Error::conflict("sms_not_configured", "this server has no sms_gateway_url to send codes through");
        let Gateway { endpoint, settings } = self.gateway.as_ref().ok_or(is_off)?;
        let mut problems = Problems::new(&request.unknown);
        let phone =
            problems.required_with("phone", request.phone, |text| settings.reachable(rules::phone(text)?));
        let phone = problems.finish_with(|| phone)?;

        let (platform, to_phone) = (&self.platform, TO_ONE_PHONE.map(|limit| limit.of(&phone)));
        let (from_address, in_all) = settings.limits();
        let (from_address, in_all) = (from_address.of(network(address)), in_all.of(""));
        let unless_refused = [&to_phone[..], &[in_all]].concat();
        platform.limits.take(&[&unless_refused[..], &[from_address]].concat()).await?;

        let (code, now) = (format!("{:06}", rand::random_range(0..1_000_000)), platform.clock.now());
        let data = json!({"phone": phone, "code": code, "expires_in": LIFETIME.as_secs()});
        let body = json!({"type": "jishi.sms.code", "timestamp": now, "data": data}).to_string();
        if let Err(error) = endpoint.post(&settings.gateway_secret, platform.ids.next_raw()?, now, body).await
        {
            if let CallError::Refused(_) = error {
                platform.limits.give_back(&unless_refused).await?;
            }
            return Err(Error::Unavailable(format!("the SMS gateway took no code: {error}")));
        }
        // Only now, or a code whose use was given back could be guessed at meanwhile.
        retrying(|| self.store(&phone, &code)).await?;
        Ok(CodeSent { expires_in: LIFETIME.as_secs(), resend_in: MINUTE.as_secs() })
    }

    async fn store(&self, phone: &str, code: &str) -> Result<()> {
        let (mut transaction, now) = (self.platform.db.begin().await?, self.platform.clock.now());
        transaction.execute(delete(phone)).await?;
        let hash = self.tokens.hash_code(phone, code)?;
        let row = [phone.into(), hash.into(), 0.into(), (now + LIFETIME).into(), now.into(), now.into()];
        let target = "accounts_code (phone, code_hash, wrong_guesses, expires_at, created_at, updated_at)";
        transaction.insert(target, vec![row]).await.map_err(Error::retry_if_duplicate)?;
        transaction.commit().await
    }

    pub fn read(&self, proof: PhoneProof) -> Result<Guess> {
        let mut problems = Problems::new(&proof.unknown);
        let phone = problems.required_with("phone", proof.phone, rules::phone);
        let code = problems.required_with("code", proof.code, |text| {
            let code: String =
                text::without_direction_marks(text).trim().chars().map(text::half_width).collect();
            let is_code = code.len() == 6 && code.bytes().all(|byte| byte.is_ascii_digit());
            is_code.then_some(code).ok_or_else(|| Invalid::new("not_a_code", "must be six digits"))
        });
        let (phone, code) = problems.finish_with(|| phone.zip(code))?;
        Ok(Guess { code_hash: self.tokens.hash_code(&phone, &code)?, phone })
    }

    /// Counts a wrong guess. For a right one, returns a write whose commit uses the code up.
    pub async fn redeem(&self, guess: &Guess) -> Result<Write> {
        let (phone, now) = (guess.phone.as_str(), self.platform.clock.now());
        let find = Sql::new(
            "SELECT code_hash FROM accounts_code WHERE phone = ? AND expires_at > ? AND wrong_guesses < ?",
        );
        let find = find.bind(phone).bind(now).bind(MAX_WRONG_GUESSES);
        let refusal = |code, message| Error::invalid("code", Invalid::new(code, message));
        let none =
            || refusal("no_code", "has expired, was used, or was guessed at too often; ask for a new one");
        // Without a lock first, so that a flood of guesses holds up no writer.
        self.platform.db.one::<String>(find.clone()).await?.ok_or_else(none)?;
        let mut write = self.platform.write().await?;
        if write.one::<String>(find.for_update()).await?.ok_or_else(none)? == guess.code_hash {
            return write.execute(delete(phone)).await.map(|_| write);
        }
        let count = Sql::new(
            "UPDATE accounts_code SET wrong_guesses = wrong_guesses + 1, updated_at = ? WHERE phone = ?",
        );
        write.execute(count.bind(now).bind(phone)).await?;
        write.commit().await?;
        Err(refusal("wrong_code", "is not the code that was sent last"))
    }
}

impl Settings {
    fn reachable(&self, phone: String) -> Result<String, Invalid> {
        match self.calling_codes.iter().any(|code| phone[1..].starts_with(code)) {
            true => Ok(phone),
            false => Err(Invalid::new(
                "country_not_served",
                "its calling code is not in the setting sms_calling_codes",
            )),
        }
    }

    /// From one address, and in all.
    fn limits(&self) -> (Limit, Limit) {
        (
            Limit {
                name: "code_address",
                what: "codes from this address",
                most: self.per_address_per_hour,
                window: HOUR,
            },
            Limit {
                name: "code_total",
                what: "codes from this server in a day",
                most: self.per_day,
                window: DAY,
            },
        )
    }
}

pub(crate) fn delete(phone: &str) -> Sql {
    Sql::new("DELETE FROM accounts_code WHERE phone = ?").bind(phone)
}
