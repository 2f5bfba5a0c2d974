//! A MySQL as clouds run it: behind a proxy, read-only, with limits, or with a user who may not do everything.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use jishi_platform::db::{Database, PoolSettings, Sql, Transaction};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use crate::harness::{MySqlServer, World, each, eventually, id, open_database};

/// A server of the test's own, which Jishi uses as an ordinary user: `root` is exempt from `read_only`.
struct Cloud {
    root: Database,
}

impl Cloud {
    async fn start(world: &mut World, options: &[&str], privileges: &str) -> Self {
        let mut options = Vec::from_iter(options.iter().map(|option| (*option).to_owned()));
        // Quicker, and no test here cuts the power.
        options.extend(["--innodb-flush-log-at-trx-commit=0", "--sync-binlog=0"].map(String::from));
        world.use_mysql(MySqlServer::start(&options).await).await;
        let url = world.mysql().url();
        world.set("JISHI_DATABASE_URL", &url.replace("root@", "app@"));
        let root = world.db.clone();
        let cloud = Self { root };
        cloud.run("CREATE USER 'app'@'127.0.0.1'").await;
        cloud.run(&format!("GRANT {privileges} ON jishi.* TO 'app'@'127.0.0.1'")).await;
        cloud
    }

    async fn run(&self, statement: &str) {
        self.root.execute(Sql::new(statement.to_owned().leak())).await.unwrap();
    }
}

const PRIVILEGES: &str = "SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, DROP";

async fn a_start_names_all_that_mysql_lacks_and_what_mends_it(world: &mut World) {
    let options =
        ["--log-bin=binlog", "--server-id=1", "--binlog-format=STATEMENT", "--max-allowed-packet=4M"];
    let cloud = Cloud::start(world, &options, "SELECT, UPDATE").await;
    let grant = "GRANT INSERT, DELETE, CREATE, ALTER, INDEX, DROP ON `jishi`.* TO 'app'@'127.0.0.1'";
    let outcome = world.run(&["serve"]).await;
    assert!(outcome.code == 2 && outcome.stderr.contains(grant), "{outcome:?}");
    assert!(outcome.stderr.contains("set binlog_format = ROW"), "{outcome:?}");

    cloud.run(grant).await;
    cloud.run("SET GLOBAL binlog_format = 'ROW'").await;
    cloud.run("SET GLOBAL read_only = ON").await;
    let outcome = world.run(&["serve"]).await;
    assert!(outcome.code == 2 && outcome.stderr.contains("it is read-only"), "{outcome:?}");

    cloud.run("SET GLOBAL read_only = OFF").await;
    let jishi = world.serve(&[]).await;
    for advice in ["innodb_flush_log_at_trx_commit = 1", "sync_binlog = 1", "max_allowed_packet = 16M"] {
        eventually(true, async || jishi.output().contains(advice)).await;
    }
    drop(jishi);

    // With nothing to migrate, four privileges are enough.
    cloud.run("REVOKE CREATE, ALTER, INDEX, DROP ON jishi.* FROM 'app'@'127.0.0.1'").await;
    world.serve(&[]).await.new_member(1).await;
    assert_eq!(world.run(&["backup", "backup.zip"]).await.code, 0);
}

async fn reads_go_on_while_mysql_is_read_only(world: &mut World) {
    let cloud = Cloud::start(world, &[], PRIVILEGES).await;
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let operator = jishi.new_operator("administrator", None).await;
    let section = jishi.new_section("探店").await;
    let mut posts = Vec::new();
    for _ in 0..5 {
        posts.push(id(&member.publish(&section, json!({})).await.is(201)));
    }
    let sale = jishi.new_sale(json!({})).await;
    let order = member.win(&sale).await;
    assert_eq!(jishi.metric("jishi_database_read_only").await, 0.0);
    // Reading them gives them their numbers.
    let created = jishi.events("jishi.profile.created").await;
    assert!(!created.is_empty());

    cloud.run("SET GLOBAL read_only = ON").await;
    // An event that was committed just before, and has no number.
    cloud
        .run(
            "INSERT INTO platform_outbox (id, event_count, event_lines, created_at) \
             VALUES (1, 1, '1 0 test test {}', UTC_TIMESTAMP(3))",
        )
        .await;
    assert_eq!(
        each(&member.list("/v1/feed?order=hot&limit=2").await, "id"),
        json!(Vec::from_iter(posts.iter().rev()))
    );
    eventually(1.0, async || jishi.metric("jishi_database_read_only").await).await;
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.is(503);

    // Nothing is cached any more.
    world.advance(Duration::from_secs(6 * 60));
    let document = jishi.get("/openapi.json").await.is(200);
    let routes = document["paths"].as_object().unwrap().iter().filter(|(_, route)| route["get"].is_object());
    let mut served = BTreeSet::new();
    let mut refused = BTreeSet::new();
    for (template, _) in routes {
        let known =
            [("/posts/", &posts[0]), ("/sales/", &sale), ("/orders/", &order), ("/sections/", &section)];
        let id = known.iter().find(|(kind, _)| template.contains(kind)).map_or("1", |(_, id)| id);
        let parts = template.split('/').map(|part| if part.starts_with('{') { id } else { part });
        let path = Vec::from_iter(parts).join("/");
        for caller in [&member, &operator] {
            let reply = caller.get(&path).await;
            refused.extend((reply.status >= 500).then_some(template.as_str()));
            served.extend((reply.status == 200).then_some(template));
        }
    }
    // These show personal data only once the audit record is stored.
    refused.retain(|route| !route.ends_with("/account") && !route.contains("export"));
    assert_eq!(refused, BTreeSet::new());
    assert!(served.len() > 30, "{served:?}");
    assert_eq!(jishi.events("jishi.profile.created").await, created);

    cloud.run("SET GLOBAL read_only = OFF").await;
    eventually(0.0, async || jishi.metric("jishi_database_read_only").await).await;
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.is(200);
}

async fn a_backup_and_an_export_outlast_the_limit_on_a_statement(world: &mut World) {
    let cloud = Cloud::start(world, &[], PRIVILEGES).await;
    world.import_members(3).await;
    // 40 MB, which is more than the sockets hold, so the server sends for as long as the backup compresses.
    let digits = "(SELECT 0 AS n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4)";
    cloud
        .run(&format!(
            "INSERT INTO platform_document (name, version, content_json, created_at, updated_at) \
             SELECT CONCAT(a.n, b.n, c.n), 1, REPEAT('x', 320000), NOW(), NOW() FROM {digits} a, {digits} b, {digits} c"
        ))
        .await;
    let limit = if cloud.root.is_mariadb() { "max_statement_time = 0.3" } else { "max_execution_time = 300" };
    cloud.run(&format!("SET GLOBAL {limit}")).await;

    let db = open_database(world.config().app.platform.database.location).await;
    let slow = || Sql::new("SELECT SLEEP(0.2) FROM profiles_profile");
    assert!(db.all::<i64>(slow()).await.is_err_and(|error| error.is_transient()));
    let (export, _) = jishi_transfer::export::snapshot(&db).await.unwrap();
    assert_eq!(export.all::<i64>(slow()).await.unwrap(), [0; 3]);
    let outcome = world.run(&["backup", "backup.zip"]).await;
    assert_eq!(outcome.code, 0, "{outcome:?}");
}

/// Puts a relay before MySQL, which tells the text of each query and each prepared statement.
async fn record_commands(world: &mut World) -> Receiver<String> {
    const QUERY: u8 = 0x03;
    const PREPARE: u8 = 0x16;
    let mut url = Url::parse(world.variable("JISHI_DATABASE_URL")).unwrap();
    let server_port = url.port().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    world.set("JISHI_DATABASE_URL", url.as_str());
    let (sender, commands) = std::sync::mpsc::channel();
    let relay = async move |client: TcpStream, sender: Sender<String>| -> std::io::Result<()> {
        let (mut replies, mut to_server) = TcpStream::connect(("127.0.0.1", server_port)).await?.into_split();
        let (mut packets, mut to_client) = client.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut replies, &mut to_client).await });
        loop {
            // Three bytes of length, and the packet's number.
            let header = packets.read_u32_le().await?;
            let mut payload = vec![0; (header & 0x00ff_ffff) as usize];
            packets.read_exact(&mut payload).await?;
            if let [QUERY | PREPARE, text @ ..] = &payload[..] {
                let _ = sender.send(String::from_utf8_lossy(text).into());
            }
            to_server.write_all(&[&header.to_le_bytes()[..], &payload].concat()).await?;
        }
    };
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let sender = sender.clone();
            tokio::spawn(async move { relay(client, sender).await });
        }
    });
    commands
}

async fn no_command_is_one_that_tidb_refuses_or_proxysql_cannot_track(world: &mut World) {
    let commands = record_commands(world).await;
    let jishi = world.start().await;
    jishi.new_member(1).await.patch("/v1/members/me", json!({"nickname": "李"})).await.is(200);
    jishi.new_sale(json!({})).await;
    assert_eq!(world.run(&["backup", "backup.zip"]).await.code, 0);
    jishi.stop().await;

    let commands = BTreeSet::from_iter(commands.try_iter());
    assert!(commands.contains("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"));
    for command in commands {
        let is_refused =
            ["IN SHARE MODE", "FOR SHARE", "READ ONLY"].iter().any(|words| command.contains(words));
        let is_several = command.trim_end_matches(';').contains(';');
        let is_computed = command.starts_with("SET ") && command.contains("SELECT");
        assert!(!is_refused && !is_several && !is_computed, "{command}");
    }
}

async fn share(world: &World) -> Transaction {
    let mut transaction = world.db.begin().await.unwrap();
    transaction.lock_shared("profiles.schema", world.clock.now()).await.unwrap();
    transaction
}

async fn writers_share_the_schema_and_its_edit_waits_for_them_all(world: &mut World) {
    let jishi = world.start().await;
    // First while the lanes have no rows, and then when they have.
    for (id, key) in [(1, "first"), (2, "second")] {
        let earlier = share(world).await;
        let later = share(world).await;
        jishi.new_member(id).await;

        let mut edit = std::pin::pin!(jishi.edit_schema(json!({"fields": {key: {"type": "text"}}})));
        for writer in [earlier, later] {
            assert!(tokio::time::timeout(Duration::from_millis(200), &mut edit).await.is_err());
            writer.commit().await.unwrap();
        }
        edit.await.is(200);
    }
}

async fn a_write_waits_for_an_edit_of_the_schema(world: &mut World) {
    let jishi = world.start().await;
    let mut edit = world.db.begin().await.unwrap();
    edit.lock_exclusive("profiles.schema", world.clock.now()).await.unwrap();
    let mut write = std::pin::pin!(jishi.new_member(1));
    assert!(tokio::time::timeout(Duration::from_millis(300), &mut write).await.is_err());
    edit.commit().await.unwrap();
    write.await;
}

async fn idle_connections_outlast_wait_timeout(world: &mut World) {
    let db = &world.db;
    let connection_ids = async || {
        let mut transactions = Vec::new();
        let mut ids = BTreeSet::new();
        for _ in 0..PoolSettings::SMALL.max_connections {
            let mut transaction = db.begin().await.unwrap();
            ids.extend(
                transaction.all::<i64>(Sql::new("SELECT CAST(CONNECTION_ID() AS SIGNED)")).await.unwrap(),
            );
            transactions.push(transaction);
        }
        ids
    };
    let before = connection_ids().await;
    let wait_timeout: Option<i64> = db.one(Sql::new("SELECT CAST(@@wait_timeout AS SIGNED)")).await.unwrap();
    tokio::time::sleep(Duration::from_secs(wait_timeout.unwrap().unsigned_abs() + 1)).await;
    assert_eq!(connection_ids().await, before);
}

async fn a_start_opens_the_minimum_of_connections(world: &mut World) {
    let jishi = world
        .set("JISHI_DATABASE_MIN_CONNECTIONS", "40")
        .set("JISHI_DATABASE_CONNECTIONS", "40")
        .start()
        .await;
    let idle = r#"jishi_database_connections{pool="mysql",state="idle"}"#;
    eventually(40.0, async || jishi.metric(idle).await).await;
}

stacks! {
    mysql: a_start_names_all_that_mysql_lacks_and_what_mends_it, reads_go_on_while_mysql_is_read_only,
        a_backup_and_an_export_outlast_the_limit_on_a_statement,
        no_command_is_one_that_tidb_refuses_or_proxysql_cannot_track,
        writers_share_the_schema_and_its_edit_waits_for_them_all, a_write_waits_for_an_edit_of_the_schema,
        idle_connections_outlast_wait_timeout, a_start_opens_the_minimum_of_connections;
}
