//! Learning that a trade was paid, from a notification or by asking, and closing one that was not.

use std::sync::Arc;

use jishi_kernel::{Cents, Error, OrderId, Result, boxed};
use jishi_sales::{OrderStatus, Payment, PaymentStatus};
use jishi_wechat::WechatError;
use jishi_wechat::pay::{HeaderMap, Notification, PaidTransaction, TransactionState};

use super::model::WechatTradeStatus::{AwaitingPayment, Closed, Paid, RefundDue, RefundFailed, Refunding};
use super::model::{WechatTrade, WechatTradeStatus, order_id_of, reference, trade_number_of};
use super::service::WechatPay;
use super::{schedule, store};
use crate::wechat::errors;

#[boxed]
impl WechatPay {
    /// WeChat Pay sends the notification again unless this succeeds.
    pub async fn receive_notification(self: &Arc<Self>, headers: HeaderMap, body: Vec<u8>) -> Result<()> {
        let service = self.clone();
        // Otherwise a stranger who hangs up could cut short each download of the platform certificates.
        self.platform
            .tasks
            .run_to_completion(async move { service.handle_notification(&headers, &body).await })
            .await
    }

    async fn handle_notification(&self, headers: &HeaderMap, body: &[u8]) -> Result<()> {
        let notification = match self.client()?.read_notification(headers, body).await {
            Err(WechatError::NotGenuine(why)) => return Err(errors::not_genuine(why)),
            outcome => outcome?,
        };
        match notification {
            Notification::Paid(paid) => {
                let order_id = order_id_of(&paid.out_trade_no);
                let order_id =
                    order_id.ok_or_else(|| errors::not_genuine("Jishi did not make its out_trade_no"))?;
                self.apply_payment(order_id, &paid).await
            }
            Notification::RefundChanged { out_trade_no } => {
                let Some(order_id) = order_id_of(&out_trade_no) else { return Ok(()) };
                let wake = store::wake(
                    &[order_id],
                    &[RefundDue, Refunding, RefundFailed],
                    self.platform.clock.now(),
                );
                self.writer.update(order_id, wake).await.map(drop)
            }
            Notification::Other => Ok(()),
        }
    }

    /// Records the payment once. Sales decide whether it pays the order, or is late or in the wrong amount.
    pub(super) async fn apply_payment(&self, order_id: OrderId, paid: &PaidTransaction) -> Result<()> {
        let payment = self.record_payment(order_id, reference(&paid.transaction_id), paid.amount).await?;
        let is_applied = payment.is_some_and(|payment| payment.status == PaymentStatus::Applied);
        let now = self.platform.clock.now();
        let trade = WechatTrade {
            status: if is_applied { Paid } else { RefundDue },
            transaction_id: Some(paid.transaction_id.clone()),
            paid_at: Some(paid.paid_at),
            trade_number: trade_number_of(&paid.out_trade_no),
            ..WechatTrade::new(order_id, paid.amount, now, now)
        };
        let update = store::update(&trade).and_in(WechatTrade::STATUS, &WechatTradeStatus::UNPAID);
        let was_unpaid = self.writer.update(order_id, update).await?;
        // The row is missing if the database was restored from before the prepay.
        if !was_unpaid && store::find(&self.platform.db, order_id).await?.is_none() {
            self.writer.insert_if_absent(&trade).await?;
        }
        Ok(())
    }

    /// `None` if the order does not exist, so that the money must go back.
    async fn record_payment(
        &self,
        order_id: OrderId,
        reference: String,
        amount: Cents,
    ) -> Result<Option<Payment>> {
        match self.sales.record_payment(order_id, reference, amount).await {
            Ok(receipt) => Ok(Some(receipt.payment)),
            Err(Error::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The payment of a trade that was paid, or `None` if its order does not exist.
    pub(super) async fn payment_of(&self, trade: &WechatTrade) -> Result<Option<Payment>> {
        let reference =
            trade.reference().ok_or_else(|| Error::internal("a paid trade has no transaction"))?;
        let mut stored = store::find_payments(&self.platform.db, std::slice::from_ref(&reference)).await?;
        match stored.remove(&reference) {
            Some(payment) => Ok(Some(payment)),
            None => self.record_payment(trade.order_id, reference, trade.amount_cents).await,
        }
    }

    /// The step of a trade that awaits its payment. Returns `None` if it found the payment, and has stored it.
    pub(super) async fn watch(&self, trade: &WechatTrade) -> Result<Option<WechatTrade>> {
        let client = self.client()?;
        let number = trade.out_trade_no();
        let order = store::find_order(&self.platform, trade.order_id).await?;
        let pay_by =
            order.filter(|order| order.status == OrderStatus::PendingPayment).and_then(|order| order.pay_by);
        // A close that fails must not hide a payment, so the query follows in any case.
        let closing = if pay_by.is_none() { client.close(&number).await } else { Ok(()) };
        let asked_at = self.platform.clock.now();
        let state = client.query(&number).await;
        let now = self.platform.clock.now();
        let next_query = pay_by.map(|pay_by| schedule::next_query(trade.status_since, pay_by, asked_at));
        Ok(Some(match (state, next_query) {
            (Ok(TransactionState::Paid(paid)), _) => {
                return self.apply_payment(trade.order_id, &paid).await.map(|()| None);
            }
            (Ok(TransactionState::Closed), _) | (Ok(TransactionState::Unknown), None) => {
                trade.after_step(Closed, None, now)
            }
            (Ok(_), Some(next_query)) => trade.after_step(AwaitingPayment, Some(next_query), now),
            (Ok(_), None) => {
                closing?;
                return Err(Error::Unavailable("WeChat Pay has not closed it yet".into()));
            }
            // The deadline does not wait for a long pause between retries.
            (Err(error), Some(next_query)) => {
                trade.after_error(&error, next_query.min(schedule::next_retry(trade.attempts, now)), now)
            }
            (Err(error), None) => return Err(error.into()),
        }))
    }
}
