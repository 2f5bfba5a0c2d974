//! Deactivating, downloading and erasing.

mod member_tables;

use serde_json::json;

use crate::harness::{Client, Reply, Stack, World, because, eventually};

const TRACES: [&str; 10] = [
    "旧名阿木",
    "新名木木",
    "1977-07-17",
    "潮汕厨师",
    "难缠",
    "13877770001",
    "138****0001",
    "a**@",
    "木子李",
    "203.0.113.7",
];

/// Member 1, with a past. Returns their client, and their order's id.
async fn member_with_history(jishi: &Client) -> (Client, String) {
    let new = json!({
        "id": "1", "nickname": "旧名阿木", "birthday": "1977-07-17", "phone": "13877770001", "email": "amu@example.com",
        "legal_name": "木子李", "subject": "auth0|amu",
    });
    jishi.post("/v1/admin/members", new).await.is(201);
    let member = jishi
        .holding(&jishi.post("/v1/admin/members/1/tokens", json!({})).await.is(201))
        .header("x-forwarded-for", "203.0.113.7");
    member
        .patch("/v1/members/me", json!({"nickname": "新名木木", "extra": {"job_title": "潮汕厨师"}}))
        .await
        .is(200);
    jishi
        .patch(
            "/v1/admin/members/1",
            json!({"reason": "木子李来电", "changes": {"operator_tags": [{"name": "难缠", "shown": true}]}}),
        )
        .await
        .is(200);
    let order = member.win(&jishi.new_sale(json!({})).await).await;
    (member, order)
}

async fn set_status(member: &Client, status: &str) -> Reply {
    member.put("/v1/members/me/status", json!({"status": status})).await
}

async fn a_deactivated_member_is_hidden_until_they_come_back_which_lifts_no_ban(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let other = jishi.new_member(2).await;
    let sale = jishi.new_sale(json!({})).await;
    assert_eq!(set_status(&member, "erased").await.invalid(), ["status:not_a_choice"]);
    set_status(&member, "deactivated").await.is(200);
    other.get("/v1/members/1").await.refused(404, "not_found");
    member.order(&sale).await.refused(403, "forbidden");
    assert_eq!(member.profile(1).await["status"], "deactivated");
    set_status(&member, "active").await.is(200);
    assert_eq!(other.nickname_of(1).await, "阿木");

    set_status(&member, "deactivated").await.is(200);
    jishi.edit_member(1, json!({"status": "disabled"})).await.is(200);
    other.get("/v1/members/1").await.refused(404, "not_found");
    assert_eq!(jishi.edit_member(1, json!({"status": "active"})).await.is(200)["status"], "deactivated");
    member.profile(1).await;
    // The cache still lets the member in, as it may for a moment on another instance.
    world.execute("UPDATE profiles_profile SET status = 3 WHERE id = 1").await;
    set_status(&member, "active").await.refused(403, "forbidden");
    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.refused(403, "forbidden");
}

async fn a_download_holds_the_members_data_and_nothing_of_the_staffs(world: &mut World) {
    let jishi = world.set("JISHI_TRUSTED_PROXIES", "127.0.0.1").start().await;
    let (member, order) = member_with_history(&jishi).await;
    let download = member.get("/v1/members/me/export").await;
    assert_eq!(download.is(200)["orders"][0]["id"], order);
    assert!(TRACES.iter().all(|trace| download.text.contains(trace)), "{}", download.text);
    assert!(
        ["来电", "admin_token", "127.0.0.1"].iter().all(|staffs| !download.text.contains(staffs)),
        "{}",
        download.text
    );
}

async fn an_erasure_leaves_no_trace_but_the_orders_and_a_tombstone(world: &mut World) {
    world.set("JISHI_TRUSTED_PROXIES", "127.0.0.1");
    let first = world.start().await;
    let second = world.start().await;
    let (member, order) = member_with_history(&first).await;
    let bulk = json!({"reason": "木子李", "filter": {"nickname_prefix": "新名木木"}, "changes": {"birthday": "1977-07-17"}});
    let bulk = first.post("/v1/admin/bulk-edits", bulk).await;
    eventually("finished", async || first.get(bulk.header("location")).await.is(200)["status"].clone()).await;
    second.profile(1).await;
    let before = world.dump().await;
    assert!(TRACES.iter().all(|trace| before.contains(trace)));

    assert_eq!(
        member.post("/v1/members/me/erasure", json!({"confirm": false})).await.invalid(),
        ["confirm:wrong_type"]
    );
    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    eventually(json!("erased"), async || second.profile(1).await["status"].clone()).await;
    let mut after = world.dump().await + &second.profile(1).await.to_string();
    if world.stack == Stack::Standard {
        for key in world.redis().keys("*:profiles:*").await {
            after += &world.redis().call::<Option<String>>(&format!("GET {key}")).await.unwrap_or_default();
        }
    }
    assert_eq!(
        TRACES.iter().chain(&["auth0|amu"]).filter(|trace| after.contains(*trace)).collect::<Vec<_>>(),
        [&""; 0]
    );
    assert_eq!((world.count("accounts_session").await, world.count("profiles_term").await), (0, 1));
    assert_eq!(first.status_of(&order).await, "cancelled");
    assert_eq!(first.events("jishi.profile.erased").await[0]["data"]["member_id"], "1");
    assert_eq!(first.get("/v1/admin/completeness").await.is(200)["members"], 0);
}

async fn nothing_brings_an_erased_member_back(world: &World) {
    let jishi = world.start().await;
    let (member, _) = member_with_history(&jishi).await;
    for _ in 0..2 {
        jishi.post("/v1/admin/members/1/erasure", json!({"reason": "本人申请"})).await.is(204);
    }
    set_status(&member, "active").await.refused(401, "unauthenticated");
    for reply in [
        jishi.edit_member(1, json!({"status": "active"})).await,
        jishi.post("/v1/admin/members/1/rollback", json!({"reason": "x", "version": 2})).await,
        jishi.post("/v1/admin/members/1/tokens", json!({})).await,
        jishi.patch("/v1/admin/members/1/account", because(json!({"email": "a@b.c"}))).await,
    ] {
        reply.refused(409, "member_erased");
    }
    jishi
        .post("/v1/admin/members", json!({"id": "1", "nickname": "阿木"}))
        .await
        .refused(409, "already_exists");
    world.file("members.csv", "user_id,nickname,phone\n1,旧名阿木,13877770001\n");
    assert!(world.run(&["import", "members", "members.csv"]).await.stdout.contains("1 skipped"));
    assert!(
        world.run(&["import", "members", "members.csv", "--update"]).await.stderr.contains("has been erased")
    );
    world.file("members.csv", "user_id,subject\n2,auth0|amu\n");
    assert!(world.run(&["import", "members", "members.csv"]).await.stderr.contains("has been erased"));
    assert_eq!(world.count("profiles_profile WHERE nickname IS NULL AND status = 4").await, 1);
    jishi.post("/v1/admin/members", json!({"nickname": "李", "phone": "13877770001"})).await.is(201);
}

async fn a_download_of_many_pages_is_whole(world: &mut World) {
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    for number in 0..20 {
        member.patch("/v1/members/me", json!({"signature": format!("第 {number} 天")})).await.is(200);
        member.post("/v1/drafts", json!({"body_html": format!("<p>{number}</p>")})).await.is(201);
    }
    let credit = async |number: i64| jishi.post_points(1, &number.to_string(), 1).await.is(201);
    futures_util::future::join_all((0..300).map(credit)).await;
    let data = member.get("/v1/members/me/export").await.is(200);
    let count = |list: &str| data[list].as_array().unwrap().len();
    assert_eq!(["drafts", "points_entries", "history", "posts"].map(count), [20, 300, 321, 0]);
    assert_eq!(data["drafts"][19]["body_html"], "<p>0</p>");
}

stacks! {
    both: a_download_of_many_pages_is_whole, a_deactivated_member_is_hidden_until_they_come_back_which_lifts_no_ban,
        a_download_holds_the_members_data_and_nothing_of_the_staffs, an_erasure_leaves_no_trace_but_the_orders_and_a_tombstone,
        nothing_brings_an_erased_member_back;
}
