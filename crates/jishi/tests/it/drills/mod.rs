//! Faults in real processes, under load. Each drill ends in [`Workload::verify`].

mod workload;

use futures_util::future::join_all;

use self::workload::{Plan, Workload};
use crate::harness::{RedisGroup, RedisServer, Server, Stack, World, eventually};

/// SQLite serves one instance.
async fn begin(world: &mut World) -> (Vec<Server>, Workload) {
    let plan = Plan::of_this_run();
    world.set("JISHI_RATE_LIMITS", "off").import_members(plan.members()).await;
    let count = if world.stack == Stack::Embedded { 1 } else { 2 };
    let servers = join_all((0..count).map(|_| world.serve(&[]))).await;
    let workload = Workload::prepare(plan, &Vec::from_iter(servers.iter().map(|server| &**server))).await;
    (servers, workload)
}

async fn all_see_redis(servers: &[Server], is_up: bool) {
    join_all(servers.iter().map(|server| server.wait_for_redis(is_up))).await;
}

async fn jishi_is_killed(world: &mut World) {
    let (mut servers, workload) = begin(world).await;
    let drill = async {
        servers.iter().for_each(|server| server.signal("KILL"));
        workload.suffers().await;
        for (index, server) in servers.iter_mut().enumerate() {
            *server = world.serve(&[]).await;
            workload.replace_instance(index, server);
        }
    };
    workload.during(drill).await;
    workload.verify_provisional_orders(world).await;
    workload.verify(world).await;
}

async fn two_instances_are_restarted_in_turn(world: &mut World) {
    let (mut servers, workload) = begin(world).await;
    let drill = async {
        for (index, server) in servers.iter_mut().enumerate() {
            server.signal("TERM");
            assert_eq!(server.exit_code().await, Some(0));
            workload.goes_on().await;
            *server = world.serve(&[]).await;
            workload.replace_instance(index, server);
        }
    };
    workload.during(drill).await;
    workload.verify_provisional_orders(world).await;
    workload.verify(world).await;
}

async fn redis_is_killed(world: &mut World) {
    let (servers, workload) = begin(world).await;
    let drill = async {
        world.redis().kill();
        all_see_redis(&servers, false).await;
        workload.goes_on().await;
        world.redis().restart().await;
        all_see_redis(&servers, true).await;
    };
    workload.during(drill).await;
    workload.verify(world).await;
}

async fn redis_is_flushed(world: &mut World) {
    let (_servers, workload) = begin(world).await;
    workload.during(world.redis().call("FLUSHALL")).await;
    workload.verify(world).await;
}

async fn redis_is_frozen_and_thawed(world: &mut World) {
    let (servers, workload) = begin(world).await;
    let drill = async {
        world.redis().hang();
        all_see_redis(&servers, false).await;
        workload.goes_on().await;
        world.redis().resume();
        all_see_redis(&servers, true).await;
    };
    workload.during(drill).await;
    workload.verify_provisional_orders(world).await;
    workload.verify(world).await;
}

async fn is_in_sync(replica: &RedisServer) -> bool {
    replica.call::<String>("INFO replication").await.contains("master_link_status:up")
}

async fn has_run_scripts(server: &RedisServer) -> bool {
    server.call::<String>("INFO commandstats").await.contains("cmdstat_evalsha")
}

async fn sentinels_replace_the_master(world: &mut World) {
    let mut master = RedisServer::start("").await;
    let replica = RedisServer::start(&format!("replicaof 127.0.0.1 {}", master.port)).await;
    eventually(true, async || is_in_sync(&replica).await).await;
    let watch = format!(
        "sentinel monitor market 127.0.0.1 {} 2\nsentinel down-after-milliseconds market 1000\n\
         sentinel failover-timeout market 2000",
        master.port
    );
    let mut sentinels = join_all((0..3).map(|_| RedisServer::start(&watch))).await;
    for sentinel in &sentinels {
        eventually(true, async || sentinel.call::<String>("INFO").await.contains("slaves=1,sentinels=3"))
            .await;
    }
    world.set("JISHI_REDIS_URL", &Vec::from_iter(sentinels.iter().map(RedisServer::url)).join(","));
    let refusal = world.run(&["serve"]).await;
    assert!(refusal.code == 2 && refusal.stderr.contains("redis_sentinel_master"), "{refusal:?}");
    world.set("JISHI_REDIS_SENTINEL_MASTER", "market");

    let (servers, workload) = begin(world).await;
    let drill = async {
        assert!(has_run_scripts(&master).await);
        // The machine of the master, with the sentinel that is asked first.
        master.kill();
        sentinels[0].kill();
        all_see_redis(&servers, false).await;
        all_see_redis(&servers, true).await;
        replica.call::<()>("CONFIG RESETSTAT").await;
    };
    workload.during(drill).await;
    assert!(has_run_scripts(&replica).await);
    workload.verify(world).await;
}

async fn a_cluster_loses_the_master_of_a_sale(world: &mut World) {
    const QUICK: &str = "cluster-node-timeout 2000\ncluster-replica-validity-factor 0";
    world.use_redis(RedisGroup::cluster(QUICK).await);
    let (servers, workload) = begin(world).await;
    let slot: usize = world.redis().call(&format!("CLUSTER KEYSLOT {}", workload.sales[1])).await;
    let nodes = &mut world.redis().nodes;
    let replica = RedisServer::start(&format!("cluster-enabled yes\n{QUICK}")).await;
    let doomed = slot * 3 / 16_384;
    let follow = format!("CLUSTER REPLICATE {}", nodes[doomed].call::<String>("CLUSTER MYID").await);
    replica.call::<()>(&format!("CLUSTER MEET 127.0.0.1 {}", nodes[doomed].port)).await;
    eventually(true, async || replica.try_call::<()>(&follow).await.is_ok()).await;
    eventually(true, async || is_in_sync(&replica).await).await;
    for node in nodes.iter() {
        eventually(true, async || node.call::<String>("CLUSTER NODES").await.contains("slave")).await;
    }
    // It hears of the other masters only from the doomed one, and it needs their votes.
    eventually(true, async || replica.is_in_whole_cluster().await).await;
    let drill = async {
        nodes[doomed].kill();
        all_see_redis(&servers, false).await;
        all_see_redis(&servers, true).await;
        replica.call::<()>("CONFIG RESETSTAT").await;
    };
    workload.during(drill).await;
    assert!(has_run_scripts(&replica).await);
    workload.verify(world).await;
}

async fn mysql_is_killed(world: &mut World) {
    world.use_own_mysql().await;
    let (servers, workload) = begin(world).await;
    let drill = async {
        world.mysql().kill();
        workload.suffers().await;
        assert_eq!(servers[0].get("/readyz").await.status, 503);
        world.mysql().restart().await;
    };
    workload.during(drill).await;
    workload.verify_provisional_orders(world).await;
    workload.verify(world).await;
}

async fn mysql_runs_out_of_prepared_statements(world: &mut World) {
    world.use_own_mysql().await;
    let (mut servers, workload) = begin(world).await;
    let drill = async {
        world.execute("SET GLOBAL max_prepared_stmt_count = 100").await;
        workload.goes_on().await;
        world.execute("SET GLOBAL max_prepared_stmt_count = 0").await;
        servers.push(world.serve(&[]).await);
        workload.replace_instance(0, &servers[2]);
    };
    workload.during(drill).await;
    for server in &servers {
        assert!(!server.output().contains("Can't create more than"), "{}", server.output());
    }
    workload.verify_provisional_orders(world).await;
    workload.verify(world).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs a small file system; run scripts/test"]
async fn the_disk_under_sqlite_fills_up() {
    let world = &mut World::new(Stack::Embedded).await;
    let disk = std::env::var("TEST_SMALL_DISK").expect("scripts/test mounts TEST_SMALL_DISK");
    let folder = tempfile::TempDir::new_in(disk).unwrap();
    world.set("JISHI_DATA_DIR", folder.path().to_str().unwrap());
    let (servers, workload) = begin(world).await;
    let drill = async {
        let ballast = folder.path().join("ballast");
        let filling = std::io::copy(
            &mut std::io::Read::take(std::io::repeat(0), 1 << 30),
            &mut std::fs::File::create(&ballast).unwrap(),
        );
        assert_eq!(filling.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
        // The log is reused from its start, so writes go on until the database itself must grow.
        workload.suffers().await;
        servers[0].get("/v1/admin/members?limit=5").await.is(200);
        std::fs::remove_file(ballast).unwrap();
    };
    workload.during(drill).await;
    assert!(servers[0].output().contains("disk is full"), "{}", servers[0].output());
    world.follow_database().await;
    assert_eq!(world.query::<String>("PRAGMA integrity_check").await, ["ok"]);
    workload.verify(world).await;
}

stacks! {
    both: jishi_is_killed;
    mysql: two_instances_are_restarted_in_turn, redis_is_killed, redis_is_flushed, redis_is_frozen_and_thawed,
        sentinels_replace_the_master, a_cluster_loses_the_master_of_a_sale, mysql_is_killed,
        mysql_runs_out_of_prepared_statements;
}
