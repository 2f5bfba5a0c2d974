//! Sending a code, and redeeming it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::input::{Field, Invalid, Problems};
use jishi_kernel::{Error, Result, boxed};
use jishi_platform::db::retrying;
use jishi_platform::limits::{RateLimit, network};
use jishi_platform::outbound::CallError;
use jishi_platform::{Platform, Write};

use super::model::{CodeAttempt, CodeRequest, CodeSent, NewPhone, PhoneEvidence, PhoneProof};
use super::store::{self, CodeRow};
use crate::errors;
use crate::sms::{self, Delivery, GatewayState, Route};
use crate::tokens::Tokens;

const CODE_LIFETIME: Duration = Duration::from_secs(5 * 60);
const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const PHONE_LIMITS: [RateLimit; 3] = [
    RateLimit { name: "code_phone_minute", what: "codes to this phone", max_uses: 1, window: MINUTE },
    RateLimit { name: "code_phone_hour", what: "codes to this phone in an hour", max_uses: 5, window: HOUR },
    RateLimit { name: "code_phone_day", what: "codes to this phone in a day", max_uses: 10, window: DAY },
];

#[derive(Clone)]
pub struct Settings {
    pub route: Route,
    /// Digits only. Messages abroad cost more, which makes them a target for fraud.
    pub calling_codes: Vec<String>,
    pub per_address_per_hour: i64,
    pub per_day: i64,
}

pub struct Codes {
    platform: Platform,
    tokens: Arc<Tokens>,
    gateway: Option<Gateway>,
}

/// An SMS gateway, with the limits on its use.
pub struct Gateway {
    sms: sms::Gateway,
    settings: Settings,
}

impl Gateway {
    pub fn new(platform: &Platform, settings: Settings) -> Result<Self> {
        Ok(Self { sms: sms::Gateway::new(platform, settings.route.clone())?, settings })
    }
}

#[boxed]
impl Codes {
    pub fn new(platform: &Platform, tokens: Arc<Tokens>, gateway: Option<Gateway>) -> Self {
        Self { platform: platform.clone(), tokens, gateway }
    }

    /// `None` if no gateway is set up.
    pub fn gateway_state(&self) -> Option<GatewayState> {
        self.gateway.as_ref().map(|gateway| gateway.sms.state())
    }

    /// The reply is the same whether or not a member has that phone.
    pub async fn send(self: &Arc<Self>, address: Option<IpAddr>, request: CodeRequest) -> Result<CodeSent> {
        // In a task of its own, so that the code works even if the phone's connection drops meanwhile.
        let codes = self.clone();
        self.platform
            .tasks
            .run_to_completion(async move { codes.send_and_store(address, request).await })
            .await
    }

    async fn send_and_store(&self, address: Option<IpAddr>, request: CodeRequest) -> Result<CodeSent> {
        let Gateway { sms, settings } = self.gateway.as_ref().ok_or_else(errors::sms_not_configured)?;
        let mut problems = Problems::new(&request.unknown);
        let phone =
            problems.required_with("phone", request.phone, |phone| settings.check_calling_code(phone));
        let phone = problems.finish_with(|| phone)?;

        let platform = &self.platform;
        // A message that the gateway refuses counts only against the caller's address.
        let mut refundable = Vec::from(PHONE_LIMITS.map(|limit| limit.for_subject(&phone)));
        refundable.push(settings.total_limit().for_subject(""));
        let from_address = settings.address_limit().for_subject(network(address));
        platform.limits.acquire(&[&refundable[..], &[from_address]].concat()).await?;

        let code = format!("{:06}", rand::random_range(0..1_000_000));
        let outcome = sms.send(platform.ids.next_raw()?, &phone, &code, CODE_LIFETIME).await;
        if !matches!(outcome, Ok(Delivery::Accepted) | Err(CallError::OutcomeUnknown(_))) {
            platform.limits.release(&refundable).await?;
        }
        match outcome {
            Ok(Delivery::Accepted) => {}
            Ok(Delivery::BadPhone) => return Err(Error::invalid("phone", errors::not_a_phone())),
            Ok(Delivery::TooOften) => {
                let RateLimit { what, window, .. } = PHONE_LIMITS[0];
                return Err(Error::RateLimited { what, retry_after_seconds: window.as_secs() as i64 });
            }
            Err(error) => return Err(Error::Unavailable(format!("the SMS gateway took no code: {error}"))),
        }
        // The code is stored last. Otherwise a code whose limits were given back could be guessed meanwhile.
        retrying(|| self.store(&phone, &code)).await?;
        Ok(CodeSent { expires_in: CODE_LIFETIME.as_secs(), resend_in: MINUTE.as_secs() })
    }

    async fn store(&self, phone: &str, code: &str) -> Result<()> {
        let mut transaction = self.platform.db.begin().await?;
        let now = self.platform.clock.now();
        transaction.execute(store::delete(phone)).await?;
        let row = CodeRow {
            phone: phone.to_owned(),
            code_hash: self.tokens.hash_code(phone, code)?,
            wrong_guesses: 0,
            expires_at: now + CODE_LIFETIME,
            created_at: now,
            updated_at: now,
        };
        transaction.insert_row(&row).await.map_err(Error::retry_if_duplicate)?;
        transaction.commit().await
    }

    pub fn read(&self, proof: PhoneProof) -> Result<CodeAttempt> {
        let mut problems = Problems::new(&proof.unknown);
        let phone = problems.required("phone", proof.phone);
        let code = problems.required("code", proof.code);
        let (phone, code) = problems.finish_with(|| phone.zip(code))?;
        Ok(CodeAttempt { code_hash: self.tokens.hash_code(&phone, &code)?, phone })
    }

    pub fn read_new_phone(&self, new: NewPhone) -> Result<PhoneEvidence> {
        let NewPhone { phone, code, wechat_code, unknown } = new;
        if matches!(wechat_code, Field::Absent | Field::Null) {
            let proof = PhoneProof { phone: phone.required(), code: code.required(), unknown };
            return self.read(proof).map(PhoneEvidence::Sms);
        }
        let mut problems = Problems::new(&unknown);
        problems.optional_with("phone", phone, |_| Err::<(), _>(errors::excluded_by_wechat_code()));
        problems.optional_with("code", code, |_| Err::<(), _>(errors::excluded_by_wechat_code()));
        let wechat_code = problems.optional("wechat_code", wechat_code);
        problems.finish_with(|| wechat_code.map(PhoneEvidence::WechatCode))
    }

    /// Counts a wrong guess. For a right one, returns a write whose commit uses the code up.
    pub async fn redeem(&self, attempt: &CodeAttempt) -> Result<Write> {
        let phone = attempt.phone.as_str();
        let now = self.platform.clock.now();
        let find = store::select_usable_hash(phone, now);
        let no_code = || Error::invalid("code", errors::no_code());
        // The first read takes no lock, so that a flood of guesses holds up no writer.
        self.platform.db.one::<String>(find.clone()).await?.ok_or_else(no_code)?;
        let mut write = self.platform.write().await?;
        let stored_hash: String = write.one(find.for_update()).await?.ok_or_else(no_code)?;
        if stored_hash == attempt.code_hash {
            write.execute(store::delete(phone)).await?;
            return Ok(write);
        }
        write.execute(store::count_wrong_guess(phone, now)).await?;
        write.commit().await?;
        Err(Error::invalid("code", errors::wrong_code()))
    }
}

impl Settings {
    fn check_calling_code(&self, phone: String) -> Result<String, Invalid> {
        let is_served = self.calling_codes.iter().any(|code| phone[1..].starts_with(code));
        is_served.then_some(phone).ok_or_else(errors::country_not_served)
    }

    fn address_limit(&self) -> RateLimit {
        RateLimit {
            name: "code_address",
            what: "codes from this address",
            max_uses: self.per_address_per_hour,
            window: HOUR,
        }
    }

    fn total_limit(&self) -> RateLimit {
        RateLimit {
            name: "code_total",
            what: "codes from this server in a day",
            max_uses: self.per_day,
            window: DAY,
        }
    }
}
