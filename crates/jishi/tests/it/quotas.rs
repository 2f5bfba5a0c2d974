//! Each service key's quota and breaker, and the maintenance switch.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::{Client, World, because, eventually, id};

async fn a_key_past_its_quota_is_refused_and_others_do_not_notice(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let key =
        jishi.post("/v1/admin/service-keys", json!({"name": "a", "scopes": ["members:read"]})).await.is(201);
    let other = jishi.new_service(&["members:read"]).await;
    assert_eq!(key["calls_per_second"], 5000);
    let set_quota = async |quota| {
        jishi
            .patch(
                &format!("/v1/admin/service-keys/{}", id(&key)),
                because(json!({"calls_per_second": quota})),
            )
            .await
            .is(200)
    };
    let refusals = async |on: &Client| {
        let service = on.bearer(key["token"].as_str().unwrap());
        Vec::from_iter(
            join_all((0..60).map(|_| service.get("/v1/members/1")))
                .await
                .into_iter()
                .filter(|reply| reply.status != 200),
        )
    };

    set_quota(json!(2)).await;
    let refused = refusals(&jishi).await;
    assert!((20..=58).contains(&refused.len()) && refused[0].header("retry-after") == "1");
    refused[0].refused(429, "rate_limited");
    other.get("/v1/members/1").await.is(200);
    assert_eq!(refusals(&*world.set("JISHI_RATE_LIMITS", "off").start().await).await.len(), 0);
    set_quota(json!(null)).await;
    assert_eq!(refusals(&jishi).await.len(), 0);
}

async fn a_key_that_keeps_failing_is_cut_off_and_then_probed(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let broken = jishi.new_service(&["members:read"]).await;
    let other = jishi.new_service(&["members:read"]).await;
    let guesser = other.header("authorization", &format!("{}x", other.authorization().unwrap()));
    let fail = || broken.get("/v1/members/search");
    for _ in 0..210 {
        other.get("/v1/members/404").await.is(404);
        guesser.get("/v1/members/search").await.is(401);
    }
    eventually(429, async || {
        join_all((0..50).map(|_| fail())).await.iter().map(|reply| reply.status).max().unwrap()
    })
    .await;
    assert!(
        broken.get("/v1/members/1").await.refused(429, "rate_limited")["detail"]
            .as_str()
            .unwrap()
            .contains("failed calls")
    );
    other.get("/v1/members/1").await.is(200);

    world.advance(Duration::from_secs(10));
    assert_eq!([fail().await.status, broken.get("/v1/members/1").await.status], [422, 429]);
    world.advance(Duration::from_secs(10));
    assert_eq!(
        [broken.get("/v1/members/1").await.status, fail().await.status, fail().await.status],
        [200, 422, 422]
    );
}

async fn in_maintenance_every_write_gets_a_clear_503_while_reads_and_imports_go_on(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    assert_eq!(world.run(&["maintenance", "on", "--message", "十分钟后恢复"]).await.code, 0);
    eventually(true, async || jishi.anonymous().get("/v1/maintenance").await.is(200)["read_only"].clone())
        .await;

    let refused = member.patch("/v1/members/me", json!({"nickname": "李"})).await;
    let problem = refused.refused(503, "unavailable");
    assert_eq!((&problem["read_only"], refused.header("retry-after")), (&json!(true), "30"));
    assert!(problem["detail"].as_str().unwrap().ends_with("十分钟后恢复"));
    for reply in [
        jishi.post_points(1, "k", 1).await,
        jishi.delete("/v1/members/1/sessions").await,
        jishi.post("/v1/admin/members", json!({})).await,
    ] {
        reply.refused(503, "unavailable");
    }
    jishi.new_service(&["members:read"]).await;
    let mistyped =
        world.run(&["maintenance", "on", "--data-dir", "typo", "--database-url", "sqlite://typo.db"]).await;
    assert_eq!(mistyped.code, 2, "{mistyped:?}");
    world.import_members(2).await;
    assert_eq!(
        jishi.post("/v1/members/batch-get", json!({"ids": [1, 2]})).await.is(200)["items"][1]["nickname"],
        "会员2"
    );

    jishi.patch("/v1/admin/maintenance", because(json!({"read_only": false}))).await.is(200);
    assert_eq!(member.patch("/v1/members/me", json!({"nickname": "李"})).await.is(200)["version"], 2);
    assert_eq!(jishi.audited("maintenance.changed").await.len(), 2);
}

stacks! {
    both:
        a_key_past_its_quota_is_refused_and_others_do_not_notice,
        a_key_that_keeps_failing_is_cut_off_and_then_probed,
        in_maintenance_every_write_gets_a_clear_503_while_reads_and_imports_go_on;
}
