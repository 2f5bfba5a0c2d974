//! Asks the gate to reserve a unit and queue the order.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Id, OrderId, Result};
use redis::Script;

use super::Gate;
use crate::order::attempt::{OrderAttempt, OrderRefusal};
use crate::sale::model::Sale;

/// About 150 MB of Redis. With more orders than this in a stream, the answer is 503.
const MAX_QUEUED_ORDERS: i64 = 1_000_000;
/// How long an order waits for a gate that no instance manages to build, before it takes the direct path.
const GATE_BUILD_TIMEOUT: Duration = Duration::from_secs(4);

static RESERVE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("reserve.lua")));

pub enum GateReply {
    /// The attempt is in the stream.
    Accepted,
    Refused(OrderRefusal),
    /// The attempt is not in the stream, and the database must decide.
    NoGate,
    /// The gate has newer terms than the caller.
    SaleChanged,
    /// The attempt is not in the stream, and the database knows whether the member may order.
    MayBeBarred,
    /// Redis failed, perhaps after it had accepted the attempt.
    Unknown,
}

impl Gate {
    pub async fn reserve(&self, sale: &Sale, attempt: &OrderAttempt) -> Result<GateReply> {
        if !sale.queued {
            return Ok(GateReply::NoGate);
        }
        let entry = serde_json::to_string(attempt).map_err(Error::internal)?;
        let started = Instant::now();
        while let Some(link) = self.platform.redis.link().filter(|_| started.elapsed() < GATE_BUILD_TIMEOUT) {
            let mut script = self.script_for_member(&RESERVE, sale, attempt.member_id);
            script.key(self.barred_key(sale.id, attempt.member_id));
            script.arg(self.platform.redis.generation()).arg(sale.version).arg(attempt.at.as_millis());
            script.arg(attempt.member_id.get()).arg(attempt.order_id.get()).arg(&entry).arg(sale.paused);
            let Ok(reply) = link.run::<String>(script.arg(self.ttl_ms(sale)).arg(MAX_QUEUED_ORDERS)).await
            else {
                return Ok(GateReply::Unknown);
            };
            match reply.as_str() {
                "accepted" => return Ok(GateReply::Accepted),
                "sold_out" => return Ok(GateReply::Refused(OrderRefusal::SoldOut)),
                "not_started" => return Ok(GateReply::Refused(OrderRefusal::NotStarted)),
                "paused" => return Ok(GateReply::Refused(OrderRefusal::Paused)),
                "may_be_barred" => return Ok(GateReply::MayBeBarred),
                "caller_outdated" => return Ok(GateReply::SaleChanged),
                // Once a sale is over its gate is not maintained, and only the database knows every buyer.
                "ended" | "missing" if attempt.at >= sale.ends_at => return Ok(GateReply::NoGate),
                "full" => return Err(Error::Unavailable("too many orders are waiting to be settled".into())),
                "missing" => self.build_in_background(sale),
                // The direct path would overtake those who hold a 202, and the new gate would not know the buyer.
                "building" if started.elapsed() > GATE_BUILD_TIMEOUT / 2 => {
                    return Err(Error::Unavailable("the sale's gate is being rebuilt".into()));
                }
                "building" => {}
                held => {
                    let refusal = |order_id| GateReply::Refused(OrderRefusal::AlreadyOrdered { order_id });
                    return Ok(OrderId::parse(held).map_or(GateReply::NoGate, refusal));
                }
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(GateReply::NoGate)
    }
}
