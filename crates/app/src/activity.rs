//! Daily totals of orders and points, added up from the events, so that a chart reads no ledger.

use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jishi_kernel::{Caller, Permission, Result};
use jishi_platform::Write;
use jishi_platform::db::{FromRow, Row, Sql};
use jishi_platform::outbox::{Delivery, Subscriber};

use crate::App;

const ORDER_CREATED: &str = "jishi.order.created";
const ORDER_PAID: &str = "jishi.order.paid";
const POINTS_CHANGED: &str = "jishi.points.changed";

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub orders_placed: i64,
    pub orders_paid: i64,
    pub paid_cents: i64,
    pub points_issued: i64,
    pub points_spent: i64,
}

impl Totals {
    fn add(&mut self, event: &Delivery) {
        let raise = |total: &mut i64, by: i64| *total = total.saturating_add(by);
        let number = |name| event.data[name].as_i64().unwrap_or(0);
        match event.kind.as_str() {
            ORDER_CREATED => self.orders_placed += 1,
            ORDER_PAID => {
                self.orders_paid += 1;
                raise(&mut self.paid_cents, number("price_cents"));
            }
            _ if event.data["kind"] == "opening" => {}
            _ if number("amount") > 0 => raise(&mut self.points_issued, number("amount")),
            _ => raise(&mut self.points_spent, -number("amount")),
        }
    }
}

struct Day(i64, Totals);

impl FromRow for Day {
    fn from_row(row: &Row) -> Result<Self> {
        let totals = Totals {
            orders_placed: row.get("orders_placed")?,
            orders_paid: row.get("orders_paid")?,
            paid_cents: row.get("paid_cents")?,
            points_issued: row.get("points_issued")?,
            points_spent: row.get("points_spent")?,
        };
        Ok(Self(row.get("day_number")?, totals))
    }
}

fn number_of(day: Date) -> i64 {
    i64::from(day.year()) * 10_000 + i64::from(day.month()) * 100 + i64::from(day.day())
}

fn select_from(day_number: i64) -> Sql {
    Sql::new(
        "SELECT day_number, orders_placed, orders_paid, paid_cents, points_issued, points_spent \
         FROM app_activity WHERE day_number >= ? ORDER BY day_number",
    )
    .bind(day_number)
}

pub(crate) struct Activity(pub TimeZone);

impl Subscriber for Activity {
    const CURSOR: &'static str = "subscriber:activity";
    const KINDS: &'static [&'static str] = &[ORDER_CREATED, ORDER_PAID, POINTS_CHANGED];

    /// The cursor's lock keeps other instances from the same rows.
    async fn react(&self, write: &mut Write, events: Vec<Delivery>) -> Result<()> {
        let mut days = BTreeMap::<_, Vec<_>>::new();
        events
            .iter()
            .for_each(|event| days.entry(number_of(event.at.date_in(&self.0))).or_default().push(event));
        for (day, events) in days {
            let stored =
                write.one::<Day>(select_from(day).push(" LIMIT 1")).await?.filter(|found| found.0 == day);
            let mut totals = stored.as_ref().map_or(Totals::default(), |day| day.1);
            let at = events[events.len() - 1].at;
            events.into_iter().for_each(|event| totals.add(event));
            let sql = Sql::new(match stored {
                Some(_) => {
                    "UPDATE app_activity SET orders_placed = ?, orders_paid = ?, paid_cents = ?, points_issued = ?, \
                     points_spent = ?, updated_at = ? WHERE day_number = ?"
                }
                None => {
                    "INSERT INTO app_activity (orders_placed, orders_paid, paid_cents, points_issued, points_spent, \
                     updated_at, day_number, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
                }
            });
            let Totals { orders_placed, orders_paid, paid_cents, points_issued, points_spent } = totals;
            let figures =
                [orders_placed, orders_paid, paid_cents, points_issued, points_spent].map(Into::into);
            let creation = stored.is_none().then(|| at.into());
            write.execute(sql.bind_all(figures).bind(at).bind(day).bind_all(creation)).await?;
        }
        Ok(())
    }
}

impl App {
    /// Each of the last `count` days, and today last.
    pub async fn activity(&self, caller: &Caller, count: usize) -> Result<Vec<(Date, Totals)>> {
        caller.require(Permission::ReadOrders)?;
        caller.require(Permission::ReadPoints)?;
        let today = self.platform.clock.now().date_in(self.time_zone());
        let mut days = Vec::from_iter(today.series(-1.day()).take(count));
        days.reverse();
        let stored: Vec<Day> = self.platform.db.all(select_from(number_of(days[0]))).await?;
        let totals = |day| stored.iter().find(|found| found.0 == number_of(day)).map(|found| found.1);
        Ok(days.into_iter().map(|day| (day, totals(day).unwrap_or_default())).collect())
    }
}
