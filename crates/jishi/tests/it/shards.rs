//! The member tables on two servers behind Spider. Only `scripts/test-scale-out` runs this.

use jishi_platform::db::{Database, Location, Sql};
use serde_json::json;

use crate::harness::{Cut, MySqlServer, Proxy, World, eventually, open_database};

async fn shard_ports(world: &World) -> Vec<u16> {
    let ports = world.query::<i64>("SELECT Port FROM mysql.servers ORDER BY Server_name").await;
    ports.into_iter().map(|port| port as u16).collect()
}

async fn shards(world: &World) -> Vec<Database> {
    let mut url = url::Url::parse(world.variable("JISHI_DATABASE_URL")).unwrap();
    let mut shards = Vec::new();
    for port in shard_ports(world).await {
        url.set_port(Some(port)).unwrap();
        shards.push(open_database(Location::parse_mysql(url.as_str()).unwrap()).await);
    }
    shards
}

async fn number_in(shard: &Database, query: &'static str) -> i64 {
    shard.one(Sql::new(query)).await.unwrap().unwrap()
}

async fn each_member_lives_on_one_shard_and_a_write_commits_in_two_phases(world: &World) {
    const PREPARED: &str = "SELECT CAST(variable_value AS SIGNED) FROM information_schema.global_status \
                            WHERE variable_name = 'COM_XA_PREPARE'";
    world.import_members(100).await;
    let jishi = world.start().await;
    let shards = shards(world).await;
    assert_eq!(shards.len(), 2);
    for (member, shard) in [2, 1].into_iter().zip(&shards) {
        let before = number_in(shard, PREPARED).await;
        jishi.post_points(member, "k", 5).await.is(201);
        assert!(number_in(shard, PREPARED).await > before);
        assert_eq!(number_in(shard, "SELECT COUNT(*) FROM profiles_profile").await, 50);
        assert_eq!(shard.all::<i64>(Sql::new("SELECT member_id FROM points_entry")).await.unwrap(), [member]);
    }
}

/// Gives the world a head of its own, which reaches the shard of the odd members through the proxy that it returns.
async fn use_own_head(world: &mut World, binary_log: &str) -> Proxy {
    let proxy = start_unspread_head(world, binary_log, "head").await;
    world.spread();
    world.follow_database().await;
    proxy
}

async fn start_unspread_head(world: &mut World, binary_log: &str, shard_user: &str) -> Proxy {
    let ports = shard_ports(world).await;
    let proxy = Proxy::start(ports[1]).await;
    // It keeps this head's database and transactions on the shards apart from those of other tests.
    let id = rand::random_range(2..1_000_000_000);
    let options = [
        binary_log,
        "--plugin-load-add=ha_spider",
        "--loose-spider-internal-xa=ON",
        &format!("--server-id={id}"),
    ];
    world.use_mysql(MySqlServer::start(&options.map(String::from)).await).await;
    for (name, host, port) in [("east", "127.0.0.1", ports[0]), ("west", "127.1", proxy.port)] {
        let options = format!(
            "HOST '{host}', PORT {port}, USER '{shard_user}', PASSWORD 'loopback-only', DATABASE 'jishi'"
        );
        world.mysql().run(&format!("CREATE SERVER {name} FOREIGN DATA WRAPPER mysql OPTIONS ({options})"));
    }
    world.mysql().run(&format!("CREATE DATABASE jishi_{id}"));
    let url = format!("{}_{id}", world.mysql().url());
    world.set("JISHI_DATABASE_URL", &url).import_members(2).await;
    proxy
}

/// An order for points takes its stock on the head, and its points on a shard.
async fn crash_the_head_during_an_order(world: &mut World, cut: Cut, is_committed: bool) {
    let proxy = use_own_head(world, "--log-bin").await;
    let jishi = world.serve(&[]).await;
    jishi.post_points(1, "k", 100).await.is(201);
    let sale = jishi.new_sale(json!({"stock": 5, "price_points": 30})).await;
    let member = jishi.as_member(1);

    // The order's connection, since the reads of background jobs also commit with XA.
    proxy.cut_at("`points_entry`(", cut);
    let crash = async {
        eventually(true, async || proxy.has_cut()).await;
        world.mysql().kill();
    };
    let (reply, ()) = tokio::join!(member.order(&sale), crash);
    reply.is(503);
    drop(jishi);
    world.mysql().restart().await;

    let report = world.mysql().run("CALL jishi_xa.resolve()");
    let outcome = if is_committed { "COMMIT" } else { "ROLLBACK" };
    assert!(report.lines().any(|line| line.starts_with("west") && line.ends_with(outcome)), "{report}");
    assert_eq!(world.mysql().run("CALL jishi_xa.resolve()"), "");
    world.follow_database().await;
    let orders = i64::from(is_committed);
    assert_eq!(world.query::<i64>("SELECT COUNT(*) FROM sales_order").await, [orders]);
    let balance = world.query::<i64>("SELECT balance FROM points_account WHERE member_id = 1").await;
    assert_eq!(balance, [100 - 30 * orders]);
    assert_eq!(world.drifts().await, [""; 0]);
    world.serve(&[]).await.as_member(1).order(&sale).await.is(if is_committed { 409 } else { 201 });
}

async fn a_crash_of_the_head_before_it_decides_is_rolled_back_everywhere(world: &mut World) {
    crash_the_head_during_an_order(world, Cut::StallAfterXaPrepare, false).await;
}

async fn a_crash_of_the_head_after_it_decides_is_committed_everywhere(world: &mut World) {
    crash_the_head_during_an_order(world, Cut::StallBeforeXaCommit, true).await;
}

async fn shards_without_their_recovery_are_refused_with_the_remedy(world: &mut World) {
    use_own_head(world, "--skip-log-bin").await;
    let database = world.variable("JISHI_DATABASE_URL").rsplit('/').next().unwrap().to_owned();
    world.mysql().run(&format!("DROP PROCEDURE {database}.spider_begin"));
    let outcome = world.run(&["serve"]).await;
    for remedy in ["turn on log_bin", "run deploy/spider/recovery.sql"] {
        assert!(outcome.stderr.contains(remedy), "{}", outcome.stderr);
    }
}

async fn a_grant_that_a_shard_lacks_stops_the_spreading_before_it_moves_a_table(world: &mut World) {
    for shard in shards(world).await {
        let grant = "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, INDEX, DROP ON *.* \
                     TO limited@localhost IDENTIFIED BY 'loopback-only'";
        shard.execute(Sql::new(grant)).await.unwrap();
    }
    let _proxy = start_unspread_head(world, "--log-bin", "limited").await;
    let output = world.try_spread();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("Access denied"), "{output:?}");
    let spread_tables = "SELECT table_name FROM information_schema.tables WHERE engine = 'SPIDER'";
    assert_eq!(world.mysql().run(spread_tables), "");
}

stacks! {
    mysql: each_member_lives_on_one_shard_and_a_write_commits_in_two_phases,
        a_crash_of_the_head_before_it_decides_is_rolled_back_everywhere,
        a_crash_of_the_head_after_it_decides_is_committed_everywhere,
        shards_without_their_recovery_are_refused_with_the_remedy,
        a_grant_that_a_shard_lacks_stops_the_spreading_before_it_moves_a_table;
}
