//! Points by way of Redis, when a consumer dies and when Redis is wrong, gone or a cluster.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::{join, join_all};
use jishi_platform::db::{Sql, Transaction};
use serde_json::{Value, json};

use crate::harness::{Client, Instance, RedisGroup, Reply, World, eventually};

const MODE: &str = "JISHI_POINTS_WRITE_BEHIND";
/// The keys of member 1.
const STREAM: &str = "jishi:points:entries:{1}";
const GATE: &str = "jishi:points:gate:{1}:1";

/// Member 1 has 100 points, which are settled.
async fn fund(jishi: &Client) {
    jishi.new_member(1).await;
    jishi.post_points(1, "gift", 100).await.is(202);
    eventually([100, 100, 1], async || jishi.standing_of(1).await).await;
}

async fn start_funded(world: &mut World) -> Instance {
    let jishi = world.set(MODE, "true").start().await;
    fund(&jishi).await;
    jishi
}

/// Consumers wait until the returned transaction ends.
async fn lock_accounts(world: &World) -> Transaction {
    let mut rival = world.db.begin().await.unwrap();
    rival.execute(Sql::new("UPDATE points_account SET version = version + 1")).await.unwrap();
    rival
}

/// With an entry that a dead consumer has taken, until it counts as abandoned.
async fn hold_up_the_stream(world: &mut World) {
    wait_until_settled(world).await;
    let script = "redis.call('XADD',KEYS[1],'*','json','{}');\
        redis.call('XREADGROUP','GROUP','jishi','dead','STREAMS',KEYS[1],'>')";
    world.redis().call::<()>(&format!("EVAL {script} 1 {STREAM}")).await;
}

async fn wait_until_taken(world: &mut World) {
    let pending = format!("XPENDING {STREAM} jishi - + 1");
    eventually(1, async || world.redis().call::<Vec<redis::Value>>(&pending).await.len()).await;
}

async fn wait_until_settled(world: &mut World) {
    eventually(0, async || world.redis().call::<i64>(&format!("XLEN {STREAM}")).await).await;
}

/// Asks again after a 503, as a client does.
async fn post_with_retries(jishi: &Client, member: i64, key: &str, amount: i64) -> Reply {
    let mut last = None;
    eventually(true, async || last.insert(jishi.post_points(member, key, amount).await).status != 503).await;
    last.unwrap()
}

async fn an_entry_is_queued_and_then_settled_and_a_replay_is_the_same_throughout(world: &mut World) {
    let jishi = start_funded(world).await;
    let rival = lock_accounts(world).await;
    let spend = jishi.post_points(1, "tea", -60).await;
    assert_eq!(spend.is(202)["balance"], 40);
    assert_eq!(jishi.get(spend.header("location")).await.is(200)["status"], "queued");
    assert_eq!(jishi.post_points(1, "tea", -60).await.is(202), spend.json());
    jishi.post_points(1, "tea", -6).await.refused(422, "idempotency_key_reused");
    jishi.post_points(1, "cake", -41).await.refused(409, "insufficient_points");
    assert_eq!(jishi.standing_of(1).await, [100, 100, 1]);
    assert_eq!(world.drifts().await, [""; 0]);

    rival.commit().await.unwrap();
    eventually("settled", async || jishi.get(spend.header("location")).await.is(200)["status"].clone()).await;
    world.redis().call::<()>("FLUSHALL").await;
    assert_eq!(post_with_retries(&jishi, 1, "tea", -60).await.is(202), spend.json());
    assert_eq!(jishi.statement_of(1).await.len(), 2);
}

async fn each_entry_that_a_killed_consumer_held_applies_once_and_in_order(world: &mut World) {
    let mut doomed = world.set(MODE, "true").serve(&[]).await;
    fund(&doomed).await;
    let rival = lock_accounts(world).await;
    // Each spend needs the credit before it.
    let mut receipts = Vec::new();
    for turn in 0..60 {
        let amount = if turn % 2 == 0 { 1_000 } else { -1_001 };
        receipts.push(doomed.post_points(1, &turn.to_string(), amount).await.is(202));
    }
    wait_until_taken(world).await;
    doomed.signal("KILL");
    assert_eq!(doomed.exit_code().await, None);
    rival.commit().await.unwrap();

    let jishi = world.serve(&[]).await;
    let _other = world.serve(&[]).await;
    wait_until_settled(world).await;
    let receipt =
        |entry: &Value| json!({"id": entry["id"], "amount": entry["amount"], "balance": entry["balance"]});
    assert_eq!(Vec::from_iter(jishi.statement_of(1).await.iter().skip(1).map(receipt)), receipts);
    assert_eq!(jishi.events("jishi.points.changed").await.len(), 61);
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn a_batch_that_was_committed_but_not_acknowledged_is_not_applied_again(world: &mut World) {
    let jishi = start_funded(world).await;
    let rival = lock_accounts(world).await;
    for turn in 0..5 {
        jishi.post_points(1, &turn.to_string(), -10).await.is(202);
    }
    wait_until_taken(world).await;
    world.redis().call::<()>("SAVE").await;
    rival.commit().await.unwrap();
    wait_until_settled(world).await;

    world.redis().restart().await;
    assert_eq!(post_with_retries(&jishi, 1, "rest", -50).await.is(202)["balance"], 0);
    wait_until_settled(world).await;
    assert_eq!(world.count("points_entry").await, 7);
    eventually([0, 100, 1], async || jishi.standing_of(1).await).await;
}

async fn a_member_without_a_key_in_redis_is_loaded_and_spends_nothing_for_free(world: &mut World) {
    let jishi = start_funded(world).await;
    jishi.new_member(2).await;
    jishi.post_points(2, "tea", -1).await.refused(409, "insufficient_points");
    for (loss, balance) in [(format!("DEL {GATE}"), 100), ("FLUSHALL".to_owned(), 60)] {
        world.redis().call::<()>(&loss).await;
        post_with_retries(&jishi, 1, "too much", -balance - 1).await.refused(409, "insufficient_points");
        assert_eq!(post_with_retries(&jishi, 1, &loss, -40).await.is(202)["balance"], balance - 40);
        wait_until_settled(world).await;
    }
    eventually([20, 100, 1], async || jishi.standing_of(1).await).await;
}

async fn what_a_gate_admits_too_generously_is_rejected_for_good(world: &mut World) {
    let jishi = start_funded(world).await;
    let rival = lock_accounts(world).await;
    jishi.post_points(1, "tea", -100).await.is(202);
    world.redis().call::<()>(&format!("DEL {GATE}")).await;
    let excess = jishi.post_points(1, "cake", -100).await.is(202);
    rival.commit().await.unwrap();
    wait_until_settled(world).await;

    let entry = jishi.entry_of(1, &excess).await.is(200);
    assert_eq!([&entry["status"], &entry["rejection"]], ["rejected", "insufficient_points"]);
    assert_eq!(jishi.list("/v1/members/1/points/entries?status=rejected").await, [entry]);
    assert_eq!(jishi.events("jishi.points.rejected").await.len(), 1);
    jishi.reverse_points(1, &excess).await.refused(409, "not_reversible");
    assert_eq!(jishi.post_points(1, "more", 100).await.is(202)["balance"], 100);
    jishi.post_points(1, "cake", -100).await.refused(409, "insufficient_points");
    wait_until_settled(world).await;
    assert_eq!((jishi.statement_of(1).await.len(), world.drifts().await.len()), (3, 0));
}

async fn a_request_sent_again_after_redis_forgot_it_counts_once(world: &mut World) {
    let jishi = start_funded(world).await;
    let rival = lock_accounts(world).await;
    let first = jishi.post_points(1, "tea", -30).await.is(202);
    let mut again = Vec::new();
    for amount in [-30, -31] {
        let markers = world.redis().keys("jishi:points:key:*").await.join(" ");
        world.redis().call::<()>(&format!("DEL {markers}")).await;
        again.push(jishi.post_points(1, "tea", amount).await.is(202));
    }
    rival.commit().await.unwrap();
    wait_until_settled(world).await;

    let counted = jishi.entry_of(1, &again[0]).await.is(200);
    assert_ne!(again[0]["id"], first["id"]);
    assert_eq!([&counted["id"], &counted["status"]], [&first["id"], &json!("settled")]);
    assert_eq!(jishi.entry_of(1, &again[1]).await.is(200)["rejection"], "idempotency_key_reused");
    assert_eq!(jishi.post_points(1, "rest", -70).await.is(202)["balance"], 0);
}

async fn what_overtakes_a_queued_entry_changes_neither_its_answer_nor_an_erasure(world: &mut World) {
    let jishi = start_funded(world).await;
    hold_up_the_stream(world).await;
    let tea = jishi.post_points(1, "tea", -60).await.is(202);
    jishi.as_member(1).post("/v1/members/me/check-ins", json!({})).await.is(201);
    wait_until_settled(world).await;
    assert_eq!(jishi.post_points(1, "tea", -60).await.is(202), tea);

    hold_up_the_stream(world).await;
    jishi.post_points(1, "cake", -5).await.is(202);
    jishi.as_member(1).post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    wait_until_settled(world).await;
    eventually([40, 105, 1], async || jishi.standing_of(1).await).await;
    assert!(!world.dump().await.contains("春季活动"));
}

async fn nothing_overtakes_an_entry_that_fails_and_one_that_is_set_aside_can_be_sent_again(
    world: &mut World,
) {
    let jishi = start_funded(world).await;
    world.execute("ALTER TABLE points_entry ADD CONSTRAINT ck_broken CHECK (amount <> 1000)").await;
    hold_up_the_stream(world).await;
    let bonus = jishi.post_points(1, "bonus", 1_000).await.is(202);
    let tea = jishi.post_points(1, "tea", -100).await.is(202);
    let pending = format!("XPENDING {STREAM} jishi - + 9");
    eventually(2, async || world.redis().call::<Vec<redis::Value>>(&pending).await.len()).await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(jishi.entry_of(1, &tea).await.is(200)["status"], "queued");

    world.advance(Duration::from_secs(3_700));
    wait_until_settled(world).await;
    jishi.entry_of(1, &bonus).await.refused(404, "not_found");
    world.execute("ALTER TABLE points_entry DROP CONSTRAINT ck_broken").await;
    assert_eq!(post_with_retries(&jishi, 1, "bonus", 1_000).await.is(202)["balance"], 1_000);
    eventually([1_000, 1_100, 1], async || jishi.standing_of(1).await).await;
}

async fn what_goes_straight_to_the_database_counts_at_the_gate_at_once(world: &mut World) {
    let jishi = start_funded(world).await;
    let tea = jishi.post_points(1, "tea", -100).await.is(202);
    jishi.reverse_points(1, &tea).await.is(201);
    jishi.as_member(1).post("/v1/members/me/check-ins", json!({})).await.is(201);
    world.file("members.csv", "user_id,points\n1,20\n");
    assert_eq!(world.run(&["import", "members", "members.csv", "--update"]).await.code, 0);
    jishi.post_points(1, "too much", -126).await.refused(409, "insufficient_points");
    assert_eq!(jishi.post_points(1, "all", -125).await.is(202)["balance"], 0);
}

async fn without_redis_writes_are_refused_and_reads_go_on(world: &mut World) {
    let jishi = start_funded(world).await;
    world.redis().kill();
    jishi.wait_for_redis(false).await;
    jishi.post_points(1, "tea", -10).await.refused(503, "unavailable");
    assert_eq!((jishi.standing_of(1).await, jishi.statement_of(1).await.len()), ([100, 100, 1], 1));
    world.redis().restart().await;
    assert_eq!(post_with_retries(&jishi, 1, "tea", -10).await.is(202)["balance"], 90);
}

async fn instances_follow_the_last_to_start_and_the_queue_is_drained_first(world: &mut World) {
    let old = start_funded(world).await;
    let rival = lock_accounts(world).await;
    old.post_points(1, "bonus", 50).await.is(202);
    let new = world.set(MODE, "false").start().await;
    // After the second in which every instance loads the new mode, only the queue holds back this unlocked account.
    world.advance(Duration::from_secs(2));
    new.new_member(2).await;
    new.post_points(2, "gift", 1).await.refused(503, "unavailable");
    rival.commit().await.unwrap();
    assert_eq!(post_with_retries(&new, 1, "all", -150).await.is(201)["balance"], 0);
    eventually(201, async || old.post_points(1, "gift", 100).await.status).await;

    old.post_points(1, "direct", 30).await.is(201);
    let newest = world.set(MODE, "true").start().await;
    assert_eq!(newest.post_points(1, "rest", -30).await.is(202)["balance"], 0);
    eventually(202, async || new.post_points(1, "gift", 100).await.status).await;
}

async fn a_wrong_gate_is_found_and_repaired_while_others_are_busy(world: &mut World) {
    let jishi = start_funded(world).await;
    jishi.new_members(17..=20).await;
    world.redis().call::<()>(&format!("HINCRBY {GATE} total -70")).await;
    let is_over = Cell::new(false);
    let earn = async |member| {
        for turn in (0..).take_while(|_| !is_over.get()) {
            jishi.post_points(member, &turn.to_string(), 1).await.is(202);
        }
    };
    let check = async {
        for _ in 0..3 {
            let drift = "points.gate points/1: Redis makes its balance 30, but the ledger has 100 and nothing is queued";
            assert_eq!(world.drifts().await, [drift]);
        }
        assert_eq!(world.run(&["reconcile", "--repair"]).await.code, 0);
        is_over.set(true);
    };
    join(join_all((17..=20).map(earn)), check).await;
    assert_eq!(jishi.post_points(1, "all", -100).await.is(202)["balance"], 0);
}

async fn every_shard_works_on_a_cluster_and_its_keys_keep_the_rules(world: &mut World) {
    world.use_redis(RedisGroup::cluster("").await);
    let jishi = world.set("JISHI_REDIS_PREFIX", "sixteen-bytes-ok").set(MODE, "true").start().await;
    let members = i64::MAX - 40..=i64::MAX;
    jishi.new_members(members.clone()).await;
    for (key, amount) in [("gift", 100), ("tea", -30)] {
        let replies = join_all(members.clone().map(|member| jishi.post_points(member, key, amount))).await;
        replies.iter().for_each(|reply| drop(reply.is(202)));
    }
    eventually(41, async || world.count("points_account WHERE balance = 70").await).await;
    for node in &world.redis().nodes {
        assert!(!node.keys("*:points:*").await.is_empty());
    }
}

stacks! {
    mysql: an_entry_is_queued_and_then_settled_and_a_replay_is_the_same_throughout,
        each_entry_that_a_killed_consumer_held_applies_once_and_in_order,
        a_batch_that_was_committed_but_not_acknowledged_is_not_applied_again,
        a_member_without_a_key_in_redis_is_loaded_and_spends_nothing_for_free,
        what_a_gate_admits_too_generously_is_rejected_for_good,
        a_request_sent_again_after_redis_forgot_it_counts_once,
        what_overtakes_a_queued_entry_changes_neither_its_answer_nor_an_erasure,
        nothing_overtakes_an_entry_that_fails_and_one_that_is_set_aside_can_be_sent_again,
        what_goes_straight_to_the_database_counts_at_the_gate_at_once, without_redis_writes_are_refused_and_reads_go_on,
        instances_follow_the_last_to_start_and_the_queue_is_drained_first,
        a_wrong_gate_is_found_and_repaired_while_others_are_busy,
        every_shard_works_on_a_cluster_and_its_keys_keep_the_rules;
}
