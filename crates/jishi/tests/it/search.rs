//! Finding posts by their words.

use serde_json::json;

use crate::harness::{World, each, id};

async fn posts_are_found_by_words_in_their_titles_and_text(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let food = jishi.new_section("a").await;
    let travel = jishi.new_section("b").await;
    for (author, section, title, body) in [
        (0, &food, "烤鸭", "<p>北京<b>全聚</b>德的 Roast Duck 🦆</p>"),
        (0, &food, "Café", "<p>上海的咖啡，100% 好喝</p><p>鸭舌也不错</p>"),
        (1, &travel, "北京三日游", "<p class=duck>吃了<a href=/strong>烤鴨</a></p>"),
    ] {
        members[author].publish(section, json!({"title": title, "body_html": body})).await.is(201);
    }
    for (words, found) in [
        ("烤鸭", json!(["北京三日游", "烤鸭"])),
        ("鸭", json!(["北京三日游", "Café", "烤鸭"])),
        ("全聚德", json!(["烤鸭"])),
        ("北京 DUCK", json!(["烤鸭"])),
        ("cafe 100%", json!(["Café"])),
        ("🦆", json!(["烤鸭"])),
        ("喝鸭", json!([])),
        ("strong", json!([])),
        ("北京 上海", json!([])),
        ("' OR 1=1 --", json!([])),
    ] {
        assert_eq!(jishi.anonymous().search(words).await, found, "{words}");
    }
    let narrowed =
        async |by: &str| each(&jishi.list(&format!("/v1/posts/search?q=北京&{by}")).await, "title");
    assert_eq!(
        [narrowed(&format!("section_id={food}")).await, narrowed("author_id=2").await],
        [json!(["烤鸭"]), json!(["北京三日游"])]
    );
    assert_eq!(jishi.get("/v1/posts/search?q=%25").await.invalid(), ["q:blank"]);
}

async fn search_follows_edits_and_hiding(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let post = id(&member.publish(&section, json!({"body_html": "酸臭 难忘"})).await.is(201));
    member.edit_post(&post, json!({"title": "焦圈", "body_html": "酥脆 难忘"})).await.is(200);
    assert_eq!(
        json!([
            member.search("豆汁").await,
            member.search("酸臭").await,
            member.search("焦圈 酥脆 难忘").await
        ]),
        json!([[], [], ["焦圈"]])
    );
    for (status, found) in [("hidden", json!([])), ("visible", json!(["焦圈"]))] {
        jishi.moderate(&post, json!({"status": status})).await.is(200);
        assert_eq!(member.search("酥脆").await, found);
    }
}

async fn a_match_behind_thousands_of_near_misses_is_reached(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    let post = member.new_post(&section, "tea milk").await;
    let copy = async |shift: &str, of: &str| {
        let copies = format!(
            "SELECT term, post_id + {shift}, created_at FROM posts_term WHERE term IN ('tea', 'milk')"
        );
        world.execute(format!("INSERT INTO posts_term {copies} AND post_id {of} {post}")).await;
    };
    // 65,536 newer posts have one word or the other, in turn.
    copy("LENGTH(term)", "=").await;
    for doubling in 0..15 {
        copy(&(2 << doubling).to_string(), ">").await;
    }
    let first = member.get("/v1/posts/search?q=tea+milk").await.is(200);
    assert_eq!(first["items"], json!([]));
    let last = member
        .get(&format!("/v1/posts/search?q=tea+milk&cursor={}", first["next_cursor"].as_str().unwrap()))
        .await
        .is(200);
    assert_eq!(json!([last["items"][0]["title"], last["next_cursor"]]), json!(["tea milk", null]));
}

async fn the_index_takes_the_first_fifty_thousand_terms_and_not_one_such_text_after_another(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("a").await;
    // Every pair of 250 syllables.
    let chars = || ('가'..).take(250);
    let body: String =
        chars().flat_map(|first| chars().flat_map(move |second| [first, second, ' '])).collect();
    let publish = async || member.publish(&section, json!({"body_html": body})).await;
    publish().await.is(201);
    assert_eq!((world.count("posts_term").await, member.search("각가").await), (50_000, json!(["豆汁"])));
    let later = [publish().await.status, publish().await.status];
    assert_eq!(later, [201, 429]);
}

stacks! {
    both:
        the_index_takes_the_first_fifty_thousand_terms_and_not_one_such_text_after_another,
        posts_are_found_by_words_in_their_titles_and_text,
        search_follows_edits_and_hiding,
        a_match_behind_thousands_of_near_misses_is_reached;
}
