//! Spending points inside another domain's transaction, such as an order that is paid with points.
//!
//! Call these last in the transaction: the lock order is sale, order, points account. They use the settled balance,
//! also in write-behind mode, so a credit that is still queued does not count.

use std::slice;

use jishi_kernel::input::{Field, Int, Problems, ReasonText};
use jishi_kernel::{Error, MemberId, Result};
use jishi_platform::Write;

use crate::Points;
use crate::entry::Kind;
use crate::posting::{Intent, MAX_POINTS, Posting};
use crate::write::Receipt;

const MAX_KEY_BYTES: usize = 128;

#[derive(Clone, Copy, Debug)]
pub struct Spend<'a> {
    pub member_id: MemberId,
    /// What the points pay for, such as `orders/7`. The member's ledger has each key once, for good.
    pub key: &'a str,
    /// From 1.
    pub amount: i64,
    /// The member sees it in their statement.
    pub reason: Option<&'a str>,
}

impl Points {
    /// Takes points when `write` commits, or refuses with `insufficient_points` and leaves `write` unchanged.
    ///
    /// A repeat returns the first receipt and takes nothing, also after [`Self::refund_in`].
    pub async fn spend_in(&self, write: &mut Write, spend: Spend<'_>) -> Result<Receipt> {
        let mut problems = Problems::default();
        problems.optional("amount", Field::<Int<1, MAX_POINTS>>::Set(spend.amount));
        let reason = problems.optional("reason", Field::<ReasonText>::from(spend.reason.map(String::from)));
        problems.finish()?;
        let intent = Intent::Given { kind: Kind::Spend, amount: -spend.amount };
        let posting = Posting::new(self.platform.ids.next()?, spend.member_id, source_of(spend.key)?, intent);
        self.post_in(write, Posting { reason, ..posting }).await
    }

    /// Gives back what [`Self::spend_in`] took under `key`, once. The lifetime earnings do not rise.
    ///
    /// Refuses with `not_reversible` if nothing was spent under `key`.
    pub async fn refund_in(&self, write: &mut Write, member_id: MemberId, key: &str) -> Result<Receipt> {
        let ids = &self.platform.ids;
        let posting = Posting::reversal(ids.next()?, member_id, Kind::Reversal, source_of(key)?);
        self.post_in(write, Posting { collection_id: Some(ids.next()?), ..posting }).await
    }

    async fn post_in(&self, write: &mut Write, posting: Posting) -> Result<Receipt> {
        let outcome = self.ledger.post_all(write, slice::from_ref(&posting)).await?.pop();
        let entry = outcome.ok_or_else(|| Error::internal("a posting had no outcome"))??;
        Ok(Receipt::settled(entry))
    }
}

/// The prefix keeps a spend apart from the award for the same order, and from the keys that callers send.
fn source_of(key: &str) -> Result<String> {
    if key.is_empty() || key.len() > MAX_KEY_BYTES {
        return Err(Error::internal(format!("the key of a spend must have from 1 to {MAX_KEY_BYTES} bytes")));
    }
    Ok(format!("spends/{key}"))
}
