//! The admin token and members' JWTs.

use std::time::Duration;

use serde_json::json;

use crate::harness::{JWT_SECRET, World, sign};

async fn only_a_well_signed_current_token_of_a_known_member_is_accepted(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let later = world.clock.now().as_seconds() + 600;
    let good = sign(&json!({"sub": "1", "exp": later}), JWT_SECRET);
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", good.split('.').nth(1).unwrap());
    for token in [
        sign(&json!({"sub": "1", "exp": later}), "another-secret-of-thirty-two-bytes"),
        sign(&json!({"sub": "1", "exp": later - 601}), JWT_SECRET),
        sign(&json!({"sub": "1"}), JWT_SECRET),
        sign(&json!({"exp": later}), JWT_SECRET),
        sign(&json!({"sub": "1", "exp": later, "nbf": later - 1}), JWT_SECRET),
        sign(&json!({"sub": "2", "exp": later}), JWT_SECRET),
        unsigned,
        "nonsense".to_owned(),
    ] {
        let reply = jishi.bearer(&token).get("/v1/members/1").await;
        reply.refused(401, "unauthenticated");
        assert_eq!(reply.header("www-authenticate"), "Bearer");
    }
    jishi.bearer(&good).get("/v1/members/me").await.is(200);
    jishi
        .bearer(&sign(&json!({"sub": 1, "exp": later, "aud": "app"}), JWT_SECRET))
        .get("/v1/members/me")
        .await
        .is(200);
}

async fn a_minted_token_works_on_every_instance_until_it_expires(world: &mut World) {
    world.set("JISHI_JWT_SECRET", "");
    let (first, second) = (world.start().await, world.start().await);
    first.new_member(1).await;
    first.post("/v1/admin/members/2/tokens", json!({})).await.refused(404, "not_found");
    let minted = first.post("/v1/admin/members/1/tokens", json!({})).await.is(201);
    let member = second.bearer(minted["access_token"].as_str().unwrap());
    assert_eq!(member.get("/v1/members/me").await.is(200)["id"], "1");
    world.advance(Duration::from_secs(minted["expires_in"].as_u64().unwrap()));
    member.get("/v1/members/me").await.refused(401, "unauthenticated");
}

async fn a_member_may_use_no_staff_route(world: &World) {
    let jishi = world.start().await;
    let (member, sale) = (jishi.new_member(1).await, jishi.new_sale(json!({})).await);
    let sale = format!("/v1/admin/sales/{sale}");
    for path in ["/v1/events", "/v1/admin/audit", "/metrics", &sale, &format!("{sale}/orders")] {
        member.get(path).await.refused(403, "forbidden");
    }
    for path in ["/v1/admin/members", "/v1/admin/members/1/tokens", "/v1/admin/shops", "/v1/admin/sales"] {
        member.post(path, json!({})).await.refused(403, "forbidden");
    }
    member.patch("/v1/admin/members/1", json!({})).await.refused(403, "forbidden");
}

stacks! {
    both: only_a_well_signed_current_token_of_a_known_member_is_accepted,
        a_minted_token_works_on_every_instance_until_it_expires;
    sqlite: a_member_may_use_no_staff_route;
}
