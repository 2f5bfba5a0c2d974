//! A live table reads as its own server shows it.

use jishi_platform::db::{Database, Sql};
use serde_json::json;

use super::members;
use crate::harness::{MySqlServer, World, each};

async fn bits_and_timestamps_read_as_a_server_in_china_shows_them(world: &World) {
    let server = MySqlServer::start(&["--default-time-zone=+08:00".into()]).await;
    let url = format!("{}?ssl-mode=preferred", server.url());
    let old = Database::open_foreign(&format!("{url}&timezone=%2B08:00"), None).await.unwrap();
    for statement in [
        "CREATE TABLE user (user_id BIGINT PRIMARY KEY, birthday TIMESTAMP NULL, notify_likes BIT(1), sex BIT(2), \
         updated_at TIMESTAMP NULL)",
        "CREATE VIEW member AS SELECT user_id, birthday, DATE(birthday) AS verified_on, notify_likes, sex, updated_at FROM user",
        "INSERT INTO user VALUES (1, '1990-01-02 00:00:00', 1, 2, NOW()), (2, NULL, 0, NULL, NOW())",
    ] {
        old.execute(Sql::new(statement)).await.unwrap();
    }

    let follow = ["import", "members", &url, "--table", "member", "--follow", "--quiet", "0"];
    let outcome = world.run(&follow).await;
    assert_eq!(outcome.stdout, "2 created, 0 updated, 0 skipped, 0 refused; caught up\n", "{outcome:?}");
    assert_eq!(outcome.stderr, "");
    let stored = members(world).await;
    assert_eq!(each(&stored, "notify_likes"), json!([true, false]));
    let fields = ["birthday", "verified_on", "gender"];
    assert_eq!(json!(fields.map(|field| &stored[0][field])), json!(["1990-01-02", "1990-01-02", "female"]));
}

stacks! {
    mysql: bits_and_timestamps_read_as_a_server_in_china_shows_them;
}
