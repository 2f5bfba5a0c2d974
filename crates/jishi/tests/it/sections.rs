//! Sections: editing, rolling back, merging and undoing.

use serde_json::json;

use crate::harness::{World, each, eventually};

async fn sections_are_listed_in_their_order_and_a_hidden_one_takes_its_posts_along(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let food = jishi.new_section("美食 🍜").await;
    let travel = jishi.new_section("旅行").await;
    let post = member.new_post(&food, "豆汁").await;
    jishi.edit_section(&travel, json!({"sort_order": -1, "weight": 0.25})).await.is(200);
    let listed = jishi.anonymous().list("/v1/sections?limit=1").await;
    assert_eq!(
        [each(&listed, "name"), each(&listed, "weight")],
        [json!(["旅行", "美食 🍜"]), json!([0.25, 1])]
    );
    assert_eq!(
        jishi
            .edit_section(&food, json!({"name": "字".repeat(25), "weight": 0.001, "status": null}))
            .await
            .invalid(),
        ["name:too_long", "status:required", "weight:out_of_range"]
    );

    jishi.edit_section(&food, json!({"status": "hidden"})).await.is(200);
    assert_eq!(each(&member.list("/v1/sections?").await, "name"), json!(["旅行"]));
    assert_eq!(
        [
            member.feed("").await,
            member.feed("order=hot").await,
            member.feed("author_id=me").await,
            member.search("豆汁").await
        ],
        [(); 4].map(|()| json!([]))
    );
    for reply in [
        member.read_post(&post).await,
        member.like(&post).await,
        member.get(&format!("/v1/feed?section_id={food}")).await,
    ] {
        reply.refused(404, "not_found");
    }
    jishi.merge(&food, &travel).await.refused(409, "status_differs");
    jishi.merge(&travel, &food).await.refused(409, "status_differs");
    assert_eq!(member.publish(&food, json!({})).await.invalid(), ["section_id:not_found"]);
    assert_eq!(each(&jishi.list(&format!("/v1/admin/posts?section_id={food}")).await, "id"), json!([post]));
    jishi.edit_section(&food, json!({"status": "visible"})).await.is(200);
    assert_eq!(member.feed("").await, json!(["豆汁"]));
}

async fn each_change_is_audited_and_can_be_rolled_back(world: &World) {
    let jishi = world.start().await;
    let food = jishi.new_section("美食").await;
    let travel = jishi.new_section("旅行").await;
    jishi.edit_section(&food, json!({"name": "小吃", "weight": 2.5})).await.is(200);
    jishi.merge(&food, &travel).await.is(200);
    jishi
        .header("if-match", "\"2\"")
        .edit_section(&food, json!({"weight": 3}))
        .await
        .refused(412, "version_conflict");
    let roll_back = async |version: i64| {
        jishi
            .post(
                &format!("/v1/admin/sections/{food}/rollback"),
                json!({"reason": "改错了", "version": version}),
            )
            .await
    };

    let first = roll_back(1).await.is(200);
    assert_eq!(
        json!([first["name"], first["weight"], first["merged_into_id"], first["version"]]),
        json!(["美食", 1, null, 4])
    );
    let third = roll_back(3).await.is(200);
    assert_eq!(
        json!([third["name"], third["weight"], third["merged_into_id"]]),
        json!(["小吃", 2.5, travel])
    );
    assert_eq!(roll_back(6).await.invalid(), ["version:out_of_range"]);
    let history = jishi.list(&format!("/v1/admin/audit?target=sections/{food}")).await;
    let actions =
        ["rolled_back", "rolled_back", "merged", "changed", "created"].map(|what| format!("section.{what}"));
    assert_eq!(each(&history, "action"), json!(actions));
    assert_eq!(history[3]["before"], json!({"name": "美食", "weight": 1}));
}

async fn a_merge_moves_no_row_and_undoing_it_puts_each_post_back(world: &World) {
    let jishi = world.start().await;
    let other = world.start().await;
    let member = jishi.new_member(1).await;
    let [a, b, c] =
        [jishi.new_section("a").await, jishi.new_section("b").await, jishi.new_section("c").await];
    let mut posts = Vec::new();
    for (section, title) in [(&a, "a1"), (&b, "b1"), (&a, "a2"), (&c, "c1"), (&b, "b2")] {
        posts.push(member.new_post(section, title).await);
    }
    let of = |section: &str| format!("section_id={section}");
    eventually(json!(["b2", "b1"]), async || other.feed(&of(&b)).await).await;

    jishi.merge(&a, &b).await.is(200);
    for query in [of(&a), of(&b), of(&b) + "&order=hot"] {
        assert_eq!(member.feed(&query).await, json!(["b2", "a2", "b1", "a1"]), "{query}");
    }
    eventually(json!(["b2", "a2", "b1", "a1"]), async || other.feed(&of(&b)).await).await;
    assert_eq!(each(&member.list("/v1/feed?").await, "section_id"), json!([b, c, b, b, b]));
    assert_eq!(each(&member.list("/v1/sections?").await, "name"), json!(["b", "c"]));
    assert_eq!(world.count("posts_post WHERE version = 1").await, 5);
    // A client sends back the section that it was shown.
    member.edit_post(&posts[0], json!({"section_id": b, "title": "a1!"})).await.is(200);
    member.new_post(&a, "late").await;
    jishi.merge(&b, &c).await.is(200);
    assert_eq!(member.feed(&of(&a)).await, json!(["late", "b2", "c1", "a2", "b1", "a1!"]));
    jishi.merge(&c, &a).await.refused(409, "circular_merge");
    jishi.merge(&c, &c).await.refused(409, "circular_merge");
    jishi.merge(&a, &c).await.refused(409, "already_merged");

    jishi.unmerge(&b).await.is(200);
    jishi.unmerge(&a).await.is(200);
    assert_eq!(
        json!([member.feed(&of(&a)).await, member.feed(&of(&b)).await, member.feed(&of(&c)).await]),
        json!([["a2", "a1!"], ["late", "b2", "b1"], ["c1"]])
    );
}

async fn of_two_opposite_merges_at_once_only_one_is_made(world: &World) {
    let first = world.start().await;
    let second = world.start().await;
    for _ in 0..5 {
        let a = first.new_section("a").await;
        let b = second.new_section("b").await;
        let (one, other) = tokio::join!(first.merge(&a, &b), second.merge(&b, &a));
        assert_eq!((one.status.min(other.status), one.status.max(other.status)), (200, 409));
    }
}

async fn no_page_mixes_the_sections_before_and_after_a_merge(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let a = jishi.new_section("a").await;
    let b = jishi.new_section("b").await;
    jishi.edit_section(&a, json!({"weight": 9})).await.is(200);
    for (section, title) in [(&a, "a1"), (&a, "a2"), (&b, "b1")] {
        member.new_post(section, title).await;
    }
    let merging = async {
        for _ in 0..20 {
            jishi.merge(&a, &b).await.is(200);
            jishi.unmerge(&a).await.is(200);
        }
    };
    let reading = async {
        let whole = [json!([["a2", "a1", "b1"], [a, a, b]]), json!([["b1", "a2", "a1"], [b, b, b]])];
        for _ in 0..150 {
            let page = member.list("/v1/feed?order=hot").await;
            let seen = json!([each(&page, "title"), each(&page, "section_id")]);
            assert!(whole.contains(&seen), "{seen}");
        }
    };
    tokio::join!(merging, reading);
}

stacks! {
    both:
        sections_are_listed_in_their_order_and_a_hidden_one_takes_its_posts_along,
        each_change_is_audited_and_can_be_rolled_back,
        a_merge_moves_no_row_and_undoing_it_puts_each_post_back,
        of_two_opposite_merges_at_once_only_one_is_made,
        no_page_mixes_the_sections_before_and_after_a_merge;
}
