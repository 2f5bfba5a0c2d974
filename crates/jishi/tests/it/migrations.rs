//! Migrations that meet each other, a crash or another release.

use futures_util::future::join_all;
use jishi_app::MIGRATIONS;
use jishi_platform::db::Migration;

use crate::harness::World;

const LATER: Migration = Migration {
    name: "9999_later",
    sqlite: "CREATE TABLE test_first (id INTEGER);\nINSERT INTO test_needed VALUES (1);\n",
    mysql: "CREATE TABLE test_first (id BIGINT);\nINSERT INTO test_needed VALUES (1);\n",
};

async fn processes_that_start_together_on_an_empty_database_all_serve(world: &World) {
    let servers = join_all((0..4).map(|_| world.serve(&[]))).await;
    for (id, server) in (1..).zip(&servers) {
        server.new_member(id).await;
    }
    assert_eq!(world.count("platform_migration WHERE is_finished = 1").await, MIGRATIONS.len() as i64);
}

async fn a_migration_that_stopped_half_way_is_finished_by_the_next_start(world: &World) {
    let failure = world.db.migrate(&[LATER], &world.clock).await.unwrap_err().to_string();
    assert!(failure.contains("9999_later") && failure.contains("test_needed"), "{failure}");
    world.execute("CREATE TABLE test_needed (id BIGINT)").await;
    for _ in 0..2 {
        world.db.migrate(&[LATER], &world.clock).await.unwrap();
    }
    assert_eq!((world.count("test_first").await, world.count("test_needed").await), (0, 1));
}

async fn every_statement_of_every_migration_can_be_met_again(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.stop().await;
    // What a kill after a migration's last statement leaves behind.
    world.execute("UPDATE platform_migration SET is_finished = 0").await;
    assert_eq!(world.start().await.nickname_of(1).await, "阿木");
    assert_eq!(world.count("platform_migration WHERE is_finished = 0").await, 0);
}

async fn an_instance_starts_on_the_database_of_a_later_release(world: &World) {
    world.execute("CREATE TABLE test_needed (id BIGINT)").await;
    world.db.migrate(&[MIGRATIONS, &[LATER]].concat(), &world.clock).await.unwrap();
    world.start().await.new_member(1).await.get("/v1/members/me").await.is(200);
}

async fn an_edited_migration_is_refused(world: &World) {
    world.db.migrate(MIGRATIONS, &world.clock).await.unwrap();
    let edited = Migration { name: MIGRATIONS[0].name, ..LATER };
    let failure = world.db.migrate(&[edited], &world.clock).await.unwrap_err().to_string();
    assert!(failure.contains("0001_platform in this build differs"), "{failure}");
}

stacks! {
    both: processes_that_start_together_on_an_empty_database_all_serve,
        a_migration_that_stopped_half_way_is_finished_by_the_next_start,
        an_instance_starts_on_the_database_of_a_later_release, an_edited_migration_is_refused;
    mysql: every_statement_of_every_migration_can_be_met_again;
}
