//! Shops, their flash sales, orders and payments.

mod books;
mod gate;
mod lifecycle;
mod limits;
mod order;
mod payment;
mod sale;
mod shop;

use std::sync::Arc;

use jishi_kernel::Result;
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::fair::Turns;
use jishi_platform::jobs::Job;
use jishi_platform::reconcile::Reconciliation;
use jishi_platform::stream::Consumer;
use jishi_platform::{Platform, migration};

use crate::gate::Gate;
use crate::lifecycle::Transitions;
pub use crate::lifecycle::{Erasure, PaymentReceipt, PaymentReport, Redemption};
pub use crate::limits::former_buyers;
pub use crate::order::{Order, OrderQuery, OrderStatus, Rejection, export};
use crate::order::{Settlement, SoldOutFlags};
pub use crate::payment::{OwedBecause, Payment, PaymentOutcome, PaymentQuery, PaymentStatus};
use crate::sale::Stock;
pub use crate::sale::{NewSale, Sale, SalePatch, SaleQuery, SaleStatus, SaleView};
pub use crate::shop::{
    Category, Degrees, FoundShop, Shop, ShopDetails, ShopPatch, ShopQuery, ShopStatus, import,
};

pub const MIGRATION: Migration = migration!("0003_sales");
pub const BUYER_LIMITS: Migration = migration!("0017_buyer_limits");
pub const ORDER_KEYS: Migration = migration!("0020_order_keys");

pub struct Sales {
    platform: Platform,
    shops: Cache<Shop>,
    strips: Memo<shop::Strip>,
    search_turns: Turns,
    sales: Cache<Sale>,
    stocks: Cache<Stock>,
    curves: Memo<sale::Curve>,
    sold_out: SoldOutFlags,
    gate: Gate,
    direct: Batcher<Settlement>,
    queued: Consumer,
    steps: Batcher<Transitions>,
}

impl Sales {
    /// Starts the tasks that settle and expire orders, and look after the gates and the cache.
    pub fn start(platform: &Platform) -> Self {
        let gate = Gate::new(platform);
        gate.keep_right();
        let settlement = Arc::new(Settlement::new(platform, gate.clone()));
        let transitions = Arc::new(Transitions::new(platform, gate.clone()));
        lifecycle::keep_expiring(platform, transitions.clone());
        sale::keep_warm(platform);
        Self {
            steps: Batcher::start(platform, transitions),
            platform: platform.clone(),
            shops: platform.caches.of(),
            strips: platform.caches.memo(),
            search_turns: shop::search_turns(),
            sales: platform.caches.of(),
            stocks: platform.caches.of(),
            curves: platform.caches.memo(),
            sold_out: SoldOutFlags::new(platform),
            gate,
            direct: Batcher::start(platform, settlement.clone()),
            queued: Consumer::start(platform, settlement),
        }
    }

    pub fn jobs() -> Vec<Job> {
        vec![gate::closing(), lifecycle::finishing_erasures(), former_buyers::forgetting()]
    }
}

/// The gates come last: they are checked against the orders, and need Redis.
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    shop::terms::reconcile(platform, run).await?;
    books::reconcile(platform, run).await?;
    Gate::new(platform).reconcile(run).await
}
