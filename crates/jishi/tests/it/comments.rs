//! Comments and replies.

use serde_json::json;

use crate::harness::{World, each, eventually, id};

async fn hiding_and_restoring_a_comment_keeps_the_count(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let post = member.new_post(&section, "豆汁").await;
    let text = "<b>好喝</b> 👍🏽\n第二行";
    let first = id(&member.comment(&post, text, None).await.is(201));
    member.comment(&post, "难喝", None).await.is(201);
    let seen = async || {
        let listed = jishi.anonymous().list(&format!("/v1/posts/{post}/comments?limit=1")).await;
        json!([member.read_post(&post).await.is(200)["comment_count"], each(&listed, "text")])
    };
    assert_eq!(seen().await, json!([2, [text, "难喝"]]));
    for (status, expected) in [("hidden", json!([1, ["难喝"]])), ("visible", json!([2, [text, "难喝"]]))]
    {
        for _ in 0..2 {
            jishi.set_comment_status(&first, status).await.is(200);
            assert_eq!(seen().await, expected);
        }
    }
    assert_eq!(jishi.audited("comment.hidden").await.len(), 1);
    for (text, code) in [(" \u{3164}", "text:blank"), (&"字".repeat(1001), "text:too_long")] {
        assert_eq!(member.comment(&post, text, None).await.invalid(), [code]);
    }
}

async fn replies_have_one_level_and_are_shown_and_counted_only_under_a_visible_comment(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let section = jishi.new_section("美食").await;
    let post = members[0].new_post(&section, "豆汁").await;
    let top = id(&members[0].comment(&post, "0", None).await.is(201));
    let reply = id(&members[1].comment(&post, "1", Some(&top)).await.is(201));
    let answer = members[0].comment(&post, "2", Some(&reply)).await.is(201);
    assert_eq!(json!([answer["parent_id"], answer["reply_to"]["id"]]), json!([top, "2"]));
    for text in ["3", "4"] {
        members[0].comment(&post, text, Some(&top)).await.is(201);
    }
    let elsewhere = members[0].new_post(&section, "焦圈").await;
    assert_eq!(members[0].comment(&elsewhere, "x", Some(&top)).await.invalid(), ["parent_id:not_found"]);
    let seen = async || {
        let listed = jishi.get(&format!("/v1/posts/{post}/comments")).await.is(200);
        let first_replies = each(listed["items"][0]["replies"].as_array().into_iter().flatten(), "text");
        json!([
            jishi.read_post(&post).await.is(200)["comment_count"],
            listed["items"][0]["reply_count"],
            first_replies
        ])
    };
    assert_eq!(seen().await, json!([5, 4, ["1", "2", "3"]]));
    assert_eq!(
        each(&jishi.list(&format!("/v1/comments/{top}/replies?limit=3")).await, "text"),
        json!(["1", "2", "3", "4"])
    );

    jishi.set_comment_status(&top, "hidden").await.is(200);
    jishi.get(&format!("/v1/comments/{top}/replies")).await.refused(404, "not_found");
    assert_eq!(members[0].comment(&post, "x", Some(&reply)).await.invalid(), ["parent_id:not_found"]);
    members[1].delete(&format!("/v1/comments/{reply}")).await.is(204);
    assert_eq!(seen().await, json!([0, null, []]));
    jishi.set_comment_status(&top, "visible").await.is(200);
    assert_eq!(seen().await, json!([4, 3, ["2", "3", "4"]]));
    jishi.set_comment_status(&reply, "visible").await.refused(409, "content_deleted");
    members[1].delete(&format!("/v1/comments/{top}")).await.refused(403, "forbidden");
    assert_eq!(each(&jishi.list("/v1/admin/comments?author_id=2").await, "status"), json!(["deleted"]));
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn the_events_of_a_comment_name_the_author_of_the_post_and_the_member_replied_to(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=4).await;
    let section = jishi.new_section("美食").await;
    let post = members[0].new_post(&section, "豆汁").await;
    let top = id(&members[1].comment(&post, "好喝", None).await.is(201));
    let reply = id(&members[2].comment(&post, "难喝", Some(&top)).await.is(201));
    let answer = id(&members[3].comment(&post, "多喝几次", Some(&reply)).await.is(201));
    jishi.set_comment_status(&reply, "hidden").await.is(200);
    jishi.set_comment_status(&reply, "visible").await.is(200);
    members[3].delete(&format!("/v1/comments/{answer}")).await.is(204);

    let data =
        |comment_id: &str, parent_id: Option<&str>, member_id: &str, reply_to_member_id: Option<&str>| {
            json!({
                "comment_id": comment_id,
                "post_id": post,
                "parent_id": parent_id,
                "member_id": member_id,
                "post_author_id": "1",
                "reply_to_member_id": reply_to_member_id,
            })
        };
    let of_top = data(&top, None, "2", None);
    let of_reply = data(&reply, Some(&top), "3", Some("2"));
    let of_answer = data(&answer, Some(&top), "4", Some("3"));
    for (event_type, expected) in [
        ("jishi.comment.created", json!([of_top, of_reply, of_answer])),
        ("jishi.comment.hidden", json!([of_reply])),
        ("jishi.comment.restored", json!([of_reply])),
        ("jishi.comment.deleted", json!([of_answer])),
    ] {
        eventually(expected, async || each(&jishi.events(event_type).await, "data")).await;
    }
}

async fn the_marks_around_a_copied_number_are_dropped_in_every_text(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let copied = "电话 \u{202D}138 0013 8000\u{202C}";
    let fields = json!({"title": copied, "body_html": copied, "poll": {"question": copied, "options": [copied, "无"]}});
    let post = member.publish(&section, fields).await.is(201);
    let comment = member.comment(&id(&post), copied, None).await.is(201);
    let edit = json!({"nickname": copied, "signature": copied, "extra": {"job_title": copied, "interest_tags": [copied]}});
    let profile = member.patch("/v1/members/me", edit).await.is(200);
    let shop = jishi.post("/v1/admin/shops", json!({"name": copied, "address": copied})).await.is(201);
    for stored in [
        &post["title"],
        &post["body_html"],
        &post["poll"]["question"],
        &comment["text"],
        &profile["nickname"],
        &profile["signature"],
        &profile["extra"]["job_title"],
        &profile["extra"]["interest_tags"][0],
        &shop["name"],
        &shop["address"],
    ] {
        assert_eq!(stored, "电话 138 0013 8000");
    }
    let contact = json!({"nickname": "阿林", "email": "\u{202A}lin@example.com\u{202C}", "legal_id": "\u{200E}E7777000"});
    jishi.post("/v1/admin/members", contact).await.is(201);
    assert_eq!(
        member.comment(&id(&post), "\u{202E}票发开代", None).await.invalid(),
        ["text:control_character"]
    );
}

stacks! {
    both:
        the_events_of_a_comment_name_the_author_of_the_post_and_the_member_replied_to,
        the_marks_around_a_copied_number_are_dropped_in_every_text,
        hiding_and_restoring_a_comment_keeps_the_count,
        replies_have_one_level_and_are_shown_and_counted_only_under_a_visible_comment;
}
