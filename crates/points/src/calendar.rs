//! The days of a month on which a member checked in.

use jiff::civil::Date;
use jishi_kernel::input::{Field, Problems, Request, Unknown};
use jishi_kernel::{MemberId, Result, boxed};
use jishi_platform::db::Reader;
use serde::Serialize;
use utoipa::ToSchema;

use crate::month::{Month, MonthText};
use crate::write::check_in_source;
use crate::{Points, store};

#[derive(Debug, Request)]
#[request(query)]
pub struct CalendarQuery {
    /// Such as `2027-01`. By default, the current local month
    month: Field<MonthText>,
    unknown: Unknown,
}

#[derive(Serialize, ToSchema)]
#[schema(as = CheckInCalendar)]
pub struct Calendar {
    /// The local days with a check-in, in order, such as `2027-01-03`.
    #[schema(value_type = Vec<String>)]
    pub days: Vec<Date>,
    /// The days in a row with a check-in, up to today or yesterday, whatever the month.
    pub streak_days: i64,
}

#[boxed]
impl Points {
    pub async fn calendar(&self, member_id: MemberId, query: CalendarQuery) -> Result<Calendar> {
        let mut problems = Problems::new(&query.unknown);
        let month = problems.optional("month", query.month);
        problems.finish()?;
        let month = month.unwrap_or_else(|| Month::of(self.platform.clock.now(), &self.zone));
        let sources = month.days().map(|day| (member_id, check_in_source(day))).collect();
        let entries = store::by_source(&mut Reader::Peeking(Some(&self.platform.db)), sources).await?;
        let mut days = Vec::from_iter(entries.values().filter_map(|entry| entry.day));
        days.sort();
        let streak_days = self.account(member_id).await?.totals.streak_on(self.today());
        Ok(Calendar { days, streak_days })
    }
}
