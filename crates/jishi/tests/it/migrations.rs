//! Migrations that meet each other, a crash or another release.

use futures_util::future::join_all;
use jishi_app::migrations;
use jishi_platform::db::Migration;

use crate::harness::World;

const LATER: Migration = Migration {
    name: "9999_later",
    sqlite: "CREATE TABLE test_first (id INTEGER);\nINSERT INTO test_needed VALUES (1);\n",
    mysql: "CREATE TABLE test_first (id BIGINT);\nINSERT INTO test_needed VALUES (1);\n",
};

async fn processes_that_start_together_on_an_empty_database_all_serve(world: &mut World) {
    world.drop_tables().await;
    let servers = join_all((0..4).map(|_| world.serve(&[]))).await;
    for (id, server) in (1..).zip(&servers) {
        server.new_member(id).await;
    }
    assert_eq!(world.count("platform_migration WHERE is_finished = 1").await, migrations().len() as i64);
}

async fn a_migration_that_stopped_half_way_is_finished_by_the_next_start(world: &mut World) {
    world.drop_tables().await;
    let failure = world.db.migrate(&[LATER], &world.clock).await.unwrap_err().to_string();
    assert!(failure.contains("9999_later") && failure.contains("test_needed"), "{failure}");
    world.execute("CREATE TABLE test_needed (id BIGINT)").await;
    for _ in 0..2 {
        world.db.migrate(&[LATER], &world.clock).await.unwrap();
    }
    assert_eq!((world.count("test_first").await, world.count("test_needed").await), (0, 1));
}

async fn a_kill_after_any_statement_is_survived(world: &mut World) {
    world.drop_tables().await;
    let statements = migrations().iter().flat_map(|migration| migration.mysql.split_inclusive(";\n"));
    for (number, mysql) in statements.enumerate() {
        let alone = [Migration { name: number.to_string().leak(), sqlite: "", mysql }];
        world.db.migrate(&alone, &world.clock).await.unwrap();
        world.execute(format!("UPDATE platform_migration SET is_finished = 0 WHERE name = '{number}'")).await;
        world.db.migrate(&alone, &world.clock).await.unwrap();
    }
    assert_eq!(world.count("platform_migration WHERE is_finished = 0").await, 0);
}

async fn another_programs_table_is_never_adopted(world: &mut World) {
    world.drop_tables().await;
    world.execute("CREATE TABLE sales_order (id BIGINT)").await;
    for _ in 0..2 {
        let failure = world.db.migrate(migrations(), &world.clock).await.unwrap_err().to_string();
        assert!(failure.contains("sales_order") && failure.contains("already exists"), "{failure}");
    }
}

async fn an_instance_starts_on_the_database_of_a_later_release(world: &mut World) {
    world.drop_tables().await;
    world.execute("CREATE TABLE test_needed (id BIGINT)").await;
    world.db.migrate(&[migrations(), &[LATER]].concat(), &world.clock).await.unwrap();
    world.start().await.new_member(1).await.get("/v1/members/me").await.is(200);
}

async fn an_edited_migration_is_refused(world: &mut World) {
    world.drop_tables().await;
    world.db.migrate(migrations(), &world.clock).await.unwrap();
    let edited = Migration { name: migrations()[0].name, ..LATER };
    let failure = world.db.migrate(&[edited], &world.clock).await.unwrap_err().to_string();
    assert!(failure.contains("0001_platform in this build differs"), "{failure}");
}

stacks! {
    both: processes_that_start_together_on_an_empty_database_all_serve,
        a_migration_that_stopped_half_way_is_finished_by_the_next_start,
        an_instance_starts_on_the_database_of_a_later_release, an_edited_migration_is_refused,
        another_programs_table_is_never_adopted;
    mysql: a_kill_after_any_statement_is_survived;
}
