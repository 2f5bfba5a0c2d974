//! `jishi backup` and `jishi restore`.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Cursor, Read};

use futures_util::future::join_all;
use jishi_app::migrations;
use jishi_platform::db::Migration;
use jishi_platform::schema::Schema;
use serde_json::json;

use crate::harness::{Client, Outcome, Stack, World, eventually, id};

async fn succeed(world: &World, arguments: &[&str]) -> Outcome {
    let outcome = world.run(arguments).await;
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome
}

/// Each entry's lines, in order of their bytes.
fn contents(path: &str) -> BTreeMap<String, Vec<Vec<u8>>> {
    let mut zip = zip::ZipArchive::new(Cursor::new(std::fs::read(path).unwrap())).unwrap();
    let count = zip.len();
    let entry = |index| {
        let mut entry = zip.by_index(index).unwrap();
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).unwrap();
        let mut lines = Vec::from_iter(bytes.split(|byte| *byte == b'\n').map(Vec::from));
        // A restore changes this one.
        lines.retain(|line| !line.starts_with(br#"["redis_run""#));
        lines.sort();
        (entry.enclosed_name().unwrap().display().to_string(), lines)
    };
    (0..count).map(entry).filter(|(name, _)| name != "jishi-backup.json").collect()
}

/// What the demo lacks.
async fn add_awkward_data(world: &World, jishi: &Client, member: &Client) {
    let person = json!({"id": "9007199254740993", "nickname": "𠮷田", "phone": "+8613800138000", "birthday": "1900-01-01"});
    jishi.post("/v1/admin/members", person).await.is(201);
    for key in ["gift", "GIFT", "礼物'\"\\"] {
        jishi.post_points(9_007_199_254_740_993, key, 7).await.is(201);
    }
    let body = format!("<p>{}</p>", "一口\\难忘👨‍👩‍👧\n".repeat(25_000));
    member.post("/v1/drafts", json!({"body_html": body})).await.is(201);
    jishi.get("/v1/feed?order=hot&limit=2").await.is(200);
    assert_eq!(world.count("posts_ranking").await, 1, "a row of bytes that are no text");
}

async fn an_embedded_installation_moves_into_mysql_and_back_unchanged(world: &mut World) {
    world.drop_tables().await;
    let mut small = World::new(Stack::Embedded).await;
    let mut before = small.set("JISHI_JWT_SECRET", "").serve(&["--demo"]).await;
    let token = before.word_after("export TOKEN=").unwrap();
    before.sign_in("support", &before.word_after("  password ").unwrap()).await.is(201);
    let minted = before.post("/v1/admin/members/100002/tokens", json!({})).await.is(201);
    let other = before.holding(&minted);
    add_awkward_data(&small, &before, &other).await;
    let feed = before.bearer(&token).list("/v1/feed?limit=100").await;
    before.signal("TERM");
    before.exit_code().await;
    let [first, second, third] = ["first.zip", "second.zip", "third.zip"].map(|name| small.path(name));
    succeed(&small, &["backup", &first]).await;

    assert!(succeed(world, &["restore", &first]).await.stderr.contains("uploads, as of 20"));
    world.spread();
    succeed(world, &["backup", &second]).await;
    succeed(&small, &["restore", &second, "--data-dir", "again"]).await;
    succeed(&small, &["backup", &third, "--data-dir", "again"]).await;
    let original = contents(&first);
    for copy in [contents(&second), contents(&third)] {
        assert_eq!(Vec::from_iter(copy.keys()), Vec::from_iter(original.keys()));
        copy.iter().for_each(|(name, lines)| assert!(*lines == original[name], "{name} differs"));
    }

    let after = world.set("JISHI_JWT_SECRET", "").start().await;
    let member = after.bearer(&token);
    assert_eq!(member.list("/v1/feed?limit=100").await, feed);
    let post = member.read_post(&id(&feed[0])).await.is(200);
    assert_eq!(member.fetch(&post["media"][0]["url"]).await.bytes.len(), post["media"][0]["size_bytes"]);
    assert_eq!(after.post_points(9_007_199_254_740_993, "GIFT", 7).await.is(201)["balance"], 14);
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn a_restore_leaves_statistics_that_know_its_rows(world: &mut World) {
    world.drop_tables().await;
    let small = World::new(Stack::Embedded).await;
    small.start().await.new_members(1..=50).await;
    let backup = small.path("backup.zip");
    succeed(&small, &["backup", &backup]).await;

    succeed(world, &["restore", &backup]).await;
    let stored = "SELECT CAST(SUM(n_rows) AS SIGNED) FROM mysql.innodb_table_stats \
                  WHERE database_name = DATABASE() AND table_name LIKE 'profiles_profile#%'";
    assert_eq!(world.query::<i64>(stored).await, [50]);
}

async fn a_backup_under_load_is_of_one_moment(world: &mut World) {
    world.set("JISHI_RATE_LIMITS", "off").import_members(2000).await;
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"stock": 100_000})).await;
    let section = jishi.new_section("探店").await;
    let done = Cell::new(0);
    let is_over = Cell::new(false);
    let write = async |first: i64| {
        for id in (first..=2000).step_by(4).take_while(|_| !is_over.get()) {
            let member = jishi.as_member(id);
            jishi.pay(&member.win(&sale).await, &id.to_string(), 990).await.is(200);
            jishi.post_points(id, "gift", 5).await.is(201);
            member.publish(&section, json!({"media_ids": [member.new_image().await]})).await.is(201);
            done.set(done.get() + 1);
        }
    };
    let back_up = async {
        eventually(true, async || done.get() >= 10).await;
        let acknowledged = done.get();
        succeed(world, &["backup", "backup.zip"]).await;
        is_over.set(true);
        acknowledged
    };
    let (_, acknowledged) = tokio::join!(join_all((1..=4).map(write)), back_up);

    let copy = World::new(world.stack).await;
    succeed(&copy, &["restore", &world.path("backup.zip")]).await;
    assert_eq!(copy.drifts().await, [""; 0]);
    let restored = copy.start().await;
    let posts = restored.list("/v1/feed?limit=100").await;
    assert!(posts.len() >= acknowledged);
    for post in posts {
        restored.fetch(&restored.read_post(&id(&post)).await.is(200)["media"][0]["url"]).await.is(200);
    }
}

async fn a_restore_outdates_what_redis_holds(world: &mut World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    succeed(world, &["backup", "backup.zip"]).await;
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.is(200);
    assert_eq!(jishi.nickname_of(1).await, "李");
    jishi.stop().await;
    let empty = World::new(Stack::Standard).await;
    succeed(
        world.set("JISHI_DATABASE_URL", empty.variable("JISHI_DATABASE_URL")),
        &["restore", "backup.zip"],
    )
    .await;
    assert_eq!(world.start().await.nickname_of(1).await, "阿木");
}

async fn a_database_of_an_earlier_release_is_backed_up_as_it_is_and_migrated_by_the_restore(
    world: &mut World,
) {
    world.drop_tables().await;
    world.db.migrate(&migrations()[..4], &world.clock).await.unwrap();
    world.execute("UPDATE platform_counter SET current_value = 41 WHERE name = 'last_event'").await;
    succeed(world, &["backup", "backup.zip"]).await;
    assert_eq!(world.count("platform_migration").await, 4);
    let copy = World::new(world.stack).await;
    succeed(&copy, &["restore", &world.path("backup.zip")]).await;
    assert_eq!(copy.count("platform_migration").await, migrations().len() as i64);
    assert_eq!(copy.count("platform_counter WHERE current_value = 41").await, 1);
}

async fn a_backup_holds_every_table_of_jishi_and_none_of_another_program(world: &mut World) {
    world.drop_tables().await;
    world.start().await.stop().await;
    let schema = Schema::read(&world.db).await.unwrap();
    let own = schema.tables.keys().filter(|name| *name != "platform_migration");
    let own: BTreeSet<_> = own.map(|name| format!("tables/{name}.jsonl")).collect();
    for name in ["posts_of_a_blog", "unspread_points_entry"] {
        world.execute(format!("CREATE TABLE {name} (id BIGINT PRIMARY KEY)")).await;
    }
    succeed(world, &["backup", "backup.zip"]).await;
    assert_eq!(BTreeSet::from_iter(contents(&world.path("backup.zip")).into_keys()), own);
}

#[tokio::test]
async fn tables_are_found_however_a_migration_makes_renames_or_drops_them() {
    let sqlite = "create table if not exists a(id INTEGER);\nCREATE TABLE b (id INTEGER);\n\
        CREATE TABLE c (id INTEGER);\nALTER TABLE b RENAME TO d;\nDROP TABLE c;\n";
    let migration = Migration { name: "0001_test", sqlite, mysql: sqlite };
    assert_eq!(Migration::tables_after(&[migration]).await.unwrap(), ["a", "d"]);
}

async fn a_mistake_is_named_and_costs_nothing(world: &mut World) {
    let refused = async |arguments: &[&str], code, advice: &str| {
        let outcome = world.run(arguments).await;
        assert!(outcome.code == code && outcome.stderr.contains(advice), "{outcome:?}");
    };
    refused(&["backup", "backup.zip", "--data-dir", "typo"], 2, "stored nothing there").await;
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("探店").await;
    member.publish(&section, json!({"media_ids": [member.new_image().await]})).await.is(201);
    refused(&["backup", "data/jishi.db"], 2, "is no backup").await;
    refused(&["backup", "nowhere/backup.zip"], 2, "nowhere/backup.zip").await;
    refused(&["backup", "backup.zip", "--media-dir", "elsewhere"], 1, "lacks 1 uploads").await;
    succeed(world, &["backup", "backup.zip"]).await;
    refused(&["restore", "backup.zip"], 2, "is not empty").await;

    let mut bytes = std::fs::read(world.path("backup.zip")).unwrap();
    world.file("half.zip", &bytes[..bytes.len() / 2]);
    let picture = bytes.windows(4).position(|window| window == b"IDAT").unwrap();
    bytes[picture] ^= 1;
    world.file("flipped.zip", bytes);
    for (file, advice) in [
        ("half.zip", "not the whole of one"),
        ("flipped.zip", "is damaged"),
        ("data/jishi.db", "not a backup"),
    ] {
        refused(&["restore", file, "--data-dir", "new"], 2, advice).await;
    }
    assert!(!std::path::Path::new(&world.path("new")).exists());

    // The files come last, and here they have no place.
    refused(&["restore", "backup.zip", "--data-dir", "new", "--media-dir", "half.zip/media"], 2, "uploads")
        .await;
    for command in ["serve", "reconcile"] {
        refused(&[command, "--data-dir", "new"], 2, "has not finished").await;
    }
    assert_eq!(jishi.nickname_of(1).await, "阿木");
}

stacks! {
    both: a_backup_under_load_is_of_one_moment, a_backup_holds_every_table_of_jishi_and_none_of_another_program,
        a_database_of_an_earlier_release_is_backed_up_as_it_is_and_migrated_by_the_restore;
    sqlite: a_mistake_is_named_and_costs_nothing;
    mysql: an_embedded_installation_moves_into_mysql_and_back_unchanged, a_restore_outdates_what_redis_holds,
        a_restore_leaves_statistics_that_know_its_rows;
}
