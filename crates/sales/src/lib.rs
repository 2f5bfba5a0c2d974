//! Shops, their flash sales, orders and payments.

pub mod errors;
mod gate;
mod lifecycle;
mod limits;
mod order;
mod payment;
mod reconcile;
mod sale;
mod shop;

use std::sync::Arc;

pub use jishi_events::{OrderStatus, OwedBecause};
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::fair::FairSemaphore;
use jishi_platform::jobs::Job;
use jishi_platform::stream::Consumer;
use jishi_platform::{Platform, migration};

use crate::gate::Gate;
pub use crate::lifecycle::actions::{PaymentReceipt, PaymentReport, Redemption};
pub use crate::lifecycle::erasure::Erasure;
use crate::lifecycle::handler::TransitionHandler;
pub use crate::limits::former_buyers;
pub use crate::order::attempt::Rejection;
pub use crate::order::export;
use crate::order::handler::OrderHandler;
pub use crate::order::model::Order;
pub use crate::order::read::OrderQuery;
use crate::order::sold_out::SoldOutFlags;
pub use crate::payment::model::{Payment, PaymentOutcome, PaymentStatus};
pub use crate::payment::read::PaymentQuery;
pub use crate::reconcile::all::reconcile;
use crate::sale::model::Stock;
pub use crate::sale::model::{Sale, SaleStatus, SaleView};
pub use crate::sale::read::SaleQuery;
pub use crate::sale::request::{NewSale, SalePatch};
use crate::sale::sell_through::SellThroughCurve;
pub use crate::shop::geo::Degrees;
pub use crate::shop::import;
pub use crate::shop::model::{Category, FoundShop, Shop, ShopDetails, ShopStatus};
use crate::shop::nearby::LatitudeStrip;
pub use crate::shop::patch::{NewShop, ShopPatch};
pub use crate::shop::query::{ShopQuery, VisibleShopQuery};

pub const MIGRATION: Migration = migration!("0003_sales");
pub const BUYER_LIMITS: Migration = migration!("0017_buyer_limits");
pub const ORDER_KEYS: Migration = migration!("0020_order_keys");

pub struct Sales {
    platform: Platform,
    shops: Cache<Shop>,
    strips: Memo<LatitudeStrip>,
    search_limiter: FairSemaphore,
    sales: Cache<Sale>,
    stocks: Cache<Stock>,
    curves: Memo<SellThroughCurve>,
    sold_out: SoldOutFlags,
    gate: Gate,
    direct_orders: Batcher<OrderHandler>,
    queued_orders: Consumer,
    transitions: Batcher<TransitionHandler>,
}

impl Sales {
    /// Starts the tasks that store and expire orders, maintain the gates and warm the cache.
    pub fn start(platform: &Platform) -> Self {
        let gate = Gate::new(platform);
        gate.start_maintenance();
        let order_handler = Arc::new(OrderHandler::new(platform, gate.clone()));
        let transition_handler = Arc::new(TransitionHandler::new(platform, gate.clone()));
        lifecycle::expiry::start(platform, transition_handler.clone());
        sale::cache_warming::start(platform);
        Self {
            transitions: Batcher::start(platform, transition_handler),
            platform: platform.clone(),
            shops: platform.caches.of(),
            strips: platform.caches.memo(),
            search_limiter: shop::search::new_limiter(),
            sales: platform.caches.of(),
            stocks: platform.caches.of(),
            curves: platform.caches.memo(),
            sold_out: SoldOutFlags::new(platform),
            gate,
            direct_orders: Batcher::start(platform, order_handler.clone()),
            queued_orders: Consumer::start(platform, order_handler),
        }
    }

    pub fn jobs() -> Vec<Job> {
        vec![
            gate::maintenance::close_streams_job(),
            lifecycle::erasure::finish_erasures_job(),
            former_buyers::cleanup_job(),
        ]
    }
}
