//! Who gets a unit. No I/O.

use std::collections::HashMap;

use jishi_kernel::{MemberId, OrderId, Timestamp};

use super::{Attempt, Order, OrderStatus, Refusal, Way};
use crate::sale::Sale;

pub fn admit(
    sale: &Sale,
    remaining: i64,
    held: Option<OrderId>,
    at: Timestamp,
    way: Way,
) -> Result<(), Refusal> {
    match held {
        // Before all else: a winner who asks again must learn that they won.
        Some(order_id) => Err(Refusal::AlreadyOrdered { order_id }),
        None if at < sale.starts_at => Err(Refusal::NotStarted),
        None if at >= sale.ends_at => Err(Refusal::Ended),
        // A queued attempt passed the gate before the pause.
        None if sale.paused && way != Way::Queued => Err(Refusal::Paused),
        None if remaining == 0 => Err(Refusal::SoldOut),
        None => Ok(()),
    }
}

/// One sale as a transaction has locked it, with as much of its orders as a batch concerns.
pub struct Book {
    pub sale: Sale,
    pub remaining: i64,
    pub holders: HashMap<MemberId, OrderId>,
    pub barred: HashMap<MemberId, Refusal>,
    /// By member and the digest of their `Idempotency-Key`.
    pub keyed: HashMap<(MemberId, i64), OrderId>,
    /// Attempts that were settled before.
    pub settled: HashMap<OrderId, Order>,
    /// What the transaction must store.
    pub new_orders: Vec<Order>,
}

impl Book {
    pub fn placed_by(&self, member_id: MemberId, key_digest: Option<i64>) -> Option<OrderId> {
        self.keyed.get(&(member_id, key_digest?)).copied()
    }

    pub fn decide(&mut self, attempt: &Attempt, now: Timestamp) -> Result<Order, Refusal> {
        let held = self.holders.get(&attempt.member_id).copied();
        let barred = self.barred.get(&attempt.member_id);
        let verdict = match self.placed_by(attempt.member_id, attempt.key_digest) {
            Some(order_id) if held != Some(order_id) => Err(Refusal::Repeat { order_id }),
            _ => admit(&self.sale, self.remaining, held, attempt.at, attempt.way)
                .and_then(|()| barred.map_or(Ok(()), |refusal| Err(*refusal))),
        };
        let order = match (self.settled.get(&attempt.order_id), verdict) {
            // A stored refusal is final, even if a unit has come back since.
            (Some(order), _) if order.status == OrderStatus::Rejected => {
                return Err(verdict.err().unwrap_or(Refusal::SoldOut));
            }
            (Some(order), _) => return Ok(order.clone()),
            (None, Ok(())) => {
                self.remaining -= 1;
                self.holders.insert(attempt.member_id, attempt.order_id);
                Order::placed(attempt, &self.sale, now)
            }
            (None, Err(refusal)) if attempt.way == Way::Queued => {
                Order::rejected(attempt, &self.sale, refusal, now)
            }
            (None, Err(refusal)) => return Err(refusal),
        };
        self.settled.insert(order.id, order.clone());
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

    fn book(stock: i64) -> Book {
        Book {
            sale: Sale::example(stock),
            remaining: stock,
            holders: HashMap::new(),
            barred: HashMap::new(),
            keyed: HashMap::new(),
            settled: HashMap::new(),
            new_orders: Vec::new(),
        }
    }

    fn attempt(order: i64, member: i64, at_ms: i64, way: Way) -> Attempt {
        Attempt {
            order_id: Id::new(order),
            sale_id: Id::new(1),
            member_id: Id::new(member),
            at: Timestamp::from_millis(at_ms),
            price_cents: Cents(880),
            key_digest: None,
            way,
        }
    }

    #[test]
    fn the_window_holds_its_start_but_not_its_end() {
        let verdicts =
            [9, 10, 89, 90].map(|ms| admit(&book(1).sale, 1, None, Timestamp::from_millis(ms), Way::Direct));
        assert_eq!(verdicts, [Err(Refusal::NotStarted), Ok(()), Ok(()), Err(Refusal::Ended)]);
    }

    #[test]
    fn a_winner_is_told_so_after_the_sale_sold_out_and_ended() {
        let order_id = Id::new(5);
        assert_eq!(
            admit(&book(1).sale, 0, Some(order_id), Timestamp::from_millis(99), Way::Direct),
            Err(Refusal::AlreadyOrdered { order_id })
        );
    }

    #[test]
    fn a_queued_attempt_is_judged_at_the_time_it_was_accepted() {
        assert!(book(1).decide(&attempt(1, 1, 89, Way::Queued), Timestamp::from_millis(5_000)).is_ok());
    }

    #[test]
    fn a_pause_or_a_new_price_does_not_reach_back_to_a_202() {
        let (mut book, now) = (book(3), Timestamp::from_millis(60));
        assert_eq!(book.decide(&attempt(1, 1, 50, Way::Direct), now).unwrap().price_cents, Cents(990));
        book.sale.paused = true;
        assert_eq!(book.decide(&attempt(2, 2, 50, Way::Direct), now), Err(Refusal::Paused));
        assert_eq!(book.decide(&attempt(3, 3, 50, Way::Queued), now).unwrap().price_cents, Cents(880));
    }

    #[test]
    fn a_stored_refusal_stands_when_stock_comes_back() {
        let (mut book, late) = (book(0), attempt(1, 1, 50, Way::Queued));
        assert_eq!(book.decide(&late, late.at), Err(Refusal::SoldOut));
        book.remaining = 1;
        assert_eq!(book.decide(&late, late.at), Err(Refusal::SoldOut));
        assert_eq!((book.remaining, book.new_orders.len()), (1, 1));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn the_first_members_in_the_window_win_once_and_redelivery_changes_nothing(
            stock in 0..12_i64,
            asks in prop::collection::vec((1..16_i64, 0..100_i64, any::<bool>(), any::<prop::sample::Index>()), 1..60),
        ) {
            let (mut book, mut queued, mut winners) = (book(stock), Vec::new(), Vec::new());
            for (order, (member, at_ms, is_queued, replay)) in (1..).zip(asks) {
                let attempt = attempt(order, member, at_ms, if is_queued { Way::Queued } else { Way::Direct });
                let should_win = (10..90).contains(&at_ms) && !winners.contains(&member) && (winners.len() as i64) < stock;
                winners.extend(should_win.then_some(member));
                prop_assert_eq!(book.decide(&attempt, attempt.at).is_ok(), should_win);
                if is_queued {
                    queued.push((attempt, should_win));
                    let (again, won) = replay.get(&queued);
                    prop_assert_eq!(book.decide(again, attempt.at).is_ok(), *won);
                }
            }
            let live = book.new_orders.iter().filter(|order| order.status.is_live());
            prop_assert_eq!(live.map(|order| order.member_id.get()).collect::<Vec<_>>(), &*winners);
            prop_assert_eq!(book.remaining, stock - winners.len() as i64);
            let stored: HashSet<_> = book.new_orders.iter().map(|order| order.id).collect();
            prop_assert_eq!(stored.len(), book.new_orders.len());
            prop_assert!(queued.iter().all(|(attempt, _)| stored.contains(&attempt.order_id)));
        }
    }
}
