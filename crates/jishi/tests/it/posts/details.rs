//! What a post says besides its text: its shop and rating, topics and mentions.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, World, because, each, eventually, id};

async fn new_shop(jishi: &Client, name: &str) -> String {
    id(&jishi.post("/v1/admin/shops", json!({"name": name})).await.is(201))
}

async fn a_review_names_its_shop_and_a_rating_needs_one(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let shop = new_shop(&jishi, "护国寺小吃").await;
    for (fields, problem) in [
        (json!({"rating": 5}), "rating:not_applicable"),
        (json!({"shop_id": shop, "rating": 6}), "rating:out_of_range"),
        (json!({"shop_id": "404", "rating": 5}), "shop_id:not_found"),
    ] {
        assert_eq!(member.publish(&section, fields).await.invalid(), [problem]);
    }
    let keyed = member.header("idempotency-key", "k");
    let post = id(&keyed.publish(&section, json!({"shop_id": shop, "rating": 4})).await.is(201));
    keyed
        .publish(&section, json!({"shop_id": shop, "rating": 5}))
        .await
        .refused(422, "idempotency_key_reused");
    let item = &jishi.anonymous().list("/v1/feed?").await[0];
    assert_eq!(
        json!([item["shop_id"], item["shop"], item["rating"], item["has_redeemed_voucher"]]),
        json!([shop, {"id": shop, "name": "护国寺小吃"}, 4, false])
    );
    let published = &jishi.events("jishi.post.published").await[0]["data"];
    assert_eq!(json!([published["shop_id"], published["rating"]]), json!([shop, 4]));

    jishi.patch(&format!("/v1/admin/shops/{shop}"), because(json!({"status": "hidden"}))).await.is(200);
    let edited = member.edit_post(&post, json!({"shop_id": shop, "rating": 2})).await.is(200);
    assert_eq!((edited.get("shop"), &edited["rating"]), (None, &json!(2)));
    assert_eq!(member.publish(&section, json!({"shop_id": shop})).await.invalid(), ["shop_id:not_found"]);
    let cleared = member.edit_post(&post, json!({"shop_id": null})).await.is(200);
    assert_eq!([cleared.get("shop_id"), cleared.get("rating")], [None, None]);
    let changed = jishi.events("jishi.post.changed").await;
    assert_eq!(changed[1]["data"]["fields"], json!(["rating", "shop_id"]));
}

async fn a_review_says_that_its_author_redeemed_a_voucher_there_before_or_after(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let section = jishi.new_section("美食").await;
    let shop = new_shop(&jishi, "护国寺小吃").await;
    let other_shop = new_shop(&jishi, "姚记炒肝").await;
    let review = async |member: &Client, shop: &str| {
        id(&member.publish(&section, json!({"shop_id": shop, "rating": 5})).await.is(201))
    };
    let mark = async |post: &str| jishi.read_post(post).await.is(200)["has_redeemed_voucher"].clone();
    let order = members[0].win(&jishi.new_sale(json!({"shop_id": shop, "price_cents": 100})).await).await;
    jishi.pay(&order, "wx-1", 100).await;
    let early = review(&members[0], &shop).await;
    let elsewhere = review(&members[0], &other_shop).await;
    let anothers = review(&members[1], &shop).await;
    assert_eq!(mark(&early).await, false);

    let code = members[0].get(&format!("/v1/orders/{order}")).await.is(200)["voucher_code"].clone();
    jishi.redeem(&code).await.is(201);
    let late = review(&members[0], &shop).await;
    assert_eq!(mark(&late).await, true);
    eventually(true, async || mark(&early).await).await;
    assert_eq!([mark(&elsewhere).await, mark(&anothers).await], [false, false]);
    let moved = members[0].edit_post(&late, json!({"shop_id": other_shop})).await.is(200);
    assert_eq!(moved["has_redeemed_voucher"], false);

    assert_eq!(world.drifts().await, [""; 0]);
    // A running instance would mark the post again, if it had not yet handled the last events.
    jishi.stop().await;
    world.execute("UPDATE posts_post SET has_redeemed_voucher = 0").await;
    let drifts = world.drifts().await;
    assert!(drifts.len() == 1 && drifts[0].contains("posts.has_redeemed_voucher"), "{drifts:?}");
}

async fn a_post_mentions_only_those_who_can_be_reached(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=4).await;
    let section = jishi.new_section("美食").await;
    members[2].send(Method::PUT, "/v1/members/1/block", "").await.is(204);
    let fields = json!({"mention_ids": ["2", "1", "3", "404", "2"]});
    let post = members[0].publish(&section, fields).await.is(201);
    assert_eq!(post["mentions"], json!([{"id": "2", "nickname": "阿木"}]));
    assert_eq!(jishi.events("jishi.post.published").await[0]["data"]["mentioned_ids"], json!(["2"]));

    let edited = members[0].edit_post(&id(&post), json!({"mention_ids": ["4", "2"]})).await.is(200);
    assert_eq!(each(edited["mentions"].as_array().unwrap(), "id"), json!(["4", "2"]));
    let changed = &jishi.events("jishi.post.changed").await[0]["data"];
    assert_eq!(json!([changed["fields"], changed["mentioned_ids"]]), json!([["mention_ids"], ["4", "2"]]));
    let crowd = json!({"mention_ids": Vec::from_iter(2..=12)});
    assert_eq!(members[0].publish(&section, crowd).await.invalid(), ["mention_ids:too_many"]);
}

async fn a_draft_carries_its_details_into_the_post_and_an_erasure_clears_them(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let author = &members[0];
    let section = jishi.new_section("美食").await;
    let shop = new_shop(&jishi, "护国寺小吃").await;
    jishi.put("/v1/admin/words", because(json!({"blocked": ["代购"]}))).await.is(200);
    assert_eq!(
        author.post("/v1/drafts", json!({"topics": ["代购"]})).await.invalid(),
        ["topics:blocked_word"]
    );
    let begun = json!({
        "section_id": section, "rating": 3, "topics": ["#早点", "老北京", "早点"], "mention_ids": ["2"], "extra": {"a": 1},
    });
    let path = format!("/v1/drafts/{}", id(&author.post("/v1/drafts", begun).await.is(201)));
    let publish = async || author.post(&format!("{path}/publish"), json!({})).await;
    assert_eq!(publish().await.invalid(), ["rating:not_applicable"]);
    let draft = author.patch(&path, json!({"shop_id": shop, "extra": {"b": 2}})).await.is(200);
    let details = |item: &Value| json!([item["shop_id"], item["rating"], item["topics"], item["extra"]]);
    let expected = json!([shop, 3, ["早点", "老北京"], {"a": 1, "b": 2}]);
    assert_eq!(details(&draft), expected);
    let post = publish().await.is(201);
    assert_eq!((details(&post), &post["mentions"][0]["id"]), (expected.clone(), &json!("2")));
    assert_eq!(details(&author.get("/v1/members/me/export").await.is(200)["posts"][0]), expected);

    author.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    let erased = jishi.get(&format!("/v1/admin/posts/{}", id(&post))).await.is(200);
    assert_eq!(json!([details(&erased), erased["mentions"]]), json!([[null, null, [], null], []]));
}

stacks! {
    both:
        a_review_names_its_shop_and_a_rating_needs_one,
        a_review_says_that_its_author_redeemed_a_voucher_there_before_or_after,
        a_post_mentions_only_those_who_can_be_reached,
        a_draft_carries_its_details_into_the_post_and_an_erasure_clears_them;
}
