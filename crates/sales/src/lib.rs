//! Shops, their flash sales, and orders.

mod gate;
mod order;
mod sale;
mod shop;

use std::sync::Arc;

use jishi_platform::batcher::Batcher;
use jishi_platform::cache::Cache;
use jishi_platform::db::Migration;
use jishi_platform::jobs::Job;
use jishi_platform::stream::Consumer;
use jishi_platform::{Platform, migration};

use crate::gate::Gate;
pub use crate::order::{Order, OrderId, OrderQuery, OrderStatus};
use crate::order::{Settlement, SoldOutFlags};
pub use crate::sale::{NewSale, SaleId, SaleView};
use crate::sale::{Sale, Stock};
pub use crate::shop::{NewShop, Shop};

pub const MIGRATION: Migration = migration!("0003_sales");

pub struct Sales {
    platform: Platform,
    shops: Cache<Shop>,
    sales: Cache<Sale>,
    stocks: Cache<Stock>,
    sold_out: SoldOutFlags,
    gate: Gate,
    direct: Batcher<Settlement>,
    queued: Consumer,
}

impl Sales {
    /// Starts the tasks that settle orders and look after the gates.
    pub fn start(platform: &Platform) -> Self {
        let gate = Gate::new(platform);
        gate.keep_right();
        let settlement = Arc::new(Settlement::new(platform, gate.clone()));
        Self {
            platform: platform.clone(),
            shops: platform.caches.of(),
            sales: platform.caches.of(),
            stocks: platform.caches.of(),
            sold_out: SoldOutFlags::new(platform),
            gate,
            direct: Batcher::start(platform, settlement.clone()),
            queued: Consumer::start(platform, settlement),
        }
    }

    pub fn jobs() -> Vec<Job> {
        vec![gate::closing()]
    }
}
