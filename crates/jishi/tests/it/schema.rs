//! `jishi schema`, and what the migrations make.

use jishi_app::schema::CONVENTIONS;
use jishi_kernel::Timestamp;
use jishi_kernel::snowflake::Sequence;

use crate::harness::{Stack, World};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/schema.md");

async fn our_tables_keep_the_rules(world: &mut World) {
    world.drop_tables().await;
    world.platform().await;
    let outcome = world.run(&["schema", "--check"]).await;
    assert!(outcome.code == 0 && outcome.stdout.ends_with("no rule is broken\n"), "{}", outcome.stdout);
    assert!(world.run(&["schema"]).await.stdout.contains(r#""sales_sale" ||--o{ "sales_order" : "sale_id""#));
}

async fn every_exception_is_needed(world: &mut World) {
    world.drop_tables().await;
    world.platform().await;
    let (db, schema) = world.config().app.read_schema().await.unwrap();
    let violations = schema.violations(&db).await.unwrap();
    for exception in CONVENTIONS.exceptions {
        for table in exception.tables {
            assert!(
                violations.iter().any(|violation| violation.object == *table && exception.covers(violation)),
                "{table}"
            );
        }
    }
}

async fn the_page_in_the_docs_is_current(world: &mut World) {
    world.drop_tables().await;
    world.platform().await;
    let printed = world.run(&["schema"]).await.stdout;
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(PAGE, &printed).unwrap();
    }
    assert!(
        printed == std::fs::read_to_string(PAGE).unwrap(),
        "run: INSTA_UPDATE=always scripts/test schema::"
    );
}

async fn another_systems_database_is_judged_and_only_read(world: &mut World) {
    world.drop_tables().await;
    let good = "id BIGINT NOT NULL PRIMARY KEY COMMENT 'Id', created_at DATETIME COMMENT 'Made', updated_at DATETIME COMMENT 'Changed'";
    let options = "CHARSET utf8mb4 COLLATE utf8mb4_general_ci COMMENT 'A | <b>table</b>'";
    world
        .execute(format!(
            "CREATE TABLE shop_user ({good}, nickname VARCHAR(9) DEFAULT 'it''s' COMMENT 'Name') {options}"
        ))
        .await;
    assert_eq!(world.run(&["schema", "--check"]).await.code, 0);
    world
        .execute(format!("CREATE TABLE shop_log ({good}) {options} PARTITION BY HASH (id) PARTITIONS 4"))
        .await;
    world
        .execute(
            "CREATE TABLE `Goods` (id INT UNSIGNED AUTO_INCREMENT PRIMARY KEY COMMENT 'Id') ENGINE MyISAM",
        )
        .await;
    world.execute("CREATE VIEW shop_view AS SELECT id FROM shop_user").await;
    let columns = [
        "`desc` VARCHAR(9)",
        "ding_dan BIGINT",
        "paid TINYINT(1)",
        "is_gift CHAR(1)",
        "kind ENUM('a', 'b')",
        "state TINYINT",
        "price DECIMAL(9, 2)",
        "weight DOUBLE",
        "sent_at TIMESTAMP NULL",
        "body LONGTEXT",
        "coupon_code VARCHAR(9)",
        "note VARCHAR(9) CHARSET latin1",
        "user_id BIGINT",
    ];
    let columns = columns.map(|column| format!("{column} COMMENT 'Text'")).join(", ");
    let keys = "KEY (state), KEY (price), KEY (weight), KEY (sent_at), FOREIGN KEY (user_id) REFERENCES shop_user (id)";
    world
        .execute(format!("CREATE TABLE shop_order ({good}, {columns}, bare BIGINT, {keys}) {options}"))
        .await;
    // MySQL cannot prepare this statement.
    let plain = sqlx::MySqlPool::connect(world.variable("JISHI_DATABASE_URL")).await.unwrap();
    sqlx::raw_sql("CREATE PROCEDURE close_orders() SELECT 1").execute(&plain).await.unwrap();

    let name = world.variable("JISHI_DATABASE_URL").rsplit('/').next().unwrap();
    world.execute(format!("CREATE USER {name}@'127.0.0.1'")).await;
    world.execute(format!("GRANT SELECT, EXECUTE ON {name}.* TO {name}@'127.0.0.1'")).await;
    let reader = world.variable("JISHI_DATABASE_URL").replace("root@", &format!("{name}@"));
    let outcome = world.run(&["schema", "--check", "--database-url", &reader]).await;
    let found = Vec::from_iter(outcome.stdout.lines().take_while(|line| !line.starts_with("checked")));
    assert_eq!(outcome.code, 1, "{outcome:?}");
    insta::assert_snapshot!("breaches", found.join("\n"));
    let page = world.run(&["schema", "--database-url", &reader]).await.stdout;
    for part in [
        r"A \| \<b>table",
        "| nickname | varchar(9) | yes | it's |",
        r#""shop_user" |o--o{ "shop_order" : "user_id""#,
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
}

async fn both_databases_have_the_same_columns_and_indexes(world: &mut World) {
    world.drop_tables().await;
    let embedded = World::new(Stack::Embedded).await;
    tokio::join!(world.platform(), embedded.platform());
    let columns = (
        "SELECT CONCAT(table_name, '.', column_name), is_nullable = 'NO' FROM information_schema.columns \
         WHERE table_schema = DATABASE()",
        "SELECT t.name || '.' || c.name, c.\"notnull\" FROM sqlite_schema AS t, pragma_table_info(t.name) AS c \
         WHERE t.type = 'table'",
    );
    let indexes = (
        "SELECT CONCAT(table_name, '_', index_name, ' ', seq_in_index, ' ', column_name), non_unique = 0 \
         FROM information_schema.statistics WHERE table_schema = DATABASE() AND index_name <> 'PRIMARY'",
        "SELECT i.name || ' ' || (c.seqno + 1) || ' ' || c.name, i.\"unique\" FROM sqlite_schema AS t, \
         pragma_index_list(t.name) AS i, pragma_index_info(i.name) AS c WHERE t.type = 'table' AND i.origin = 'c'",
    );
    for (of_mysql, of_sqlite) in [columns, indexes] {
        let mut found: [Vec<(String, bool)>; 2] =
            [world.query(of_mysql).await, embedded.query(of_sqlite).await];
        found.iter_mut().for_each(|rows| rows.sort());
        assert!(!found[0].is_empty());
        assert_eq!(found[0], found[1]);
    }
}

async fn ids_made_a_second_apart_fill_all_sixteen_partitions(world: &mut World) {
    world.drop_tables().await;
    let at = |second: i64| Timestamp::from_millis(1_800_000_000_000 + second * 1000);
    let mut sequence = Sequence::new(0, at(0), at(10_000));
    // They all end in 000, which in a CSV file means that a spreadsheet has rounded them.
    let row =
        |second| format!("{{\"user_id\": \"{}\", \"points\": 5}}\n", sequence.next(at(second)).unwrap());
    world.file("members.jsonl", String::from_iter((0..1600).map(row)));
    assert_eq!(world.run(&["import", "members", "members.jsonl"]).await.code, 0);
    for table in ["profiles_profile", "points_account", "points_entry"] {
        for partition in 0..16 {
            let count = world.count(&format!("{table} PARTITION (p{partition})")).await;
            assert!((75..=125).contains(&count), "partition {partition} of {table} has {count} of 1600");
        }
    }
}

stacks! {
    both: our_tables_keep_the_rules;
    mysql: every_exception_is_needed, the_page_in_the_docs_is_current, another_systems_database_is_judged_and_only_read,
        both_databases_have_the_same_columns_and_indexes,
        ids_made_a_second_apart_fill_all_sixteen_partitions;
}
