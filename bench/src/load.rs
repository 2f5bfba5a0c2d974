//! The load generator.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use crate::calls::{Call, Lists, RequestIndex};
use crate::connection::Connection;

/// A prime above any number of callers: each has one turn in a lap, and neighbours do not follow one another.
const STRIDE: u64 = 2_654_435_761;
const LAST_REPLY_WITHIN: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Plan {
    port: u16,
    /// Names in calls.toml, each with an optional weight, as in `profile=90`
    #[arg(required = true)]
    calls: Vec<String>,
    /// NAME=FILE, with a line for each caller
    #[arg(long)]
    list: Vec<String>,
    #[arg(long, default_value_t = 256)]
    connections: usize,
    #[arg(long, overrides_with = "seconds")]
    seconds: f64,
    /// Stop after so many requests
    #[arg(long, default_value_t = u64::MAX)]
    most: u64,
    #[arg(long, overrides_with = "callers")]
    callers: u64,
    #[arg(long, default_value_t = 0)]
    first_lap: u64,
    /// Choose caller k about 1/k times as often as the first, and not in turn
    #[arg(long)]
    skewed: bool,
    /// Send so many a second, and time each from when it was due, so that a stall counts for all it delays
    #[arg(long)]
    rate: Option<f64>,
    /// Count a 429 or 503 as shed, and not as a failure
    #[arg(long)]
    may_shed: bool,
}

struct Run {
    plan: Plan,
    calls: Vec<(Call, u32)>,
    began: Instant,
    sent: AtomicU64,
    shed: AtomicU64,
}

impl Plan {
    pub async fn run(self) -> Result<()> {
        let calls = self.read_calls()?;
        let mut connections = Vec::new();
        for _ in 0..self.connections {
            connections.push(Connection::open(self.port).await?);
        }
        let limit = Duration::from_secs_f64(self.seconds) + LAST_REPLY_WITHIN;
        let run = Arc::new(Run { plan: self, calls, began: Instant::now(), sent: 0.into(), shed: 0.into() });
        let asking = JoinSet::from_iter(connections.into_iter().map(|open| run.clone().keep_asking(open)));
        let outcomes = timeout(limit, asking.join_all()).await.context("a request got no reply")?;
        let seconds = run.began.elapsed().as_secs_f64();

        let mut waits = outcomes.into_iter().collect::<Result<Vec<_>>>()?.concat();
        ensure!(!waits.is_empty(), "no request was served");
        waits.sort_unstable();
        let ms = |percent: usize| waits[waits.len() * percent / 100].as_secs_f64() * 1e3;
        let answers = waits.len();
        let shed = run.shed.load(Ordering::Relaxed);
        let rate = answers as f64 / seconds;
        println!("{}", json!({"answers": answers, "shed": shed, "rate": rate, "p50": ms(50), "p99": ms(99)}));
        Ok(())
    }

    fn read_calls(&self) -> Result<Vec<(Call, u32)>> {
        let mut lists = Lists::new();
        for list in &self.list {
            let (name, path) = list.split_once('=').context("write --list NAME=FILE")?;
            let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
            lists.insert(name.to_owned(), in_order_of_turns(&text, self.callers));
        }
        let read = |call: &String| {
            let (name, weight) = call.split_once('=').unwrap_or((call, "1"));
            Ok((Call::named(name, &lists)?, weight.parse()?))
        };
        self.calls.iter().map(read).collect()
    }

    fn turn(&self, index: u64, random: &mut SmallRng) -> RequestIndex {
        let caller = match self.skewed {
            true => ((self.callers + 1) as f64).powf(random.random()) as u64 - 1,
            false => index,
        };
        let number = self.first_lap * self.callers + index;
        RequestIndex { number, caller: (caller % self.callers) as usize, lap: number / self.callers }
    }
}

/// A line for each caller. If they were looked up out of order, the load generator would wait for memory on each of
/// Jishi's requests and on none of the floor's.
fn in_order_of_turns(list: &str, callers: u64) -> Arc<[String]> {
    let lines = Vec::from_iter(list.lines());
    let positions = (0..callers).map(|turn| (turn * STRIDE % callers) as usize);
    positions.filter_map(|position| Some(lines[position.checked_rem(lines.len())?].to_owned())).collect()
}

impl Run {
    /// Every request that is sent is also awaited, so that the database can be checked against the exact count.
    async fn keep_asking(self: Arc<Self>, mut connection: Connection) -> Result<Vec<Duration>> {
        let plan = &self.plan;
        let mut request = Vec::new();
        let mut waits = Vec::new();
        loop {
            let index = self.sent.fetch_add(1, Ordering::Relaxed);
            let scheduled = plan.rate.map(|rate| self.began + Duration::from_secs_f64(index as f64 / rate));
            let due = scheduled.unwrap_or_else(Instant::now);
            if index >= plan.most || (due - self.began).as_secs_f64() >= plan.seconds {
                return Ok(waits);
            }
            if let Some(scheduled) = scheduled {
                sleep_until(scheduled).await;
            }
            let mut random = SmallRng::seed_from_u64(plan.first_lap * plan.callers + index);
            let (call, _) = self.calls.choose_weighted(&mut random, |(_, weight)| *weight)?;
            let turn = plan.turn(index, &mut random);
            request.clear();
            call.write(turn, &mut request);
            let reply = connection.ask(&request).await?;
            if plan.may_shed && matches!(reply.status, 429 | 503) {
                self.shed.fetch_add(1, Ordering::Relaxed);
            } else {
                call.check(turn, &reply)?;
                waits.push(due.elapsed());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lap_uses_each_line_equally_often_and_out_of_order() {
        assert_eq!(in_order_of_turns("a\nb\nc\nd\ne\nf\ng\n", 7).concat(), "afdbgec");
        assert_eq!(in_order_of_turns("a\nb\n", 4).concat(), "abab");
    }
}
