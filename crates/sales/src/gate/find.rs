//! Looks for an order that was answered 202 and is not stored yet.

use std::sync::LazyLock;

use futures_util::future::try_join_all;
use jishi_kernel::{Error, Id, MemberId, OrderId, Result, SaleId, Timestamp, snowflake};
use jishi_platform::redis::Link;
use jishi_platform::stream;
use redis::Script;

use super::{Gate, OPENS_BEFORE_START, bucket_of};
use crate::order::{Attempt, Order, Way};
use crate::sale::Sale;

static FIND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("find.lua")));

/// "Not found" would tell a member that they lost, when they may have won.
fn unknown() -> Error {
    Error::Unavailable("the order queue is down or being rebuilt".into())
}

impl Gate {
    /// An order that a gate accepted for this member.
    pub async fn find_queued(&self, member_id: MemberId, order_id: OrderId) -> Result<Option<Order>> {
        let look = |sale: Sale| async move {
            let mut script = self.for_member(&FIND, &sale, member_id);
            let held: Option<String> =
                self.queue()?.run(script.arg(member_id.get()).arg(sale.version)).await?;
            let held = held.map(|held| OrderId::parse(&held).ok_or_else(unknown)).transpose()?;
            let (at, price_cents) = (snowflake::made_at(order_id.get()), sale.price_cents);
            let attempt = Attempt {
                order_id,
                sale_id: sale.id,
                member_id,
                at,
                price_cents,
                key_digest: None,
                way: Way::Queued,
            };
            Ok::<_, Error>((held == Some(order_id)).then(|| Order::queued(&attempt, &sale)))
        };
        let sales = self.sales_open_at(snowflake::made_at(order_id.get())).await?;
        Ok(try_join_all(sales.into_iter().map(look)).await?.into_iter().flatten().next())
    }

    /// The running sales whose gates hold an order of this member's, as far as Redis answers.
    pub async fn sales_held_by(&self, member_id: MemberId) -> Result<Vec<SaleId>> {
        let Some(link) = self.platform.redis.link() else { return Ok(Vec::new()) };
        let mut held = Vec::new();
        for sale in self.sales_open_at(self.platform.clock.now()).await? {
            let mut exists = redis::cmd("HEXISTS");
            exists.arg(self.buyers_key(sale.id, bucket_of(&sale, member_id))).arg(member_id.get());
            if link.query(&exists).await.unwrap_or(false) {
                held.push(sale.id);
            }
        }
        Ok(held)
    }

    /// An order's id does not name its sale, but does tell its time.
    pub async fn may_hold(&self, order_id: OrderId) -> Result<bool> {
        self.may_hold_orders_from(snowflake::made_at(order_id.get())).await
    }

    /// Whether a stream still holds orders of that time, whoever the buyer is.
    pub async fn may_hold_orders_from(&self, at: Timestamp) -> Result<bool> {
        if self.platform.redis.servers().is_none() {
            return Ok(false);
        }
        for sale in self.sales_open_at(at).await? {
            let oldest = stream::oldest::<Attempt>(&self.queue()?, &self.stream_key(sale.id)).await?;
            if oldest.is_some_and(|oldest| oldest.at <= at + OPENS_BEFORE_START) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn sales_open_at(&self, at: Timestamp) -> Result<Vec<Sale>> {
        let was_open = |sale: &Sale| {
            sale.starts_at <= at + OPENS_BEFORE_START && at <= sale.last_chance() + OPENS_BEFORE_START
        };
        Ok(self.open_sales().await?.into_iter().map(|sale| sale.terms).filter(was_open).collect())
    }

    fn queue(&self) -> Result<Link> {
        self.platform.redis.draining_link().ok_or_else(unknown)
    }
}
