//! A clock that is wrong for a while parks no work and deletes no data.

use std::time::Duration;

use jiff::SignedDuration;
use jishi_kernel::{Clock, Error, snowflake};
use jishi_platform::db::Sql;
use jishi_platform::limits::RateLimit;
use serde_json::json;

use crate::harness::{Neighbour, World, eventually};

const EIGHT_HOURS: SignedDuration = SignedDuration::from_hours(8);
const A_YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);
const HOUR: Duration = Duration::from_secs(3600);

/// Waits until the jobs that delete events and finish erasures have run at about the clock's present time.
async fn jobs_have_run(world: &World) {
    let have_run = Sql::new(
        "SELECT COUNT(*) FROM platform_job WHERE name IN ('platform.prune_events', 'posts.finish_erasures') \
         AND lease_owner IS NULL AND finished_at > ? AND finished_at < ?",
    );
    let have_run = have_run.bind(world.clock.now() - HOUR).bind(world.clock.now() + HOUR);
    eventually(Some(2), async || world.db.one::<i64>(have_run.clone()).await.unwrap()).await;
}

async fn jobs_go_on_when_a_clock_that_was_ahead_is_set_right(world: &World) {
    let jishi = world.start().await;
    jobs_have_run(world).await;
    assert_eq!(jishi.metric("jishi_clock_faults_total").await, 0.0);
    world.clock.jump(EIGHT_HOURS);
    jobs_have_run(world).await;
    eventually(1.0, async || jishi.metric("jishi_clock_faults_total").await).await;
    world.clock.jump(-EIGHT_HOURS);
    jobs_have_run(world).await;
    assert!(jishi.metric("jishi_clock_faults_total").await >= 3.0);
}

async fn jobs_and_erasures_go_on_after_a_restart_with_the_right_clock(world: &mut World) {
    world.clock.jump(EIGHT_HOURS);
    let jishi = world.start().await;
    jobs_have_run(world).await;
    jishi.new_member(1).await;
    jishi.post("/v1/admin/members/1/erasure", json!({"reason": "本人申请"})).await.is(204);
    jishi.stop().await;
    assert_eq!(world.count("posts_erasure").await, 1);

    world.clock = Clock::default();
    let _jishi = world.start().await;
    jobs_have_run(world).await;
    world.pass(HOUR).await;
    assert_eq!(world.count("posts_erasure").await, 0);
}

async fn a_sink_goes_on_when_a_clock_that_was_ahead_is_set_right(world: &mut World) {
    let receiver = Neighbour::start().await;
    let jishi = world.set("JISHI_WEBHOOK_NETWORKS", "127.0.0.1").start().await;
    let sink = json!({"name": "search", "url": receiver.url, "event_types": ["jishi.profile.*"]});
    jishi.post("/v1/admin/sinks", sink).await.is(201);
    world.clock.jump(EIGHT_HOURS);
    jishi.new_member(1).await;
    eventually(1, async || receiver.requests().len()).await;
    eventually(0, async || world.count("sinks_sink WHERE lease_owner IS NOT NULL").await).await;
    world.clock.jump(-EIGHT_HOURS);
    jishi.new_member(2).await;
    eventually(2, async || receiver.requests().len()).await;
}

async fn a_limit_that_was_spent_under_a_clock_that_was_ahead_locks_no_one_out(world: &World) {
    let limit = RateLimit { name: "test", what: "tests", max_uses: 1, window: Duration::from_secs(60) };
    let platform = world.platform().await;
    let take = async || platform.limits.acquire(&[limit.for_subject(1)]).await;
    world.clock.jump(EIGHT_HOURS);
    take().await.unwrap();
    world.clock.jump(-EIGHT_HOURS);
    take().await.unwrap();
    assert!(matches!(take().await, Err(Error::RateLimited { retry_after_seconds: ..=60, .. })));
}

async fn ids_hold_the_right_time_again_after_a_clock_that_was_ahead(world: &World) {
    world.clock.jump(EIGHT_HOURS);
    let platform = world.platform().await;
    let is_ahead = async || snowflake::made_at(platform.ids.next_raw().unwrap()) > world.clock.horizon();
    world.clock.jump(-EIGHT_HOURS);
    eventually(false, is_ahead).await;
}

async fn a_clock_that_is_a_year_ahead_for_a_while_deletes_nothing(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.edit_member(1, json!({"signature": "一"})).await.is(200);
    jishi.get("/v1/events").await.is(200);
    let behind = "platform_counter WHERE name LIKE 'subscriber:%' AND current_value < 2";
    eventually(0, async || world.count(behind).await).await;
    let stored =
        async |world: &World| [world.count("platform_outbox").await, world.count("platform_audit").await];
    let before = stored(world).await;
    jobs_have_run(world).await;

    world.clock.jump(A_YEAR);
    jobs_have_run(world).await;
    assert_eq!(stored(world).await, before);
    jishi.stop().await;

    // A new process, which has never seen the right time.
    world.clock = Clock::default();
    world.clock.shift(A_YEAR + EIGHT_HOURS);
    let _jishi = world.start().await;
    jobs_have_run(world).await;
    assert_eq!(stored(world).await, before);
    world.pass(HOUR).await;
    assert_eq!(world.count("platform_outbox").await, 0);
}

async fn an_event_that_is_dated_in_the_future_does_not_stop_the_pruning(world: &World) {
    let jishi = world.start().await;
    world.clock.jump(A_YEAR);
    jishi.new_member(1).await;
    jishi.get("/v1/events").await.is(200);
    world.clock.jump(-A_YEAR);
    jishi.new_member(2).await;
    jishi.get("/v1/events").await.is(200);
    let behind = "platform_counter WHERE name LIKE 'subscriber:%' AND current_value < 2";
    eventually(0, async || world.count(behind).await).await;
    world.advance(8 * 24 * HOUR);
    eventually(0, async || world.count("platform_outbox").await).await;
}

async fn points_go_on_after_their_mode_was_changed_under_a_clock_that_was_ahead(world: &mut World) {
    world.set("JISHI_POINTS_WRITE_BEHIND", "on").start().await.stop().await;
    world.clock.jump(EIGHT_HOURS);
    let jishi = world.set("JISHI_POINTS_WRITE_BEHIND", "off").start().await;
    world.clock.jump(-EIGHT_HOURS);
    jishi.new_member(1).await;
    jishi.post_points(1, "gift", 5).await.is(201);
}

stacks! {
    both: jobs_go_on_when_a_clock_that_was_ahead_is_set_right,
        jobs_and_erasures_go_on_after_a_restart_with_the_right_clock,
        a_sink_goes_on_when_a_clock_that_was_ahead_is_set_right,
        a_limit_that_was_spent_under_a_clock_that_was_ahead_locks_no_one_out,
        ids_hold_the_right_time_again_after_a_clock_that_was_ahead,
        a_clock_that_is_a_year_ahead_for_a_while_deletes_nothing,
        an_event_that_is_dated_in_the_future_does_not_stop_the_pruning;
    mysql: points_go_on_after_their_mode_was_changed_under_a_clock_that_was_ahead;
}
