//! Who may not order in a sale because of earlier orders: their own unpaid ones, or those of a former buyer.
//!
//! Few sales have such a member. The sale's row tells whether it may, so an ordinary order reads nothing more.

pub mod former_buyers;
mod store;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use jishi_kernel::{Id, MemberId, Result};
use jishi_platform::db::{Reader, Transaction};

use crate::order::Refusal;
use crate::sale::{self, Sale, Stocked};

/// The values of `max_unpaid_per_member`.
pub const MAX_UNPAID: RangeInclusive<i64> = 1..=1_000_000;

pub fn default_max_unpaid() -> i64 {
    3
}

/// How much of a sale's limits someone has used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Usage {
    has_order: bool,
    /// Cancelled or expired.
    unpaid_orders: i64,
}

impl Usage {
    /// For different orders.
    fn add(&mut self, other: Self) {
        self.has_order |= other.has_order;
        self.unpaid_orders += other.unpaid_orders;
    }

    /// For two records that may be of the same orders, such as those of one member's phone and subject.
    fn merge(&mut self, other: Self) {
        self.has_order |= other.has_order;
        self.unpaid_orders = self.unpaid_orders.max(other.unpaid_orders);
    }

    fn refusal(self, sale: &Sale) -> Option<Refusal> {
        if self.has_order {
            return Some(Refusal::OrderedByFormerBuyer);
        }
        (self.unpaid_orders >= sale.max_unpaid_per_member).then_some(Refusal::TooManyUnpaid)
    }
}

/// Those of `members` who are barred from the sale, with the reason.
pub async fn barred_among(
    reader: &mut Reader<'_>,
    sale: &Sale,
    members: &[MemberId],
) -> Result<HashMap<MemberId, Refusal>> {
    let mut usages = HashMap::<MemberId, Usage>::new();
    let counts: Vec<(i64, i64)> = reader.all_unlocked(store::count_unpaid(sale.id, members)).await?;
    for (member_id, unpaid_orders) in counts {
        usages.insert(MemberId::new(member_id), Usage { has_order: false, unpaid_orders });
    }
    let carried: Vec<store::UsageRow> = reader.all_unlocked(store::select_carried(members)).await?;
    for row in carried.into_iter().filter(|row| row.sale_id == sale.id) {
        usages.entry(row.member_id).or_default().add(row.usage);
    }
    Ok(usages.into_iter().filter_map(|(member_id, usage)| Some((member_id, usage.refusal(sale)?))).collect())
}

/// For members whose orders `transaction` has just cancelled or expired. Returns those who are barred now.
pub async fn note_unpaid(
    transaction: &mut Transaction,
    sale: &Stocked,
    members: &[MemberId],
) -> Result<Vec<MemberId>> {
    if members.is_empty() {
        return Ok(Vec::new());
    }
    let barred = barred_among(&mut Reader::Locking(transaction), &sale.terms, members).await?;
    if !barred.is_empty() && !sale.has_barred_buyers {
        sale::store::note_barred_buyers(transaction, &[sale.terms.id]).await?;
    }
    Ok(barred.into_keys().collect())
}
