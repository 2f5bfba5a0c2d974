//! Decides who gets a unit. It does no I/O.

use std::collections::HashMap;

use jishi_events::OrderStatus;
use jishi_kernel::{MemberId, OrderId, Timestamp};

use super::attempt::{OrderAttempt, OrderPath, OrderRefusal};
use super::model::Order;
use crate::sale::model::Sale;

/// `held` is the live order that the member has in this sale.
pub fn check_can_order(
    sale: &Sale,
    remaining: i64,
    held: Option<OrderId>,
    at: Timestamp,
    path: OrderPath,
) -> Result<(), OrderRefusal> {
    match held {
        // This comes first, because a winner who asks again must learn that they won.
        Some(order_id) => Err(OrderRefusal::AlreadyOrdered { order_id }),
        None if at < sale.starts_at => Err(OrderRefusal::NotStarted),
        None if at >= sale.ends_at => Err(OrderRefusal::Ended),
        // A queued attempt passed the gate before the pause.
        None if sale.paused && path != OrderPath::Queued => Err(OrderRefusal::Paused),
        None if remaining == 0 => Err(OrderRefusal::SoldOut),
        None => Ok(()),
    }
}

/// Hands out the units of one locked sale. It knows only the orders of the members in the batch.
pub struct StockAllocator {
    pub sale: Sale,
    pub remaining: i64,
    pub live_orders: HashMap<MemberId, OrderId>,
    pub barred: HashMap<MemberId, OrderRefusal>,
    /// Earlier orders, by member and the digest of their `Idempotency-Key`.
    pub orders_by_key: HashMap<(MemberId, i64), OrderId>,
    /// The orders of attempts that were decided before, and may be delivered again.
    pub decided: HashMap<OrderId, Order>,
    /// The orders that the transaction must insert.
    pub new_orders: Vec<Order>,
}

impl StockAllocator {
    pub fn new(sale: Sale, remaining: i64) -> Self {
        Self {
            sale,
            remaining,
            live_orders: HashMap::new(),
            barred: HashMap::new(),
            orders_by_key: HashMap::new(),
            decided: HashMap::new(),
            new_orders: Vec::new(),
        }
    }

    pub fn order_with_key(&self, member_id: MemberId, key_digest: Option<i64>) -> Option<OrderId> {
        self.orders_by_key.get(&(member_id, key_digest?)).copied()
    }

    pub fn decide(&mut self, attempt: &OrderAttempt, now: Timestamp) -> Result<Order, OrderRefusal> {
        let held = self.live_orders.get(&attempt.member_id).copied();
        let barred = self.barred.get(&attempt.member_id);
        let verdict = match self.order_with_key(attempt.member_id, attempt.key_digest) {
            Some(order_id) if held != Some(order_id) => Err(OrderRefusal::KeyOfClosedOrder { order_id }),
            _ => check_can_order(&self.sale, self.remaining, held, attempt.at, attempt.path)
                .and_then(|()| barred.map_or(Ok(()), |refusal| Err(*refusal))),
        };
        let order = match (self.decided.get(&attempt.order_id), verdict) {
            // A stored refusal is final, even if a unit has come back since.
            (Some(order), _) if order.status == OrderStatus::Rejected => {
                return Err(verdict.err().unwrap_or(OrderRefusal::SoldOut));
            }
            (Some(order), _) => return Ok(order.clone()),
            (None, Ok(())) => {
                self.remaining -= 1;
                self.live_orders.insert(attempt.member_id, attempt.order_id);
                Order::placed(attempt, &self.sale, now)
            }
            (None, Err(refusal)) if attempt.path == OrderPath::Queued => {
                Order::rejected(attempt, &self.sale, refusal, now)
            }
            (None, Err(refusal)) => return Err(refusal),
        };
        self.decided.insert(order.id, order.clone());
        self.new_orders.push(order.clone());
        verdict.map(|()| order)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use jishi_kernel::{Cents, Id};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn allocator(stock: i64) -> StockAllocator {
        StockAllocator::new(Sale::example(stock), stock)
    }

    fn attempt(order: i64, member: i64, at_ms: i64, path: OrderPath) -> OrderAttempt {
        OrderAttempt {
            order_id: Id::new(order),
            sale_id: Id::new(1),
            member_id: Id::new(member),
            at: Timestamp::from_millis(at_ms),
            price_cents: Cents(880),
            key_digest: None,
            path,
        }
    }

    #[test]
    fn the_window_holds_its_start_but_not_its_end() {
        let verdicts = [9, 10, 89, 90].map(|ms| {
            check_can_order(&allocator(1).sale, 1, None, Timestamp::from_millis(ms), OrderPath::Direct)
        });
        assert_eq!(verdicts, [Err(OrderRefusal::NotStarted), Ok(()), Ok(()), Err(OrderRefusal::Ended)]);
    }

    #[test]
    fn a_winner_is_told_so_after_the_sale_sold_out_and_ended() {
        let order_id = Id::new(5);
        assert_eq!(
            check_can_order(
                &allocator(1).sale,
                0,
                Some(order_id),
                Timestamp::from_millis(99),
                OrderPath::Direct
            ),
            Err(OrderRefusal::AlreadyOrdered { order_id })
        );
    }

    #[test]
    fn a_queued_attempt_is_judged_at_the_time_it_was_accepted() {
        assert!(
            allocator(1).decide(&attempt(1, 1, 89, OrderPath::Queued), Timestamp::from_millis(5_000)).is_ok()
        );
    }

    #[test]
    fn a_pause_or_a_new_price_does_not_reach_back_to_a_202() {
        let mut allocator = allocator(3);
        let now = Timestamp::from_millis(60);
        assert_eq!(
            allocator.decide(&attempt(1, 1, 50, OrderPath::Direct), now).unwrap().price_cents,
            Cents(990)
        );
        allocator.sale.paused = true;
        assert_eq!(allocator.decide(&attempt(2, 2, 50, OrderPath::Direct), now), Err(OrderRefusal::Paused));
        assert_eq!(
            allocator.decide(&attempt(3, 3, 50, OrderPath::Queued), now).unwrap().price_cents,
            Cents(880)
        );
    }

    #[test]
    fn a_stored_refusal_stands_when_stock_comes_back() {
        let mut allocator = allocator(0);
        let late = attempt(1, 1, 50, OrderPath::Queued);
        assert_eq!(allocator.decide(&late, late.at), Err(OrderRefusal::SoldOut));
        allocator.remaining = 1;
        assert_eq!(allocator.decide(&late, late.at), Err(OrderRefusal::SoldOut));
        assert_eq!((allocator.remaining, allocator.new_orders.len()), (1, 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn the_first_members_in_the_window_win_once_and_redelivery_changes_nothing(
            stock in 0..12_i64,
            asks in prop::collection::vec((1..16_i64, 0..100_i64, any::<bool>(), any::<prop::sample::Index>()), 1..60),
        ) {
            let mut allocator = allocator(stock);
            let mut queued = Vec::new();
            let mut winners = Vec::new();
            for (order, (member, at_ms, is_queued, replay)) in (1..).zip(asks) {
                let attempt = attempt(order, member, at_ms, if is_queued { OrderPath::Queued } else { OrderPath::Direct });
                let should_win = (10..90).contains(&at_ms) && !winners.contains(&member) && (winners.len() as i64) < stock;
                winners.extend(should_win.then_some(member));
                prop_assert_eq!(allocator.decide(&attempt, attempt.at).is_ok(), should_win);
                if is_queued {
                    queued.push((attempt, should_win));
                    let (again, won) = replay.get(&queued);
                    prop_assert_eq!(allocator.decide(again, attempt.at).is_ok(), *won);
                }
            }
            let live = allocator.new_orders.iter().filter(|order| order.status.is_live());
            prop_assert_eq!(live.map(|order| order.member_id.get()).collect::<Vec<_>>(), &*winners);
            prop_assert_eq!(allocator.remaining, stock - winners.len() as i64);
            let stored: HashSet<_> = allocator.new_orders.iter().map(|order| order.id).collect();
            prop_assert_eq!(stored.len(), allocator.new_orders.len());
            prop_assert!(queued.iter().all(|(attempt, _)| stored.contains(&attempt.order_id)));
        }
    }
}
