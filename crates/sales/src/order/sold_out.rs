//! This instance's sold-out flags, which turn losers away without I/O.
//!
//! A flag comes only from the database, and carries the list of buyers, so that a winner is never told
//! "sold out". It falls when a unit comes back, and lapses after a second unless the database confirms it again.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{MemberId, OrderId, Result, SaleId};
use jishi_platform::Platform;
use jishi_platform::cache::{Cache, Cacheable};
use parking_lot::RwLock;

use super::store;
use crate::sale::{Sale, Stock};

const LAPSES_AFTER: Duration = Duration::from_secs(1);
/// Early enough that a flag in use never lapses.
const CONFIRM_AFTER: Duration = Duration::from_millis(400);
/// While the gate is empty but its stream still drains, the database is asked this often.
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(50);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60);
/// Bounds the share of time spent on reading the buyers of a sale whose units keep coming back.
const REST_PER_READ: u32 = 20;
/// A list of buyers takes 16 bytes each. Larger sales do without a flag.
const MAX_STOCK: i64 = 2_000_000;

/// All the buyers of a sold-out sale.
pub struct Holders {
    stock: Stock,
    by_member: Vec<(MemberId, OrderId)>,
}

impl Holders {
    pub fn order_of(&self, member_id: MemberId) -> Option<OrderId> {
        let index = self.by_member.binary_search_by_key(&member_id, |(member_id, _)| *member_id).ok()?;
        Some(self.by_member[index].1)
    }
}

struct Slot {
    /// `None` if the sale was not sold out.
    holders: Option<Arc<Holders>>,
    checked_at: Instant,
    is_being_checked: bool,
    /// The buyers are not read again before this.
    rests_until: Instant,
}

impl Slot {
    fn new(rests_until: Instant) -> Self {
        Self { holders: None, checked_at: Instant::now(), is_being_checked: false, rests_until }
    }

    fn is_due(&self) -> bool {
        let pause = if self.holders.is_some() { CONFIRM_AFTER } else { ASK_AGAIN_AFTER };
        !self.is_being_checked && self.checked_at.elapsed() >= pause
    }
}

#[derive(Clone)]
pub struct SoldOutFlags {
    platform: Platform,
    stocks: Cache<Stock>,
    slots: Arc<RwLock<HashMap<SaleId, Slot>>>,
}

impl SoldOutFlags {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone(), stocks: platform.caches.of(), slots: Arc::default() }
    }

    /// The buyers, if the sale was sold out less than a second ago, and no unit is known to have come back.
    pub async fn holders(&self, sale: &Sale) -> Result<Option<Arc<Holders>>> {
        let Some(holders) = self.confirmed(sale).filter(|_| self.hears_at_once()) else { return Ok(None) };
        let stock = self.stocks.get(sale.id).await?;
        Ok(stock.is_some_and(|stock| stock.version <= holders.stock.version).then_some(holders))
    }

    /// Without Redis's broadcast, another instance could resell a unit well before this one hears, and the flag
    /// would tell that buyer "sold out".
    fn hears_at_once(&self) -> bool {
        self.platform.db.is_embedded() || self.platform.redis.has_channel()
    }

    fn confirmed(&self, sale: &Sale) -> Option<Arc<Holders>> {
        let (holders, is_due) = {
            let slots = self.slots.read();
            let slot = slots.get(&sale.id).filter(|slot| slot.checked_at.elapsed() < LAPSES_AFTER)?;
            (slot.holders.clone()?, slot.is_due())
        };
        if is_due {
            self.check(sale);
        }
        Some(holders)
    }

    /// Asks the database in the background whether the sale is sold out, unless it was asked just now.
    pub fn check(&self, sale: &Sale) {
        let mut slots = self.slots.write();
        if sale.stock > MAX_STOCK
            || !self.hears_at_once()
            || slots.get(&sale.id).is_some_and(|slot| !slot.is_due())
        {
            return;
        }
        let slot = slots.entry(sale.id).or_insert(Slot::new(Instant::now()));
        slot.is_being_checked = true;
        let (flags, sale_id, known, rests_until) =
            (self.clone(), sale.id, slot.holders.clone(), slot.rests_until);
        self.platform.tasks.spawn_until_stop(async move {
            // On a failure there is no flag, and the next order meets the same failure and reports it.
            let slot =
                flags.read(sale_id, known, rests_until).await.unwrap_or_else(|_| Slot::new(rests_until));
            let mut slots = flags.slots.write();
            slots.retain(|_, slot| slot.is_being_checked || slot.checked_at.elapsed() < FORGOTTEN_AFTER);
            slots.insert(sale_id, slot);
        });
    }

    /// Ends with a look at the stock that agrees with the list, so that the list is known to be whole.
    async fn read(
        &self,
        sale_id: SaleId,
        mut known: Option<Arc<Holders>>,
        mut rests_until: Instant,
    ) -> Result<Slot> {
        let db = &self.platform.db;
        loop {
            let slot = Slot::new(rests_until);
            let Some(stock) = Stock::load(db, &[sale_id]).await?.pop().filter(|stock| stock.remaining == 0)
            else {
                return Ok(slot);
            };
            if known.as_ref().is_some_and(|known| known.stock == stock) {
                return Ok(Slot { holders: known, ..slot });
            }
            if slot.checked_at < rests_until {
                return Ok(slot);
            }
            known = Some(Arc::new(Holders { stock, by_member: store::all_holders(db, sale_id).await? }));
            rests_until = Instant::now() + slot.checked_at.elapsed().min(LAPSES_AFTER) * REST_PER_READ;
        }
    }
}
