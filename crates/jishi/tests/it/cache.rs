//! The three levels and their guards, seen through profiles.

use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use jishi_kernel::{Id, MemberId};
use jishi_platform::Platform;
use jishi_platform::cache::{Cacheable, Invalidation, Memoized};
use jishi_platform::db::Database;
use jishi_platform::outbox::Event;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::sync::Semaphore;

use crate::harness::{Client, World, eventually};

const KEY: &str = "jishi:profiles:profile:{1}";

async fn queries(jishi: &Client) -> f64 {
    jishi.metric(r#"jishi_cache_queries_total{cache="profiles:profile"}"#).await
}

async fn rename(jishi: &Client, nickname: &str) {
    jishi
        .patch("/v1/admin/members/1", json!({"reason": "test", "changes": {"nickname": nickname}}))
        .await
        .is(200);
}

/// A change that no cache is told of.
async fn rename_in_secret(world: &World) {
    world.execute("UPDATE profiles_profile SET nickname = '暗', version = version + 1 WHERE id = 1").await;
}

async fn is_in_redis(world: &mut World) {
    let entry = async || {
        world
            .redis()
            .call::<Option<String>>(&format!("GET {KEY}"))
            .await
            .is_some_and(|entry| entry.contains("阿木"))
    };
    eventually(true, entry).await;
}

/// Member 1 exists, and no invalidation is still on its way.
async fn seed(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.events("jishi.profile.created").await;
    jishi.stop().await;
}

async fn a_thousand_reads_of_a_cold_profile_make_one_query(world: &World) {
    seed(world).await;
    let jishi = world.start().await;
    // Past HTTP, so that all of them miss before any load can finish.
    let id = Id::new(1);
    let reads = join_all((0..1000).map(|_| jishi.app.profiles.find(id))).await;
    assert!(reads.into_iter().all(|read| read.unwrap().is_some()));
    assert_eq!(queries(&jishi).await, 1.0);
}

async fn instances_share_one_query_through_redis(world: &World) {
    seed(world).await;
    let instances = [world.start().await, world.start().await];
    let reads = instances.iter().cycle().take(400).map(|jishi| jishi.nickname_of(1));
    assert!(join_all(reads).await.iter().all(|nickname| nickname == "阿木"));
    assert_eq!(queries(&instances[0]).await + queries(&instances[1]).await, 1.0);
}

async fn the_lock_of_a_dead_loader_only_delays(world: &mut World) {
    seed(world).await;
    let jishi = world.start().await;
    world.redis().call::<()>(&format!("SET {KEY}:lock another PX 300")).await;
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    is_in_redis(world).await;
    assert_eq!(world.redis().keys("*:lock").await, [""; 0]);
}

/// A cached value whose loads can be held up after they have read it.
#[derive(Serialize, Deserialize)]
struct Slow {
    id: MemberId,
    version: i64,
}

static STORED_VERSION: AtomicI64 = AtomicI64::new(1);
static LOADS_BEGUN: AtomicUsize = AtomicUsize::new(0);
static LOADS_MAY_END: Semaphore = Semaphore::const_new(0);

impl Cacheable for Slow {
    type Id = MemberId;
    const NAME: &'static str = "test:slow";

    fn id(&self) -> MemberId {
        self.id
    }

    fn version(&self) -> i64 {
        self.version
    }

    async fn load(_: &Database, ids: &[MemberId]) -> jishi_kernel::Result<Vec<Self>> {
        let version = STORED_VERSION.load(Ordering::SeqCst);
        LOADS_BEGUN.fetch_add(1, Ordering::SeqCst);
        drop(LOADS_MAY_END.acquire().await);
        Ok(vec![Self { id: ids[0], version }])
    }
}

impl Event for Slow {
    const TYPE: &'static str = "test.changed";

    fn subject(&self) -> String {
        "tests/1".into()
    }
}

async fn commit_second_versions(platform: &Platform, ids: &[i64]) {
    let mut write = platform.write().await.unwrap();
    for id in ids {
        let value = Slow { id: Id::new(*id), version: 2 };
        write.invalidate(Invalidation::of(&value));
        write.emit(value);
    }
    write.commit().await.unwrap();
}

async fn a_write_of_several_entries_deletes_each_with_its_lock_and_no_other(world: &mut World) {
    let platform = world.platform().await;
    for id in 1..=3 {
        for suffix in ["", ":lock"] {
            world.redis().call::<()>(&format!("SET jishi:test:slow:{{{id}}}{suffix} old PX 60000")).await;
        }
    }
    commit_second_versions(&platform, &[1, 3]).await;
    let mut left = world.redis().keys("jishi:test:slow:*").await;
    left.sort();
    assert_eq!(left, ["jishi:test:slow:{2}", "jishi:test:slow:{2}:lock"]);
}

async fn a_load_that_began_before_a_write_cannot_put_the_old_version_into_redis(world: &World) {
    let version_at = async |platform: &Platform| {
        platform.caches.of::<Slow>().get(Id::new(1)).await.unwrap().unwrap().version
    };
    let [reader, writer] = [world.platform().await, world.platform().await];
    let writing = async {
        eventually(1, async || LOADS_BEGUN.load(Ordering::SeqCst)).await;
        STORED_VERSION.store(2, Ordering::SeqCst);
        commit_second_versions(&writer, &[1]).await;
        LOADS_MAY_END.add_permits(1);
    };
    assert_eq!(tokio::join!(version_at(&reader), writing).0, 1);
    // The reader follows no outbox here. Once its own copy has lapsed, it asks Redis.
    world.advance(Duration::from_secs(61));
    assert_eq!(version_at(&reader).await, 2);
}

async fn a_missing_id_is_remembered_until_it_is_created(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    for jishi in [&first, &second, &first, &first] {
        jishi.get("/v1/members/1").await.is(404);
    }
    assert_eq!(queries(&first).await, 1.0);
    first.new_member(1).await;
    assert_eq!(first.nickname_of(1).await, "阿木");
    eventually("阿木", async || second.nickname_of(1).await).await;
}

async fn a_write_shows_here_at_once_and_soon_everywhere(world: &mut World) {
    let writer = world.start().await;
    let reader = world.start().await;
    let without_redis = world.set("JISHI_REDIS_URL", "").start().await;
    writer.new_member(1).await;
    for (jishi, nickname) in [(&writer, "一"), (&without_redis, "二"), (&reader, "三")] {
        rename(jishi, nickname).await;
        assert_eq!(jishi.nickname_of(1).await, nickname);
        for jishi in [&writer, &reader, &without_redis] {
            eventually(nickname, async || jishi.nickname_of(1).await).await;
        }
    }
}

async fn a_broadcast_invalidates_without_the_outbox(world: &mut World) {
    seed(world).await;
    let jishi = world.start().await;
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    let _lock = world.hold_up_the_outbox().await;
    let writer = world.start().await;
    rename(&writer, "李").await;
    eventually("李", async || jishi.nickname_of(1).await).await;
    assert_eq!(world.count("platform_outbox WHERE last_number IS NULL").await, 1);
}

async fn the_outbox_does_not_repeat_an_invalidation_that_was_broadcast(world: &mut World) {
    let [reader, writer] = [world.start().await, world.start().await];
    let without_redis = world.set("JISHI_REDIS_URL", "").start().await;
    reader.new_member(1).await;
    let listeners = "PUBSUB NUMSUB jishi:platform:invalidations:{0}";
    eventually(2, async || world.redis().call::<(String, i64)>(listeners).await.1).await;
    let shops = async || reader.anonymous().list("/v1/shops?limit=20").await.len();
    let loads = async || reader.metric(r#"jishi_cache_queries_total{cache="sales:shop_list"}"#).await;
    assert_eq!((shops().await, reader.nickname_of(1).await), (0, json!("阿木")));

    let lock = world.hold_up_the_outbox().await;
    writer.post("/v1/admin/shops", json!({"name": "老舍茶馆", "category": "茶"})).await.is(201);
    eventually(1, shops).await;
    drop(lock);
    // Once this later write shows, the outbox has been followed past the shop's.
    rename(&without_redis, "阿水").await;
    eventually("阿水", async || reader.nickname_of(1).await).await;
    assert_eq!((shops().await, loads().await), (1, 2.0));
}

async fn readers_never_see_a_version_older_than_the_last_write(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let crowd = join_all((0..8).map(async |_| {
        loop {
            jishi.nickname_of(1).await;
        }
    }));
    let writer = async {
        for number in 0..60 {
            rename(&jishi, &format!("v{number}")).await;
            assert_eq!(jishi.nickname_of(1).await, format!("v{number}"));
        }
    };
    tokio::select! { _ = crowd => {}, () = writer => {} }
}

async fn a_stale_entry_is_served_while_one_task_refreshes_it(world: &mut World) {
    seed(world).await;
    let jishi = world.start().await;
    jishi.nickname_of(1).await;
    is_in_redis(world).await;
    rename_in_secret(world).await;
    world.advance(Duration::from_secs(2 * 60));
    assert_eq!((jishi.nickname_of(1).await, queries(&jishi).await), (json!("阿木"), 1.0));
    world.advance(Duration::from_secs(4 * 60));
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    eventually("暗", async || jishi.nickname_of(1).await).await;
    assert_eq!(queries(&jishi).await, 2.0);
}

async fn the_process_keeps_an_entry_for_a_minute(world: &World) {
    seed(world).await;
    let jishi = world.start().await;
    jishi.nickname_of(1).await;
    rename_in_secret(world).await;
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    world.advance(Duration::from_secs(60));
    assert_eq!(jishi.nickname_of(1).await, "暗");
}

async fn an_entry_that_is_read_each_second_is_refreshed_and_never_waited_for(world: &World) {
    seed(world).await;
    let jishi = world.start().await;
    let id = Id::new(1);
    let cached_version = || {
        let found = jishi.app.profiles.find(id).now_or_never().expect("the reader had to wait");
        found.unwrap().unwrap().version
    };
    jishi.nickname_of(1).await;
    for round in 1..=3 {
        rename_in_secret(world).await;
        // A refresh is counted when it starts.
        while queries(&jishi).await == f64::from(round) {
            world.advance(Duration::from_secs(1));
            cached_version();
        }
        eventually(i64::from(round) + 1, async || cached_version()).await;
    }
}

async fn entries_that_were_loaded_together_lapse_at_different_times(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=100).await;
    jishi.events("jishi.profile.created").await;
    jishi.stop().await;
    let jishi = world.start().await;
    let ids = Vec::from_iter((1..=100).map(Id::new));
    jishi.app.profiles.find_many(&ids).await.unwrap();
    world.advance(Duration::from_secs(52));
    let kept = ids.iter().filter(|id| jishi.app.profiles.find(**id).now_or_never().is_some()).count();
    assert!((1..100).contains(&kept), "{kept} were kept");
}

async fn a_reply_counts_against_the_bound_from_when_it_is_rendered(world: &World) {
    seed(world).await;
    let jishi = world.start().await;
    let bytes = async || jishi.metric("jishi_cache_bytes").await;
    jishi.app.profiles.find(Id::new(1)).await.unwrap();
    let before = bytes().await;
    let reply_bytes = jishi.get("/v1/members/1").await.text.len() as f64;
    jishi.hot_profile(1).await;
    let added = bytes().await - before;
    assert!((reply_bytes..2.0 * reply_bytes).contains(&added), "{added} for a reply of {reply_bytes}");
}

async fn a_member_reads_their_own_profile_with_one_lookup(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let lookups = async || jishi.metric(r#"jishi_cache_reads_total{cache="profiles:profile""#).await;
    // Background work may look the new member up too.
    eventually(2.0, async || {
        let before = lookups().await;
        for path in ["/v1/members/me", "/v1/members/1"] {
            assert_eq!(member.get(path).await.is(200)["status"], "active");
        }
        lookups().await - before
    })
    .await;
}

async fn a_redis_that_comes_back_with_old_data_is_not_believed(world: &mut World) {
    seed(world).await;
    let jishi = world.start().await;
    jishi.nickname_of(1).await;
    is_in_redis(world).await;
    world.redis().call::<()>("SAVE").await;
    world.redis().kill();
    jishi.wait_for_redis(false).await;
    rename(&jishi, "李").await;
    jishi.get("/readyz").await.is(200);
    jishi.events("jishi.profile.changed").await;

    world.redis().restart().await;
    jishi.wait_for_redis(true).await;
    world.advance(Duration::from_secs(61));
    assert_eq!(jishi.nickname_of(1).await, "李");
    assert_eq!(world.start().await.nickname_of(1).await, "李");
}

async fn a_redis_that_restarted_with_every_instance_is_not_believed(world: &mut World) {
    seed(world).await;
    let jishi = world.start().await;
    jishi.nickname_of(1).await;
    is_in_redis(world).await;
    world.redis().call::<()>("SAVE").await;
    rename(&jishi, "李").await;
    let checkpoint = "platform_counter WHERE name = 'cache_checkpoint' AND current_value = 2";
    eventually(1, async || world.count(checkpoint).await).await;
    jishi.stop().await;
    world.redis().restart().await;
    assert_eq!(world.start().await.nickname_of(1).await, "李");
}

async fn a_redis_that_hangs_is_left_out_and_taken_back(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    world.redis().hang();
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    jishi.wait_for_redis(false).await;
    rename(&jishi, "李").await;
    world.redis().resume();
    jishi.wait_for_redis(true).await;
    assert_eq!(jishi.nickname_of(1).await, "李");
}

async fn entries_in_redis_expire_at_different_times(world: &mut World) {
    let jishi = world.start().await;
    let mut lifetimes = Vec::new();
    for (id, member) in (1..).zip(jishi.new_members(1..=20).await) {
        member.get("/v1/members/me").await.is(200);
        let ttl = format!("TTL jishi:profiles:profile:{{{id}}}");
        eventually(true, async || world.redis().call::<i64>(&ttl).await > 1700).await;
        lifetimes.push(world.redis().call::<i64>(&ttl).await);
    }
    lifetimes.sort_unstable();
    assert!(lifetimes[19] - lifetimes[0] > 30 && lifetimes[19] <= 1980, "{lifetimes:?}");
}

struct Numbered(usize);

impl Memoized for Numbered {
    const NAME: &'static str = "test:numbered";

    fn bytes(&self) -> usize {
        0
    }
}

async fn readers_who_find_a_memo_outdated_share_one_new_load(world: &World) {
    let memo = world.platform().await.caches.memo::<Numbered>();
    let loads = AtomicUsize::new(0);
    let load = || async {
        tokio::task::yield_now().await;
        Ok(Numbered(loads.fetch_add(1, Ordering::Relaxed) + 1))
    };
    // The first reader's load is outdated for the others, who waited for it.
    let read = join_all((0..5).map(|_| memo.get_current(7, |_| false, load))).await;
    assert_eq!(Vec::from_iter(read.into_iter().map(|value| value.unwrap().0)), [1, 2, 2, 2, 2]);
}

async fn a_memo_keeps_neither_a_failure_nor_a_load_that_was_invalidated(world: &World) {
    let memo = world.platform().await.caches.memo::<Numbered>();
    let loads = AtomicUsize::new(0);
    let load = || async {
        let number = loads.fetch_add(1, Ordering::Relaxed) + 1;
        tokio::task::yield_now().await;
        match number {
            1 => return Err(jishi_kernel::Error::Unavailable("the first load fails".into())),
            2 => memo.forget(7),
            _ => {}
        }
        Ok(Numbered(number))
    };
    for expected in [None, Some(2), Some(3), Some(3)] {
        let read = join_all((0..2).map(|_| memo.get(7, load))).await;
        assert_eq!(Vec::from_iter(read.into_iter().map(|value| Some(value.ok()?.0))), [expected; 2]);
    }
}

async fn the_outbox_repeats_only_the_invalidations_of_other_instances(world: &World) {
    let [here, there] = [world.start().await, world.start().await];
    let member = here.new_member(1).await;
    let nickname = async || member.get("/v1/members/me").await.is(200)["nickname"].clone();
    assert_eq!(nickname().await, "阿木");
    here.post("/v1/admin/shops", json!({"name": "老舍茶馆", "category": "茶"})).await.is(201);
    assert_eq!(here.anonymous().list("/v1/shops?limit=20").await.len(), 1);

    // Once this later write shows, the outbox has been followed past the shop's.
    rename(&there, "阿水").await;
    eventually(json!("阿水"), nickname).await;
    assert_eq!(here.anonymous().list("/v1/shops?limit=20").await.len(), 1);
    assert_eq!(here.metric(r#"jishi_cache_queries_total{cache="sales:shop_list"}"#).await, 1.0);
}

stacks! {
    both: a_thousand_reads_of_a_cold_profile_make_one_query, a_missing_id_is_remembered_until_it_is_created,
        a_write_shows_here_at_once_and_soon_everywhere, readers_never_see_a_version_older_than_the_last_write;
    sqlite: the_process_keeps_an_entry_for_a_minute, an_entry_that_is_read_each_second_is_refreshed_and_never_waited_for,
        entries_that_were_loaded_together_lapse_at_different_times, a_reply_counts_against_the_bound_from_when_it_is_rendered,
        a_member_reads_their_own_profile_with_one_lookup, readers_who_find_a_memo_outdated_share_one_new_load,
        a_memo_keeps_neither_a_failure_nor_a_load_that_was_invalidated,
        the_outbox_repeats_only_the_invalidations_of_other_instances;
    mysql: instances_share_one_query_through_redis, the_lock_of_a_dead_loader_only_delays,
        a_write_of_several_entries_deletes_each_with_its_lock_and_no_other,
        a_load_that_began_before_a_write_cannot_put_the_old_version_into_redis,
        the_outbox_does_not_repeat_an_invalidation_that_was_broadcast,
        a_broadcast_invalidates_without_the_outbox, a_stale_entry_is_served_while_one_task_refreshes_it,
        a_redis_that_comes_back_with_old_data_is_not_believed, a_redis_that_hangs_is_left_out_and_taken_back,
        a_redis_that_restarted_with_every_instance_is_not_believed, entries_in_redis_expire_at_different_times;
}
