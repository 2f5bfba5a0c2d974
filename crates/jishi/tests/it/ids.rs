//! Leases of Snowflake workers.

use std::collections::HashSet;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::SignedDuration;
use jishi_kernel::Clock;
use jishi_platform::Platform;

use crate::harness::World;

fn some_ids(platform: &Platform) -> Vec<i64> {
    (0..10_000).map(|_| platform.ids.next_raw().unwrap()).collect()
}

async fn instances_that_start_together_get_workers_of_their_own(world: &World) {
    let platforms = join_all((0..6).map(|_| world.platform())).await;
    assert_eq!(HashSet::<_>::from_iter(platforms.iter().map(|platform| platform.ids.worker())).len(), 6);
}

async fn no_id_repeats_when_the_clock_steps_back_across_a_restart(world: &World) {
    let mut seen = HashSet::new();
    for step_ms in [0, -5, -3_600_000, 3_600_000] {
        world.clock.shift(SignedDuration::from_millis(step_ms));
        let platform = world.platform().await;
        assert!(some_ids(&platform).into_iter().all(|id| seen.insert(id)));
        platform.close().await;
    }
}

async fn a_lapsed_worker_is_reused_without_overlap_even_if_its_holder_lives(world: &mut World) {
    let paused = world.platform().await;
    world.clock = Clock::default();
    world.advance(Duration::from_secs(120));
    let heir = world.platform().await;
    paused.clock.shift(SignedDuration::from_secs(120));
    let ids: HashSet<_> = some_ids(&paused).into_iter().chain(some_ids(&heir)).collect();
    assert_eq!(heir.ids.worker(), 0);
    assert_eq!(ids.len(), 20_000);
}

stacks! {
    both: instances_that_start_together_get_workers_of_their_own,
        no_id_repeats_when_the_clock_steps_back_across_a_restart,
        a_lapsed_worker_is_reused_without_overlap_even_if_its_holder_lives;
}
