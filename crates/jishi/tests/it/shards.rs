//! The member tables on two servers behind Spider. Only `scripts/test-scale-out` runs this.

use jishi_platform::db::{Database, Location, Sql};
use serde_json::json;

use crate::harness::{World, open_database};

async fn shards(world: &World) -> Vec<Database> {
    let mut url = url::Url::parse(world.variable("JISHI_DATABASE_URL")).unwrap();
    let mut shards = Vec::new();
    for port in world.query::<i64>("SELECT Port FROM mysql.servers ORDER BY Server_name").await {
        url.set_port(Some(port as u16)).unwrap();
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
        let path = format!("/v1/members/{member}/points/entries");
        jishi.header("idempotency-key", "k").post(&path, json!({"amount": 5, "reason": "r"})).await.is(201);
        assert!(number_in(shard, PREPARED).await > before);
        assert_eq!(number_in(shard, "SELECT COUNT(*) FROM profiles_profile").await, 50);
        assert_eq!(shard.all::<i64>(Sql::new("SELECT member_id FROM points_entry")).await.unwrap(), [member]);
    }
}

stacks! {
    mysql: each_member_lives_on_one_shard_and_a_write_commits_in_two_phases;
}
