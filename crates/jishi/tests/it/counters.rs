//! Counters of likes, comments, votes and views, under concurrency and under reconciliation.

use std::collections::BTreeSet;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use crate::harness::{Client, World, eventually, id};

const MEMBERS: i64 = 24;

/// Returns the posts that the member ends up liking.
async fn busy_member(member: Client, operator: &Client, posts: &[String], seed: u64) -> BTreeSet<usize> {
    let mut random = StdRng::seed_from_u64(seed);
    let mut liked = BTreeSet::new();
    let mut comments = Vec::<(String, String)>::new();
    for _ in 0..25 {
        let place = random.random_range(0..posts.len());
        let post = &posts[place];
        let earlier = comments.get(random.random_range(0..=comments.len())).cloned();
        let (reply, expected) = match (random.random_range(0..8), earlier) {
            (0 | 1, _) => {
                let reply = member.like(post).await;
                liked.extend((reply.status == 204).then_some(place));
                (reply, &[204, 404][..])
            }
            (2, _) => {
                liked.remove(&place);
                (member.delete(&format!("/v1/posts/{post}/like")).await, &[204][..])
            }
            (3, _) => (member.vote(post, random.random_range(0..2)).await, &[200, 404, 409][..]),
            (4, Some((_, comment))) => {
                let status = if random.random_bool(0.6) { "hidden" } else { "visible" };
                (operator.set_comment_status(&comment, status).await, &[200, 409][..])
            }
            (5, Some((_, comment))) => (member.delete(&format!("/v1/comments/{comment}")).await, &[204][..]),
            (_, earlier) => {
                let (post, parent) =
                    earlier.map_or((post.clone(), None), |(post, comment)| (post, Some(comment)));
                let reply = member.comment(&post, "好", parent.as_deref()).await;
                comments.extend((reply.status == 201).then(|| (post, id(&reply.json()))));
                (reply, &[201, 404, 422][..])
            }
        };
        assert!(expected.contains(&reply.status), "{} {}", reply.status, reply.text);
    }
    liked
}

async fn after_concurrent_likes_comments_hides_and_a_merge_nothing_has_drifted(world: &mut World) {
    world.set("JISHI_RATE_LIMITS", "off").import_members(MEMBERS).await;
    let instances = [world.start().await, world.start().await];
    let jishi = &instances[0];
    let mut posts = Vec::new();
    let sections = [jishi.new_section("a").await, jishi.new_section("b").await];
    for section in sections.iter().cycle().take(3) {
        posts.push(id(&jishi
            .as_member(1)
            .publish(section, json!({"poll": {"options": ["甜", "咸"]}}))
            .await
            .is(201)));
    }
    let members =
        (1..=MEMBERS).map(|n| busy_member(instances[n as usize % 2].as_member(n), jishi, &posts, n as u64));
    let moderating = async {
        for _ in 0..5 {
            jishi.merge(&sections[0], &sections[1]).await.is(200);
            jishi.moderate(&posts[0], json!({"status": "hidden"})).await.is(200);
            jishi.unmerge(&sections[0]).await.is(200);
            jishi.moderate(&posts[0], json!({"status": "visible"})).await.is(200);
            assert_eq!(world.drifts().await, [""; 0]);
        }
    };
    let (liked, ()) = tokio::join!(join_all(members), moderating);

    let outcome = world.run(&["reconcile"]).await;
    assert!(outcome.code == 0 && outcome.stdout.contains("posts 3"), "{outcome:?}");
    for (place, post) in posts.iter().enumerate() {
        let likes = liked.iter().filter(|liked| liked.contains(&place)).count();
        assert!(likes > 0);
        for instance in &instances {
            let agrees = async || {
                let read = instance.read_post(post).await.json();
                let listed = instance.list(&format!("/v1/posts/{post}/comments?")).await;
                let comments: i64 =
                    listed.iter().map(|comment| 1 + comment["reply_count"].as_i64().unwrap()).sum();
                (read["like_count"].clone(), comments > 0 && read["comment_count"] == comments)
            };
            eventually((json!(likes), true), agrees).await;
        }
    }
}

async fn a_like_counts_once_however_often_it_is_sent(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let post = member.new_post(&section, "豆汁").await;
    let seen = async || {
        let read = member.read_post(&post).await.is(200);
        json!([read["liked"], read["like_count"], read["version"]])
    };
    assert!(join_all((0..20).map(|_| member.like(&post))).await.iter().all(|reply| reply.status == 204));
    assert_eq!(seen().await, json!([true, 1, 1]));
    assert_eq!(jishi.events("jishi.post.liked").await.len(), 1);
    for _ in 0..2 {
        member.delete(&format!("/v1/posts/{post}/like")).await.is(204);
    }
    assert_eq!(seen().await, json!([false, 0, 1]));
    member.like("404").await.refused(404, "not_found");
}

async fn views_of_all_instances_add_up_and_a_stop_stores_the_last(world: &World) {
    let jishi = world.start().await;
    let other = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let post = member.new_post(&section, "豆汁").await;
    join_all([&jishi, &other].into_iter().cycle().take(30).map(|instance| instance.read_post(&post))).await;
    other.stop().await;
    eventually(30, async || member.list("/v1/feed?").await[0]["view_count"].clone()).await;
}

async fn reconcile_recounts_from_the_facts_by_command_and_at_night(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let post = id(&member.publish(&section, json!({"poll": {"options": ["甜", "咸"]}})).await.is(201));
    let comment = id(&member.comment(&post, "好", None).await.is(201));
    member.comment(&post, "对", Some(&comment)).await.is(201);
    member.like(&post).await.is(204);
    member.vote(&post, 1).await.is(200);
    let spoil = async || {
        world.execute("UPDATE posts_post SET like_count = 7, comment_count = 0, media_count = 2").await;
        world.execute("UPDATE posts_comment SET reply_count = 3 WHERE parent_id = 0").await;
        world.execute("UPDATE posts_tally SET vote_count = 5 WHERE option_index = 1").await;
    };
    let seen = async || {
        let read = member.read_post(&post).await.is(200);
        let listed = member.list(&format!("/v1/posts/{post}/comments?")).await;
        json!([
            read["like_count"],
            read["comment_count"],
            listed[0]["reply_count"],
            read["poll"]["vote_count"]
        ])
    };

    spoil().await;
    let found = world.run(&["reconcile"]).await;
    assert_eq!((found.code, found.stdout.matches(&format!("posts/{post}")).count()), (1, 5), "{found:?}");
    assert!(
        found.stdout.contains(&format!("posts.like_count posts/{post}: it counts 7 likes, but there are 1"))
    );
    eventually(7, async || seen().await[0].clone()).await;
    assert_eq!(world.run(&["reconcile", "--repair"]).await.code, 0);
    eventually(json!([1, 2, 1, 1]), seen).await;

    spoil().await;
    world.advance_to_hour(3);
    eventually(10, async || jishi.audited("reconcile.repaired").await.len()).await;
    assert_eq!(world.drifts().await, [""; 0]);
}

stacks! {
    both:
        after_concurrent_likes_comments_hides_and_a_merge_nothing_has_drifted,
        a_like_counts_once_however_often_it_is_sent,
        views_of_all_instances_add_up_and_a_stop_stores_the_last,
        reconcile_recounts_from_the_facts_by_command_and_at_night;
}
