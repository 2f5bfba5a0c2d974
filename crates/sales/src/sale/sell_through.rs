//! How a sale has sold over time.

use std::time::{Duration, Instant};

use jishi_kernel::{Caller, Id, Result, SaleId, Timestamp};
use jishi_platform::cache::Memoized;
use jishi_platform::db::Sql;

use crate::Sales;
use crate::order::store::BY_SALE;

const STEPS: i64 = 60;
const CHEAP: Duration = Duration::from_millis(100);
const REST_PER_READ: u32 = 20;
const MAX_REST: Duration = Duration::from_secs(120);

pub struct Curve {
    points: Vec<(Timestamp, i64)>,
    took: Duration,
}

impl Memoized for Curve {
    const NAME: &'static str = "sales:curve";

    fn bytes(&self) -> usize {
        size_of_val(&*self.points)
    }

    /// However many watch a large sale, counting its orders takes a small share of the database's time.
    fn lifetime(&self) -> Duration {
        (self.took.saturating_sub(CHEAP) * REST_PER_READ).min(MAX_REST)
    }
}

impl Sales {
    /// How many of the orders that now hold a unit had been placed by each of about sixty moments.
    pub async fn sell_through(&self, caller: &Caller, id: SaleId) -> Result<Vec<(Timestamp, i64)>> {
        self.require_reader_of_orders(caller, id).await?;
        let load = || async {
            let began = Instant::now();
            Ok(Curve { points: self.count_steps(id).await?, took: began.elapsed() })
        };
        Ok(self.curves.get(id.get(), load).await?.points.clone())
    }

    async fn count_steps(&self, id: SaleId) -> Result<Vec<(Timestamp, i64)>> {
        let db = &self.platform.db;
        let end = |order| {
            let sql =
                Sql::new("SELECT id FROM sales_order").push(BY_SALE).push(" WHERE sale_id = ? ORDER BY id ");
            db.one::<i64>(sql.push(order).push(" LIMIT 1").bind(id.get()))
        };
        let (Some(first), Some(last)) = (end("ASC").await?, end("DESC").await?) else {
            return Ok(Vec::new());
        };
        // Ids rise with time, and the index of live orders holds them. So no row is read but the last of each step.
        let steps = Sql::new(
            "SELECT MAX(id), COUNT(*) FROM sales_order WHERE sale_id = ? AND live_member_id > 0 GROUP BY id - id % ? ORDER BY 1",
        );
        let steps: Vec<(i64, i64)> = db.all(steps.bind(id.get()).bind((last - first) / STEPS + 1)).await?;
        let times = Sql::new("SELECT created_at FROM sales_order WHERE id IN")
            .push_list(steps.iter().map(|(id, _)| *id));
        let mut times: Vec<Timestamp> = db.all(times).await?;
        times.sort();
        let sold = steps.iter().scan(0, |sold, (_, count)| {
            *sold += count;
            Some(*sold)
        });
        Ok(times.into_iter().zip(sold).collect())
    }
}
