//! The sold-out flags, with which an instance answers `sold_out` from memory.
//!
//! A flag is set only from the database. It carries the list of buyers, so that a winner is never told
//! "sold out". It is cleared when a unit comes back, and expires after a second unless it is refreshed.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use jishi_kernel::{MemberId, OrderId, Result, SaleId};
use jishi_platform::Platform;
use jishi_platform::cache::{Cache, Cacheable};
use jishi_platform::read_mostly::ReadMostly;

use super::store;
use crate::sale::model::{Sale, Stock};

const FLAG_TTL: Duration = Duration::from_secs(1);
/// Early enough that a flag in use never expires.
const REFRESH_INTERVAL: Duration = Duration::from_millis(400);
/// While the gate is empty but its stream still drains, the database is asked this often.
const POLL_INTERVAL: Duration = Duration::from_millis(50);
const IDLE_ENTRY_TTL: Duration = Duration::from_secs(60);
/// After the buyers are read, they are not read again for this many times as long as that took. This bounds the
/// load from a sale whose units keep coming back.
const RELOAD_BACKOFF_FACTOR: u32 = 20;
/// A list of buyers takes 16 bytes for each buyer. Larger sales do without a flag.
const MAX_STOCK: i64 = 2_000_000;

/// All the buyers of a sold-out sale.
pub struct Buyers {
    stock: Stock,
    by_member: Vec<(MemberId, OrderId)>,
}

impl Buyers {
    pub fn orders_of(&self, member_id: MemberId) -> Vec<OrderId> {
        let first = self.by_member.partition_point(|(buyer, _)| *buyer < member_id);
        let own = self.by_member[first..].iter().take_while(|(buyer, _)| *buyer == member_id);
        own.map(|(_, order_id)| *order_id).collect()
    }
}

struct Entry {
    /// `None` if the sale was not sold out.
    buyers: Option<Arc<Buyers>>,
    checked_at: Instant,
    is_refreshing: bool,
    /// The buyers are not read again before this.
    next_reload_at: Instant,
}

impl Entry {
    fn new(next_reload_at: Instant) -> Self {
        Self { buyers: None, checked_at: Instant::now(), is_refreshing: false, next_reload_at }
    }

    fn is_due(&self, now: Instant) -> bool {
        let interval = if self.buyers.is_some() { REFRESH_INTERVAL } else { POLL_INTERVAL };
        !self.is_refreshing && now >= self.checked_at + interval
    }
}

#[derive(Clone)]
pub struct SoldOutFlags {
    platform: Platform,
    stocks: Cache<Stock>,
    entries: Arc<ReadMostly<HashMap<SaleId, Entry>>>,
}

impl SoldOutFlags {
    pub fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone(), stocks: platform.caches.of(), entries: Arc::default() }
    }

    /// Returns the buyers, if the sale was sold out less than a second ago, and no unit is known to have come back.
    pub async fn buyers(&self, sale: &Sale) -> Result<Option<Arc<Buyers>>> {
        let Some(buyers) = self.unexpired_buyers(sale).filter(|_| self.gets_invalidations_at_once()) else {
            return Ok(None);
        };
        let stock = self.stocks.get(sale.id).await?;
        Ok(stock.is_some_and(|stock| stock.version <= buyers.stock.version).then_some(buyers))
    }

    /// Without Redis's broadcast, another instance could resell a unit long before this one gets the invalidation.
    /// The flag would then tell that buyer "sold out".
    fn gets_invalidations_at_once(&self) -> bool {
        self.platform.db.is_embedded() || self.platform.redis.has_channel()
    }

    fn unexpired_buyers(&self, sale: &Sale) -> Option<Arc<Buyers>> {
        let (buyers, is_due) = {
            let entries = self.entries.read();
            let entry = entries.get(&sale.id)?;
            let now = Instant::now();
            (entry.buyers.clone().filter(|_| now < entry.checked_at + FLAG_TTL)?, entry.is_due(now))
        };
        if is_due {
            self.refresh(sale);
        }
        Some(buyers)
    }

    /// Asks the database in the background whether the sale is sold out, unless it was asked just now.
    pub fn refresh(&self, sale: &Sale) {
        let mut entries = self.entries.write();
        if sale.stock > MAX_STOCK
            || !self.gets_invalidations_at_once()
            || entries.get(&sale.id).is_some_and(|entry| !entry.is_due(Instant::now()))
        {
            return;
        }
        let entry = entries.entry(sale.id).or_insert(Entry::new(Instant::now()));
        entry.is_refreshing = true;
        let flags = self.clone();
        let sale_id = sale.id;
        let known = entry.buyers.clone();
        let next_reload_at = entry.next_reload_at;
        self.platform.tasks.spawn_until_stop(async move {
            // On a failure there is no flag, and the next order meets the same failure and reports it.
            let entry = flags
                .load(sale_id, known, next_reload_at)
                .await
                .unwrap_or_else(|_| Entry::new(next_reload_at));
            let mut entries = flags.entries.write();
            entries.retain(|_, entry| entry.is_refreshing || entry.checked_at.elapsed() < IDLE_ENTRY_TTL);
            entries.insert(sale_id, entry);
        });
    }

    /// Reads the stock again after the buyers. The list is complete only if the stock has not changed meanwhile.
    async fn load(
        &self,
        sale_id: SaleId,
        mut known: Option<Arc<Buyers>>,
        mut next_reload_at: Instant,
    ) -> Result<Entry> {
        let db = &self.platform.db;
        loop {
            let entry = Entry::new(next_reload_at);
            let Some(stock) = Stock::load(db, &[sale_id]).await?.pop().filter(|stock| stock.remaining == 0)
            else {
                return Ok(entry);
            };
            if known.as_ref().is_some_and(|known| known.stock == stock) {
                return Ok(Entry { buyers: known, ..entry });
            }
            if entry.checked_at < next_reload_at {
                return Ok(entry);
            }
            known = Some(Arc::new(Buyers { stock, by_member: store::all_live_orders(db, sale_id).await? }));
            next_reload_at =
                Instant::now() + entry.checked_at.elapsed().min(FLAG_TTL) * RELOAD_BACKOFF_FACTOR;
        }
    }
}
