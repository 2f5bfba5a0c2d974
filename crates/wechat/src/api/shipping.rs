//! Shipping reports. Without one, the money of a trade-managed mini-program stays frozen.

use std::time::Duration;

use jishi_kernel::{boxed, text};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::client::Api;
use crate::error::{Result, WechatError};
use crate::time::rfc3339;

const ANSWER_KEPT_FOR: Duration = Duration::from_secs(60);
const MAX_DESCRIPTION_CHARS: usize = 120;
const BY_TRANSACTION_ID: u8 = 2;
const VIRTUAL_GOODS: u8 = 3;
const ONE_DELIVERY: u8 = 1;
const AWAITING_SHIPMENT: i64 = 1;

/// The delivery of virtual goods.
pub struct Shipment<'a> {
    pub transaction_id: &'a str,
    pub payer_openid: &'a str,
    pub description: &'a str,
}

#[derive(Deserialize)]
struct ManagedReply {
    is_trade_managed: bool,
}

#[derive(Deserialize)]
struct OrderReply {
    order: Order,
}

#[derive(Deserialize)]
struct Order {
    order_state: i64,
}

#[boxed]
impl Api {
    /// Whether this mini-program must report shipping.
    pub async fn is_trade_managed(&self) -> Result<bool> {
        let now = self.clock.uptime();
        let known = *self.trade_managed.lock();
        if let Some((answer, _)) = known.filter(|(_, until)| now < *until) {
            return Ok(answer);
        }
        let reply = self.post("/wxa/sec/order/is_trade_managed", &json!({"appid": self.app_id()})).await;
        let ManagedReply { is_trade_managed } = self.health.record("is_trade_managed", reply)?;
        *self.trade_managed.lock() = Some((is_trade_managed, now + ANSWER_KEPT_FOR));
        Ok(is_trade_managed)
    }

    /// Also succeeds if the payment has been reported before, here or by hand, or was refunded.
    pub async fn report_shipping(&self, shipment: &Shipment<'_>) -> Result<()> {
        let body = json!({
            "order_key": {"order_number_type": BY_TRANSACTION_ID, "transaction_id": shipment.transaction_id},
            "logistics_type": VIRTUAL_GOODS,
            "delivery_mode": ONE_DELIVERY,
            "shipping_list": [{"item_desc": text::truncate(shipment.description, MAX_DESCRIPTION_CHARS)}],
            "upload_time": rfc3339(self.clock.now()),
            "payer": {"openid": shipment.payer_openid},
        });
        let mut outcome =
            self.post::<IgnoredAny>("/wxa/sec/order/upload_shipping_info", &body).await.map(drop);
        // A repeat is refused with one of several codes. The state of the order says whether a report is still due.
        if matches!(outcome, Err(WechatError::Refused { .. })) {
            let query = json!({"transaction_id": shipment.transaction_id});
            let reply = self.post::<OrderReply>("/wxa/sec/order/get_order", &query).await;
            if reply.is_ok_and(|reply| reply.order.order_state > AWAITING_SHIPMENT) {
                outcome = Ok(());
            }
        }
        self.health.record("report_shipping", outcome)
    }
}
