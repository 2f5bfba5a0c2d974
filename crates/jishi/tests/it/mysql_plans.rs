//! MySQL's statistics are out of date after a restore, and during a new installation's first sale.

use std::sync::Arc;

use futures_util::future::join_all;
use jishi_platform::db::{Sql, Transaction};
use parking_lot::Mutex;
use serde_json::json;

use crate::harness::{Instance, World};

const ORDERS: i64 = 16_384;

/// A sale whose orders MySQL's statistics do not know. The buyers' ids begin at 1,000.
async fn sale_with_uncounted_orders(world: &World, jishi: &Instance) -> String {
    world.execute("ALTER TABLE sales_order STATS_AUTO_RECALC = 0").await;
    let sale = jishi.new_sale(json!({"stock": 100})).await;
    let orders =
        (1000..1000 + ORDERS).map(|id| format!("({id}, {sale}, 1, {id}, {id}, 2, 990, NOW(), NOW())"));
    let insert = format!(
        "INSERT INTO sales_order (id, sale_id, sale_version, member_id, live_member_id, status, price_cents, \
         created_at, updated_at) VALUES {}",
        Vec::from_iter(orders).join(",")
    );
    world.execute(insert).await;
    sale
}

async fn rows_read_by_session(session: &mut Transaction) -> i64 {
    let status = Sql::new("SHOW SESSION STATUS LIKE 'Handler_read%next'");
    let counters: Vec<(String, String)> = session.all(status).await.unwrap();
    counters.iter().map(|(_, count)| count.parse::<i64>().unwrap()).sum()
}

async fn assert_is_no_scan(world: &World, statement: Sql) {
    let mut session = world.db.begin().await.unwrap();
    let before = rows_read_by_session(&mut session).await;
    session.execute(statement.clone()).await.unwrap();
    let rows = rows_read_by_session(&mut session).await - before;
    assert!(rows < ORDERS / 4, "{rows} rows for {}", statement.text());
}

async fn a_batch_of_orders_reads_only_those_of_its_members(world: &World) {
    let statements = Arc::new(Mutex::new(Vec::<Sql>::new()));
    let heard = statements.clone();
    let jishi = world.start_with_listener(move |sql| heard.lock().push(sql.clone())).await;
    let sale = sale_with_uncounted_orders(world, &jishi).await;
    let members = jishi.new_members(1..=32).await;
    join_all(members.iter().map(async |member| member.order(&sale).await.is(201))).await;

    let is_of_a_batch = |sql: &&Sql| sql.text().contains("live_member_id IN (?,");
    let select = statements.lock().iter().find(is_of_a_batch).cloned().unwrap();
    assert_is_no_scan(world, select).await;
}

async fn a_long_list_is_looked_up_in_its_index(world: &World) {
    sale_with_uncounted_orders(world, &world.start().await).await;
    // MariaDB takes its estimates when it opens a table. One that stays closed may lose its number of rows too.
    if world.db.is_mariadb() {
        world.execute("FLUSH TABLES sales_order").await;
    }
    for head in
        ["SELECT price_cents FROM sales_order", "UPDATE sales_order SET slot = 1", "DELETE FROM sales_order"]
    {
        assert_is_no_scan(world, Sql::new(head).push(" WHERE member_id IN").push_list(1000..1256_i64)).await;
    }
}

stacks! {
    mysql: a_batch_of_orders_reads_only_those_of_its_members, a_long_list_is_looked_up_in_its_index;
}
