//! Verifies and reads a pushed event.

use aws_lc_rs::constant_time::verify_slices_are_equal;
use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use jishi_kernel::Clock;
use jishi_platform::metrics::Metrics;

use super::fields::Fields;
use super::scopes::RevokedScope;
use crate::api::Suggestion;
use crate::error::{Result, WechatError};
use crate::health::{CallHealth, Health};
use crate::settings::EventSettings;
use crate::time::is_recent;

const CALL: &str = "event";

pub struct EventReader {
    app_id: String,
    settings: EventSettings,
    clock: Clock,
    health: Health,
}

/// From the query of WeChat's request.
pub struct EventSignature<'a> {
    /// The parameter `signature` of the set-up's `GET`, or `msg_signature` of an event's `POST`.
    pub signature: &'a str,
    pub timestamp: &'a str,
    pub nonce: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PushedEvent {
    /// The verdict on an image. It has no `suggestion` if WeChat could not fetch or read the image.
    MediaChecked { trace_id: String, suggestion: Option<Suggestion> },
    /// `scopes` is empty if it concerns only data that stays on the phone.
    ConsentWithdrawn { openid: String, scopes: Vec<RevokedScope> },
    /// The user has closed their WeChat account.
    AccountCancelled { openid: String },
    /// Any other event, or a user's message.
    Other,
}

impl EventReader {
    pub(crate) fn new(app_id: &str, settings: EventSettings, clock: &Clock, metrics: &Metrics) -> Self {
        Self {
            app_id: app_id.to_owned(),
            settings,
            clock: clock.clone(),
            health: Health::new(clock, metrics),
        }
    }

    pub(crate) fn health(&self) -> Vec<CallHealth> {
        self.health.read()
    }

    /// For the `GET` of the set-up. If it passes, answer with the parameter `echostr`.
    pub fn verify_setup(&self, signature: &EventSignature<'_>) -> Result<()> {
        self.verify(signature, "").inspect_err(|error| self.health.record_unverified(CALL, error))?;
        self.health.record(CALL, Ok(()))
    }

    /// For a `POST`. Answer `success` once the event is stored. An event can come more than once.
    pub fn read(&self, signature: &EventSignature<'_>, body: &[u8]) -> Result<PushedEvent> {
        let ciphertext = self.signed_ciphertext(signature, body);
        let ciphertext = ciphertext.inspect_err(|error| self.health.record_unverified(CALL, error))?;
        self.health.record(CALL, self.open(&ciphertext))
    }

    fn signed_ciphertext(&self, signature: &EventSignature<'_>, body: &[u8]) -> Result<String> {
        let envelope = str::from_utf8(body).ok().and_then(Fields::parse);
        let ciphertext = envelope.and_then(|fields| fields.get(&["Encrypt"]));
        let ciphertext =
            ciphertext.ok_or(WechatError::NotGenuine("it is not encrypted; choose the safe mode"))?;
        self.verify(signature, &ciphertext).map(|()| ciphertext)
    }

    fn open(&self, ciphertext: &str) -> Result<PushedEvent> {
        let decrypted = self.settings.key.decrypt(ciphertext);
        let (message, app_id) =
            decrypted.ok_or(WechatError::NotGenuine("wechat_event_key does not decrypt it"))?;
        if app_id != self.app_id {
            return Err(WechatError::NotGenuine("it is for another mini-program"));
        }
        let event = Fields::parse(&message).and_then(|fields| event_of(&fields));
        event.ok_or(WechatError::NotGenuine("it does not have the documented form"))
    }

    fn verify(&self, signed: &EventSignature<'_>, ciphertext: &str) -> Result<()> {
        let mut parts = [self.settings.token.expose(), signed.timestamp, signed.nonce, ciphertext];
        parts.sort_unstable();
        let expected = hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, parts.concat().as_bytes()).as_ref());
        if verify_slices_are_equal(expected.as_bytes(), signed.signature.as_bytes()).is_err() {
            return Err(WechatError::NotGenuine("it is not signed with wechat_event_token"));
        }
        if !is_recent(signed.timestamp, self.clock.now()) {
            return Err(WechatError::NotGenuine("its time is five minutes or more from this server's clock"));
        }
        Ok(())
    }
}

fn event_of(fields: &Fields<'_>) -> Option<PushedEvent> {
    Some(match fields.get(&["Event"]).unwrap_or_default().as_str() {
        "wxa_media_check" => {
            let has_failed = fields.get(&["errcode"]).is_some_and(|code| code != "0");
            let word = fields.get(&["result", "suggest"]).filter(|_| !has_failed);
            let suggestion = word.map(|word| Suggestion::parse(&word));
            PushedEvent::MediaChecked { trace_id: fields.get(&["trace_id"])?, suggestion }
        }
        // One about a plug-in names the plug-in's user, and concerns the plug-in's data.
        "user_authorization_revoke" if fields.get(&["PluginID"]).is_none_or(|id| id.is_empty()) => {
            let scopes = RevokedScope::parse_list(&fields.get(&["RevokeInfo"]).unwrap_or_default());
            PushedEvent::ConsentWithdrawn { openid: fields.get(&["OpenID"])?, scopes }
        }
        "user_authorization_cancellation" => {
            PushedEvent::AccountCancelled { openid: fields.get(&["OpenID"])? }
        }
        _ => PushedEvent::Other,
    })
}
