//! What one member's uploads can cost the others.

use std::pin::pin;

use bytes::Bytes;
use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, stream};
use image::ImageFormat;
use jishi_kernel::{Caller, Error, Id};
use jishi_platform::idempotency::Idempotency;

use crate::harness::{World, eventually, picture, video};

/// A lossless WebP that is all black, and so needs no bytes for its pixels.
fn blank_webp(width: u32, height: u32) -> Vec<u8> {
    let size = ((width - 1) | (height - 1) << 14).to_le_bytes();
    [&b"RIFF\x14\0\0\0WEBPVP8L\x08\0\0\0\x2F"[..], &size, &[0x88, 0x88, 0x08]].concat()
}

async fn a_member_with_many_huge_images_waits_for_them_alone(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let mut huge: FuturesUnordered<_> = (0..60).map(|_| members[0].upload(blank_webp(3700, 3600))).collect();
    // By now the others are in the queue.
    let first = huge.next().await.unwrap().is(201);
    assert_eq!(first["size_bytes"], 28);

    let mut ordinary = pin!(members[1].upload(picture(120, 90, ImageFormat::Jpeg)));
    let mut served_meanwhile = 0;
    let reply = loop {
        tokio::select! {
            reply = &mut ordinary => break reply,
            _ = huge.next() => served_meanwhile += 1,
        }
    };
    reply.is(201);
    assert!(served_meanwhile < 10, "{served_meanwhile}");
}

async fn a_member_may_trickle_into_all_the_memory_and_is_alone_refused_when_it_runs_short(world: &World) {
    const VIDEO_BYTES: usize = 50 << 20;
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let greedy = Caller::Member(Id::new(1));
    let content = Bytes::from(vec![0; VIDEO_BYTES]);
    let unfinished = || {
        jishi.app.upload(
            &greedy,
            &Idempotency::NONE,
            stream::iter([Ok(content.clone())]).chain(stream::pending()),
        )
    };
    let held = async || jishi.metric(r#"jishi_load{what="upload_bytes"}"#).await as usize;

    let mut trickling: FuturesUnordered<_> = (0..5).map(|_| unfinished()).collect();
    tokio::select! {
        _ = trickling.next() => panic!("refused while there was room"),
        () = eventually(5 * VIDEO_BYTES, held) => {}
    }
    assert!(matches!(unfinished().await, Err(Error::RateLimited { .. })));

    members[1].upload(video(8 << 20)).await.is(201);
    assert!(matches!(trickling.next().await, Some(Err(Error::RateLimited { .. }))));
    eventually(4 * VIDEO_BYTES, held).await;
    drop(trickling);
    assert_eq!(held().await, 0);
}

stacks! {
    both:
        a_member_may_trickle_into_all_the_memory_and_is_alone_refused_when_it_runs_short;
    sqlite:
        a_member_with_many_huge_images_waits_for_them_alone;
}
