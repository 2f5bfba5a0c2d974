//! Images do not grow, and come in the sizes that a feed and a post need.

use image::ImageFormat;
use serde_json::{Value, json};

use super::describe_image;
use super::locations::{contains_location, sample};
use crate::harness::{World, id, picture, video};

async fn an_upright_image_keeps_its_pixels_and_loses_its_place_without_growing(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    for (name, content_type) in
        [("upright.jpg", "image/jpeg"), ("palette.png", "image/png"), ("lossy.webp", "image/webp")]
    {
        let original = sample(name);
        let upload = member.upload([&original[..], b"GPS"].concat()).await.is(201);
        let served = member.fetch(&upload["url"]).await;
        assert_eq!(served.header("content-type"), content_type);
        assert!(contains_location(&original) && !contains_location(&served.bytes), "{name}");
        assert!(served.bytes.len() < original.len(), "{name}");
        assert!(
            image::load_from_memory(&served.bytes).unwrap() == image::load_from_memory(&original).unwrap()
        );
    }
}

async fn a_photo_that_must_be_turned_stays_about_as_large_as_it_came(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    for name in ["turned-fine.jpg", "turned-coarse.jpg"] {
        let original = sample(name);
        let upload = member.upload(original.clone()).await.is(201);
        assert_eq!(json!([upload["width"], upload["height"]]), json!([300, 400]));
        let served = member.fetch(&upload["url"]).await.bytes;
        let percent = 100 * served.len() / original.len();
        assert!((70..=110).contains(&percent), "{name}: {percent}");
        assert!(!contains_location(&served));
    }
}

async fn the_feed_gives_a_covers_size_and_serves_it_uncropped(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let portrait = id(&member.upload(picture(1200, 1600, ImageFormat::Png)).await.is(201));
    member.publish(&jishi.new_section("美食").await, json!({"media_ids": [portrait]})).await.is(201);
    let anyone = jishi.anonymous();
    let cover = &anyone.list("/v1/feed?").await[0]["cover"];
    assert_eq!(json!([cover["width"], cover["height"]]), json!([1200, 1600]));
    assert_eq!(describe_image(&anyone, &cover["url"]).await, "640x480 red green blue");
    assert_eq!(describe_image(&anyone, &cover["thumbnail_url"]).await, "360x480 red green blue");
    for _ in 0..2 {
        assert_eq!(describe_image(&anyone, &cover["medium_url"]).await, "960x1280 red green blue");
    }
}

async fn the_middle_size_keeps_a_long_image_readable_and_a_small_one_as_it_is(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let long = member.upload(picture(800, 2400, ImageFormat::Png)).await.is(201);
    assert_eq!(describe_image(&jishi.anonymous(), &long["medium_url"]).await, "720x2160 red green blue");
    jishi.anonymous().get(&format!("/v1/media/{}/medium", id(&long))).await.is(404);

    for file in [picture(1280, 9, ImageFormat::Png), sample("animation.gif")] {
        let small = member.upload(file).await.is(201);
        assert!(member.fetch(&small["medium_url"]).await.bytes == member.fetch(&small["url"]).await.bytes);
    }
    let clip = member.upload(video(10)).await.is(201);
    assert_eq!(clip["medium_url"], Value::Null);
    member.get(&format!("/v1/media/{}/medium", id(&clip))).await.is(404);
}

async fn an_image_in_a_body_is_kept_by_the_url_of_its_middle_size(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let upload = member.upload(picture(12, 9, ImageFormat::Png)).await.is(201);
    let body = json!({"body_html": format!("<img src={}>", upload["medium_url"])});
    member.publish(&jishi.new_section("美食").await, body).await.is(201);
    world.pass(super::TWO_DAYS).await;
    jishi.anonymous().get(&format!("/v1/media/{}/medium", id(&upload))).await.is(200);
}

async fn two_posts_crop_one_image_each_around_its_own_point(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let wide = id(&member.upload(picture(360, 90, ImageFormat::Png)).await.is(201));
    let mut covers = Vec::new();
    for (x, colours) in [(0, "red red red"), (100, "blue blue blue")] {
        let post =
            member.publish(&section, json!({"media_ids": [wide], "cover_focus": {"x": x}})).await.is(201);
        covers.push((post["cover"]["url"].clone(), format!("120x90 {colours}")));
    }
    for (url, expected) in covers.iter().cycle().take(4) {
        assert_eq!(describe_image(&jishi, url).await, *expected);
    }
    assert_eq!(world.media_files(), 3);
}

stacks! {
    both:
        the_feed_gives_a_covers_size_and_serves_it_uncropped,
        an_image_in_a_body_is_kept_by_the_url_of_its_middle_size;
    sqlite:
        an_upright_image_keeps_its_pixels_and_loses_its_place_without_growing,
        a_photo_that_must_be_turned_stays_about_as_large_as_it_came,
        the_middle_size_keeps_a_long_image_readable_and_a_small_one_as_it_is,
        two_posts_crop_one_image_each_around_its_own_point;
}
