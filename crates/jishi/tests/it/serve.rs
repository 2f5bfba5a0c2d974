//! `jishi serve`: its settings, its greeting and its end.

use futures_util::future::join_all;
use jishi_platform::db::Sql;
use serde_json::json;

use crate::harness::{ADMIN_TOKEN, Stack, World, eventually};

async fn the_first_start_shows_the_stack_and_a_token_that_lasts(world: &mut World) {
    world.set("JISHI_ADMIN_TOKEN", "");
    let first = world.serve(&[]).await;
    let stack = match (world.stack, std::env::var_os("TEST_REDIS_CLUSTER")) {
        (Stack::Embedded, _) => "SQLite at",
        (Stack::Standard, None) => "and Redis at 127.0.0.1",
        (Stack::Standard, Some(_)) => "and Redis Cluster at 127.0.0.1",
    };
    assert!(first.output().contains(stack) && first.output().contains(&format!("curl {}/v1/", first.base)));
    assert_eq!(first.output().contains("appendonly yes"), world.stack == Stack::Standard);
    let token = first.word_after("export JISHI_ADMIN_TOKEN=").unwrap();
    drop(first);

    let second = world.serve(&[]).await;
    assert!(!second.output().contains("export"));
    second.bearer(&token).new_member(1).await;
    second.get("/v1/members/1").await.refused(401, "unauthenticated");
    assert!(
        world.query::<String>("SELECT content FROM platform_secret").await.iter().all(|kept| *kept != token)
    );

    drop(world.set("JISHI_ADMIN_TOKEN", ADMIN_TOKEN).serve(&[]).await);
    let last = world.set("JISHI_ADMIN_TOKEN", "").serve(&[]).await;
    last.bearer(&token).get("/v1/members/1").await.refused(401, "unauthenticated");
}

async fn a_flag_beats_its_variable_which_beats_the_file(world: &mut World) {
    // As Notepad saves it.
    world.file("jishi.toml", "\u{FEFF}data_dir = 'from-file'\r\ncache_mb = 8\r\n");
    for (variable, flags, winner) in [
        ("", &[][..], "from-file"),
        ("from-variable", &[], "from-variable"),
        ("from-variable", &["--data-dir", "from-flag"], "from-flag"),
    ] {
        let server =
            world.set("JISHI_DATA_DIR", variable).serve(&[&["--config", "jishi.toml"], flags].concat()).await;
        assert_eq!(server.word_after("SQLite at ").unwrap(), format!("{winner}/jishi.db"));
    }
}

async fn a_wrong_setting_is_named_with_what_to_do(world: &mut World) {
    world.file("typo.toml", "databse_url = 'x'");
    world.file("broken.toml", "listen = '127.0.0.1:0'\njwt_secret = hunter2");
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    let closed = "mysql://root:hunter2@127.0.0.1:1/jishi";
    for (flag, value, advice) in [
        ("--listen", "8080", "like 127.0.0.1:8080"),
        ("--listen", &taken, "choose another address"),
        (
            "--database-url",
            "jdbc:mysql://root:hunter2@127.0.0.1/jishi",
            "mysql://user:password@host:3306/database",
        ),
        ("--database-url", "mysql://root:hunter2@127.0.0.1", "names no database"),
        ("--database-url", closed, "Check that the server runs"),
        ("--redis-url", "127.0.0.1:6379", "redis://host:6379"),
        ("--data-dir", "typo.toml/data", "a folder that Jishi may write to"),
        ("--time-zone", "Beijing", "like Asia/Shanghai"),
        ("--trusted-proxies", "gateway", "like 10.0.0.0/8"),
        ("--jwks-url", "http://127.0.0.1:1/", "also needs the setting jwt_issuer"),
        ("--sms-gateway-url", "http://root:hunter2@127.0.0.1:1/", "JISHI_SMS_GATEWAY_SECRET"),
        ("--config", "typo.toml", "databse_url is not a setting"),
        ("--config", "broken.toml", "line 2"),
    ] {
        let outcome = world.run(&["serve", flag, value]).await;
        let says = |text| outcome.stderr.contains(text);
        assert!(outcome.code == 2 && says(flag) && says(advice) && !says("hunter2"), "{outcome:?}");
    }
    let outcome = world.set("JISHI_CACHE_MB", "1GB").run(&["serve"]).await;
    assert!(outcome.stderr.contains("JISHI_CACHE_MB must be a whole number"), "{outcome:?}");
}

async fn a_missing_database_or_a_wrong_password_is_named(world: &mut World) {
    let missing = format!("{}_missing", world.variable("JISHI_DATABASE_URL"));
    let outcome = world.run(&["serve", "--database-url", &missing]).await;
    assert!(outcome.stderr.contains("Run CREATE DATABASE"), "{outcome:?}");
    world.redis().call::<()>("CONFIG SET requirepass secret").await;
    let outcome = world.run(&["serve"]).await;
    assert!(outcome.code == 2 && outcome.stderr.contains("Correct --redis-url"), "{outcome:?}");
}

async fn a_redis_that_is_down_at_the_start_is_taken_up_later(world: &mut World) {
    world.redis().kill();
    let server = world.serve(&[]).await;
    assert!(server.output().contains("does not answer yet"));
    server.new_member(1).await.get("/v1/members/me").await.is(200);
    world.redis().restart().await;
    server.wait_for_redis(true).await;
}

async fn a_stop_finishes_the_orders_that_were_accepted(world: &World) {
    let mut server = world.serve(&[]).await;
    let members = server.new_members(1..=10).await;
    let sales = [server.new_sale(json!({})).await, server.new_sale(json!({"queued": true})).await];
    // Checking a token reads its member, so once they are cached this counts the requests that have arrived.
    const TOKENS_CHECKED: &str = r#"jishi_cache_reads_total{cache="profiles:profile",level="process"}"#;
    join_all((1..=10).map(|id| server.nickname_of(id))).await;
    let checked_before = server.metric(TOKENS_CHECKED).await;
    // The locks keep every order waiting until the server has heard the signal.
    let mut locks = world.db.begin().await.unwrap();
    locks.execute(Sql::new("UPDATE sales_sale SET title = 'held'")).await.unwrap();
    let orders = join_all(members.iter().flat_map(|member| sales.iter().map(|sale| member.order(sale))));
    let stop = async {
        eventually(checked_before + 20.0, async || server.metric(TOKENS_CHECKED).await).await;
        server.signal("TERM");
        eventually(true, async || server.output().contains("stopping")).await;
        drop(locks);
    };
    let (replies, ()) = tokio::join!(orders, stop);
    assert!(replies.iter().all(|reply| matches!(reply.status, 201 | 202)), "{replies:?}");
    assert_eq!(server.exit_code().await, Some(0));
    assert_eq!(world.count("sales_order").await, 20);
}

stacks! {
    both: the_first_start_shows_the_stack_and_a_token_that_lasts, a_stop_finishes_the_orders_that_were_accepted;
    sqlite: a_flag_beats_its_variable_which_beats_the_file, a_wrong_setting_is_named_with_what_to_do;
    mysql: a_missing_database_or_a_wrong_password_is_named, a_redis_that_is_down_at_the_start_is_taken_up_later;
}
