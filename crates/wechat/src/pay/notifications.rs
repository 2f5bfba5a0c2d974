//! What WeChat Pay posts to `notify_url`. A notification can come twice, late, or never.

use jishi_kernel::boxed;
use reqwest::header::HeaderMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::cipher::Encrypted;
use super::client::Pay;
use super::transactions::{PaidTransaction, TransactionState};
use crate::error::{Result, WechatError};

const CALL: &str = "pay_notification";

#[derive(Clone, Debug, PartialEq)]
pub enum Notification {
    Paid(PaidTransaction),
    /// A refund of this transaction has a new status. Ask for it, since a later notification may have come first.
    RefundChanged {
        out_trade_no: String,
    },
    Other,
}

#[derive(Deserialize)]
struct Envelope {
    event_type: String,
    resource: Encrypted,
}

#[derive(Deserialize)]
struct Refund {
    mchid: String,
    out_trade_no: String,
}

#[boxed]
impl Pay {
    /// Verifies and decrypts it, and checks that it is for this merchant. `body` must be the bytes as they came.
    pub async fn read_notification(&self, headers: &HeaderMap, body: &[u8]) -> Result<Notification> {
        self.verify(headers, body).await.inspect_err(|error| self.health.record_unverified(CALL, error))?;
        self.health.record(CALL, self.open(body))
    }

    fn open(&self, body: &[u8]) -> Result<Notification> {
        let envelope: Envelope = parse(body)?;
        let resource = self.settings.api_v3_key.decrypt(&envelope.resource)?;
        if envelope.event_type.starts_with("REFUND.") {
            let Refund { mchid, out_trade_no } = parse(resource.as_bytes())?;
            if mchid != self.settings.merchant_id {
                return Err(WechatError::NotGenuine("it is for another merchant"));
            }
            return Ok(Notification::RefundChanged { out_trade_no });
        }
        if envelope.event_type == "TRANSACTION.SUCCESS"
            && let TransactionState::Paid(paid) = self.state_of(parse(resource.as_bytes())?)?
        {
            return Ok(Notification::Paid(paid));
        }
        Ok(Notification::Other)
    }
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|_| WechatError::NotGenuine("it does not have the documented form"))
}
