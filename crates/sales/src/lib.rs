//! Shops, their flash sales, orders, payments and statements.

pub mod errors;
mod gate;
mod images;
mod lifecycle;
mod limits;
mod order;
mod payment;
pub mod ports;
mod reconcile;
mod sale;
pub mod shop;
mod statement;

use std::sync::Arc;

use jiff::tz::TimeZone;
pub use jishi_events::{OrderStatus, OwedBecause, RefundCause};
use jishi_platform::batcher::Batcher;
use jishi_platform::cache::{Cache, Memo};
use jishi_platform::db::Migration;
use jishi_platform::fair::FairSemaphore;
use jishi_platform::jobs::Job;
use jishi_platform::maintenance::Maintenance;
use jishi_platform::stream::Consumer;
use jishi_platform::{Platform, migration};

use crate::gate::Gate;
use crate::gate::reserve::Reservations;
pub use crate::lifecycle::actions::{PaymentReceipt, PaymentReport, Redemption};
pub use crate::lifecycle::erasure::Erasure;
use crate::lifecycle::handler::TransitionHandler;
pub use crate::lifecycle::lookup::{VoucherLookup, VoucherState};
pub use crate::limits::former_buyers;
pub use crate::order::attempt::Rejection;
pub use crate::order::export;
pub use crate::order::facts::{find_orders, has_orders_since};
use crate::order::handler::OrderHandler;
pub use crate::order::max_price::{MaxPrice, MaxPriceQuery};
pub use crate::order::model::{Order, Staff};
pub use crate::order::read::{MemberOrderQuery, OrderQuery};
pub use crate::order::redeemed::has_redeemed_at;
use crate::order::sale_lookup::SaleLookup;
use crate::order::sold_out::SoldOutFlags;
pub use crate::payment::model::{Payment, PaymentOutcome, PaymentStatus};
pub use crate::payment::read::PaymentQuery;
use crate::ports::{OperatorNames, PointsAccounts};
pub use crate::reconcile::all::reconcile;
use crate::sale::model::Stock;
pub use crate::sale::model::{Sale, SaleStatus, SaleView};
use crate::sale::offer::Offer;
use crate::sale::open_lists::OpenLists;
pub use crate::sale::read::{SaleQuery, StaffSaleQuery};
pub use crate::sale::request::{NewSale, SalePatch};
use crate::sale::sell_through::{SellThroughCurve, SoldCount};
pub use crate::sale::store::PricedIn;
use crate::shop::first_page::FirstPage;
pub use crate::shop::geo::Degrees;
pub use crate::shop::import;
pub use crate::shop::model::{Category, FoundShop, Shop, ShopDetails, ShopStatus};
use crate::shop::nearby::LatitudeStrip;
pub use crate::shop::page::ShopPage;
pub use crate::shop::patch::{NewShop, ShopPatch};
pub use crate::shop::query::{ShopQuery, VisibleShopQuery};
use crate::shop::search::Hit;
pub use crate::shop::search_index as shop_search;
pub use crate::statement::export::StatementExport;
pub use crate::statement::line::LineKind;
pub use crate::statement::period::{Day, StatementLineQuery, StatementQuery};
pub use crate::statement::read::{Statement, StatementLine, StatementTotal};

pub const MIGRATION: Migration = migration!("0003_sales");
pub const BUYER_LIMITS: Migration = migration!("0017_buyer_limits");
pub const ORDER_KEYS: Migration = migration!("0020_order_keys");
pub const VOUCHERS: Migration = migration!("0030_vouchers");
pub const OWN_FIELDS: Migration = migration!("0038_own_fields");

pub struct Sales {
    platform: Platform,
    maintenance: Maintenance,
    time_zone: TimeZone,
    points: Arc<dyn PointsAccounts>,
    operator_names: Box<dyn OperatorNames>,
    shops: Cache<Shop>,
    strips: Memo<LatitudeStrip>,
    shop_pages: Memo<FirstPage<Hit>>,
    category_pages: Memo<FirstPage<Category>>,
    search_limiter: FairSemaphore,
    sales: Cache<Offer>,
    stocks: Cache<Stock>,
    open_lists: OpenLists,
    curves: Memo<SellThroughCurve>,
    sold_counts: Memo<SoldCount>,
    sold_out: SoldOutFlags,
    gate: Gate,
    reservations: Reservations,
    direct_orders: Batcher<OrderHandler>,
    queued_orders: Consumer,
    sale_lookups: Batcher<SaleLookup>,
    transitions: Batcher<TransitionHandler>,
    transition_handler: Arc<TransitionHandler>,
}

impl Sales {
    /// Starts the tasks that store orders and handle their deadlines, maintain the gates and warm the cache.
    pub fn start(
        platform: &Platform,
        maintenance: &Maintenance,
        time_zone: TimeZone,
        points: Arc<dyn PointsAccounts>,
        operator_names: Box<dyn OperatorNames>,
    ) -> Self {
        let gate = Gate::new(platform);
        gate.start_maintenance();
        let order_handler = Arc::new(OrderHandler::new(platform, gate.clone(), points.clone()));
        let transition_handler =
            Arc::new(TransitionHandler::new(platform, maintenance, gate.clone(), points.clone()));
        lifecycle::deadlines::start(platform, maintenance, transition_handler.clone());
        sale::cache_warming::start(platform);
        Self {
            sale_lookups: Batcher::start(platform, Arc::new(SaleLookup(platform.db.clone()))),
            transitions: Batcher::start(platform, transition_handler.clone()),
            transition_handler,
            platform: platform.clone(),
            maintenance: maintenance.clone(),
            time_zone,
            points,
            operator_names,
            shops: platform.caches.of(),
            strips: platform.caches.memo(),
            shop_pages: platform.caches.memo(),
            category_pages: platform.caches.memo(),
            search_limiter: shop::search::new_limiter(),
            sales: platform.caches.of(),
            stocks: platform.caches.of(),
            open_lists: OpenLists::new(platform),
            curves: platform.caches.memo(),
            sold_counts: platform.caches.memo(),
            sold_out: SoldOutFlags::new(platform),
            reservations: Reservations::start(&gate),
            gate,
            direct_orders: Batcher::start(platform, order_handler.clone()),
            queued_orders: Consumer::start(platform, order_handler),
        }
    }

    pub fn jobs(self: &Arc<Self>) -> Vec<Job> {
        vec![
            gate::maintenance::close_streams_job(),
            lifecycle::erasure::finish_erasures_job(self),
            former_buyers::cleanup_job(),
        ]
    }
}
