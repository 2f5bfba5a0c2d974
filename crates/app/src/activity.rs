//! Daily totals of orders and points, added up from the events, so that a chart reads no ledger.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jishi_events::{OrderCreated, OrderPaid, PointsChanged, PointsKind};
use jishi_kernel::{Caller, Permission, Result, Timestamp};
use jishi_platform::db::{Columns, Table};
use jishi_platform::outbox::subscriber::{Delivery, Subscriber};
use jishi_platform::{Write, event_enum};

use crate::App;

event_enum! {
    pub(crate) enum Counted { OrderCreated, OrderPaid, PointsChanged }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Columns)]
pub struct Totals {
    pub orders_placed: i64,
    pub orders_paid: i64,
    pub paid_cents: i64,
    pub points_issued: i64,
    pub points_spent: i64,
}

impl Totals {
    fn add(&mut self, event: &Counted) {
        match event {
            Counted::OrderCreated(_) => self.orders_placed += 1,
            Counted::OrderPaid(order) => {
                self.orders_paid += 1;
                self.paid_cents = self.paid_cents.saturating_add(order.price_cents.0);
            }
            Counted::PointsChanged(entry) if entry.kind == PointsKind::Opening => {}
            Counted::PointsChanged(entry) if entry.amount > 0 => {
                self.points_issued = self.points_issued.saturating_add(entry.amount);
            }
            Counted::PointsChanged(entry) => {
                self.points_spent = self.points_spent.saturating_sub(entry.amount)
            }
        }
    }
}

#[derive(Table)]
#[table("app_activity")]
struct DayRow {
    /// The local day, as YYYYMMDD.
    #[column(key)]
    day_number: i64,
    #[column(flatten)]
    totals: Totals,
    created_at: Timestamp,
    updated_at: Timestamp,
}

fn day_number(day: Date) -> i64 {
    i64::from(day.year()) * 10_000 + i64::from(day.month()) * 100 + i64::from(day.day())
}

pub(crate) struct Activity(pub TimeZone);

impl Subscriber for Activity {
    type Event = Counted;
    const CURSOR: &'static str = "subscriber:activity";

    /// The rows need no lock of their own, since the cursor's lock keeps other instances out.
    async fn react(&self, write: &mut Write, deliveries: Vec<Delivery<Counted>>) -> Result<()> {
        let mut by_day = BTreeMap::<_, Vec<_>>::new();
        for delivery in deliveries {
            by_day.entry(day_number(delivery.at.date_in(&self.0))).or_default().push(delivery);
        }
        for (day_number, deliveries) in by_day {
            let stored: Option<DayRow> =
                write.one(DayRow::select().and_eq(DayRow::DAY_NUMBER, day_number)).await?;
            let is_stored = stored.is_some();
            let at = deliveries[deliveries.len() - 1].at;
            let mut row = stored.unwrap_or(DayRow {
                day_number,
                totals: Totals::default(),
                created_at: at,
                updated_at: at,
            });
            row.updated_at = at;
            for delivery in &deliveries {
                row.totals.add(&delivery.event);
            }
            if is_stored {
                write.update_row(&row).await?;
            } else {
                write.insert_row(&row).await?;
            }
        }
        Ok(())
    }
}

impl App {
    /// The totals of each of the last `count` days, ending with today.
    pub async fn activity(&self, caller: &Caller, count: usize) -> Result<Vec<(Date, Totals)>> {
        caller.require(Permission::ReadOrders)?;
        caller.require(Permission::ReadPoints)?;
        let today = self.platform.clock.now().date_in(self.time_zone());
        let mut days = Vec::from_iter(today.series(-1.day()).take(count));
        days.reverse();
        let select = DayRow::select().and_compare(DayRow::DAY_NUMBER, ">=", day_number(days[0]));
        let rows: Vec<DayRow> = self.platform.db.all(select.push(" ORDER BY day_number")).await?;
        let totals = |day| rows.iter().find(|row| row.day_number == day_number(day)).map(|row| row.totals);
        Ok(days.into_iter().map(|day| (day, totals(day).unwrap_or_default())).collect())
    }
}
