//! Polls.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::{World, each, eventually, id};

async fn a_member_has_one_vote_however_many_they_send_at_once(world: &World) {
    let jishi = world.start().await;
    let other = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let section = jishi.new_section("美食").await;
    let poll = json!({"question": "豆腐脑？", "options": ["甜 🍯", "咸 🧂"]});
    let post = id(&members[0].publish(&section, json!({"poll": poll})).await.is(201));
    assert_eq!(other.read_post(&post).await.is(200)["poll"]["vote_count"], 0);
    assert_eq!(members[0].vote(&post, 2).await.invalid(), ["option:out_of_range"]);
    members[0].vote(&members[0].new_post(&section, "无").await, 0).await.refused(404, "not_found");

    let voters = [members[0].clone(), other.as_member(1)];
    let replies = join_all((0..8).map(|n| voters[n / 4].vote(&post, n as i64 % 2))).await;
    let chosen = members[0].read_post(&post).await.is(200)["poll"]["voted_option"].as_i64().unwrap();
    for (n, reply) in (0..).zip(replies) {
        assert_eq!(reply.status, if n % 2 == chosen { 200 } else { 409 }, "{}", reply.text);
    }
    members[1].vote(&post, 1 - chosen).await.is(200);
    let results = json!({
        "question": "豆腐脑？", "options": [{"text": "甜 🍯", "vote_count": 1}, {"text": "咸 🧂", "vote_count": 1}],
        "vote_count": 2, "closed": false,
    });
    eventually(results, async || other.read_post(&post).await.is(200)["poll"].clone()).await;
}

async fn options_are_fixed_by_the_first_vote_and_voting_ends_on_time(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let section = jishi.new_section("美食").await;
    let author = &members[0];
    let options = json!(["甜", "咸", "辣"]);
    let over = json!({"poll": {"options": options, "closes_at": "2020-01-01T00:00:00Z"}});
    assert_eq!(author.publish(&section, over).await.invalid(), ["poll.closes_at:in_the_past"]);
    assert_eq!(author.publish(&section, json!({"poll": {}})).await.invalid(), ["poll.options:required"]);
    let post = id(&author.publish(&section, json!({"poll": {"options": ["甜", "咸"]}})).await.is(201));
    author.edit_post(&post, json!({"poll": {"options": options}})).await.is(200);
    assert_eq!(
        each(author.vote(&post, 2).await.is(200)["options"].as_array().unwrap(), "vote_count"),
        json!([0, 0, 1])
    );

    for poll in [json!(null), json!({"options": ["辣", "咸", "甜"]})] {
        author.edit_post(&post, json!({"poll": poll, "title": "改"})).await.refused(409, "poll_has_votes");
    }
    let closes_at = world.clock.now() + Duration::from_secs(30);
    let edited = author.edit_post(&post, json!({"poll": {"closes_at": closes_at}})).await.is(200);
    assert_eq!(json!([edited["title"], edited["poll"]["vote_count"]]), json!(["豆汁", 1]));
    world.advance(Duration::from_secs(30));
    members[1].vote(&post, 0).await.refused(409, "poll_closed");
    assert_eq!(author.vote(&post, 2).await.is(200)["closed"], true);
}

stacks! {
    both:
        a_member_has_one_vote_however_many_they_send_at_once,
        options_are_fixed_by_the_first_vote_and_voting_ends_on_time;
}
