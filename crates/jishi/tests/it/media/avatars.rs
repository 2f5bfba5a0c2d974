//! Former avatars, which a rollback of the profile brings back.

use serde_json::{Value, json};

use super::TWO_DAYS;
use crate::harness::{Client, Reply, World};

/// Returns the profile.
async fn set_new_avatar(member: &Client) -> Value {
    let url = format!("/v1/media/{}", member.new_image().await);
    member.patch("/v1/members/me", json!({"avatar_url": url})).await.is(200)
}

async fn roll_back_to(jishi: &Client, profile: &Value) -> Reply {
    jishi
        .post("/v1/admin/members/1/rollback", json!({"reason": "被盗号", "version": profile["version"]}))
        .await
}

async fn a_rollback_brings_back_the_picture_of_an_earlier_avatar(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let own = set_new_avatar(&member).await;
    let intruders = set_new_avatar(&member).await;
    world.pass(TWO_DAYS).await;
    jishi.anonymous().fetch(&own["avatar_url"]).await.is(404);

    assert_eq!(roll_back_to(&jishi, &own).await.is(200)["avatar_url"], own["avatar_url"]);
    jishi.anonymous().fetch(&own["avatar_url"]).await.is(200);
    jishi.anonymous().fetch(&intruders["avatar_url"]).await.is(404);

    member.patch("/v1/members/me", json!({"avatar_url": null})).await.is(200);
    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    assert_eq!(world.count("media_use").await, 0);
    assert_eq!(world.media_files(), 0);
}

async fn a_rollback_past_the_last_ten_avatars_leaves_none_rather_than_a_dead_url(world: &mut World) {
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let mut profiles = Vec::new();
    for _ in 0..12 {
        profiles.push(set_new_avatar(&member).await);
    }
    world.pass(TWO_DAYS).await;
    assert_eq!(world.count("media_upload").await, 11);
    assert_eq!(roll_back_to(&jishi, &profiles[1]).await.is(200)["avatar_url"], profiles[1]["avatar_url"]);
    assert_eq!(roll_back_to(&jishi, &profiles[0]).await.is(200)["avatar_url"], Value::Null);
}

stacks! {
    both:
        a_rollback_brings_back_the_picture_of_an_earlier_avatar,
        a_rollback_past_the_last_ten_avatars_leaves_none_rather_than_a_dead_url;
}
