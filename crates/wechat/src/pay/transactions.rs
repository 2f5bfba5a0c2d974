//! Prepay, query and close. A transaction is named by the merchant's `out_trade_no`.

use jishi_kernel::{Cents, Timestamp, boxed};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{Pay, new_nonce, refusal_in};
use crate::error::{Result, WechatError};
use crate::time::rfc3339;
use crate::transport::target;

const BY_NUMBER: &str = "/v3/pay/transactions/out-trade-no";
const MAX_DESCRIPTION_BYTES: usize = 127;
/// WeChat Pay's documents and SDKs use each of these spellings.
const NOT_FOUND: [&str; 3] = ["ORDER_NOT_EXIST", "ORDER_NOT_EXISTS", "ORDERNOTEXIST"];
const ALREADY_PAID: [&str; 2] = ["ORDERPAID", "ORDER_PAID"];
const ALREADY_CLOSED: [&str; 2] = ["ORDER_CLOSED", "ORDERCLOSED"];

pub struct NewTransaction<'a> {
    /// 6 to 32 letters and digits.
    pub out_trade_no: &'a str,
    /// What the payer sees. It is cut to what WeChat Pay takes.
    pub description: &'a str,
    pub amount: Cents,
    pub payer_openid: &'a str,
    /// WeChat Pay raises it to a minute from now.
    pub pay_by: Timestamp,
}

pub enum Prepay {
    Ready(PaymentParameters),
    AlreadyPaid,
}

/// The arguments of `wx.requestPayment`, whose `signType` is `RSA`.
pub struct PaymentParameters {
    pub time_stamp: String,
    pub nonce_str: String,
    pub package: String,
    pub pay_sign: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TransactionState {
    /// No prepay has reached WeChat Pay.
    Unknown,
    Unpaid,
    /// It can no longer be paid.
    Closed,
    /// It may have been refunded since.
    Paid(PaidTransaction),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PaidTransaction {
    pub out_trade_no: String,
    pub transaction_id: String,
    /// With the part that WeChat's coupons paid.
    pub amount: Cents,
    pub paid_at: Timestamp,
    pub payer_openid: String,
}

#[derive(Deserialize)]
struct PrepayReply {
    prepay_id: String,
}

/// An unpaid transaction lacks most fields.
#[derive(Deserialize)]
pub(super) struct Transaction {
    appid: Option<String>,
    mchid: String,
    out_trade_no: String,
    trade_state: String,
    transaction_id: Option<String>,
    success_time: Option<String>,
    amount: Option<Amount>,
    payer: Option<Payer>,
}

#[derive(Deserialize)]
struct Amount {
    total: Option<Cents>,
    currency: Option<String>,
}

#[derive(Deserialize)]
struct Payer {
    openid: Option<String>,
}

#[boxed]
impl Pay {
    /// A repeat with the same arguments gives new parameters for the same transaction, which can be paid once.
    pub async fn prepay(&self, new: &NewTransaction<'_>) -> Result<Prepay> {
        let body = json!({
            "appid": self.app_id,
            "mchid": self.settings.merchant_id,
            "description": description(new.description, new.out_trade_no),
            "out_trade_no": new.out_trade_no,
            "time_expire": rfc3339(new.pay_by),
            "notify_url": self.settings.notify_url.as_str(),
            "amount": {"total": new.amount, "currency": "CNY"},
            "payer": {"openid": new.payer_openid},
        });
        let outcome = match self.call(Method::POST, "/v3/pay/transactions/jsapi", Some(&body)).await {
            Ok(reply) => reply.json().and_then(|reply| self.payment_parameters(reply)).map(Prepay::Ready),
            Err(error) if error.is(&ALREADY_PAID) => Ok(Prepay::AlreadyPaid),
            Err(error) => Err(error),
        };
        self.health.record("pay_prepay", outcome)
    }

    fn payment_parameters(&self, PrepayReply { prepay_id }: PrepayReply) -> Result<PaymentParameters> {
        let time_stamp = self.clock.now().as_seconds().to_string();
        let nonce_str = new_nonce();
        let package = format!("prepay_id={prepay_id}");
        let pay_sign = self.settings.private_key.sign(&[&self.app_id, &time_stamp, &nonce_str, &package])?;
        Ok(PaymentParameters { time_stamp, nonce_str, package, pay_sign })
    }

    pub async fn query(&self, out_trade_no: &str) -> Result<TransactionState> {
        let outcome = match self.call(Method::GET, &self.query_target(out_trade_no), None).await {
            Ok(reply) => reply.json().and_then(|transaction: Transaction| {
                // The signature of a reply does not cover the question.
                if transaction.out_trade_no != out_trade_no {
                    return Err(WechatError::NotGenuine("it is about another transaction"));
                }
                self.state_of(transaction)
            }),
            Err(error) if error.is(&NOT_FOUND) => Ok(TransactionState::Unknown),
            Err(error) => Err(error),
        };
        self.health.record("pay_query", outcome)
    }

    fn query_target(&self, out_trade_no: &str) -> String {
        target(&format!("{BY_NUMBER}/{out_trade_no}"), &[("mchid", &self.settings.merchant_id)])
    }

    /// Asks for a transaction that does not exist, which tests the merchant's key and changes nothing. Returns whether
    /// the reply was signed, so that WeChat Pay's key was tested too.
    pub async fn check_keys(&self) -> Result<bool> {
        let reply = self.send(Method::GET, &self.query_target(&new_nonce()), None).await?;
        if let Some(error) = refusal_in(&reply).filter(|error| !error.is(&NOT_FOUND)) {
            return Err(error);
        }
        if !reply.headers.contains_key("wechatpay-signature") {
            return Ok(false);
        }
        self.verify(&reply.headers, &reply.body).await.map(|()| true)
    }

    /// Also succeeds if there is nothing to close. Only [`Self::query`] then tells whether it was paid.
    pub async fn close(&self, out_trade_no: &str) -> Result<()> {
        let body = json!({"mchid": self.settings.merchant_id});
        let outcome = match self
            .call(Method::POST, &format!("{BY_NUMBER}/{out_trade_no}/close"), Some(&body))
            .await
        {
            Err(error) if error.is(&NOT_FOUND) || error.is(&ALREADY_PAID) || error.is(&ALREADY_CLOSED) => {
                Ok(())
            }
            outcome => outcome.map(drop),
        };
        self.health.record("pay_close", outcome)
    }

    pub(super) fn state_of(&self, transaction: Transaction) -> Result<TransactionState> {
        if transaction.mchid != self.settings.merchant_id {
            return Err(WechatError::NotGenuine("it is for another merchant"));
        }
        match transaction.trade_state.as_str() {
            "SUCCESS" | "REFUND" => {}
            "CLOSED" | "REVOKED" => return Ok(TransactionState::Closed),
            _ => return Ok(TransactionState::Unpaid),
        }
        if transaction.appid.as_ref() != Some(&self.app_id) {
            return Err(WechatError::NotGenuine("it is for another mini-program"));
        }
        let currency = transaction.amount.as_ref().and_then(|amount| amount.currency.as_deref());
        if currency.is_some_and(|currency| currency != "CNY") {
            return Err(WechatError::NotGenuine("it is not in yuan"));
        }
        paid(transaction).map(TransactionState::Paid).ok_or_else(WechatError::unreadable)
    }
}

fn paid(transaction: Transaction) -> Option<PaidTransaction> {
    Some(PaidTransaction {
        out_trade_no: transaction.out_trade_no,
        transaction_id: transaction.transaction_id.filter(|id| !id.is_empty())?,
        amount: transaction.amount?.total.filter(|total| total.0 > 0)?,
        paid_at: transaction.success_time?.parse().ok()?,
        payer_openid: transaction.payer?.openid?,
    })
}

/// WeChat Pay takes no character of four bytes, such as an emoji, and no empty description.
fn description(wanted: &str, fallback: &str) -> String {
    let plain: String =
        wanted.chars().filter(|letter| letter.len_utf8() < 4 && !letter.is_control()).collect();
    let plain = plain.trim();
    let cut = &plain[..plain.floor_char_boundary(MAX_DESCRIPTION_BYTES)];
    if cut.is_empty() { fallback } else { cut }.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_one_that_wechat_pay_takes() {
        assert_eq!(description("🔥 双人火锅套餐", "JS1"), "双人火锅套餐");
        assert_eq!(description("🔥", "JS1"), "JS1");
        assert_eq!(description(&"券".repeat(128), "JS1"), "券".repeat(42));
    }
}
