//! Refunds of whole transactions. A refund is named by the merchant's `out_refund_no`.

use jishi_kernel::{Cents, boxed};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Pay;
use crate::error::{Result, WechatError};
use crate::transport::Reply;

const REFUNDS: &str = "/v3/refund/domestic/refunds";

pub struct NewRefund<'a> {
    pub transaction_id: &'a str,
    /// However often it is sent, WeChat Pay refunds once.
    pub out_refund_no: &'a str,
    /// The transaction's.
    pub amount: Cents,
    /// What the payer sees.
    pub reason: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum RefundStatus {
    Processing,
    Success,
    /// No money has moved, and none will. Another try needs a new `out_refund_no`.
    Closed,
    /// The payer's bank refused the money. The merchant must say where it goes, in WeChat Pay's own console.
    Abnormal,
}

#[derive(Deserialize)]
struct Refund {
    out_refund_no: String,
    status: RefundStatus,
}

#[boxed]
impl Pay {
    /// WeChat Pay takes 150 a second, but only 6 that it refuses.
    pub async fn refund(&self, new: &NewRefund<'_>) -> Result<RefundStatus> {
        let body = json!({
            "transaction_id": new.transaction_id,
            "out_refund_no": new.out_refund_no,
            "reason": new.reason,
            "notify_url": self.settings.notify_url.as_str(),
            "amount": {"refund": new.amount, "total": new.amount, "currency": "CNY"},
        });
        let reply = self.call(Method::POST, REFUNDS, Some(&body)).await;
        self.health.record("pay_refund", reply.and_then(|reply| status_of(&reply, new.out_refund_no)))
    }

    /// Returns `None` if WeChat Pay has accepted no such refund.
    pub async fn query_refund(&self, out_refund_no: &str) -> Result<Option<RefundStatus>> {
        let outcome = match self.call(Method::GET, &format!("{REFUNDS}/{out_refund_no}"), None).await {
            Ok(reply) => status_of(&reply, out_refund_no).map(Some),
            Err(error) if error.is(&["RESOURCE_NOT_EXISTS"]) => Ok(None),
            Err(error) => Err(error),
        };
        self.health.record("pay_query_refund", outcome)
    }
}

fn status_of(reply: &Reply, out_refund_no: &str) -> Result<RefundStatus> {
    let refund: Refund = reply.json()?;
    if refund.out_refund_no != out_refund_no {
        return Err(WechatError::NotGenuine("it is about another refund"));
    }
    Ok(refund.status)
}
