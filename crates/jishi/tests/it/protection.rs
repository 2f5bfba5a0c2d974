//! What protects an instance from overload: rates, bounds, time limits, and the database's breaker.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jishi_grpc::v1::GetProfileRequest;
use jishi_grpc::v1::profile_service_client::ProfileServiceClient;
use jishi_platform::db::Sql;
use reqwest::Method;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::grpc::{by, channel};
use crate::harness::{ADMIN_TOKEN, Client, WAIT_TIMEOUT, World, eventually};

const REQUESTS: &str = r#"jishi_load{what="requests"}"#;

/// How many of `count` reads, spread over `instances`, are admitted.
async fn admitted(instances: &[&Client], count: usize) -> usize {
    let replies =
        join_all(instances.iter().cycle().take(count).map(|jishi| jishi.get("/v1/maintenance"))).await;
    for reply in replies.iter().filter(|reply| reply.status != 200) {
        reply.refused(429, "rate_limited");
        assert_eq!(reply.header("retry-after"), "1");
    }
    replies.iter().filter(|reply| reply.status == 200).count()
}

async fn each_class_has_its_rate_and_probes_have_none(world: &mut World) {
    world.import_members(1).await;
    let jishi = world.set("JISHI_READS_PER_SECOND", "2").start().await;
    let started = Instant::now();
    let count = admitted(&[&jishi], 60).await;
    assert!((2..=2 * (2 + started.elapsed().as_secs() as usize)).contains(&count), "{count}");
    let mut profiles = ProfileServiceClient::new(channel(&jishi));
    let mut read =
        async || profiles.get_profile(by(&jishi, GetProfileRequest { id: 1, ..Default::default() })).await;
    eventually(Some(tonic::Code::ResourceExhausted), async || read().await.err().map(|status| status.code()))
        .await;
    for turn in 0..10 {
        jishi.post_points(1, &turn.to_string(), 1).await.is(201);
        jishi.get("/v1/admin/members").await.is(200);
        jishi.get("/readyz").await.is(200);
    }
    assert!(jishi.metric(r#"jishi_load_refusals_total{what="rate"}"#).await > (60 - count) as f64);

    let lifted = world.set("JISHI_RATE_LIMITS", "off").start().await;
    assert_eq!(admitted(&[&lifted], 60).await, 60);
}

async fn the_global_rate_counts_every_class(world: &mut World) {
    let jishi = world.set("JISHI_REQUESTS_PER_SECOND", "1").start().await;
    for (method, path) in
        [(Method::GET, "/v1/shops"), (Method::POST, "/v1/posts"), (Method::GET, "/v1/admin/members")]
    {
        eventually(429, async || jishi.send(method.clone(), path, "").await.status).await;
    }
}

async fn instances_share_a_rate_through_redis_without_a_call_for_each_request(world: &mut World) {
    const RATE: f64 = 10.0;
    world.set("JISHI_READS_PER_SECOND", "10");
    let instances = join_all((0..3).map(|_| world.start())).await;
    let instances = Vec::from_iter(instances.iter().map(|jishi| &**jishi));
    eventually(3, async || world.redis().call::<i64>("ZCARD jishi:traffic:instances:{0}").await).await;
    eventually(0, async || admitted(&instances, 30).await).await;

    const CALLS: &str = r#"jishi_dependency_seconds_count{dependency="redis""#;
    let started = Instant::now();
    let calls = instances[0].metric(CALLS).await;
    let mut count = 0;
    while count < 4 * RATE as usize {
        count += admitted(&instances, 30).await;
    }
    let calls = instances[0].metric(CALLS).await - calls;
    let seconds = started.elapsed().as_secs_f64();
    // Each alone would admit three times as many.
    assert!(count as f64 <= RATE * (seconds + 2.0), "{count} in {seconds} s");
    assert!(calls <= 40.0 * (seconds + 1.0), "{calls} calls in {seconds} s");

    world.redis().kill();
    instances[0].wait_for_redis(false).await;
    eventually(true, async || (1..30).contains(&admitted(&instances[..1], 30).await)).await;
}

async fn requests_past_the_bound_are_shed_and_those_within_it_are_served(world: &mut World) {
    world.import_members(8).await;
    let jishi = world.set("JISHI_MAX_REQUESTS", "4").set("JISHI_DATABASE_TIMEOUT_MS", "60000").start().await;
    let sale = jishi.new_sale(json!({})).await;
    let mut lock = world.db.begin().await.unwrap();
    lock.execute(Sql::new("UPDATE sales_sale SET title = 'held'")).await.unwrap();
    let members = Vec::from_iter((1..=4).map(|member| jishi.as_member(member)));
    let overload = async {
        eventually(4.0, async || jishi.metric(REQUESTS).await).await;
        let shed = jishi.as_member(5).order(&sale).await;
        shed.refused(503, "unavailable");
        assert_eq!(shed.header("retry-after"), "1");
        jishi.get("/healthz").await.is(200);
        drop(lock);
    };
    let (replies, ()) = tokio::join!(join_all(members.iter().map(|member| member.order(&sale))), overload);
    assert!(replies.iter().all(|reply| reply.status == 201), "{replies:?}");
    assert_eq!((jishi.metric(REQUESTS).await, jishi.remaining_in(&sale).await), (0.0, 6));
}

async fn connect(jishi: &Client, start: impl AsRef<[u8]>) -> TcpStream {
    let mut stream = TcpStream::connect(jishi.base.trim_start_matches("http://")).await.unwrap();
    stream.write_all(start.as_ref()).await.unwrap();
    stream
}

/// All that the server sends until it closes the connection.
async fn read_until_closed(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = tokio::time::timeout(WAIT_TIMEOUT, stream.read_to_end(&mut bytes))
        .await
        .expect("the server did not hang up");
    String::from_utf8_lossy(&bytes).into()
}

fn head(request: &str, length: usize) -> String {
    format!(
        "{request} HTTP/1.1\r\nhost: jishi\r\nauthorization: Bearer {ADMIN_TOKEN}\r\ncontent-length: {length}\r\n\r\n"
    )
}

async fn slow_clients_are_cut_off(world: &mut World) {
    let jishi =
        world.set("JISHI_CLIENT_TIMEOUT_MS", "300").set("JISHI_IDLE_TIMEOUT_MS", "1000").start().await;
    let whole = head("GET /healthz", 0);
    let starts = [
        "",
        "GET /healthz HTTP/1.1\r\nhos",
        &whole,
        &format!("{whole}GET /hea"),
        &(head("POST /v1/admin/shops", 100) + "{"),
    ];
    let words =
        join_all(starts.map(async |start| read_until_closed(connect(&jishi, start).await).await)).await;
    let statuses = Vec::from_iter(words.iter().map(|words| words.get(9..12)));
    assert_eq!(statuses, [None, None, Some("200"), Some("200"), Some("400")]);

    // It asks for more than the sockets' buffers hold, and reads none of it.
    let _deaf = connect(&jishi, head("GET /openapi.json", 0).repeat(100)).await;
    eventually(1.0, async || jishi.metric(r#"jishi_load{what="connections"}"#).await).await;
}

async fn what_is_too_large_or_too_deep_is_refused_without_waiting_for_the_rest(world: &mut World) {
    let jishi = world.set("JISHI_CLIENT_TIMEOUT_MS", "3600000").start().await;
    let announced = read_until_closed(connect(&jishi, head("POST /v1/admin/shops", 1 << 30)).await).await;
    assert!(announced.starts_with("HTTP/1.1 413") && announced.contains("131072 bytes"), "{announced}");
    let endless = "GET /healthz HTTP/1.1\r\nx-long: ".chars().chain(std::iter::repeat('a')).take(64 << 10);
    assert!(
        read_until_closed(connect(&jishi, String::from_iter(endless)).await)
            .await
            .starts_with("HTTP/1.1 431")
    );
    let deep = format!(r#"{{"name": {}{}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    jishi.send(Method::POST, "/v1/admin/shops", &deep).await.refused(400, "malformed");
}

async fn a_connection_past_the_limit_is_told_to_come_back(world: &mut World) {
    let jishi = world.set("JISHI_MAX_CONNECTIONS", "2").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let held = [connect(&jishi, "").await, connect(&jishi, "").await];
    let refusal = jishi.get("/v1/shops").await;
    refusal.refused(503, "unavailable");
    assert_eq!(refusal.header("retry-after"), "1");
    jishi.get("/healthz").await.is(200);
    drop(held);
    eventually(200, async || jishi.get("/v1/shops").await.status).await;
}

async fn only_listed_origins_may_call_from_a_browser(world: &mut World) {
    const ALLOWED: &str = "access-control-allow-origin";
    let from = |jishi: &Client, origin| jishi.anonymous().header("origin", origin);
    let closed = world.start().await;
    assert_eq!(from(&closed, "https://app.example.com").get("/v1/shops").await.header(ALLOWED), "");

    let jishi =
        world.set("JISHI_CORS_ORIGINS", "https://App.example.com:443/, capacitor://localhost").start().await;
    let app = from(&jishi, "https://app.example.com");
    let asking = app
        .header("access-control-request-method", "PATCH")
        .header("access-control-request-headers", "authorization,if-match");
    let preflight = asking.send(Method::OPTIONS, "/v1/members/me", "").await;
    let granted = [
        ALLOWED,
        "access-control-allow-methods",
        "access-control-allow-headers",
        "access-control-allow-credentials",
    ];
    assert_eq!(preflight.status, 200);
    assert_eq!(
        granted.map(|name| preflight.header(name)),
        ["https://app.example.com", "PATCH", "authorization,if-match", ""]
    );
    let refusal = app.get("/v1/members/me").await;
    assert!(
        refusal.header(ALLOWED) == "https://app.example.com"
            && refusal.header("access-control-expose-headers").contains("etag")
    );
    assert_eq!(
        from(&jishi, "capacitor://localhost").get("/v1/shops").await.header(ALLOWED),
        "capacitor://localhost"
    );
    assert_eq!(from(&jishi, "https://app.example.com.evil.test").get("/v1/shops").await.header(ALLOWED), "");
    for wrong in ["app.example.com", "https://*.example.com", "https://example.com/app"] {
        assert!(
            world.run(&["serve", "--cors-origins", wrong]).await.stderr.contains("whole origins"),
            "{wrong}"
        );
    }
}

async fn without_the_database_cached_reads_go_on_and_writes_are_refused(world: &mut World) {
    // So long that a request which waited for a connection would fail the test.
    world.set("JISHI_DATABASE_TIMEOUT_MS", "120000").use_own_mysql().await;
    let jishi = world.start().await;
    let other = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("探店").await;
    let sale = jishi.new_sale(json!({})).await;
    let post = member.new_post(&section, "豆汁").await;
    let paths = [
        "/v1/members/me".into(),
        format!("/v1/sales/{sale}"),
        format!("/v1/posts/{post}"),
        "/v1/feed".into(),
    ];
    eventually(0.0, async || {
        jishi.metric("jishi_outbox_lag").await
            + world.count("platform_outbox WHERE last_number IS NULL").await as f64
    })
    .await;
    // Until the outbox has been followed, an entry may still be dropped. Counts, and the page
    // that shows them, are made anew all the time.
    let queries = async || {
        let of = async |cache| jishi.metric(&format!("jishi_cache_queries_total{{cache=\"{cache}")).await;
        of("").await - of("sales:stock").await - of("posts:counts").await - of("posts:first_page").await
    };
    eventually(true, async || {
        let before = queries().await;
        join_all(paths.iter().map(|path| member.get(path))).await;
        tokio::time::sleep(Duration::from_millis(500)).await;
        join_all(paths.iter().map(|path| member.get(path))).await;
        before == queries().await
    })
    .await;

    world.mysql().kill();
    eventually(0.0, async || jishi.metric("jishi_database_up").await).await;
    world.advance(Duration::from_secs(120));
    for path in &paths {
        member.get(path).await.is(200);
    }
    assert_eq!(other.nickname_of(1).await, "阿木", "from Redis");
    jishi.get("/v1/members/2").await.refused(503, "unavailable");
    member.order(&sale).await.refused(503, "unavailable");
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.refused(503, "unavailable");

    world.mysql().restart().await;
    eventually(201, async || member.order(&sale).await.status).await;
    member.patch("/v1/members/me", json!({"nickname": "李"})).await.is(200);
    eventually("李", async || other.nickname_of(1).await).await;
}

stacks! {
    both: requests_past_the_bound_are_shed_and_those_within_it_are_served;
    sqlite: each_class_has_its_rate_and_probes_have_none, the_global_rate_counts_every_class, slow_clients_are_cut_off,
        what_is_too_large_or_too_deep_is_refused_without_waiting_for_the_rest,
        a_connection_past_the_limit_is_told_to_come_back, only_listed_origins_may_call_from_a_browser;
    mysql: instances_share_a_rate_through_redis_without_a_call_for_each_request,
        without_the_database_cached_reads_go_on_and_writes_are_refused;
}
