//! The numbers of the whole site, day by day.

use std::collections::HashMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jishi_kernel::{Caller, Result, boxed};
use jishi_platform::db::{Columns, Sql};
use serde::Serialize;
use utoipa::ToSchema;

use super::query::{PeriodQuery, Selection};
use crate::count::member_days::RETURN_DAYS;
use crate::counts::{ContentCounts, MemberCounts, OrderCounts, PointsCounts, ReviewCounts};
use crate::day_number::{day_number, day_of};
use crate::{Statistics, backfill, start};

#[derive(Serialize, ToSchema)]
pub struct DailyStatistics {
    /// False after an upgrade, until the days before it have been counted.
    pub is_complete: bool,
    /// Oldest first, and none after today.
    pub days: Vec<DayStatistics>,
}

/// A number that cannot be known, or not yet, is left out.
#[serde_with::skip_serializing_none]
#[derive(Clone, Copy, Serialize, ToSchema)]
pub struct DayStatistics {
    /// In the site's time zone.
    #[schema(value_type = String, format = Date)]
    pub day: Date,
    /// Those who made a request with their token.
    pub active_members: Option<i64>,
    /// Those who did so on any day of this day's calendar month.
    pub monthly_active_members: Option<i64>,
    /// Without the imported ones.
    pub new_members: Option<i64>,
    pub imported_members: Option<i64>,
    /// Those of this day's new members who were active on the next day.
    pub returned_after_1_day: Option<i64>,
    /// Those who were active on the 7th day after it.
    pub returned_after_7_days: Option<i64>,
    /// Those who were active on the 30th day after it.
    pub returned_after_30_days: Option<i64>,
    #[serde(flatten)]
    #[schema(inline)]
    pub content: ContentCounts,
    /// The held posts and comments that an operator or a service approved or rejected.
    pub reviews_decided: Option<i64>,
    /// How long those had waited, added up.
    pub review_wait_seconds: Option<i64>,
    pub longest_review_wait_seconds: Option<i64>,
    #[serde(flatten)]
    #[schema(inline)]
    pub orders: OrderCounts,
    #[serde(flatten)]
    #[schema(inline)]
    pub points: PointsCounts,
    /// The sum of all balances at the end of the day.
    pub points_outstanding: i64,
}

#[derive(Clone, Copy, Default, Columns)]
struct DayRow {
    day_number: i64,
    #[column(flatten)]
    members: MemberCounts,
    #[column(flatten)]
    content: ContentCounts,
    #[column(flatten)]
    reviews: ReviewCounts,
    #[column(flatten)]
    orders: OrderCounts,
    #[column(flatten)]
    points: PointsCounts,
}

#[boxed]
impl Statistics {
    /// In the site's time zone.
    pub fn today(&self) -> Date {
        self.platform.clock.now().date_in(&self.zone)
    }

    /// The first day on which anything happened.
    pub async fn first_day(&self) -> Result<Option<Date>> {
        // The first day of a month may have a row only for the month's active members.
        let select = Sql::new(
            "SELECT day_number FROM statistics_day WHERE day_number > 0 \
             AND (active_members > 0 OR new_members > 0 OR imported_members > 0 OR posts > 0 OR orders_placed > 0) \
             ORDER BY day_number LIMIT 1",
        );
        self.platform.db.one::<i64>(select).await?.map(day_of).transpose()
    }

    /// False after an upgrade, until the days before it have been counted.
    pub async fn is_complete(&self) -> Result<bool> {
        backfill::is_finished(&self.platform.db).await
    }

    pub async fn read_days(&self, caller: &Caller, query: PeriodQuery) -> Result<DailyStatistics> {
        let selection = query.check(caller, self.today())?;
        let is_complete = self.is_complete().await?;
        Ok(DailyStatistics { is_complete, days: self.days(selection).await? })
    }

    pub(super) async fn days(&self, selection: Selection) -> Result<Vec<DayStatistics>> {
        let db = &self.platform.db;
        let Selection { first_day, last_day, .. } = selection;
        let today = self.today();
        let start = start::require(db).await?;
        let started_on = start.at.date_in(&self.zone);
        let from_month_start = Selection { first_day: first_day.first_of_month(), ..selection };
        let select = from_month_start.and_days(DayRow::select_from("statistics_day"), "day_number");
        let rows: Vec<DayRow> = db.all(select).await?;
        let rows = HashMap::<i64, DayRow>::from_iter(rows.into_iter().map(|row| (row.day_number, row)));
        let row_of = |day: Date| rows.get(&day_number(day)).copied().unwrap_or_default();
        let mut points_outstanding = self.points_outstanding_before(first_day).await?;

        let mut days = Vec::new();
        for day in first_day.series(1.day()).take_while(|day| *day <= last_day.min(today)) {
            let DayRow { members, content, reviews, orders, points, .. } = row_of(day);
            let if_watched = |day: Date, count: i64| (started_on..=today).contains(&day).then_some(count);
            let if_audited = |count: i64| (day_number(day) >= start.new_members_known_from).then_some(count);
            let returned = |after: usize, count| {
                if_watched(day.saturating_add(RETURN_DAYS[after].days()), count).and_then(if_audited)
            };
            let monthly_active_members = row_of(day.first_of_month()).members.monthly_active_members;
            points_outstanding = points_outstanding.saturating_add(points.net());
            days.push(DayStatistics {
                day,
                active_members: if_watched(day, members.active_members),
                monthly_active_members: if_watched(day.last_of_month().min(today), monthly_active_members),
                new_members: if_audited(members.new_members),
                imported_members: if_audited(members.imported_members),
                returned_after_1_day: returned(0, members.returned_after_1_day),
                returned_after_7_days: returned(1, members.returned_after_7_days),
                returned_after_30_days: returned(2, members.returned_after_30_days),
                content,
                reviews_decided: if_watched(day, reviews.reviews_decided),
                review_wait_seconds: if_watched(day, reviews.review_wait_seconds),
                longest_review_wait_seconds: if_watched(day, reviews.longest_review_wait_seconds),
                orders,
                points,
                points_outstanding,
            });
        }
        Ok(days)
    }

    async fn points_outstanding_before(&self, day: Date) -> Result<i64> {
        let select = PointsCounts::select_from("statistics_day").and("day_number < ?").bind(day_number(day));
        let earlier: Vec<PointsCounts> = self.platform.db.all(select).await?;
        Ok(earlier.iter().map(PointsCounts::net).fold(0, i64::saturating_add))
    }
}
