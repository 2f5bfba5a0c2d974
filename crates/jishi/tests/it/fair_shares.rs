//! One caller cannot take what the others need.

use std::time::Duration;

use axum::http::Request;
use bytes::Bytes;
use futures_util::future::join_all;
use jishi_grpc::v1::ReportPaymentRequest;
use jishi_grpc::v1::payment_service_client::PaymentServiceClient;
use jishi_platform::db::Sql;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::JoinSet;

use crate::grpc::{by, channel};
use crate::harness::{Client, WAIT_TIMEOUT, World, eventually, id};

const MB: f64 = (1 << 20) as f64;
const PRICE_CENTS: i64 = 100;

async fn load(jishi: &Client, what: &str) -> f64 {
    jishi.metric(&format!(r#"jishi_load{{what="{what}"}}"#)).await
}

async fn refusals(jishi: &Client, what: &str) -> f64 {
    jishi.metric(&format!(r#"jishi_load_refusals_total{{what="{what}"}}"#)).await
}

/// With a small buffer, so that the kernel does not read for a client that does not.
async fn connect(client: &Client) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_recv_buffer_size(8192).unwrap();
    socket.connect(client.base.trim_start_matches("http://").parse().unwrap()).await.unwrap()
}

fn head(client: &Client, request: &str, length: usize) -> String {
    let token = client.authorization().map(|value| format!("authorization: {value}\r\n")).unwrap_or_default();
    format!("{request} HTTP/1.1\r\nhost: jishi\r\n{token}content-length: {length}\r\n\r\n")
}

async fn send(client: &Client, bytes: impl AsRef<[u8]>) -> TcpStream {
    let mut stream = connect(client).await;
    stream.write_all(bytes.as_ref()).await.unwrap();
    stream
}

async fn next_reply(stream: &mut TcpStream) -> String {
    let mut reply = Vec::new();
    while !reply.ends_with(b"}") {
        let count = tokio::time::timeout(WAIT_TIMEOUT, stream.read_buf(&mut reply)).await.unwrap().unwrap();
        assert_ne!(count, 0, "the server hung up");
    }
    String::from_utf8(reply).unwrap()
}

/// A connection that answers pings, and takes only `window` bytes of each reply unless they are read.
async fn http2(client: &Client, window: u32) -> h2::client::SendRequest<Bytes> {
    let mut builder = h2::client::Builder::new();
    builder.initial_window_size(window).initial_connection_window_size(1 << 30);
    let (requests, connection) = builder.handshake(connect(client).await).await.unwrap();
    tokio::spawn(connection);
    requests
}

async fn http2_get(
    requests: &h2::client::SendRequest<Bytes>,
    client: &Client,
    path: &str,
) -> Result<axum::http::Response<h2::RecvStream>, h2::Error> {
    let request = Request::get(format!("{}{path}", client.base));
    let request = request.header("authorization", client.authorization().unwrap()).body(()).unwrap();
    requests.clone().ready().await?.send_request(request, true)?.0.await
}

/// Member 1, who does the harm, and what the others do meanwhile. All call from one address.
struct Scenario {
    greedy: Client,
    buyer: Client,
    service: Client,
    sale: String,
}

impl Scenario {
    async fn new(jishi: &Client) -> Self {
        Self {
            greedy: jishi.new_member(1).await,
            buyer: jishi.new_member(2).await,
            service: jishi.new_service(&["payments:write"]).await,
            sale: jishi.new_sale(json!({"price_cents": PRICE_CENTS})).await,
        }
    }

    /// Each on a new connection.
    async fn others_go_on(&self) {
        let anew = |client: &Client| {
            Client::new(client.base.clone()).header("authorization", client.authorization().unwrap())
        };
        anew(&self.buyer).patch("/v1/members/me", json!({"nickname": "李"})).await.is(200);
        let order =
            id(&anew(&self.buyer).post(&format!("/v1/sales/{}/orders", self.sale), json!({})).await.is(201));
        anew(&self.service).pay(&order, "first", PRICE_CENTS).await.is(200);
        let report = ReportPaymentRequest {
            order_id: order.parse().unwrap(),
            reference: "first".into(),
            amount_cents: Some(PRICE_CENTS),
        };
        PaymentServiceClient::new(channel(&self.service))
            .report_payment(by(&self.service, report))
            .await
            .unwrap();
    }

    /// Returns the path of a post of 600 KB.
    async fn long_post(&self, jishi: &Client) -> String {
        let section = jishi.new_section("探店").await;
        let body = format!("<p>{}</p>", "好".repeat(200_000));
        format!("/v1/posts/{}", id(&self.greedy.publish(&section, json!({"body_html": body})).await.is(201)))
    }
}

async fn a_member_who_holds_unfinished_bodies_is_the_only_one_refused(world: &mut World) {
    let jishi = world.set("JISHI_MAX_BODIES_MB", "8").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let unfinished = head(&scenario.greedy, "POST /v1/posts", 1 << 20) + &" ".repeat((1 << 20) - 1);
    let mut held = Vec::new();
    for count in 1..=6 {
        held.push(send(&jishi, &unfinished).await);
        eventually(f64::from(count) * (MB - 1.0), async || load(&jishi, "body_bytes").await).await;
    }
    let refusal = next_reply(&mut send(&jishi, &unfinished).await).await;
    assert!(refusal.starts_with("HTTP/1.1 429") && refusal.contains("retry-after: 1"), "{refusal}");
    scenario.others_go_on().await;
    drop(held);
    eventually(0.0, async || load(&jishi, "body_bytes").await).await;
}

async fn unfinished_bodies_without_a_token_shut_out_nobody_with_one(world: &mut World) {
    let jishi = world.set("JISHI_MAX_BODIES_MB", "8").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let unfinished =
        head(&jishi.anonymous(), "POST /v1/auth/refresh", 128 << 10) + &" ".repeat((128 << 10) - 1);
    let _held = join_all((0..70).map(|_| send(&jishi, &unfinished))).await;
    eventually(true, async || refusals(&jishi, "body_bytes").await > 0.0).await;
    eventually(70.0, async || load(&jishi, "requests").await + refusals(&jishi, "body_bytes").await).await;
    scenario.others_go_on().await;
}

async fn unfinished_grpc_messages_count_and_time_out(world: &mut World) {
    let jishi = world.set("JISHI_CLIENT_TIMEOUT_MS", "2000").start().await;
    let request = Request::post(format!("{}/jishi.v1.ProfileService/GetProfile", jishi.base));
    let request = request.header("content-type", "application/grpc").body(()).unwrap();
    let mut requests = http2(&jishi, 65_535).await.ready().await.unwrap();
    let (reply, mut message) = requests.send_request(request, false).unwrap();
    message.send_data(Bytes::from_static(&[0, 0, 0, 0, 9, 8]), false).unwrap();
    eventually(6.0, async || load(&jishi, "body_bytes").await).await;
    assert_eq!(reply.await.unwrap().headers()["grpc-status"], "3");
    assert_eq!(load(&jishi, "body_bytes").await, 0.0);
}

async fn a_caller_who_holds_requests_open_is_the_only_one_refused(world: &mut World) {
    let jishi = world.set("JISHI_MAX_REQUESTS", "32").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let _held = join_all((0..40).map(|_| send(&jishi, head(&scenario.greedy, "POST /v1/posts", 100)))).await;
    eventually(40.0, async || load(&jishi, "requests").await + refusals(&jishi, "requests").await).await;
    scenario.greedy.get("/v1/members/me").await.refused(429, "rate_limited");
    scenario.others_go_on().await;
}

async fn a_crowd_leaves_a_reserve_for_orders_and_payments(world: &mut World) {
    let jishi = world.set("JISHI_MAX_REQUESTS", "32").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let crowd = jishi.new_members(3..=32).await;
    let _held = join_all(crowd.iter().map(|member| send(&jishi, head(member, "POST /v1/posts", 100)))).await;
    eventually([28.0, 2.0], async || [load(&jishi, "requests").await, refusals(&jishi, "requests").await])
        .await;
    scenario.buyer.get("/v1/members/me").await.refused(503, "unavailable");
    let order = scenario.buyer.win(&scenario.sale).await;
    scenario.service.pay(&order, "first", PRICE_CENTS).await.is(200);
}

async fn an_address_that_holds_connections_shuts_out_nobody_with_a_token(world: &mut World) {
    let jishi =
        world.set("JISHI_MAX_CONNECTIONS", "128").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let _held = join_all((0..140).map(|_| connect(&jishi))).await;
    let stranger = Client::new(jishi.base.clone());
    stranger.get("/v1/shops").await.refused(429, "rate_limited");
    stranger.get("/healthz").await.is(200);
    scenario.others_go_on().await;
}

async fn a_gateway_may_use_every_connection(world: &mut World) {
    world.set("JISHI_TRUSTED_PROXIES", "127.0.0.1").set("JISHI_CLIENT_TIMEOUT_MS", "60000");
    let jishi = world.set("JISHI_MAX_CONNECTIONS", "32").start().await;
    let _held = join_all((0..31).map(|_| connect(&jishi))).await;
    jishi.anonymous().get("/v1/shops").await.is(200);
}

async fn a_member_who_holds_http2_connections_is_the_only_one_refused(world: &mut World) {
    let jishi = world.set("JISHI_MAX_CONNECTIONS", "1280").start().await;
    let scenario = Scenario::new(&jishi).await;
    let mut held = Vec::new();
    let refused = loop {
        let requests = http2(&jishi, 65_535).await;
        if http2_get(&requests, &scenario.greedy, "/healthz").await.is_err() {
            break requests;
        }
        held.push(requests);
        assert!(held.len() < 64, "no connection was refused");
    };
    assert!(held.len() >= 48);
    eventually(true, async || refused.clone().ready().await.is_err()).await;
    scenario.others_go_on().await;
    assert_eq!(http2_get(&held[0], &scenario.greedy, "/healthz").await.unwrap().status(), 200);
    drop(held);
    eventually(0.0, async || load(&jishi, "http2_connections").await).await;
}

async fn a_gateway_may_use_any_number_of_http2_connections(world: &mut World) {
    let jishi =
        world.set("JISHI_TRUSTED_PROXIES", "127.0.0.1").set("JISHI_MAX_CONNECTIONS", "100").start().await;
    for requests in &join_all((0..80).map(|_| http2(&jishi, 65_535))).await {
        assert_eq!(http2_get(requests, &jishi, "/healthz").await.unwrap().status(), 200);
    }
}

async fn a_crowd_that_connects_does_not_wait_for_the_table_of_descriptors_to_grow(world: &mut World) {
    let jishi = world.serve(&[]).await;
    if cfg!(target_os = "linux") {
        let status = std::fs::read_to_string(format!("/proc/{}/status", jishi.process_id())).unwrap();
        let size = status.lines().find_map(|line| line.strip_prefix("FDSize:")).unwrap();
        let (_, hard_limit) = rlimit::Resource::NOFILE.get().unwrap();
        assert!(size.trim().parse::<u64>().unwrap() >= hard_limit.min(10_000), "{size}");
    }
}

async fn a_member_who_reads_nothing_over_http2_is_the_only_one_refused(world: &mut World) {
    let jishi = world.set("JISHI_MAX_BODIES_MB", "16").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let post = scenario.long_post(&jishi).await;
    let requests = http2(&jishi, 1000).await;
    let replies = join_all((0..60).map(|_| http2_get(&requests, &scenario.greedy, &post))).await;
    let count = |status| replies.iter().flatten().filter(|reply| reply.status() == status).count();
    assert!((15..=22).contains(&count(200)) && count(200) + count(429) == 60, "{replies:?}");
    assert!((12.0 * MB..14.0 * MB).contains(&load(&jishi, "reply_bytes").await));
    assert!(scenario.buyer.get(&post).await.text.len() > 600_000);
    scenario.others_go_on().await;
    drop(replies);
    eventually(0.0, async || load(&jishi, "reply_bytes").await).await;
}

async fn a_member_who_reads_nothing_over_http1_is_the_only_one_refused(world: &mut World) {
    let jishi = world.set("JISHI_MAX_BODIES_MB", "16").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let post = scenario.long_post(&jishi).await;
    // Enough to fill the buffers of a kernel that takes all it can.
    let requests = head(&scenario.greedy, &format!("GET {post}"), 0).repeat(10);
    let held = join_all((0..40).map(|_| send(&jishi, &requests))).await;
    eventually(true, async || refusals(&jishi, "reply_bytes").await > 0.0).await;
    assert!(load(&jishi, "reply_bytes").await < 14.0 * MB);
    scenario.buyer.get(&post).await.is(200);
    scenario.others_go_on().await;
    drop(held);
    eventually(0.0, async || load(&jishi, "reply_bytes").await).await;
}

async fn small_replies_that_are_not_read_are_bounded_too(world: &mut World) {
    let jishi = world.set("JISHI_MAX_BODIES_MB", "8").set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let connections = [http2(&jishi, 1).await, http2(&jishi, 1).await];
    let asking = connections.iter().cycle().take(300);
    let replies =
        join_all(asking.map(|requests| http2_get(requests, &scenario.greedy, "/v1/members/me"))).await;
    assert!(replies.iter().any(Result::is_err));
    assert!((1.5 * MB..1.75 * MB).contains(&load(&jishi, "small_reply_bytes").await));
    scenario.others_go_on().await;
}

/// Keeps the threads that serve requests behind, until it is dropped.
fn slow_down_threads() -> JoinSet<()> {
    let block = |_| async {
        loop {
            std::thread::sleep(Duration::from_millis(15));
            tokio::task::yield_now().await;
        }
    };
    JoinSet::from_iter((0..tokio::runtime::Handle::current().metrics().num_workers()).map(block))
}

async fn while_the_threads_are_behind_every_request_takes_a_turn_and_few_streams_may_wait(world: &mut World) {
    let jishi = world.set("JISHI_MAX_REQUESTS", "32").start().await;
    let scenario = Scenario::new(&jishi).await;
    let requests = http2(&jishi, 65_535).await;
    let flood = async |path| {
        let replies = join_all((0..100).map(|_| http2_get(&requests, &scenario.greedy, path))).await;
        Vec::from_iter(replies.into_iter().map(Result::unwrap))
    };
    let slowness = slow_down_threads();
    // No bound refuses a health check, but it too waits for a turn if there is room.
    eventually(true, async || {
        assert!(flood("/healthz").await.iter().all(|reply| reply.status() == 200));
        refusals(&jishi, "waiting_streams").await > 0.0
    })
    .await;

    let replies = flood("/v1/members/me").await;
    let count = |status| replies.iter().filter(|reply| reply.status() == status).count();
    assert!(count(200) >= 24 && count(429) > 0 && count(200) + count(429) == 100, "{replies:?}");
    assert!(replies.iter().all(|reply| reply.headers().contains_key("x-request-id")));
    drop(slowness);
    assert_eq!(load(&jishi, "waiting_streams").await, 0.0);
    assert_eq!(http2_get(&requests, &scenario.greedy, "/v1/members/me").await.unwrap().status(), 200);
}

async fn a_body_that_is_read_in_turns_or_in_short_chunks_arrives_whole(world: &mut World) {
    let jishi = world.set("JISHI_CLIENT_TIMEOUT_MS", "60000").start().await;
    let member = jishi.new_member(1).await;
    let text = "好".repeat(30_000);
    let mut request = head(&member, "POST /v1/drafts", 0)
        .replace("content-length: 0", "transfer-encoding: chunked")
        .into_bytes();
    for chunk in json!({"body_text": text}).to_string().as_bytes().chunks(300) {
        request.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    request.extend(b"0\r\n\r\n");
    let _slowness = slow_down_threads();
    let reply = next_reply(&mut send(&jishi, request).await).await;
    assert!(reply.starts_with("HTTP/1.1 201") && reply.contains(&format!("<p>{text}</p>")), "{reply}");
}

async fn a_stalled_stream_is_reset_and_its_connection_goes_on(world: &mut World) {
    world.set("JISHI_MAX_BODIES_MB", "8").set("JISHI_CLIENT_TIMEOUT_MS", "1000");
    let jishi = world.set("JISHI_IDLE_TIMEOUT_MS", "3600000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let post = scenario.long_post(&jishi).await;
    let requests = http2(&jishi, 1000).await;
    let replies = join_all((0..8).map(|_| http2_get(&requests, &scenario.greedy, &post))).await;
    eventually(true, async || load(&jishi, "reply_bytes").await < 4.0 * MB).await;
    let ends = replies.into_iter().map(|reply| {
        Box::pin(async move {
            let mut body = reply.unwrap().into_body();
            loop {
                if let Err(error) = body.data().await.unwrap() {
                    return error.reason();
                }
            }
        })
    });
    assert_eq!(futures_util::future::select_all(ends).await.0, Some(h2::Reason::CANCEL));
    assert_eq!(http2_get(&requests, &scenario.greedy, "/v1/members/me").await.unwrap().status(), 200);
}

async fn a_stalled_reply_is_dropped_in_the_end_though_pings_are_answered(world: &mut World) {
    let jishi =
        world.set("JISHI_CLIENT_TIMEOUT_MS", "1000").set("JISHI_IDLE_TIMEOUT_MS", "2000").start().await;
    let member = jishi.new_member(1).await;
    let requests = http2(&jishi, 1).await;
    let _reply = http2_get(&requests, &member, "/v1/members/me").await.unwrap();
    assert!(load(&jishi, "small_reply_bytes").await > 0.0);
    eventually(0.0, async || load(&jishi, "small_reply_bytes").await).await;
}

async fn writes_that_wait_for_a_batch_are_shared_fairly(world: &mut World) {
    let jishi = world.set("JISHI_WRITE_QUEUE", "32").set("JISHI_DATABASE_TIMEOUT_MS", "60000").start().await;
    let scenario = Scenario::new(&jishi).await;
    let mut lock = world.db.begin().await.unwrap();
    lock.execute(Sql::new("UPDATE sales_sale SET title = 'held'")).await.unwrap();
    let queued = async || jishi.metric("jishi_write_queue_items").await;
    let mut held = Vec::new();
    while refusals(&jishi, "queued_writes").await == 0.0 {
        assert!(held.len() < 600);
        held.push(
            send(&jishi, head(&scenario.greedy, &format!("POST /v1/sales/{}/orders", scenario.sale), 0))
                .await,
        );
    }
    let waiting = async || load(&jishi, "requests").await + refusals(&jishi, "queued_writes").await;
    eventually(held.len() as f64, waiting).await;
    let before = queued().await;
    let (order, ()) = tokio::join!(scenario.buyer.order(&scenario.sale), async {
        eventually(before + 1.0, queued).await;
        drop(lock);
    });
    order.is(201);
}

async fn a_client_that_sends_all_before_it_reads_gets_its_refusal(world: &mut World) {
    let jishi = world.start().await;
    for (client, path, status) in [
        (jishi.bearer("expired"), "/v1/media", 401),
        (jishi.clone(), "/v1/nothing", 404),
        (jishi.clone(), "/v1/admin/shops", 413),
    ] {
        let request = head(&client, &format!("POST {path}"), 20 << 20) + &" ".repeat(20 << 20);
        let reply = next_reply(&mut send(&jishi, request).await).await;
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{reply}");
        assert!(reply.contains("connection: close"), "{reply}");
    }
}

async fn a_refused_request_with_a_small_body_keeps_its_connection(world: &mut World) {
    let jishi = world.start().await;
    let request = head(&jishi.anonymous(), "POST /v1/posts", 50_000) + &" ".repeat(50_000);
    let mut stream = connect(&jishi).await;
    for _ in 0..3 {
        stream.write_all(request.as_bytes()).await.unwrap();
        let reply = next_reply(&mut stream).await;
        assert!(reply.starts_with("HTTP/1.1 401") && !reply.contains("connection: close"), "{reply}");
    }
}

async fn a_client_that_asks_before_it_sends_is_refused_and_not_invited(world: &mut World) {
    let jishi = world.start().await;
    let request =
        "POST /v1/media HTTP/1.1\r\nhost: jishi\r\nexpect: 100-continue\r\ncontent-length: 1000\r\n\r\n";
    let reply = next_reply(&mut send(&jishi, request).await).await;
    assert!(reply.starts_with("HTTP/1.1 401") && reply.contains("connection: close"), "{reply}");
}

stacks! {
    both: a_member_who_holds_unfinished_bodies_is_the_only_one_refused,
        unfinished_bodies_without_a_token_shut_out_nobody_with_one,
        a_caller_who_holds_requests_open_is_the_only_one_refused, a_crowd_leaves_a_reserve_for_orders_and_payments,
        an_address_that_holds_connections_shuts_out_nobody_with_a_token,
        a_member_who_reads_nothing_over_http2_is_the_only_one_refused, writes_that_wait_for_a_batch_are_shared_fairly;
    sqlite: unfinished_grpc_messages_count_and_time_out, a_gateway_may_use_every_connection,
        a_crowd_that_connects_does_not_wait_for_the_table_of_descriptors_to_grow,
        a_member_who_reads_nothing_over_http1_is_the_only_one_refused, small_replies_that_are_not_read_are_bounded_too,
        while_the_threads_are_behind_every_request_takes_a_turn_and_few_streams_may_wait,
        a_member_who_holds_http2_connections_is_the_only_one_refused, a_gateway_may_use_any_number_of_http2_connections,
        a_body_that_is_read_in_turns_or_in_short_chunks_arrives_whole, a_stalled_stream_is_reset_and_its_connection_goes_on,
        a_stalled_reply_is_dropped_in_the_end_though_pings_are_answered,
        a_client_that_sends_all_before_it_reads_gets_its_refusal, a_refused_request_with_a_small_body_keeps_its_connection,
        a_client_that_asks_before_it_sends_is_refused_and_not_invited;
}
