use jishi_kernel::{Caller, Error, Id, Result};

use super::model::{Attempt, Order, Refusal, Way};
use super::rules;
use crate::gate::Answer;
use crate::sale::Sale;
use crate::{SaleId, Sales};

impl Sales {
    /// The order is committed, unless its status is `queued`.
    pub async fn place_order(&self, caller: &Caller, sale_id: SaleId) -> Result<Order> {
        let member_id = caller.member()?;
        let sale = self.sales.get(sale_id).await?.ok_or(Error::NotFound("sale"))?;
        let at = self.platform.clock.now();
        // The crowds before the start and after the last unit are turned away without I/O.
        if at < sale.starts_at {
            return Err(Refusal::NotStarted.into());
        }
        if let Some(holders) = self.sold_out.holders(&sale) {
            rules::admit(&sale, 0, holders.order_of(member_id), at)?;
        }
        let attempt =
            Attempt { order_id: self.platform.ids.next()?, sale_id, member_id, at, way: Way::Direct };
        self.decide(&sale, attempt).await?.map_err(|refusal| {
            if refusal == Refusal::SoldOut {
                self.sold_out.check(&sale);
            }
            refusal.into()
        })
    }

    async fn decide(&self, sale: &Sale, attempt: Attempt) -> Result<Result<Order, Refusal>> {
        let way = match self.gate.ask(sale, &attempt).await? {
            Answer::Accepted => {
                self.queued.wake();
                return Ok(Ok(Order::queued(&attempt, sale)));
            }
            Answer::Refused(refusal) => return Ok(Err(refusal)),
            Answer::NoGate => Way::Direct,
            Answer::Unknown => Way::DirectAfterGate,
        };
        self.direct.submit(sale.id.get(), Attempt { way, ..attempt }).await
    }
}
