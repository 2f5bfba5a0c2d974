//! The events that WeChat pushes to `/v1/wechat/events`.

use jishi_kernel::input::{Field, Problems, Request, Unknown};
use jishi_kernel::{Error, Result, boxed};
use jishi_wechat::WechatError;
use jishi_wechat::events::{EventReader, EventSignature, PushedEvent, RevokedScope};

use super::errors;
use crate::App;

/// WeChat adds other parameters, which are ignored.
#[derive(Debug, Request)]
#[request(query)]
pub struct EventQuery {
    /// Of the set-up
    signature: Field<String>,
    /// Of an event, covering its encrypted message
    msg_signature: Field<String>,
    timestamp: Field<String>,
    nonce: Field<String>,
    /// What the set-up wants back
    echostr: Field<String>,
    unknown: Unknown,
}

/// A missing parameter is empty, so no signature matches it.
fn text(field: Field<String>) -> String {
    Problems::default().optional("", field).unwrap_or_default()
}

fn refusal(error: WechatError) -> Error {
    errors::not_from_wechat(&error.to_string())
}

#[boxed]
impl App {
    fn event_reader(&self) -> Result<&EventReader> {
        self.wechat.events.as_ref().ok_or_else(errors::events_are_off)
    }

    /// Returns what WeChat wants back when the URL is saved in its console.
    pub fn confirm_wechat_events(&self, query: EventQuery) -> Result<String> {
        let EventQuery { signature, timestamp, nonce, echostr, unknown: _ignored, .. } = query;
        let signed =
            EventSignature { signature: &text(signature), timestamp: &text(timestamp), nonce: &text(nonce) };
        self.event_reader()?.verify_setup(&signed).map_err(refusal)?;
        Ok(text(echostr))
    }

    /// An event can come more than once.
    pub async fn receive_wechat_event(&self, query: EventQuery, body: &[u8]) -> Result<()> {
        let signed = EventSignature {
            signature: &text(query.msg_signature),
            timestamp: &text(query.timestamp),
            nonce: &text(query.nonce),
        };
        match self.event_reader()?.read(&signed, body).map_err(refusal)? {
            PushedEvent::ConsentWithdrawn { openid, scopes } => self.remove_revoked(&openid, &scopes).await,
            PushedEvent::AccountCancelled { openid } => {
                self.remove_revoked(&openid, &RevokedScope::ALL).await
            }
            PushedEvent::MediaChecked { trace_id, suggestion } => {
                self.content_checks.record_image_verdict(&trace_id, suggestion).await
            }
            PushedEvent::Other => Ok(()),
        }
    }
}
