//! Counts the days that are over again from the domains' tables, and compares.

use std::collections::BTreeSet;
use std::time::Duration;

use jiff::tz::TimeZone;
use jishi_kernel::{Actor, Error, Message, Result, Timestamp, boxed};
use jishi_platform::db::Sql;
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};
use jishi_platform::{Platform, outbox};

use crate::count::events::EventCounter;
use crate::count::source::Source;
use crate::count::walk::{Position, Step};
use crate::counts::Counts;
use crate::daily_table::{self, DailyTable, Key, Rows};
use crate::day_number::{day_number, day_of};
use crate::lock::{CURSOR, locked_write};
use crate::tally::Tally;
use crate::{backfill, errors, start};

const CONTENT: Check = Check { name: "statistics.content", title: errors::content_check };
const ORDERS: Check = Check { name: "statistics.orders", title: errors::orders_check };
const POINTS: Check = Check { name: "statistics.points", title: errors::points_check };
const ROWS_PER_READ: i64 = 1024;
/// Bounds the memory. Beyond it, only the newest days of each shop and sale are checked.
const MAX_SALE_ROWS: usize = 500_000;
/// The last transaction of a day has committed so long after midnight.
const SETTLING_TIME: Duration = Duration::from_secs(300);

#[boxed]
pub async fn reconcile(platform: &Platform, zone: &TimeZone, run: &mut Reconciliation) -> Result<()> {
    let db = &platform.db;
    if start::load(db).await?.is_none() {
        return Ok(());
    }
    let open_day = (platform.clock.now() - SETTLING_TIME).date_in(zone);
    let midnight = Timestamp::from(zone.to_timestamp(open_day.into()).map_err(Error::internal)?);
    if !is_counted_until(platform, midnight + SETTLING_TIME).await? {
        run.skip(errors::still_counting());
        return Ok(());
    }
    let (actual, first_detailed_day) = recount(platform, midnight, zone).await?;
    if first_detailed_day > 0 {
        run.skip(errors::older_shop_days(day_of(first_detailed_day)?.to_string()));
    }

    let stored_days =
        Sql::new("SELECT day_number FROM statistics_day WHERE day_number < ?").bind(day_number(open_day));
    let mut days = BTreeSet::<i64>::from_iter(db.all::<i64>(stored_days).await?);
    days.extend(actual.content.keys().map(|key| key[0]));
    days.extend(actual.points.keys().map(|key| key[0]));
    days.extend(actual.site_orders.keys().map(|key| key[0]));
    run.count(errors::counted_days(), days.len());
    for day in days {
        let mut check = DayCheck { platform, run, day };
        check.compare(daily_table::CONTENT, &actual.content, CONTENT, errors::content_differs()).await?;
        check.compare(daily_table::POINTS, &actual.points, POINTS, errors::points_differ()).await?;
        check
            .compare(daily_table::SITE_ORDERS, &actual.site_orders, ORDERS, errors::site_orders_differ())
            .await?;
        if day >= first_detailed_day {
            check
                .compare(daily_table::SHOP_ORDERS, &actual.shop_orders, ORDERS, errors::shop_orders_differ())
                .await?;
            check
                .compare(daily_table::SALE_ORDERS, &actual.sale_orders, ORDERS, errors::funnel_differs())
                .await?;
        }
    }
    Ok(())
}

/// A repair before that would be followed by a second count of the same rows.
async fn is_counted_until(platform: &Platform, time: Timestamp) -> Result<bool> {
    let db = &platform.db;
    let set_aside =
        Sql::new("SELECT id FROM platform_failed_event WHERE subscriber = ? LIMIT 1").bind(CURSOR.0);
    Ok(backfill::is_finished(db).await?
        && !outbox::is_behind::<EventCounter>(db, time).await?
        && db.one::<i64>(set_aside).await?.is_none())
}

/// Also returns the number of the first day whose rows of shops and sales were kept, or 0 if all were.
async fn recount(platform: &Platform, before: Timestamp, zone: &TimeZone) -> Result<(Tally, i64)> {
    let mut tally = Tally::default();
    let mut first_detailed_day = 0;
    for source in Source::ALL {
        let mut next = Some(Position::default());
        while let Some(after) = next {
            let mut snapshot = platform.db.snapshot().await?;
            next = source
                .count(&mut snapshot, Step { after, rows: ROWS_PER_READ, before, zone }, &mut tally)
                .await?;
            if tally.sale_orders.len() > MAX_SALE_ROWS
                && let Some(&[day, ..]) = tally.sale_orders.keys().nth(MAX_SALE_ROWS / 10)
            {
                first_detailed_day =
                    first_detailed_day.max(day_number(day_of(day)?.tomorrow().map_err(Error::internal)?));
                tally.sale_orders = tally.sale_orders.split_off(&[first_detailed_day, 0, 0]);
                tally.shop_orders = tally.shop_orders.split_off(&[first_detailed_day, 0, 0]);
            }
        }
    }
    Ok((tally, first_detailed_day))
}

struct DayCheck<'a> {
    platform: &'a Platform,
    run: &'a mut Reconciliation,
    day: i64,
}

impl DayCheck<'_> {
    async fn compare<C: Counts>(
        &mut self,
        table: DailyTable<C>,
        actual: &Rows<C>,
        check: Check,
        detail: Message,
    ) -> Result<()> {
        let platform = self.platform;
        let stored = table.rows_of_day(&platform.db, self.day).await?;
        let actual_keys = actual.range([self.day, 0, 0]..[self.day + 1, 0, 0]).map(|(key, _)| *key);
        let keys = BTreeSet::from_iter(stored.keys().copied().chain(actual_keys));
        let counts = |rows: &Rows<C>, key: &Key| rows.get(key).copied().unwrap_or_default();
        let wrong_keys = keys.into_iter().filter(|key| counts(&stored, key) != counts(actual, key));
        let corrections = Rows::from_iter(wrong_keys.map(|key| (key, counts(actual, &key))));
        if corrections.is_empty() {
            return Ok(());
        }
        let discrepancy = Discrepancy { check, subject: format!("statistics/{}", day_of(self.day)?), detail };
        let is_repaired =
            self.run.try_repair(|actor| repair(platform, table, &corrections, &discrepancy, actor)).await?;
        self.run.report(&discrepancy, is_repaired);
        Ok(())
    }
}

async fn repair<C: Counts>(
    platform: &Platform,
    table: DailyTable<C>,
    corrections: &Rows<C>,
    discrepancy: &Discrepancy,
    actor: &Actor,
) -> Result<bool> {
    let mut write = locked_write(platform).await?;
    for (key, counts) in corrections {
        table.set(&mut write, key, counts).await?;
    }
    write.audit(discrepancy.audit(actor));
    write.commit().await.map(|()| true)
}
