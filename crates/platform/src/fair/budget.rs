//! A bounded amount of something, of which each caller has a share once it runs short.
//!
//! | in use | who gets more |
//! | --- | --- |
//! | up to 3/4 | Anyone. This costs one atomic addition, and nobody is asked who they are |
//! | up to 7/8 | Anyone within their share |
//! | up to 15/16 | Orders, services and operators, within their share |
//! | the rest | Services and operators, within their share |
//!
//! A share is an eighth of what is still free, so it shrinks with each greedy caller, and small needs are the
//! last to be refused. Only what was taken during the shortage counts against it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;

use crate::metrics::{Counter, Gauge, Metrics};
use crate::request;
use crate::requester::{Owner, Priority, Requester};

const SHARES_OF_FREE_CAPACITY: i64 = 8;

/// Cheap to clone.
///
/// ```ignore
/// let memory = Budget::new(&platform.metrics, "upload_bytes", 128 << 20);
/// let mut reservation = memory.empty_reservation();
/// reservation.grow(chunk.len())?; // given back when `reservation` is dropped
/// ```
#[derive(Clone)]
pub struct Budget(Arc<BudgetState>);

struct BudgetState {
    what: &'static str,
    capacity: i64,
    /// The gauge is also the count that is checked.
    used: Gauge,
    /// What each owner took while the budget was short, and still holds.
    charges: Mutex<HashMap<Owner, i64>>,
    refusals: Counter,
}

/// A part of a budget, until it is dropped.
pub struct Reservation {
    budget: Budget,
    amount: i64,
    /// The part of `amount` that counts against a share.
    charge: Option<(Owner, i64)>,
}

impl Budget {
    /// `what` is its label in the metrics, and completes "too many …".
    pub fn new(metrics: &Metrics, what: &'static str, capacity: usize) -> Self {
        let labels = [("what", what)];
        let capacity = clamp_to_i64(capacity);
        metrics.gauge("load_limit", "The most that an instance takes on at once", &labels).set(capacity);
        Self(Arc::new(BudgetState {
            what,
            capacity,
            used: metrics.gauge("load", "What an instance has taken on", &labels),
            charges: Mutex::default(),
            refusals: Self::refusals(metrics, what),
        }))
    }

    /// For one of several budgets of a kind, which cannot share a gauge. Only its refusals are in the metrics.
    pub fn without_gauges(metrics: &Metrics, what: &'static str, capacity: usize) -> Self {
        Self(Arc::new(BudgetState {
            what,
            capacity: clamp_to_i64(capacity),
            used: Gauge::default(),
            charges: Mutex::default(),
            refusals: Self::refusals(metrics, what),
        }))
    }

    pub fn refusals(metrics: &Metrics, what: &str) -> Counter {
        metrics.counter("load_refusals", "Requests turned away to protect an instance", &[("what", what)])
    }

    /// A reservation that is to grow later.
    pub fn empty_reservation(&self) -> Reservation {
        Reservation { budget: self.clone(), amount: 0, charge: None }
    }

    /// Takes `amount` for the current request's caller.
    pub fn reserve(&self, amount: usize) -> Result<Reservation> {
        let mut reservation = self.empty_reservation();
        reservation.grow(amount)?;
        Ok(reservation)
    }

    pub fn capacity(&self) -> usize {
        self.0.capacity as usize
    }

    pub fn used(&self) -> usize {
        usize::try_from(self.0.used.get()).unwrap_or(0)
    }
}

impl BudgetState {
    fn shortage_threshold(&self) -> i64 {
        self.capacity - self.capacity / 4
    }

    fn limit(&self, priority: Priority) -> i64 {
        match priority {
            Priority::Normal => self.capacity - self.capacity / 8,
            Priority::Order => self.capacity - self.capacity / 16,
            Priority::Staff => self.capacity,
        }
    }

    fn try_take(&self, amount: i64, limit: i64) -> bool {
        let fits = self.used.inc_by(amount) + amount <= limit;
        if !fits {
            self.used.dec_by(amount);
        }
        fits
    }
}

impl Reservation {
    /// Takes `amount` more for the current request's caller. A refusal leaves the reservation as it was.
    ///
    /// The error is `RateLimited` past the caller's share, and `Unavailable` when nothing is left for them.
    pub fn grow(&mut self, amount: usize) -> Result<()> {
        if self.grow_if_plentiful(amount) {
            return Ok(());
        }
        self.grow_as(request::requester(), amount)
    }

    /// For a caller who is not known yet. If it returns false, find out who they are and call [`Self::grow_as`].
    pub fn grow_if_plentiful(&mut self, amount: usize) -> bool {
        let state = &self.budget.0;
        let amount = clamp_to_i64(amount);
        let fits = state.try_take(amount, state.shortage_threshold());
        if fits {
            self.amount += amount;
        }
        fits
    }

    /// Like [`Self::grow`], outside the request's task.
    pub fn grow_as(&mut self, requester: Requester, amount: usize) -> Result<()> {
        self.try_grow(requester, amount).inspect_err(|_| _ = self.budget.0.refusals.inc())
    }

    /// Like [`Self::grow_as`], for a caller who has another chance. So it counts no refusal.
    pub fn grow_if_allowed(&mut self, requester: Requester, amount: usize) -> bool {
        self.try_grow(requester, amount).is_ok()
    }

    fn try_grow(&mut self, requester: Requester, amount: usize) -> Result<()> {
        if amount == 0 || self.grow_if_plentiful(amount) {
            return Ok(());
        }
        let state = &self.budget.0;
        let amount = clamp_to_i64(amount);
        // A reservation has one owner, even if its request signs in half-way.
        let (owner, charged_here) = self.charge.unwrap_or((requester.owner, 0));
        let limit = state.limit(requester.priority);

        let mut charges = state.charges.lock();
        let charged = charges.get(&owner).copied().unwrap_or(0);
        let free = limit - state.used.get();
        // A caller's only reservation may be larger than a share, or a long post could never be sent.
        let share = if charged == charged_here { free } else { free / SHARES_OF_FREE_CAPACITY };
        if owner != Owner::Everyone && charged > 0 && charged + amount > share {
            return Err(Error::RateLimited { what: state.what, retry_after_seconds: 1 });
        }
        if !state.try_take(amount, limit) {
            return Err(Error::Unavailable(format!("too many {} at once", state.what)));
        }
        charges.insert(owner, charged + amount);
        self.amount += amount;
        self.charge = Some((owner, charged_here + amount));
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let state = &self.budget.0;
        if self.amount > 0 {
            state.used.dec_by(self.amount);
        }
        if let Some((owner, amount)) = self.charge
            && let Entry::Occupied(mut charged) = state.charges.lock().entry(owner)
        {
            *charged.get_mut() -= amount;
            if *charged.get() == 0 {
                charged.remove();
            }
        }
    }
}

/// Clamps the amount, so that no sum overflows whatever size a client announces.
fn clamp_to_i64(amount: usize) -> i64 {
    (amount as u64).min(1 << 48) as i64
}

#[cfg(test)]
mod tests {
    use jishi_kernel::{Caller, Id};
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn budget(capacity: usize) -> Budget {
        Budget::new(&Metrics::default(), "things", capacity)
    }

    fn member(id: i64) -> Requester {
        Requester::member(Id::new(id))
    }

    fn take(budget: &Budget, requester: Requester, amount: usize) -> Result<Reservation> {
        let mut reservation = budget.empty_reservation();
        reservation.grow_as(requester, amount).map(|()| reservation)
    }

    fn take_all(budget: &Budget, requester: impl Fn(i64) -> Requester) -> Vec<Reservation> {
        (1..).map_while(|n| take(budget, requester(n), 1).ok()).collect()
    }

    #[test]
    fn one_caller_may_use_most_of_a_budget_but_only_they_are_refused() {
        let budget = budget(1600);
        let greedy = take_all(&budget, |_| member(1));
        assert_eq!(greedy.len(), 1200 + 22);
        assert!(matches!(take(&budget, member(1), 1), Err(Error::RateLimited { .. })));
        assert!(take(&budget, member(2), 100).is_ok());
    }

    #[test]
    fn a_crowd_leaves_a_reserve_for_orders_and_orders_leave_one_for_staff() {
        let budget = budget(1600);
        let crowd = take_all(&budget, member);
        let orders = take_all(&budget, |n| member(10_000 + n).at_least(Priority::Order));
        assert_eq!([crowd.len(), orders.len()], [1400, 100]);
        assert!(matches!(take(&budget, member(9_999), 1), Err(Error::Unavailable(_))));
        assert!(take(&budget, Requester::from(&Caller::Admin), 100).is_ok());
    }

    #[test]
    fn a_callers_only_reservation_may_grow_to_half_of_what_is_left() {
        let budget = budget(1600);
        let _others = take(&budget, member(1), 1200).unwrap();
        let mut reservation = budget.empty_reservation();
        let grown = (0..).take_while(|_| reservation.grow_as(member(2), 1).is_ok()).count();
        assert_eq!(grown, 100);
    }

    #[test]
    fn a_budget_is_never_exceeded_and_gets_everything_back() {
        let mut random = StdRng::seed_from_u64(17);
        let budget = budget(1000);
        let mut reservations: Vec<Reservation> = (0..60).map(|_| budget.empty_reservation()).collect();
        let mut refusals = 0;
        for _ in 0..20_000 {
            let index = random.random_range(0..reservations.len());
            if random.random_ratio(1, 5) {
                reservations[index] = budget.empty_reservation();
            } else {
                let priority = [Priority::Normal, Priority::Order, Priority::Staff][index % 3];
                let requester = member(random.random_range(1..20)).at_least(priority);
                refusals +=
                    usize::from(reservations[index].grow_as(requester, random.random_range(0..20)).is_err());
            }
            assert!(budget.used() <= 1000);
            assert_eq!(
                budget.used() as i64,
                reservations.iter().map(|reservation| reservation.amount).sum::<i64>()
            );
        }
        assert!(refusals > 0);
        reservations.clear();
        assert_eq!(budget.used(), 0);
        assert!(budget.0.charges.lock().is_empty());
    }
}
