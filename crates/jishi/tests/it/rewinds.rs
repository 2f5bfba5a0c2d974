//! The database goes back in time, or its files are replaced.

use std::time::Duration;

use jishi_platform::db::{Sql, retrying};
use jishi_platform::schema::Schema;
use serde_json::{Value, json};

use crate::harness::{Client, Stack, World, each, eventually};

/// A copy of every table, beside the table.
struct Dump {
    tables: Vec<String>,
}

impl Dump {
    /// Of one moment, like that of `mysqldump --single-transaction`.
    async fn take(world: &World) -> Self {
        let tables = Vec::from_iter(Schema::read(&world.db).await.unwrap().tables.into_keys());
        for table in &tables {
            world.execute(format!("CREATE TABLE dump_{table} AS SELECT * FROM {table} LIMIT 0")).await;
        }
        retrying(|| async {
            // At REPEATABLE READ, MySQL keeps writers out of each table that has been copied.
            let db = &world.db;
            let mut transaction = if db.is_embedded() { db.begin().await? } else { db.snapshot().await? };
            for table in &tables {
                let copy = format!("INSERT INTO dump_{table} SELECT * FROM {table}");
                transaction.execute(Sql::new(copy.leak())).await?;
            }
            transaction.commit().await
        })
        .await
        .unwrap();
        Self { tables }
    }

    /// All at once, as when a replica that was behind takes over.
    async fn load(&self, world: &World) {
        retrying(|| async {
            let mut transaction = world.db.begin().await?;
            for table in &self.tables {
                let statements = [
                    format!("DELETE FROM {table}"),
                    format!("INSERT INTO {table} SELECT * FROM dump_{table}"),
                ];
                for statement in statements {
                    transaction.execute(Sql::new(statement.leak())).await?;
                }
            }
            transaction.commit().await
        })
        .await
        .unwrap();
    }

    /// Makes each table anew, as the file of `mysqldump` does.
    async fn replace_tables(&self, world: &World, is_chosen: impl Fn(&str) -> bool) {
        for table in self.tables.iter().filter(|table| is_chosen(table)) {
            world.execute(format!("CREATE TABLE new_{table} LIKE {table}")).await;
            world.execute(format!("INSERT INTO new_{table} SELECT * FROM dump_{table}")).await;
            world.execute(format!("RENAME TABLE {table} TO old_{table}, new_{table} TO {table}")).await;
        }
    }
}

async fn rename_thrice(jishi: &Client) {
    for nickname in ["一", "二", "三"] {
        jishi.edit_member(1, json!({"nickname": nickname})).await.is(200);
    }
    assert_eq!(jishi.nickname_of(1).await, "三");
}

async fn a_start_on_an_earlier_dump_believes_nothing_in_redis(world: &mut World) {
    let before = world.start().await;
    let member = before.new_member(1).await;
    let sale = before.new_sale(json!({"stock": 1, "queued": true})).await;
    before.post_points(1, "first", 10).await.is(201);
    let dump = Dump::take(world).await;
    member.win(&sale).await;
    for key in ["second", "third"] {
        before.post_points(1, key, 100).await.is(201);
    }
    assert_eq!(before.points_of(1).await["balance"], 210);
    rename_thrice(&before).await;
    before.stop().await;
    dump.load(world).await;
    // However slow this machine is, the dump is one that was taken moments ago.
    let vouch = "UPDATE platform_counter SET updated_at = UTC_TIMESTAMP(3) WHERE name = 'cache_checkpoint'";
    world.execute(vouch).await;

    let jishi = world.start().await;
    assert_eq!(jishi.nickname_of(1).await, "阿木");
    jishi.post_points(1, "credit", 5).await.is(201);
    assert_eq!(jishi.points_of(1).await["balance"], 15);
    jishi.edit_member(1, json!({"status": "disabled"})).await.is(200);
    jishi.as_member(1).order(&sale).await.is(403);
    jishi.new_member(2).await.win(&sale).await;
    // The lost versions do not keep the true one out of Redis.
    let copy = async || world.redis().call::<String>("GET jishi:profiles:profile:{1}").await.contains("阿木");
    eventually(true, copy).await;
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn running_instances_follow_a_database_that_goes_back(world: &mut World) {
    let writer = world.start().await;
    writer.new_member(1).await;
    let rules = writer.get("/v1/points-rules").await.is(200);
    let dump = Dump::take(world).await;
    // The dump does not know this one's worker id.
    let reader = world.start().await;
    let without_redis = world.set("JISHI_REDIS_URL", "").start().await;
    let instances = [&writer, &reader, &without_redis];
    let workers = instances.map(|jishi| jishi.app.platform.ids.worker());
    rename_thrice(&writer).await;
    let edited = writer.edit_points_rules(json!({"post_published": {"points": 77}})).await.is(200);
    for jishi in instances {
        eventually("三", async || jishi.nickname_of(1).await).await;
        eventually(edited.clone(), async || jishi.get("/v1/points-rules").await.json()).await;
    }

    dump.load(world).await;
    for jishi in instances {
        eventually("阿木", async || jishi.nickname_of(1).await).await;
        eventually(rules.clone(), async || jishi.get("/v1/points-rules").await.json()).await;
    }
    eventually(3, async || world.count("platform_worker").await).await;
    assert_eq!(instances.map(|jishi| jishi.app.platform.ids.worker()), workers);

    // Later than the caches' last emptying, so that only the outbox can tell the others.
    tokio::time::sleep(Duration::from_secs(2)).await;
    for jishi in instances {
        assert_eq!(jishi.nickname_of(1).await, "阿木");
    }
    without_redis.edit_member(1, json!({"status": "disabled"})).await.is(200);
    for jishi in instances {
        eventually("disabled", async || jishi.profile(1).await["status"].clone()).await;
    }
}

async fn a_cursor_from_a_lost_event_expires_and_never_skips(world: &mut World) {
    let jishi = world.start().await;
    let poll =
        async |cursor: &Value| jishi.get(&format!("/v1/events?cursor={}", cursor.as_str().unwrap())).await;
    jishi.new_member(1).await;
    let kept = jishi.get("/v1/events").await.is(200)["next_cursor"].clone();
    let dump = Dump::take(world).await;
    jishi.new_member(2).await;
    let lost = poll(&kept).await.is(200)["next_cursor"].clone();
    // An empty page hands the cursor on whole.
    let lost = poll(&lost).await.is(200)["next_cursor"].clone();
    let exported = json!(jishi_transfer::export::snapshot(&world.db).await.unwrap().1);

    dump.load(world).await;
    poll(&lost).await.refused(410, "cursor_expired");
    jishi.new_members(3..=4).await;
    for cursor in [&lost, &exported] {
        poll(cursor).await.refused(410, "cursor_expired");
    }
    let page = poll(&kept).await.is(200);
    assert_eq!(each(page["items"].as_array().unwrap(), "subject"), json!(["members/3", "members/4"]));
}

async fn the_loss_of_a_write_that_had_no_number_yet_is_noticed(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.events("jishi.profile.created").await;
    let lock = world.hold_up_the_outbox().await;
    rename_thrice(&jishi).await;
    world.execute("UPDATE profiles_profile SET nickname = '阿木', version = 1").await;
    world.execute("DELETE FROM platform_outbox WHERE last_number IS NULL").await;
    drop(lock);
    eventually("阿木", async || jishi.nickname_of(1).await).await;
}

async fn a_table_that_the_dump_reaches_late_is_not_served_from_before_it(world: &mut World) {
    world.drop_tables().await;
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let dump = Dump::take(world).await;
    rename_thrice(&jishi).await;
    dump.replace_tables(world, |table| ["platform_counter", "platform_outbox"].contains(&table)).await;
    eventually(1, async || world.count("platform_counter WHERE name = 'last_rewind'").await).await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(jishi.nickname_of(1).await, "三");

    dump.replace_tables(world, |table| table == "profiles_profile").await;
    eventually("阿木", async || jishi.nickname_of(1).await).await;
}

async fn points_that_were_written_behind_and_lost_can_be_sent_again(world: &mut World) {
    let jishi = world.set("JISHI_POINTS_WRITE_BEHIND", "on").start().await;
    jishi.new_member(1).await;
    let dump = Dump::take(world).await;
    jishi.post_points(1, "gift", 100).await.is(202);
    eventually(100, async || jishi.points_of(1).await["balance"].clone()).await;
    eventually(Vec::<String>::new(), async || {
        let mut waiting = Vec::new();
        for stream in world.redis().keys("jishi:points:entries:*").await {
            if world.redis().call::<i64>(&format!("XLEN {stream}")).await > 0 {
                waiting.push(stream);
            }
        }
        waiting
    })
    .await;

    dump.load(world).await;
    eventually(0, async || jishi.points_of(1).await["balance"].clone()).await;
    eventually(409, async || jishi.post_points(1, "spend", -100).await.status).await;
    eventually(202, async || jishi.post_points(1, "gift", 100).await.status).await;
    eventually(100, async || jishi.points_of(1).await["balance"].clone()).await;
}

async fn no_write_is_acknowledged_once_the_data_folder_was_replaced(_: &mut World) {
    for fault in ["restored", "deleted", "log deleted"] {
        let world = World::new(Stack::Embedded).await;
        world.db.close().await;
        let mut jishi = world.serve(&[]).await;
        let member = jishi.new_member(1).await;
        let sale = jishi.new_sale(json!({})).await;
        assert_eq!(world.run(&["backup", "backup.zip"]).await.code, 0);
        match fault {
            "restored" => {
                assert_eq!(world.run(&["restore", "backup.zip", "--data-dir", "new"]).await.code, 0);
                std::fs::rename(world.path("data"), world.path("old")).unwrap();
                std::fs::rename(world.path("new"), world.path("data")).unwrap();
            }
            "deleted" => std::fs::remove_dir_all(world.path("data")).unwrap(),
            _ => std::fs::remove_file(world.path("data/jishi.db-wal")).unwrap(),
        }
        jishi.post("/v1/admin/members", json!({"nickname": "李"})).await.is(503);
        member.order(&sale).await.is(503);
        eventually(0.0, async || jishi.metric("jishi_database_up").await).await;
        jishi.get("/readyz").await.is(503);
        assert!(jishi.output().contains("was deleted, moved or replaced"), "{fault}");

        jishi.signal("TERM");
        jishi.exit_code().await;
        if fault != "deleted" {
            assert_eq!(world.serve(&[]).await.nickname_of(1).await, "阿木", "{fault}");
        }
    }
}

async fn a_commit_into_a_file_that_was_replaced_meanwhile_fails(world: &mut World) {
    let platform = world.platform().await;
    let mut write = platform.write().await.unwrap();
    write.execute(Sql::new("UPDATE platform_counter SET current_value = 7")).await.unwrap();
    std::fs::remove_dir_all(world.path("data")).unwrap();
    assert!(matches!(write.commit().await, Err(jishi_kernel::Error::Unavailable(_))));
}

stacks! {
    both: running_instances_follow_a_database_that_goes_back, a_cursor_from_a_lost_event_expires_and_never_skips;
    sqlite: no_write_is_acknowledged_once_the_data_folder_was_replaced, a_commit_into_a_file_that_was_replaced_meanwhile_fails;
    mysql: a_start_on_an_earlier_dump_believes_nothing_in_redis, the_loss_of_a_write_that_had_no_number_yet_is_noticed,
        a_table_that_the_dump_reaches_late_is_not_served_from_before_it,
        points_that_were_written_behind_and_lost_can_be_sent_again;
}
