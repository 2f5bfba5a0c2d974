//! The keys of services.

use serde_json::json;

use crate::harness::{World, because, eventually, id};

async fn a_change_to_a_key_reaches_every_instance(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    let key = first
        .post("/v1/admin/service-keys", json!({"name": "搜索", "scopes": ["events:read"]}))
        .await
        .is(201);
    let token = key["token"].as_str().unwrap();
    let path = format!("/v1/admin/service-keys/{}", id(&key));
    let status_elsewhere = async || second.bearer(token).get("/v1/events").await.status;
    assert_eq!(status_elsewhere().await, 200);

    first.patch(&path, because(json!({"scopes": ["metrics:read"]}))).await.is(200);
    eventually(403, status_elsewhere).await;
    first.patch(&path, because(json!({"status": "revoked"}))).await.is(200);
    first.bearer(token).get("/metrics").await.refused(401, "unauthenticated");
    eventually(401, status_elsewhere).await;
    first.patch(&path, because(json!({"status": "active"}))).await.refused(409, "key_revoked");
}

async fn a_key_is_shown_once_and_its_stored_hash_is_no_key(world: &World) {
    let jishi = world.start().await;
    let bad = json!({"name": "", "scopes": ["everything"]});
    assert_eq!(
        jishi.post("/v1/admin/service-keys", bad).await.invalid(),
        ["name:blank", "scopes:not_a_choice"]
    );
    let key =
        jishi.post("/v1/admin/service-keys", json!({"name": "a", "scopes": ["events:read"]})).await.is(201);
    let (prefix, secret) = key["token"].as_str().unwrap().rsplit_once('_').unwrap();
    let hash: String = world.query("SELECT secret_hash FROM accounts_service_key").await.remove(0);
    jishi.bearer(&format!("{prefix}_{hash}")).get("/v1/events").await.refused(401, "unauthenticated");
    for path in ["/v1/admin/service-keys", "/v1/admin/audit", "/v1/events"] {
        let text = jishi.get(path).await.text;
        assert!(text.contains(&id(&key)) && !text.contains(secret) && !text.contains(&hash), "{text}");
    }
}

async fn the_command_line_makes_lists_and_revokes_keys(world: &World) {
    assert_eq!(world.run(&["keys", "list"]).await.code, 0);
    let refused = world.run(&["keys", "create", "search", "--scopes", "member:read"]).await;
    assert!(refused.code == 2 && refused.stderr.contains("must be members:read, "), "{refused:?}");
    let token =
        world.run(&["keys", "create", "search", "--scopes", "members:write,events:read"]).await.stdout;
    let jishi = world.start().await;
    let service = jishi.bearer(token.trim());
    service.new_member(1).await;
    let listed = world.run(&["keys", "list"]).await.stdout;
    let (id, rest) = listed.split_once('\t').unwrap();
    assert_eq!(rest, "active\tmembers:write,events:read\tsearch\n");
    assert_eq!(jishi.audited("profile.created").await[0]["actor"], format!("service:{id}"));
    assert_eq!(world.run(&["keys", "revoke", id]).await.code, 0);
    eventually(401, async || service.get("/v1/events").await.status).await;
}

stacks! {
    both: a_change_to_a_key_reaches_every_instance, a_key_is_shown_once_and_its_stored_hash_is_no_key,
        the_command_line_makes_lists_and_revokes_keys;
}
