//! The Redis gate of a queued sale. It only spares the database work: settlement decides again.
//!
//! A sale has a hash of terms and remaining units, hashes of buyers, and a stream. When the gate is
//! missing, outdated or found wrong, it is built anew from the database and the stream.

mod barred;
mod build;
mod check;
mod find;
mod returns;
mod upkeep;

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jishi_kernel::{Error, Id, MemberId, OrderId, Result, SaleId};
use jishi_platform::Platform;
use jishi_platform::redis::jittered_ms;
use redis::{Script, ScriptInvocation};

pub(crate) use self::returns::Return;
pub(crate) use self::upkeep::closing;
use crate::order::{Attempt, Refusal};
use crate::sale;
use crate::sale::{Sale, Stocked};

/// With uneven buckets, this stays well under the 5,000 members that a collection may have.
const BUYERS_PER_BUCKET: i64 = 3_000;
/// About 150 MB of Redis. Past it, the answer is 503.
const MAX_UNSETTLED: i64 = 1_000_000;
/// How long an order waits for a gate that no one manages to build, before it goes the direct way.
const PATIENCE: Duration = Duration::from_secs(4);
/// A gate is built, and its stream read, from this long before the start.
const OPENS_BEFORE_START: Duration = Duration::from_secs(60);
const KEPT_AFTER_END: Duration = Duration::from_secs(24 * 3600);

static ADMIT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("admit.lua")));

pub enum Answer {
    /// The attempt is in the stream.
    Accepted,
    Refused(Refusal),
    /// The attempt is not in the stream, and the database must decide.
    NoGate,
    /// The gate has newer terms than the caller.
    SaleChanged,
    /// The attempt is not in the stream, and the database knows whether the member may order.
    MayBeBarred,
    /// Redis failed, perhaps after it had accepted the attempt.
    Unknown,
}

#[derive(Clone)]
pub struct Gate {
    platform: Platform,
}

impl Gate {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone() }
    }

    pub async fn ask(&self, sale: &Sale, attempt: &Attempt) -> Result<Answer> {
        if !sale.queued {
            return Ok(Answer::NoGate);
        }
        let entry = serde_json::to_string(attempt).map_err(Error::internal)?;
        let started = Instant::now();
        while let Some(link) = self.platform.redis.link().filter(|_| started.elapsed() < PATIENCE) {
            let mut script = self.for_member(&ADMIT, sale, attempt.member_id);
            script.key(self.barred_key(sale.id, attempt.member_id));
            script.arg(self.platform.redis.generation()).arg(sale.version).arg(attempt.at.as_millis());
            script.arg(attempt.member_id.get()).arg(attempt.order_id.get()).arg(&entry).arg(sale.paused);
            let Ok(reply) = link.run::<String>(script.arg(self.keep_ms(sale)).arg(MAX_UNSETTLED)).await
            else {
                return Ok(Answer::Unknown);
            };
            match reply.as_str() {
                "accepted" => return Ok(Answer::Accepted),
                "sold_out" => return Ok(Answer::Refused(Refusal::SoldOut)),
                "not_started" => return Ok(Answer::Refused(Refusal::NotStarted)),
                "paused" => return Ok(Answer::Refused(Refusal::Paused)),
                "may_be_barred" => return Ok(Answer::MayBeBarred),
                "caller_outdated" => return Ok(Answer::SaleChanged),
                // Once a sale is over its gate is not kept up, and only the database knows every buyer.
                "ended" | "missing" if attempt.at >= sale.ends_at => return Ok(Answer::NoGate),
                "full" => return Err(Error::Unavailable("too many orders are waiting to be settled".into())),
                "missing" => self.build_in_background(sale),
                // Going direct would overtake those who hold a 202, and the new gate would not know the buyer.
                "building" if started.elapsed() > PATIENCE / 2 => {
                    return Err(Error::Unavailable("the sale's gate is being rebuilt".into()));
                }
                "building" => {}
                held => {
                    let refusal = |order_id| Answer::Refused(Refusal::AlreadyOrdered { order_id });
                    return Ok(OrderId::parse(held).map_or(Answer::NoGate, refusal));
                }
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Ok(Answer::NoGate)
    }

    /// Makes the next order build the gate anew. If Redis fails now, its next generation does the same.
    pub async fn discard(&self, sale_id: SaleId) {
        let Some(link) = self.platform.redis.link() else { return };
        if link.query::<()>(redis::cmd("DEL").arg(self.gate_key(sale_id))).await.is_err() {
            link.end();
        }
    }

    pub async fn open_sales(&self) -> Result<Vec<Stocked>> {
        sale::store::with_streams(&self.platform.db, self.platform.clock.now() + OPENS_BEFORE_START).await
    }

    pub fn stream_key(&self, sale_id: SaleId) -> String {
        self.platform.redis.key("sales:orders", sale_id)
    }

    fn for_member(
        &self,
        script: &'static Script,
        sale: &Sale,
        member_id: MemberId,
    ) -> ScriptInvocation<'static> {
        let mut invocation = script.key(self.gate_key(sale.id));
        invocation.key(self.buyers_key(sale.id, bucket_of(sale, member_id))).key(self.stream_key(sale.id));
        invocation
    }

    fn gate_key(&self, sale_id: SaleId) -> String {
        self.platform.redis.key("sales:gate", sale_id)
    }

    fn buyers_key(&self, sale_id: SaleId, bucket: i64) -> String {
        format!("{}:{bucket}", self.platform.redis.key("sales:buyers", sale_id))
    }

    fn all_buyers_keys(&self, sale: &Sale) -> Vec<String> {
        (0..buckets(sale)).map(|bucket| self.buyers_key(sale.id, bucket)).collect()
    }

    fn keep_ms(&self, sale: &Sale) -> i64 {
        let until_end_ms = sale.ends_at.as_millis() - self.platform.clock.now().as_millis();
        until_end_ms.max(0) + jittered_ms(KEPT_AFTER_END)
    }
}

fn buckets(sale: &Sale) -> i64 {
    sale.stock / BUYERS_PER_BUCKET + 1
}

/// Fibonacci hashing, which spreads both consecutive ids and ids that end in zero bits.
fn bucket_of(sale: &Sale, member_id: MemberId) -> i64 {
    let mixed = member_id.get().cast_unsigned().wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed >> 32) as i64 % buckets(sale)
}
