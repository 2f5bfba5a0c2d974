//! A member asks to pay.

use std::time::Duration;

use jishi_accounts::account::openid_of;
use jishi_kernel::{Caller, Error, Id, OrderId, Result, Timestamp, boxed};
use jishi_sales::{Order, OrderStatus, Sales};
use jishi_wechat::pay::{NewTransaction, PaymentParameters, Prepay, TransactionState};
use serde::Serialize;
use utoipa::ToSchema;

use super::model::{WechatTrade, WechatTradeStatus};
use super::service::WechatPay;
use super::{schedule, store};
use crate::wechat::errors;

const QUEUED_ORDER_READS: usize = 20;
const QUEUED_ORDER_PAUSE: Duration = Duration::from_millis(100);
/// For a trade that was closed there, or that was begun by another payer.
const LASTING_REFUSALS: [&str; 3] = ["ORDER_CLOSED", "OUT_TRADE_NO_USED", "INVALID_REQUEST"];

/// The arguments of `wx.requestPayment`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct WechatPayParameters {
    time_stamp: String,
    nonce_str: String,
    #[schema(example = "prepay_id=wx201410272009395522657a690389285100")]
    package: String,
    #[schema(example = "RSA")]
    sign_type: String,
    pay_sign: String,
}

#[boxed]
impl WechatPay {
    /// However often it is asked, the order has one trade, which can be paid once.
    pub async fn prepay(&self, caller: &Caller, id: OrderId) -> Result<WechatPayParameters> {
        let db = &self.platform.db;
        let order = read_stored_order(&self.sales, caller, id).await?;
        let client = self.client()?;
        let pay_by = require_payable(&order, self.platform.clock.now())?;
        self.prepay_throttle.take(order.member_id.get())?;
        let openid = openid_of(db, order.member_id).await?.ok_or_else(errors::no_openid)?;
        let (trade, is_repeat) = self.store_trade(&order, pay_by).await?;

        let new = NewTransaction {
            out_trade_no: &trade.out_trade_no(),
            description: &order.title,
            amount: order.price_cents,
            payer_openid: &openid,
            pay_by: schedule::last_payment(pay_by, self.platform.clock.now()),
        };
        let parameters = match client.prepay(&new).await {
            Ok(Prepay::Ready(parameters)) => Some(parameters),
            Ok(Prepay::AlreadyPaid) => None,
            Err(error) if is_repeat && error.is(&LASTING_REFUSALS) => return Err(errors::trade_refused()),
            Err(error) => return Err(error.into()),
        };
        if parameters.is_none()
            && let TransactionState::Paid(paid) = client.query(new.out_trade_no).await?
        {
            self.apply_payment(id, &paid).await?;
        }
        // If the order was closed meanwhile, its close may have reached WeChat Pay before this prepay did. Nothing
        // would then watch the trade, so the member must not get the means to pay it.
        require_payable(&self.sales.read_order(caller, id).await?, self.platform.clock.now())?;
        // The same holds for a number that was replaced meanwhile.
        if store::find(db, id).await?.is_some_and(|stored| stored.trade_number != trade.trade_number) {
            return Err(Error::Unavailable("the trade has got a new number".into()));
        }
        let PaymentParameters { time_stamp, nonce_str, package, pay_sign } =
            parameters.ok_or_else(errors::trade_refused)?;
        Ok(WechatPayParameters { time_stamp, nonce_str, package, sign_type: "RSA".into(), pay_sign })
    }

    /// Also returns whether WeChat Pay may know the trade's number already.
    async fn store_trade(&self, order: &Order, pay_by: Timestamp) -> Result<(WechatTrade, bool)> {
        let now = self.platform.clock.now();
        let due_at = schedule::next_query(now, pay_by, now);
        let new = WechatTrade {
            pay_by: Some(pay_by),
            ..WechatTrade::new(order.id, order.price_cents, now, due_at)
        };
        match store::find(&self.platform.db, order.id).await? {
            Some(old) if WechatTradeStatus::UNPAID.contains(&old.status) && old.pay_by < new.pay_by => {
                Ok((self.replace_trade(old, new).await?, true))
            }
            Some(old) if old.status == WechatTradeStatus::Closed => Err(errors::trade_refused()),
            Some(old) => Ok((old, true)),
            None => self.writer.insert_if_absent(&new).await.map(|()| (new, false)),
        }
    }

    /// WeChat Pay keeps the deadline that it was first told, so a later one needs a new number. The old number is
    /// closed first, so that only one can be paid. Returns the old trade if it was paid.
    async fn replace_trade(&self, old: WechatTrade, new: WechatTrade) -> Result<WechatTrade> {
        let client = self.client()?;
        let old_number = old.out_trade_no();
        client.close(&old_number).await?;
        match client.query(&old_number).await? {
            TransactionState::Paid(_) => return Ok(old),
            TransactionState::Closed | TransactionState::Unknown => {}
            _ => return Err(Error::Unavailable("WeChat Pay has not closed it yet".into())),
        }
        let new = WechatTrade { trade_number: old.trade_number + 1, ..new };
        let update = store::update(&new)
            .and_eq(WechatTrade::TRADE_NUMBER, old.trade_number)
            .and_in(WechatTrade::STATUS, &WechatTradeStatus::UNPAID);
        // If this changes nothing, another request has stored the same number.
        self.writer.update(new.order_id, update).await?;
        // A prepay of the old number may have overtaken the first close.
        client.close(&old_number).await?;
        Ok(new)
    }
}

/// The caller's own order. One that is still queued can be lost, so this waits until it is stored.
pub(in crate::wechat) async fn read_stored_order(
    sales: &Sales,
    caller: &Caller,
    id: OrderId,
) -> Result<Order> {
    caller.member()?;
    for _ in 0..QUEUED_ORDER_READS {
        let order = sales.read_order(caller, id).await?;
        if order.status != OrderStatus::Queued {
            return Ok(order);
        }
        tokio::time::sleep(QUEUED_ORDER_PAUSE).await;
    }
    Err(Error::Unavailable("the order is still queued".into()))
}

/// Returns its deadline.
pub(in crate::wechat) fn require_payable(order: &Order, now: Timestamp) -> Result<Timestamp> {
    match (order.status, order.pay_by) {
        (OrderStatus::PendingPayment, Some(pay_by)) if now < pay_by => Ok(pay_by),
        (OrderStatus::Paid | OrderStatus::Redeemed, _) => Err(errors::already_paid()),
        _ => Err(jishi_sales::errors::order_closed()),
    }
}
