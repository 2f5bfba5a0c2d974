//! Subscribe messages.

use jishi_kernel::boxed;
use serde::de::IgnoredAny;
use serde_json::{Map, json};

use super::client::Api;
use crate::error::Result;

const NOT_SUBSCRIBED: &str = "43101";

pub struct SubscribeMessage<'a> {
    pub openid: &'a str,
    pub template_id: &'a str,
    /// What a tap opens, such as `pages/order?id=7`.
    pub page: Option<&'a str>,
    /// Each keyword of the template, such as `thing1`, with its value.
    pub data: &'a [(String, String)],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MessageOutcome {
    Sent,
    /// The user has not agreed to this message.
    NotSubscribed,
}

#[boxed]
impl Api {
    /// WeChat has no key against repeats: after `Unavailable`, the message may have been sent.
    pub async fn send_message(&self, message: &SubscribeMessage<'_>) -> Result<MessageOutcome> {
        let data =
            Map::from_iter(message.data.iter().map(|(key, value)| (key.clone(), json!({"value": value}))));
        let mut body = json!({"touser": message.openid, "template_id": message.template_id, "data": data});
        if let Some(page) = message.page {
            body["page"] = json!(page);
        }
        let outcome = match self.post("/cgi-bin/message/subscribe/send", &body).await {
            Ok(IgnoredAny) => Ok(MessageOutcome::Sent),
            Err(error) if error.is(&[NOT_SUBSCRIBED]) => Ok(MessageOutcome::NotSubscribed),
            Err(error) => Err(error),
        };
        self.health.record("send_message", outcome)
    }
}
