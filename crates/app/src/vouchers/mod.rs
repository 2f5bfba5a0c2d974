//! Connects sales to points and to the operators' names.

mod operator_names;
mod points;

use std::sync::Arc;

use jiff::tz::TimeZone;
use jishi_platform::Platform;
use jishi_platform::maintenance::Maintenance;
use jishi_points::Points;
use jishi_sales::Sales;

use self::operator_names::Usernames;
use self::points::MemberPoints;
pub(crate) use self::points::points_held_by;

pub(crate) fn start_sales(
    platform: &Platform,
    maintenance: &Maintenance,
    points: &Arc<Points>,
    time_zone: TimeZone,
) -> Arc<Sales> {
    Arc::new(Sales::start(
        platform,
        maintenance,
        time_zone,
        Arc::new(MemberPoints(points.clone())),
        Box::new(Usernames(platform.db.clone())),
    ))
}
