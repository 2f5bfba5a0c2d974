//! Sign-in by a code to the phone. The test mocks the SMS gateway.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, Neighbour, Reply, World, because, eventually};

const SECRET: &str = "whsec_dGhlLWdhdGV3YXktc2VjcmV0LW9mLXRoZS10ZXN0cw==";
const PHONE: &str = "13812341234";
const MINUTE: Duration = Duration::from_secs(60);

async fn gateway_of(world: &mut World) -> Neighbour {
    let gateway = Neighbour::start().await;
    world.set("JISHI_SMS_GATEWAY_URL", &gateway.url).set("JISHI_SMS_GATEWAY_SECRET", SECRET);
    gateway
}

fn last_message(gateway: &Neighbour) -> Value {
    serde_json::from_str::<Value>(&gateway.requests().last().unwrap().1).unwrap()["data"].clone()
}

async fn request_code(jishi: &Client, phone: &str) -> Reply {
    jishi.post("/v1/auth/codes", json!({"phone": phone})).await
}

/// The phone with the code that it got.
async fn proof(jishi: &Client, gateway: &Neighbour, phone: &str) -> Value {
    request_code(jishi, phone).await.is(200);
    json!({"phone": phone, "code": last_message(gateway)["code"]})
}

async fn sign_in(jishi: &Client, proof: &Value) -> Reply {
    jishi.anonymous().post("/v1/auth/tokens", proof.clone()).await
}

fn statuses(replies: &[Reply]) -> Vec<u16> {
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses.sort_unstable();
    statuses
}

async fn a_phone_signs_up_once_however_it_is_written(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.start().await;
    let mut first = proof(&jishi, &gateway, "+86 138 1234 1234").await;
    let (headers, body) = gateway.requests().remove(0);
    standardwebhooks::Webhook::new(SECRET).unwrap().verify(body.as_bytes(), &headers).unwrap();
    assert_eq!(last_message(&gateway)["phone"], "+8613812341234");

    first["phone"] = PHONE.into();
    let signed_up = sign_in(&jishi, &first).await.is(201);
    assert_eq!(sign_in(&jishi, &first).await.invalid(), ["code:no_code"]);
    assert_eq!(
        jishi.holding(&signed_up).get("/v1/members/me/account").await.is(200)["phone"],
        "+8613812341234"
    );

    world.advance(MINUTE);
    let back = sign_in(&jishi, &proof(&jishi, &gateway, "0086-138-1234-1234").await).await.is(201);
    assert_eq!(json!([signed_up["is_new_member"], back["is_new_member"]]), json!([true, false]));
    assert_eq!(back["member_id"], signed_up["member_id"]);
}

async fn a_code_works_once_even_when_it_is_tried_everywhere_at_once(world: &mut World) {
    let gateway = gateway_of(world).await;
    let instances = [world.start().await, world.start().await];
    let proof = proof(&instances[0], &gateway, PHONE).await;
    let replies = join_all((0..4).map(|n| sign_in(&instances[n % 2], &proof))).await;
    assert_eq!(statuses(&replies), [201, 422, 422, 422]);
}

async fn a_code_gets_five_guesses_in_all_and_five_minutes(world: &mut World) {
    let gateway = gateway_of(world).await;
    let instances = [world.start().await, world.start().await];
    let right = proof(&instances[0], &gateway, PHONE).await;
    let wrong = json!({"phone": PHONE, "code": if right["code"] == "000000" { "000001" } else { "000000" }});
    let replies = join_all((0..12).map(|n| sign_in(&instances[n % 2], &wrong))).await;
    assert_eq!(replies.iter().filter(|reply| reply.invalid() == ["code:wrong_code"]).count(), 5);
    assert_eq!(sign_in(&instances[0], &right).await.invalid(), ["code:no_code"]);

    world.advance(MINUTE);
    let late = proof(&instances[0], &gateway, PHONE).await;
    world.advance(5 * MINUTE);
    assert_eq!(sign_in(&instances[0], &late).await.invalid(), ["code:no_code"]);
}

async fn a_phone_gets_one_code_a_minute_five_an_hour_and_ten_a_day(world: &mut World) {
    let gateway = gateway_of(world).await;
    let instances = [world.start().await, world.start().await];
    let replies =
        join_all((0..6).map(|n| request_code(&instances[n % 2], [PHONE, "+8613812341234"][n / 3]))).await;
    assert_eq!(statuses(&replies), [200, 429, 429, 429, 429, 429]);
    let mut waits_in_minutes = Vec::new();
    while gateway.requests().len() < 11 {
        let reply = request_code(&instances[0], PHONE).await;
        if reply.status != 200 {
            reply.refused(429, "rate_limited");
            let wait = Duration::from_secs(reply.header("retry-after").parse().unwrap());
            waits_in_minutes.push(wait.div_duration_f64(MINUTE).round() as u64);
            world.advance(wait);
        }
    }
    assert_eq!(waits_in_minutes, [1, 1, 1, 1, 56, 1, 1, 1, 1, 22 * 60 + 56]);
}

async fn codes_are_limited_by_address_in_all_and_by_country(world: &mut World) {
    let gateway = gateway_of(world).await;
    world.set("JISHI_SMS_PER_ADDRESS_PER_HOUR", "2").set("JISHI_SMS_PER_DAY", "5");
    let direct = world.start().await;
    let proxied = world.set("JISHI_TRUSTED_PROXIES", "127.0.0.0/8").start().await;
    assert_eq!(request_code(&direct, "+85251234567").await.invalid(), ["phone:country_not_served"]);
    let mut answers = Vec::new();
    for (n, jishi) in [&direct, &direct, &direct, &proxied, &proxied, &proxied, &proxied].iter().enumerate() {
        let client = jishi.header("x-forwarded-for", &format!("192.0.2.{n}"));
        answers.push(request_code(&client, &format!("1381234000{n}")).await.status);
    }
    assert_eq!((answers, gateway.requests().len()), (vec![200, 200, 429, 200, 200, 200, 429], 5));
    request_code(&*world.set("JISHI_RATE_LIMITS", "off").start().await, "13812340000").await.is(200);
}

async fn a_code_that_the_gateway_refused_is_void_and_costs_the_phone_nothing(world: &mut World) {
    request_code(&*world.start().await, PHONE).await.refused(409, "sms_not_configured");
    let gateway = gateway_of(world).await;
    let jishi = world.start().await;
    gateway.answer(503, "");
    request_code(&jishi, PHONE).await.refused(503, "unavailable");
    let unsent = json!({"phone": PHONE, "code": last_message(&gateway)["code"]});
    assert_eq!(sign_in(&jishi, &unsent).await.invalid(), ["code:no_code"]);
    gateway.answer(204, "");
    sign_in(&jishi, &proof(&jishi, &gateway, PHONE).await).await.is(201);
    // After this answer, the message may have gone out.
    gateway.answer(504, "");
    request_code(&jishi, "13900005678").await.is(503);
    request_code(&jishi, "13900005678").await.is(429);
}

async fn a_code_works_although_its_request_was_dropped(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.start().await;
    let holding = gateway.hold().await;
    tokio::select! {
        reply = request_code(&jishi, PHONE) => panic!("{reply:?}"),
        () = eventually(1, async || gateway.requests().len()) => {}
    }
    // Time for the server to notice that the client has gone.
    tokio::time::sleep(Duration::from_millis(200)).await;
    drop(holding);
    let proof = json!({"phone": PHONE, "code": last_message(&gateway)["code"]});
    eventually(201, async || sign_in(&jishi, &proof).await.status).await;
}

async fn a_new_phone_ends_the_other_sessions_whose_tokens_cannot_take_it_back(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let stolen = sign_in(&jishi, &proof(&jishi, &gateway, PHONE).await).await.is(201);
    let own = sign_in(&jishi, &proof(&jishi, &gateway, PHONE).await).await.is(201);
    for (tokens, phone, status) in [(&own, "13900005678", 200), (&stolen, "13700000000", 401)] {
        jishi
            .holding(tokens)
            .put("/v1/members/me/phone", proof(&jishi, &gateway, phone).await)
            .await
            .is(status);
        jishi.post("/v1/auth/refresh", json!({"refresh_token": tokens["refresh_token"]})).await.is(status);
    }
}

async fn a_sign_in_that_races_the_removal_of_its_phone_keeps_no_session(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    for id in 10..40 {
        let phone = format!("138123400{id}");
        let path = format!("/v1/admin/members/{id}/account");
        jishi.post("/v1/admin/members", json!({"id": id, "nickname": "阿木", "phone": phone})).await.is(201);
        let proof = proof(&jishi, &gateway, &phone).await;
        let (signed_in, removed) =
            tokio::join!(sign_in(&jishi, &proof), jishi.patch(&path, because(json!({"phone": null}))));
        assert_eq!((signed_in.status, removed.status), (201, 200));
    }
    assert_eq!(world.count("accounts_session WHERE member_id < 40").await, 0);
}

async fn an_erasure_gives_no_second_voucher_and_lifts_no_ban(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.start().await;
    let next_proof = async || {
        world.advance(60 * MINUTE);
        proof(&jishi, &gateway, PHONE).await
    };
    let sale = jishi.new_sale(json!({"price_cents": 0})).await;
    let first = jishi.holding(&sign_in(&jishi, &next_proof().await).await.is(201));
    first.order(&sale).await.is(201);
    first.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    let second = sign_in(&jishi, &next_proof().await).await.is(201);
    jishi.holding(&second).order(&sale).await.refused(409, "already_ordered");

    let path = format!("/v1/admin/members/{}", second["member_id"].as_str().unwrap());
    jishi.patch(&path, because(json!({"status": "disabled"}))).await.is(200);
    jishi.post(&format!("{path}/erasure"), json!({"reason": "本人申请"})).await.is(204);
    sign_in(&jishi, &next_proof().await).await.refused(403, "forbidden");
    jishi.new_member(1).await.put("/v1/members/me/phone", next_proof().await).await.refused(403, "forbidden");

    jishi.post("/v1/admin/members", json!({"nickname": "李", "phone": PHONE})).await.is(201);
    assert_eq!(sign_in(&jishi, &next_proof().await).await.is(201)["is_new_member"], false);
    assert_eq!(world.count("accounts_banned_phone").await, 0);
}

async fn a_member_binds_a_free_phone_and_signs_in_with_it_unless_disabled(world: &mut World) {
    let gateway = gateway_of(world).await;
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let other = jishi.new_member(2).await;
    member.put("/v1/members/me/phone", proof(&jishi, &gateway, PHONE).await).await.is(200);
    let again = proof(&jishi, &gateway, PHONE).await;
    assert_eq!(other.put("/v1/members/me/phone", again.clone()).await.invalid(), ["phone:taken"]);
    assert_eq!(sign_in(&jishi, &again).await.is(201)["member_id"], "1");
    jishi.patch("/v1/admin/members/1", because(json!({"status": "disabled"}))).await.is(200);
    sign_in(&jishi, &proof(&jishi, &gateway, PHONE).await).await.refused(403, "forbidden");
}

stacks! {
    both: a_phone_signs_up_once_however_it_is_written, a_code_works_once_even_when_it_is_tried_everywhere_at_once,
        a_code_gets_five_guesses_in_all_and_five_minutes, a_phone_gets_one_code_a_minute_five_an_hour_and_ten_a_day,
        codes_are_limited_by_address_in_all_and_by_country,
        a_code_that_the_gateway_refused_is_void_and_costs_the_phone_nothing,
        a_member_binds_a_free_phone_and_signs_in_with_it_unless_disabled,
        an_erasure_gives_no_second_voucher_and_lifts_no_ban,
        a_new_phone_ends_the_other_sessions_whose_tokens_cannot_take_it_back,
        a_sign_in_that_races_the_removal_of_its_phone_keeps_no_session;
    sqlite: a_code_works_although_its_request_was_dropped;
}
