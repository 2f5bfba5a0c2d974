//! The admin token and members' JWTs.

use std::time::Duration;

use serde_json::json;

use crate::harness::{JWT_SECRET, World, because, eventually, sign};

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
        sign(&json!({"sub": "wx-openid", "exp": later}), JWT_SECRET),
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
    let first = world.start().await;
    let second = world.start().await;
    first.new_member(1).await;
    first.post("/v1/admin/members/2/tokens", json!({})).await.refused(404, "not_found");
    let minted = first.post("/v1/admin/members/1/tokens", json!({})).await.is(201);
    let member = second.bearer(minted["access_token"].as_str().unwrap());
    assert_eq!(member.get("/v1/members/me").await.is(200)["id"], "1");
    world.advance(Duration::from_secs(minted["expires_in"].as_u64().unwrap()));
    member.get("/v1/members/me").await.refused(401, "unauthenticated");
}

async fn a_disabled_member_is_refused_on_every_instance_until_restored(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    first.new_member(1).await;
    let minted = first.post("/v1/admin/members/1/tokens", json!({})).await.is(201);
    let refresh = json!({"refresh_token": minted["refresh_token"]});
    let status_elsewhere = async || second.holding(&minted).get("/v1/members/me").await.status;
    assert_eq!(status_elsewhere().await, 200);

    first.patch("/v1/admin/members/1", because(json!({"status": "disabled"}))).await.is(200);
    first.holding(&minted).get("/v1/members/me").await.refused(403, "forbidden");
    eventually(403, status_elsewhere).await;
    second.post("/v1/auth/refresh", refresh.clone()).await.refused(403, "forbidden");
    second.post("/v1/admin/members/1/tokens", json!({})).await.refused(403, "forbidden");
    assert_eq!(first.audited("profile.changed").await[0]["after"], json!({"status": "disabled"}));

    first.patch("/v1/admin/members/1", because(json!({"status": "active"}))).await.is(200);
    eventually(200, status_elsewhere).await;
    second.post("/v1/auth/refresh", refresh).await.is(200);
    assert_eq!(
        first.as_member(1).patch("/v1/members/me", json!({"status": "active"})).await.invalid(),
        ["status:unknown_field"]
    );
}

stacks! {
    both: only_a_well_signed_current_token_of_a_known_member_is_accepted,
        a_minted_token_works_on_every_instance_until_it_expires,
        a_disabled_member_is_refused_on_every_instance_until_restored;
}
