//! Readers of the outbox inside Jishi, when they fail or are gone.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use jishi_kernel::{Error, Result};
use jishi_platform::db::Sql;
use jishi_platform::outbox::subscriber::{Delivery, Subscriber};
use jishi_platform::outbox::{self, Event};
use jishi_platform::{Platform, Write, event_enum};
use serde::{Deserialize, Serialize};

use crate::harness::{World, eventually};

const EIGHT_DAYS: Duration = Duration::from_secs(8 * 24 * 3600);

#[derive(Serialize, Deserialize)]
struct Stepped {
    counter: String,
    step: i64,
    is_bad: bool,
}

impl Event for Stepped {
    const TYPE: &'static str = "test.step";

    fn subject(&self) -> String {
        self.counter.clone()
    }
}

event_enum! {
    enum Recorded { Stepped }
}

/// Notes each event's `step` under its subject, in the transaction. It fails on a bad one until it is fixed.
struct Recorder {
    is_fixed: Arc<AtomicBool>,
}

impl Subscriber for Recorder {
    type Event = Recorded;
    const CURSOR: &'static str = "subscriber:recorder";

    async fn react(&self, write: &mut Write, deliveries: Vec<Delivery<Recorded>>) -> Result<()> {
        for Delivery { event: Recorded::Stepped(event), subject, .. } in deliveries {
            let append =
                Sql::new("UPDATE platform_counter SET current_value = current_value * 10 + ? WHERE name = ?");
            write.execute(append.bind(event.step).bind(subject)).await?;
            if event.is_bad && !self.is_fixed.load(SeqCst) {
                return Err(Error::internal("a bug"));
            }
        }
        Ok(())
    }
}

async fn emit(platform: &Platform, steps: &[(&str, i64, bool)]) {
    let mut write = platform.write().await.unwrap();
    for &(counter, step, is_bad) in steps {
        write.emit(Stepped { counter: counter.into(), step, is_bad });
    }
    write.commit().await.unwrap();
}

async fn a_failing_event_holds_up_only_its_subject_and_has_its_effect_once_it_can(world: &World) {
    let platform = world.platform().await;
    for name in ["test:a", "test:b"] {
        let insert =
            "INSERT INTO platform_counter (name, current_value, created_at, updated_at) VALUES (?, 0, ?, ?)";
        let now = world.clock.now();
        world.db.execute(Sql::new(insert).bind(name).bind(now).bind(now)).await.unwrap();
    }
    let is_fixed = Arc::new(AtomicBool::new(false));
    outbox::subscribe(&platform, Recorder { is_fixed: is_fixed.clone() }).await.unwrap();
    platform.serve(Vec::new()).await.unwrap();
    let steps = async || {
        world
            .query::<i64>("SELECT current_value FROM platform_counter WHERE name LIKE 'test:%' ORDER BY name")
            .await
    };

    emit(&platform, &[("test:a", 1, false), ("test:b", 1, false), ("test:a", 2, true), ("test:b", 2, false)])
        .await;
    eventually([1, 12], steps).await;
    emit(&platform, &[("test:a", 3, false), ("test:b", 3, false)]).await;
    eventually([1, 123], steps).await;
    let alarm = r#"jishi_outbox_events_set_aside{reader="recorder"} 2"#;
    eventually(true, async || platform.metrics.render().unwrap().contains(alarm)).await;

    world.pass(EIGHT_DAYS).await;
    assert_eq!(world.count("platform_outbox").await, 0);
    assert_eq!(
        world.count("platform_job WHERE name = 'platform.retry_events' AND last_error LIKE '%a bug'").await,
        1
    );
    assert_eq!(steps().await, [1, 123]);

    is_fixed.store(true, SeqCst);
    world.pass(Duration::from_secs(15)).await;
    assert_eq!(steps().await, [123, 123]);
    assert_eq!(world.count("platform_failed_event").await, 0);
}

async fn a_subscriber_that_this_release_lacks_does_not_stop_the_pruning(world: &World) {
    let jishi = world.start().await;
    world
        .execute(
            "INSERT INTO platform_counter (name, current_value, created_at, updated_at) \
             SELECT 'subscriber:retired', 0, created_at, created_at FROM platform_counter WHERE name = 'last_event'",
        )
        .await;
    jishi.new_member(1).await;
    jishi.get("/v1/events").await.is(200);
    let behind = "platform_counter WHERE name LIKE 'subscriber:%' AND current_value = 0";
    eventually(1, async || world.count(behind).await).await;
    world.pass(EIGHT_DAYS).await;
    assert_eq!(world.count("platform_outbox").await, 0);
}

stacks! {
    both: a_failing_event_holds_up_only_its_subject_and_has_its_effect_once_it_can,
        a_subscriber_that_this_release_lacks_does_not_stop_the_pruning;
}
