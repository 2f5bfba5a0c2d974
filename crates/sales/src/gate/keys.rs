//! The Redis keys of a gate, and how long they are kept.

use std::time::Duration;

use jishi_kernel::{Id, MemberId, SaleId};
use jishi_platform::redis::jittered_ms;
use redis::{Script, ScriptInvocation};

use super::Gate;
use crate::sale::model::Sale;

/// With uneven buckets, this stays well under the 5,000 members that a collection may have.
const BUYERS_PER_BUCKET: i64 = 3_000;
const KEPT_AFTER_END: Duration = Duration::from_secs(24 * 3600);

impl Gate {
    pub fn stream_key(&self, sale_id: SaleId) -> String {
        self.platform.redis.key("sales:orders", sale_id)
    }

    /// Starts a call with three keys: the gate, the member's bucket of buyers, and the stream.
    pub(super) fn script_for_member(
        &self,
        script: &'static Script,
        sale: &Sale,
        member_id: MemberId,
    ) -> ScriptInvocation<'static> {
        let mut invocation = script.key(self.gate_key(sale.id));
        invocation.key(self.buyers_key(sale.id, bucket_of(sale, member_id))).key(self.stream_key(sale.id));
        invocation
    }

    pub(super) fn gate_key(&self, sale_id: SaleId) -> String {
        self.platform.redis.key("sales:gate", sale_id)
    }

    pub(super) fn buyers_key(&self, sale_id: SaleId, bucket: i64) -> String {
        format!("{}:{bucket}", self.platform.redis.key("sales:buyers", sale_id))
    }

    pub(super) fn all_buyers_keys(&self, sale: &Sale) -> Vec<String> {
        (0..bucket_count(sale)).map(|bucket| self.buyers_key(sale.id, bucket)).collect()
    }

    pub(super) fn ttl_ms(&self, sale: &Sale) -> i64 {
        let until_end_ms = sale.ends_at.as_millis() - self.platform.clock.now().as_millis();
        until_end_ms.max(0) + jittered_ms(KEPT_AFTER_END)
    }
}

fn bucket_count(sale: &Sale) -> i64 {
    sale.stock / BUYERS_PER_BUCKET + 1
}

/// Fibonacci hashing, which spreads both consecutive ids and ids that end in zero bits.
pub(super) fn bucket_of(sale: &Sale, member_id: MemberId) -> i64 {
    let mixed = member_id.get().cast_unsigned().wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed >> 32) as i64 % bucket_count(sale)
}
