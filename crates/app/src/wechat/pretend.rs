//! The demo's pretend payment. No setting turns it on: only `jishi serve --demo` does.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Actor, Caller, OrderId, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::db::Table;
use jishi_platform::tasks::PeriodicTask;
use jishi_sales::{Order, OrderStatus, Payment, PaymentStatus, Sales};

use super::errors;
use super::pay::prepay::{read_stored_order, require_payable};
use crate::App;

const PREFIX: &str = "pretend:";
/// The first text after all that start with the prefix.
const AFTER_PREFIX: &str = "pretend;";
const REFUNDS_PER_STEP: i64 = 100;

#[boxed]
impl App {
    /// Pays the member's order with no money. A repeat changes nothing.
    pub async fn pretend_to_pay(&self, caller: &Caller, id: OrderId) -> Result<Order> {
        let order = read_stored_order(&self.sales, caller, id).await?;
        if self.demo.is_none() {
            return Err(errors::demo_only());
        }
        if order.status != OrderStatus::Paid {
            require_payable(&order, self.platform.clock.now())?;
            self.sales.record_payment(id, format!("{PREFIX}{id}"), order.price_cents).await?;
        }
        self.sales.read_order(caller, id).await
    }

    /// From now on a pretend payment that is owed back is returned by itself.
    pub(crate) fn start_pretend_refunds(&self) {
        let refunds = PretendRefunds { platform: self.platform.clone(), sales: self.sales.clone() };
        self.platform.tasks.spawn_periodic(refunds);
    }
}

struct PretendRefunds {
    platform: Platform,
    sales: Arc<Sales>,
}

impl PeriodicTask for PretendRefunds {
    const NAME: &'static str = "returning pretend payments";
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        let owed = Payment::select()
            .and_eq(Payment::STATUS, PaymentStatus::OwedBack)
            .and_compare(Payment::REFERENCE, ">", PREFIX)
            .and_compare(Payment::REFERENCE, "<", AFTER_PREFIX)
            .push(" LIMIT ?")
            .bind(REFUNDS_PER_STEP);
        for payment in self.platform.db.all::<Payment>(owed).await? {
            self.sales
                .record_return(&Actor::system(), payment.id, errors::refunded_in_demo().to_string())
                .await?;
        }
        Ok(())
    }
}
