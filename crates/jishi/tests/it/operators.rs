//! Operators' passwords, sessions and roles.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::{Client, PASSWORD, World, because, id};

const SESSION: &str = "/v1/auth/operator-session";

async fn path_of(operator: &Client) -> String {
    format!("/v1/admin/operators/{}", id(&operator.get(SESSION).await.is(200)))
}

async fn a_command_creates_the_first_operator_and_recovers_them(world: &World) {
    let lost = world.run(&["operators", "create", "Root"]).await.stdout;
    let twice = world.run(&["operators", "create", "root"]).await;
    assert!(twice.code == 2 && twice.stdout.is_empty(), "{twice:?}");
    let stored: String = world.query("SELECT password_hash FROM accounts_operator").await.remove(0);
    assert!(stored.starts_with("$argon2id$"), "{stored}");

    let jishi = world.start().await;
    let root = jishi.holding(&jishi.sign_in("ROOT", lost.trim()).await.is(201));
    root.new_operator("support", None).await;
    jishi.patch(&path_of(&root).await, because(json!({"status": "disabled"}))).await.is(200);
    jishi.sign_in("root", lost.trim()).await.refused(403, "forbidden");
    join_all((0..5).map(|_| jishi.sign_in("root", "a guess"))).await;
    world.execute("UPDATE platform_limit SET used = 50").await;

    let new = world.run(&["operators", "recover", "root"]).await.stdout;
    jishi.sign_in("root", lost.trim()).await.refused(401, "unauthenticated");
    assert_eq!(jishi.sign_in("root", new.trim()).await.is(201)["operator"]["role"], "administrator");
    root.get(SESSION).await.refused(401, "unauthenticated");
}

async fn five_wrong_passwords_stop_one_address_for_a_while_and_no_other(world: &mut World) {
    world.set("JISHI_TRUSTED_PROXIES", "127.0.0.1");
    let instances = [world.start().await, world.start().await];
    instances[0].new_operator("support", None).await;
    let from = async |n: usize, address: &str, username: &str, password: &str| {
        let client = instances[n % 2].anonymous().header("x-forwarded-for", address);
        client.post(SESSION, json!({"username": username, "password": password})).await.status
    };
    for username in ["support", "nobody"] {
        let mut statuses = join_all((0..7).map(|n| from(n, "192.0.2.1", username, "a guess"))).await;
        statuses.sort_unstable();
        assert_eq!(statuses, [401, 401, 401, 401, 401, 429, 429]);
    }
    assert_eq!(from(0, "192.0.2.1", "support", PASSWORD).await, 429);
    for _ in 0..6 {
        assert_eq!(from(0, "192.0.2.2", "support", PASSWORD).await, 201);
    }
    world.advance(Duration::from_secs(15 * 60));
    assert_eq!(from(1, "192.0.2.1", "support", PASSWORD).await, 201);
    assert_eq!(instances[0].audited("operator.signed_in").await[0]["source_address"], "192.0.2.1");
}

async fn a_new_role_holds_at_once_and_no_one_changes_their_own(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    let root = first.new_operator("administrator", None).await;
    let elsewhere = second.holding(&second.sign_in("administrator", PASSWORD).await.is(201));
    let path = path_of(&root).await;
    let demotion = because(json!({"role": "support"}));
    root.patch(&path, demotion.clone()).await.refused(403, "forbidden");
    elsewhere.get("/v1/admin/operators").await.is(200);
    first.patch(&path, demotion).await.is(200);
    elsewhere.get("/v1/admin/operators").await.refused(403, "forbidden");
    assert_eq!(first.audited("operator.changed").await[0]["before"], json!({"role": "administrator"}));
}

async fn a_session_ends_with_a_sign_out_a_new_password_or_twelve_hours(world: &World) {
    let jishi = world.start().await;
    let here = jishi.new_operator("support", None).await;
    let device = async || jishi.holding(&jishi.sign_in("support", PASSWORD).await.is(201));
    let signed_out = device().await;
    let elsewhere = device().await;
    signed_out.delete(SESSION).await.is(204);
    signed_out.get(SESSION).await.is(401);
    elsewhere.get(SESSION).await.is(200);

    let change = async |current: &str, new: &str| {
        here.put("/v1/auth/operator-password", json!({"current_password": current, "new_password": new}))
            .await
    };
    assert_eq!(
        change("a guess", "another long password").await.invalid(),
        ["current_password:wrong_password"]
    );
    assert_eq!(change(PASSWORD, "short").await.invalid(), ["new_password:too_short"]);
    change(PASSWORD, "another long password").await.is(204);
    elsewhere.get(SESSION).await.is(401);
    here.get(SESSION).await.is(200);
    jishi.sign_in("support", "another long password").await.is(201);
    let told =
        [jishi.get("/v1/admin/audit").await.text, jishi.get("/v1/admin/operators").await.text].concat();
    assert!(!told.contains("argon2") && !told.contains("long password"), "{told}");

    world.advance(Duration::from_secs(12 * 3600));
    here.get(SESSION).await.refused(401, "unauthenticated");
}

async fn only_shop_staff_have_a_shop_and_it_must_exist(world: &World) {
    let jishi = world.start().await;
    let shop = id(&jishi.post("/v1/admin/shops", json!({"name": "护国寺小吃"})).await.is(201));
    for (role, shop_id, problem) in [
        ("shop_staff", None, "shop_id:required"),
        ("shop_staff", Some("404"), "shop_id:not_found"),
        ("support", Some(&*shop), "shop_id:excluded"),
    ] {
        let new = json!({"username": "a", "password": PASSWORD, "role": role, "shop_id": shop_id});
        assert_eq!(jishi.post("/v1/admin/operators", new).await.invalid(), [problem]);
    }
    let path = path_of(&jishi.new_operator("shop_staff", Some(&shop)).await).await;
    assert_eq!(jishi.patch(&path, because(json!({"shop_id": null}))).await.invalid(), ["shop_id:required"]);
    assert_eq!(jishi.patch(&path, because(json!({"role": "support"}))).await.is(200).get("shop_id"), None);
}

stacks! {
    both: a_command_creates_the_first_operator_and_recovers_them,
        five_wrong_passwords_stop_one_address_for_a_while_and_no_other,
        a_new_role_holds_at_once_and_no_one_changes_their_own,
        a_session_ends_with_a_sign_out_a_new_password_or_twelve_hours, only_shop_staff_have_a_shop_and_it_must_exist;
}
