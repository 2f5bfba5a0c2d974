//! Videos and GIFs lose the place where they were taken, and nothing else.

use std::io::Cursor;

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;
use jishi_app::migrations;
use jishi_kernel::{Id, MediaId};
use jishi_media::BackupStore;
use jishi_platform::db::Sql;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::harness::{World, eventually};

const VIDEOS: [(&str, &str); 6] = [
    ("camera.mp4", "video/mp4"),
    ("fragments.mp4", "video/mp4"),
    ("chained-fragments.mp4", "video/mp4"),
    ("phone.mov", "video/quicktime"),
    ("tagged.webm", "video/webm"),
    ("live.webm", "video/webm"),
];

/// See `files/make.sh`.
pub fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/it/media/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn contains_location(file: &[u8]) -> bool {
    // As text, or as the fixed-point number of a 3GPP `loci` box.
    let signs: [&[u8]; 4] = [b"116.4074", b"GPS", b"loci", &[0x00, 0x74, 0x68, 0x4B]];
    signs.iter().any(|sign| file.windows(sign.len()).any(|bytes| bytes == *sign))
}

#[track_caller]
fn assert_only_the_place_is_gone(name: &str, served: &[u8]) {
    let original = sample(name);
    assert!(contains_location(&original) && !contains_location(served), "{name}");
    let packets: Value = serde_json::from_slice(&sample("packets.json")).unwrap();
    for (start, length) in serde_json::from_value::<Vec<(usize, usize)>>(packets[name].clone()).unwrap() {
        assert_eq!(served[start..start + length], original[start..start + length], "{name} at {start}");
    }
}

async fn a_video_loses_its_place_and_keeps_its_pictures_and_sound(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    for (name, content_type) in VIDEOS {
        let upload = member.upload(sample(name)).await.is(201);
        assert_eq!(
            json!([upload["content_type"], upload["width"], upload["height"]]),
            json!([content_type, 32, 16])
        );
        let served = member.fetch(&upload["url"]).await.bytes;
        assert_only_the_place_is_gone(name, &served);

        let again = member.upload(served.clone()).await.is(201);
        assert!(member.fetch(&again["url"]).await.bytes == served, "{name} is still whole");
    }
}

async fn what_a_camera_appends_to_a_video_goes_too(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    for trailer in [&b"\0\0\0\x10gps 116.4074"[..], b"\0\0\0\x02GPS 116.4074", b"GPS"] {
        for name in ["phone.mov", "tagged.webm"] {
            let upload = member.upload([&sample(name), trailer].concat()).await.is(201);
            assert_only_the_place_is_gone(name, &member.fetch(&upload["url"]).await.bytes);
        }
    }
}

async fn a_camcorders_record_inside_a_frame_is_overwritten_and_nothing_around_it(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let original = sample("camcorder.m4v");
    let upload = member.upload(original.clone()).await.is(201);
    let served = member.fetch(&upload["url"]).await.bytes;
    assert!(contains_location(&original) && !contains_location(&served));
    let entries = original.windows(5).position(|bytes| bytes == b"MDPM\x04").unwrap() + 5;
    let changed = (entries - 50..entries + 100).filter(|at| served[*at] != original[*at]);
    assert_eq!(Vec::from_iter(changed), Vec::from_iter(entries..entries + 20));
}

async fn a_gif_loses_its_xmp_and_comments_and_keeps_its_motion(world: &World) {
    let frames = |file: &[u8]| {
        let frames = GifDecoder::new(Cursor::new(file)).unwrap().into_frames();
        Vec::from_iter(frames.map(Result::unwrap).map(|frame| (frame.delay(), frame.into_buffer())))
    };
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let original = sample("animation.gif");
    let upload = member.upload([&original[..], b"GPS"].concat()).await.is(201);
    let served = member.fetch(&upload["url"]).await;
    assert!(contains_location(&original) && !contains_location(&served.bytes));
    assert!(served.text.contains("NETSCAPE2.0"), "it still loops");
    assert_eq!(frames(&served.bytes).len(), 3);
    assert!(frames(&served.bytes) == frames(&original));
}

async fn a_damaged_video_is_taken_or_refused_but_breaks_nothing(world: &mut World) {
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let mut random = StdRng::seed_from_u64(16);
    let mut statuses = std::collections::BTreeSet::new();
    for (name, _) in VIDEOS.repeat(40) {
        let mut file = sample(name);
        for _ in 0..random.random_range(1..40) {
            let at = random.random_range(0..file.len());
            file[at] = [0, 1, 0xFF, random.random()][random.random_range(0..4)];
        }
        if random.random_ratio(1, 4) {
            file.truncate(random.random_range(0..file.len()));
        }
        statuses.insert(member.upload(file).await.status);
    }
    assert_eq!(Vec::from_iter(statuses), [201, 422]);
}

/// Leaves `phone.mov` as the upload 7, the way that the first release stored it.
async fn store_as_released(world: &mut World) {
    world.drop_tables().await;
    let released = migrations().iter().take_while(|migration| migration.name < "0013");
    world.db.migrate(&Vec::from_iter(released.copied()), &world.clock).await.unwrap();
    let file = sample("phone.mov");
    let row = Sql::new(
        "INSERT INTO media_upload (id, member_id, file_type, size_bytes, status, created_at, updated_at) \
         VALUES (7, 1, 5, ?, 1, ?, ?)",
    );
    let now = world.clock.now();
    world.db.execute(row.bind(file.len() as i64).bind(now).bind(now)).await.unwrap();
    backup_store(world).write(MediaId::new(7), "original", file).await.unwrap();
}

fn backup_store(world: &World) -> BackupStore {
    BackupStore::new(world.config().app.media.storage)
}

async fn stored_file(world: &World) -> Vec<u8> {
    backup_store(world).read(MediaId::new(7)).await.unwrap()[0].1.to_vec()
}

async fn a_video_in_a_released_database_or_backup_loses_its_place_in_the_store(world: &mut World) {
    store_as_released(world).await;
    assert_eq!(world.run(&["backup", "old.zip"]).await.code, 0);
    let restored = World::new(world.stack).await;
    assert_eq!(restored.run(&["restore", &world.path("old.zip")]).await.code, 0);
    for world in [&*world, &restored] {
        let _jishi = world.start().await;
        eventually(0, async || world.count("media_upload WHERE has_metadata = 1").await).await;
        assert_only_the_place_is_gone("phone.mov", &stored_file(world).await);
    }
}

async fn a_stored_video_that_the_job_has_not_reached_is_served_without_its_place(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let upload = member.upload(sample("phone.mov")).await.is(201);
    world.pass(std::time::Duration::ZERO).await;
    let id = MediaId::parse(upload["id"].as_str().unwrap()).unwrap();
    backup_store(world).write(id, "original", sample("phone.mov")).await.unwrap();
    world.execute("UPDATE media_upload SET has_metadata = 1").await;

    let served = member.header("range", "bytes=0-").fetch(&upload["url"]).await;
    assert_only_the_place_is_gone("phone.mov", &served.bytes);
}

stacks! {
    both:
        a_video_loses_its_place_and_keeps_its_pictures_and_sound,
        a_video_in_a_released_database_or_backup_loses_its_place_in_the_store,
        a_stored_video_that_the_job_has_not_reached_is_served_without_its_place;
    sqlite:
        what_a_camera_appends_to_a_video_goes_too,
        a_camcorders_record_inside_a_frame_is_overwritten_and_nothing_around_it,
        a_gif_loses_its_xmp_and_comments_and_keeps_its_motion,
        a_damaged_video_is_taken_or_refused_but_breaks_nothing;
}
