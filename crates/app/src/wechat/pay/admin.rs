//! What operators see of WeChat, and how they retry a refund.

use jishi_events::WechatRefundFailure;
use jishi_kernel::input::{Field, Problems, Reason, Request};
use jishi_kernel::page::{Page, PageQuery, STAFF_MAX_LIMIT};
use jishi_kernel::{Actor, Caller, Id, OrderId, Permission, Result, boxed};
use jishi_platform::audit::Audit;
use jishi_platform::checkpoint;
use jishi_platform::db::{Table, retrying};
use jishi_wechat::CallHealth;

use super::bill::{self, BillSummary};
use super::model::{WechatTrade, WechatTradeStatus};
use super::service::WechatPay;
use super::{gauges, store};
use crate::wechat::errors;

const MAX_STUCK_PER_STEP: i64 = 20;

#[derive(Debug, Request)]
#[request(query)]
pub struct TradeQuery {
    /// Only these. `refund_failed` is all that needs a person
    status: Field<WechatTradeStatus>,
    /// Only this order's
    order_id: Field<OrderId>,
    #[request(flatten)]
    page: PageQuery,
}

/// It holds no secret.
pub struct WechatState {
    pub app_id: Option<String>,
    pub has_events: bool,
    pub merchant_id: Option<String>,
    pub has_public_key: bool,
    pub notify_url: Option<String>,
    /// Of this instance.
    pub calls: Vec<CallHealth>,
    /// Some of the trades whose next step keeps failing.
    pub stuck: Vec<WechatTrade>,
    pub last_bill: Option<BillSummary>,
}

#[boxed]
impl WechatPay {
    /// Lists the newest order first.
    pub async fn list_trades(&self, caller: &Caller, query: TradeQuery) -> Result<Page<WechatTrade>> {
        caller.require(Permission::ReadOrders)?;
        let mut problems = Problems::default();
        let status = problems.optional("status", query.status);
        let order_id = problems.optional("order_id", query.order_id);
        let page = query.page.collect(STAFF_MAX_LIMIT, &mut problems);
        problems.finish()?;
        let sql = WechatTrade::select()
            .and_compare(WechatTrade::ORDER_ID, "<", OrderId::new(page.last.unwrap_or(i64::MAX)))
            .and_eq_if_some(WechatTrade::STATUS, status)
            .and_eq_if_some(WechatTrade::ORDER_ID, order_id)
            .push(" ORDER BY order_id DESC LIMIT ?")
            .bind(page.rows_to_fetch());
        Ok(page.page(self.platform.db.all(sql).await?, |trade: &WechatTrade| trade.order_id.get()))
    }

    pub async fn state(&self, caller: &Caller) -> Result<WechatState> {
        caller.require(Permission::ReadOrders)?;
        let mut stuck = Vec::new();
        for (status, _) in gauges::STEPS {
            let select =
                store::where_stuck(WechatTrade::select(), status).push(" LIMIT ?").bind(MAX_STUCK_PER_STEP);
            stuck.extend(self.platform.db.all::<WechatTrade>(select).await?);
        }
        let pay = self.wechat.pay.as_ref().map(|pay| pay.settings());
        Ok(WechatState {
            app_id: self.wechat.api.as_ref().map(|api| api.app_id().to_owned()),
            has_events: self.wechat.events.is_some(),
            merchant_id: pay.map(|pay| pay.merchant_id.clone()),
            has_public_key: pay.is_some_and(|pay| pay.public_key.is_some()),
            notify_url: pay.map(|pay| pay.notify_url.to_string()),
            calls: self.wechat.health(),
            stuck,
            last_bill: checkpoint::load(&self.platform, bill::CHECKPOINT).await?,
        })
    }

    /// Asks again at once. Only a refund that WeChat Pay has closed is asked for under a new number.
    pub async fn retry_refund(
        &self,
        actor: &Actor,
        order_id: OrderId,
        reason: Reason,
    ) -> Result<WechatTrade> {
        actor.caller.require(Permission::ReturnPayments)?;
        let reason = reason.check()?;
        self.client()?;
        retrying(|| async {
            let mut write = self.platform.write().await?;
            let lock = WechatTrade::select().and_eq(WechatTrade::ORDER_ID, order_id).for_update();
            let failed = write.one::<WechatTrade>(lock).await?;
            let failed = failed.filter(|trade| trade.status == WechatTradeStatus::RefundFailed);
            let failed = failed.ok_or_else(errors::refund_not_failed)?;
            let now = write.now();
            let mut trade = failed.after_step(WechatTradeStatus::RefundDue, Some(now), now);
            match failed.refund_failure {
                Some(WechatRefundFailure::Closed) => trade.refund_number += 1,
                Some(WechatRefundFailure::Abnormal) => trade.status = WechatTradeStatus::Refunding,
                Some(WechatRefundFailure::Refused) | None => {}
            }
            write.execute(store::update(&trade)).await?;
            let audit = Audit::new(actor, "wechat.refund_retried", format!("orders/{order_id}"));
            write.audit(Audit { reason: Some(reason.clone()), ..audit });
            write.commit().await.map(|()| trade)
        })
        .await
    }
}
