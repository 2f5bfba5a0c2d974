//! Finding posts by their words.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::prelude::*;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::{Client, World, each, id};

async fn titles(client: &Client, query: &str) -> Value {
    client.wait_for_search().await;
    each(&client.list(&format!("/v1/posts/search?limit=2&{query}")).await, "title")
}

async fn posts_are_found_by_phrases_in_their_titles_text_and_topics(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let members = jishi.new_members(1..=2).await;
    let food = jishi.new_section("a").await;
    let travel = jishi.new_section("b").await;
    for (author, section, title, body, topic) in [
        (0, &food, "烤鸭", "<p>北京<b>全聚</b>德的 Roast Duck 🦆，维生素 C</p>", "老字号"),
        (0, &food, "Café", "<p>上海的咖啡，100% 好喝</p><p>鸭舌也不错</p>", "下午茶"),
        (
            1,
            &travel,
            "北京三日游",
            "<p class=duck>吃了<a href=/strong>烤鴨</a>，全聚，聚德，学Ｃ＋＋</p>",
            "周末",
        ),
    ] {
        members[author]
            .publish(section, json!({"title": title, "body_html": body, "topics": [topic]}))
            .await
            .is(201);
    }
    jishi.wait_for_search().await;
    for (words, found) in [
        ("烤鸭", json!(["北京三日游", "烤鸭"])),
        ("鸭", json!(["北京三日游", "Café", "烤鸭"])),
        ("全聚德", json!(["烤鸭"])),
        ("北京 DUCK", json!(["烤鸭"])),
        ("cafe 100%", json!(["Café"])),
        ("c++", json!(["北京三日游"])),
        ("维生素C", json!(["烤鸭"])),
        ("#老字号#", json!(["烤鸭"])),
        ("🦆", json!(["烤鸭"])),
        ("喝鸭", json!([])),
        ("鸭北", json!([])),
        ("strong", json!([])),
        ("北京 上海", json!([])),
        ("\" OR 1=1 --", json!([])),
        ("NOT 鸭* NEAR(", json!([])),
    ] {
        assert_eq!(jishi.anonymous().search(words).await, found, "{words}");
    }
    assert_eq!(titles(&jishi, &format!("q=北京&section_id={food}")).await, json!(["烤鸭"]));
    assert_eq!(titles(&members[1], "q=北京&author_id=me").await, json!(["北京三日游"]));
    assert_eq!(
        jishi.get("/v1/posts/search?q=%25&order=hot").await.invalid(),
        ["order:not_a_choice", "q:blank"]
    );
}

async fn a_phrase_finds_exactly_the_posts_that_contain_it(world: &mut World) {
    let jishi = world.use_search_engine().set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let mut random = StdRng::seed_from_u64(20);
    let mut text =
        |length, chars: &[char]| String::from_iter((0..length).map(|_| *chars.choose(&mut random).unwrap()));
    let mut posts = Vec::new();
    for _ in 0..24 {
        let body = text(14, &['好', '吃', '的', '，']);
        posts.push((id(&member.publish(&section, json!({"body_html": body})).await.is(201)), body));
    }
    jishi.wait_for_search().await;
    for phrase in BTreeSet::from_iter((0..30).map(|number| text(1 + number % 5, &['好', '吃', '的']))) {
        let expected =
            posts.iter().rev().filter(|(_, body)| body.contains(&phrase)).map(|(id, _)| id.as_str());
        let found = jishi.list(&format!("/v1/posts/search?limit=7&q={phrase}")).await;
        assert_eq!(each(&found, "id"), Value::from_iter(expected), "{phrase}");
    }
}

async fn relevance_puts_titles_first_and_its_cursor_outlasts_new_posts(world: &mut World) {
    let jishi = world.use_search_engine().set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let publish = async |title: &str| {
        member.publish(&section, json!({"title": title, "body_html": "北京的烤鸭"})).await.is(201);
    };
    for title in ["北京烤鸭 1", "烤鸭 2", "午饭 3", "烤鸭在北京 4", "北京 5", "晚饭 6"] {
        publish(title).await;
    }
    let ranked = ["烤鸭在北京 4", "北京烤鸭 1", "北京 5", "烤鸭 2", "晚饭 6", "午饭 3"];
    assert_eq!(titles(&jishi, "q=北京+烤鸭&order=relevance").await, json!(ranked));
    assert_eq!(titles(&jishi, "q=烤鸭&order=relevance").await[3], "晚饭 6");

    let first = jishi.get("/v1/posts/search?q=北京+烤鸭&order=relevance&limit=3").await.is(200);
    let cursor = first["next_cursor"].as_str().unwrap();
    publish("北京烤鸭 7").await;
    publish("烤鸭 8").await;
    jishi.wait_for_search().await;
    let rest =
        jishi.get(&format!("/v1/posts/search?q=北京+烤鸭&order=relevance&cursor={cursor}")).await.is(200);
    assert_eq!(each(rest["items"].as_array().unwrap(), "title"), json!(ranked[3..]));
    let in_another_order = jishi.get(&format!("/v1/posts/search?q=北京+烤鸭&cursor={cursor}")).await;
    assert_eq!(in_another_order.invalid(), ["cursor:not_a_cursor"]);
}

async fn an_excerpt_marks_the_match_and_keeps_a_members_text_as_text(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let section = jishi.new_section("a").await;
    let body = format!("<p>{}</p><p>&lt;img src=x&gt;<b>烤</b>鴨 &amp; 饼</p>", "前".repeat(300));
    let post = json!({"title": "<i>烤鸭</i>", "body_html": body});
    jishi.new_member(1).await.publish(&section, post).await.is(201);
    jishi.wait_for_search().await;
    let found = jishi.get("/v1/posts/search?q=烤鸭").await.is(200);
    let excerpt = format!("…{} &lt;img src=x&gt;<em>烤鴨</em> &amp; 饼", "前".repeat(8));
    let expected = json!({"title_html": "&lt;i&gt;<em>烤鸭</em>&lt;/i&gt;", "excerpt_html": excerpt});
    assert_eq!(found["items"][0]["highlight"], expected);
}

async fn search_follows_edits_hiding_review_and_deletion(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let post = id(&member.publish(&section, json!({"body_html": "酸臭 难忘"})).await.is(201));
    assert_eq!(titles(&member, "q=酸臭").await, json!(["豆汁"]));
    member.edit_post(&post, json!({"title": "焦圈", "body_html": "酥脆 难忘"})).await.is(200);
    for (query, found) in
        [("q=豆汁", json!([])), ("q=酸臭", json!([])), ("q=焦圈+酥脆+难忘", json!(["焦圈"]))]
    {
        assert_eq!(titles(&member, query).await, found, "{query}");
    }
    for (status, found) in [("hidden", json!([])), ("visible", json!(["焦圈"]))] {
        jishi.moderate(&post, json!({"status": status})).await.is(200);
        assert_eq!(titles(&member, "q=酥脆").await, found);
    }
    jishi.edit_section(&section, json!({"needs_review": true})).await.is(200);
    let held = member.new_post(&section, "难忘的炒肝").await;
    assert_eq!(titles(&member, "q=难忘").await, json!(["焦圈"]));
    jishi.moderate(&held, json!({"status": "visible"})).await.is(200);
    member.delete(&format!("/v1/posts/{post}")).await.is(204);
    assert_eq!(titles(&member, "q=难忘").await, json!(["难忘的炒肝"]));
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn hidden_sections_and_blocked_authors_leave_no_gaps_in_a_page(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let members = jishi.new_members(1..=3).await;
    let [open, merged, closed] =
        [jishi.new_section("a").await, jishi.new_section("b").await, jishi.new_section("c").await];
    for (author, section, title) in
        [(0, &open, "甲"), (0, &merged, "乙"), (1, &open, "丙"), (0, &closed, "丁")]
    {
        members[author].new_post(section, title).await;
    }
    jishi.merge(&merged, &open).await.is(200);
    jishi.edit_section(&closed, json!({"status": "hidden"})).await.is(200);
    members[2].send(Method::PUT, "/v1/members/2/block", "").await.is(204);
    assert_eq!(titles(&members[2], "q=难忘").await, json!(["乙", "甲"]));
    assert_eq!(titles(&members[0], &format!("q=难忘&section_id={merged}")).await, json!(["丙", "乙", "甲"]));
    jishi.get(&format!("/v1/posts/search?q=难忘&section_id={closed}")).await.refused(404, "not_found");
}

async fn long_posts_are_indexed_to_their_ends_and_come_few_to_a_page(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let body = format!("{}针尖", "supercalifragilistic ".repeat(19_000));
    for title in ["甲", "乙", "丙"] {
        member.publish(&section, json!({"title": title, "body_html": body})).await.is(201);
    }
    jishi.wait_for_search().await;
    let first = jishi.get("/v1/posts/search?q=针尖").await.is(200);
    assert_eq!(each(first["items"].as_array().unwrap(), "title"), json!(["丙", "乙"]));
    assert_eq!(each(&jishi.list("/v1/posts/search?q=针尖").await, "title"), json!(["丙", "乙", "甲"]));
}

async fn a_rebuilt_index_has_the_archived_posts(world: &mut World) {
    let jishi = world.use_search_engine().start().await;
    let section = jishi.new_section("a").await;
    jishi.new_member(1).await.new_post(&section, "旧帖").await;
    world.pass(Duration::from_secs(200 * 86_400)).await;
    assert_eq!(world.count("posts_archived_body").await, 1);
    jishi.post("/v1/admin/search/rebuild", json!({"reason": "工单 42"})).await.is(200);
    assert_eq!(titles(&jishi, "q=一口难忘").await, json!(["旧帖"]));
    assert_eq!(jishi.audited("search.rebuilt").await[0]["reason"], "工单 42");
}

stacks! {
    both:
        posts_are_found_by_phrases_in_their_titles_text_and_topics,
        a_phrase_finds_exactly_the_posts_that_contain_it,
        relevance_puts_titles_first_and_its_cursor_outlasts_new_posts,
        an_excerpt_marks_the_match_and_keeps_a_members_text_as_text,
        search_follows_edits_hiding_review_and_deletion,
        hidden_sections_and_blocked_authors_leave_no_gaps_in_a_page,
        long_posts_are_indexed_to_their_ends_and_come_few_to_a_page,
        a_rebuilt_index_has_the_archived_posts;
}
