//! How much of a sale's limits a buyer has used.

use jishi_platform::db::Columns;

use crate::order::attempt::OrderRefusal;
use crate::sale::model::Sale;

#[derive(Clone, Copy, Debug, Default, PartialEq, Columns)]
pub struct Usage {
    pub has_order: bool,
    /// How many orders were cancelled or expired.
    pub unpaid_orders: i64,
}

impl Usage {
    /// Adds the usage of other orders.
    pub fn add(&mut self, other: Self) {
        self.has_order |= other.has_order;
        self.unpaid_orders += other.unpaid_orders;
    }

    /// Combines two records that may count the same orders, such as those of one member's phone and subject.
    pub fn merge(&mut self, other: Self) {
        self.has_order |= other.has_order;
        self.unpaid_orders = self.unpaid_orders.max(other.unpaid_orders);
    }

    pub fn refusal(self, sale: &Sale) -> Option<OrderRefusal> {
        if self.has_order {
            return Some(OrderRefusal::OrderedByFormerBuyer);
        }
        (self.unpaid_orders >= sale.max_unpaid_per_member).then_some(OrderRefusal::TooManyUnpaid)
    }
}
