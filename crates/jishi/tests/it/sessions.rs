//! Refresh tokens.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, JWT_SECRET, Reply, World, eventually, sign};

const DAY: Duration = Duration::from_secs(24 * 3600);

async fn mint(jishi: &Client) -> Value {
    jishi.post("/v1/admin/members/1/tokens", json!({})).await.is(201)
}

async fn post_refresh_token(jishi: &Client, to: &str, tokens: &Value) -> Reply {
    jishi.anonymous().post(&format!("/v1/auth/{to}"), json!({"refresh_token": tokens["refresh_token"]})).await
}

async fn refreshes_at_the_same_moment_all_get_the_same_next_token(world: &World) {
    let instances = [world.start().await, world.start().await];
    instances[0].new_member(1).await;
    let first = mint(&instances[0]).await;
    let replies = join_all((0..8).map(|n| post_refresh_token(&instances[n % 2], "refresh", &first))).await;
    let second = replies[0].is(200);
    assert_ne!(second["refresh_token"], first["refresh_token"]);
    assert!(replies.iter().all(|reply| reply.is(200)["refresh_token"] == second["refresh_token"]));
    assert_eq!(replies[0].header("cache-control"), "no-store");
    assert_eq!(instances[1].holding(&second).get("/v1/members/me").await.is(200)["id"], "1");
    post_refresh_token(&instances[1], "refresh", &second).await.is(200);
}

async fn a_used_refresh_token_ends_its_session_and_no_other(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let copied = mint(&jishi).await;
    let other_device = mint(&jishi).await;
    let newest = post_refresh_token(&jishi, "refresh", &copied).await.is(200);
    world.advance(Duration::from_secs(61));
    post_refresh_token(&jishi, "refresh", &copied).await.refused(401, "unauthenticated");
    post_refresh_token(&jishi, "refresh", &newest).await.refused(401, "unauthenticated");
    post_refresh_token(&jishi, "refresh", &other_device).await.is(200);
    assert_eq!(jishi.audited("session.reused").await.len(), 1);
}

async fn a_token_with_the_wrong_secret_neither_refreshes_nor_ends_a_session(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let tokens = mint(&jishi).await;
    let (id, hash, nonce): (i64, String, String) =
        world.query("SELECT id, secret_hash, current_turn FROM accounts_session").await.remove(0);
    for made_up in [json!(format!("jsr_{id}_{hash}_{nonce}")), json!("jsr_"), tokens["access_token"].clone()]
    {
        let made_up = json!({"refresh_token": made_up});
        post_refresh_token(&jishi, "refresh", &made_up).await.refused(401, "unauthenticated");
        post_refresh_token(&jishi, "revoke", &made_up).await.is(204);
    }
    jishi.bearer(tokens["refresh_token"].as_str().unwrap()).get("/v1/members/me").await.is(401);
    post_refresh_token(&jishi, "refresh", &tokens).await.is(200);
}

async fn one_session_or_all_of_a_members_can_be_revoked(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=2).await;
    let phone = mint(&jishi).await;
    let tablet = mint(&jishi).await;
    let neighbour = jishi.post("/v1/admin/members/2/tokens", json!({})).await.is(201);
    post_refresh_token(&jishi, "revoke", &phone).await.is(204);
    post_refresh_token(&jishi, "refresh", &phone).await.is(401);
    let tablet = post_refresh_token(&jishi, "refresh", &tablet).await.is(200);
    jishi.holding(&tablet).delete("/v1/members/me/sessions").await.is(204);
    post_refresh_token(&jishi, "refresh", &tablet).await.is(401);
    post_refresh_token(&jishi, "refresh", &neighbour).await.is(200);
}

async fn the_access_token_of_an_ended_session_is_refused_everywhere(world: &World) {
    let here = world.start().await;
    let there = world.start().await;
    here.new_member(1).await;
    let [revoked, copied, ended] = [mint(&here).await, mint(&here).await, mint(&here).await];
    let status = async |jishi: &Client, tokens| jishi.holding(tokens).get("/v1/members/me").await.status;
    post_refresh_token(&here, "revoke", &revoked).await.is(204);
    post_refresh_token(&here, "refresh", &copied).await.is(200);
    world.advance(Duration::from_secs(61));
    post_refresh_token(&here, "refresh", &copied).await.is(401);
    assert_eq!(
        [status(&here, &revoked).await, status(&here, &copied).await, status(&here, &ended).await],
        [401, 401, 200]
    );

    here.delete("/v1/members/1/sessions").await.is(204);
    here.holding(&ended).get("/v1/members/me/export").await.refused(401, "unauthenticated");
    here.holding(&ended).post("/v1/members/me/erasure", json!({"confirm": true})).await.is(401);
    eventually(401, async || status(&there, &ended).await).await;
    assert_eq!(status(&*world.start().await, &revoked).await, 401);
    assert_eq!(status(&there, &mint(&here).await).await, 200);
}

async fn ending_all_sessions_refuses_the_teams_own_earlier_tokens(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=2).await;
    let signed_now = |member: &str| {
        let claims = json!({"sub": member, "iat": world.clock.now().as_seconds(), "exp": 4_000_000_000_u64});
        jishi.bearer(&sign(&claims, JWT_SECRET))
    };
    let [earlier, neighbour] = ["1", "2"].map(signed_now);
    world.advance(Duration::from_secs(1));
    jishi.delete("/v1/members/1/sessions").await.is(204);
    earlier.get("/v1/members/me").await.refused(401, "unauthenticated");
    neighbour.get("/v1/members/me").await.is(200);
    signed_now("1").get("/v1/members/me").await.is(200);
}

async fn a_session_lasts_while_it_is_used_and_is_then_removed(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let idle = mint(&jishi).await;
    let used = mint(&jishi).await;
    world.advance(29 * DAY);
    let used = post_refresh_token(&jishi, "refresh", &used).await.is(200);
    world.advance(2 * DAY);
    post_refresh_token(&jishi, "refresh", &idle).await.is(401);
    eventually(1, async || world.count("accounts_session").await).await;
    post_refresh_token(&jishi, "refresh", &used).await.is(200);
}

stacks! {
    both: refreshes_at_the_same_moment_all_get_the_same_next_token, a_used_refresh_token_ends_its_session_and_no_other,
        a_token_with_the_wrong_secret_neither_refreshes_nor_ends_a_session,
        the_access_token_of_an_ended_session_is_refused_everywhere, ending_all_sessions_refuses_the_teams_own_earlier_tokens,
        one_session_or_all_of_a_members_can_be_revoked, a_session_lasts_while_it_is_used_and_is_then_removed;
}
