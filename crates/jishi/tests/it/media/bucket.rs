//! A bucket whose user lacks some grants. SeaweedFS answers 404 for a missing file whatever the grants, so this
//! mock gives the replies that Amazon documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::json;
use tokio::net::TcpListener;

use super::describe_image;
use crate::harness::{World, eventually, id, picture, video};

/// It never grants `s3:ListBucket`.
#[derive(Default)]
struct MockBucket {
    files: BTreeMap<String, Bytes>,
    denied: Vec<Method>,
    is_public: bool,
    has_another_secret: bool,
}

impl MockBucket {
    async fn start(self, world: &mut World) -> Arc<Mutex<Self>> {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        world.set("JISHI_S3_URL", &format!("http://{}/uploads", listener.local_addr().unwrap()));
        world.set("JISHI_S3_ACCESS_KEY", "jishi").set("JISHI_S3_SECRET_KEY", "loopback-only");
        let bucket = Arc::new(Mutex::new(self));
        let shared = bucket.clone();
        let handler = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            let (status, content) = shared.lock().answer(method, uri.path(), &headers, body);
            (status, [("etag", "\"1\""), ("last-modified", "Tue, 01 Dec 2026 00:00:00 GMT")], content)
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(handler)).into_future());
        bucket
    }

    fn answer(
        &mut self,
        method: Method,
        path: &str,
        headers: &HeaderMap,
        body: Bytes,
    ) -> (StatusCode, Bytes) {
        let refusal = |code| (StatusCode::FORBIDDEN, format!("<Error><Code>{code}</Code></Error>").into());
        let method = if method == Method::HEAD { Method::GET } else { method };
        if self.has_another_secret {
            return refusal("SignatureDoesNotMatch");
        }
        if self.denied.contains(&method) || !(self.is_public || headers.contains_key("authorization")) {
            return refusal("AccessDenied");
        }
        if method == Method::PUT {
            self.files.insert(path.into(), body);
            return (StatusCode::OK, Bytes::new());
        }
        if method == Method::DELETE {
            self.files.remove(path);
            return (StatusCode::NO_CONTENT, Bytes::new());
        }
        // A listing is refused here too, since its path names no file.
        self.files.get(path).map_or_else(|| refusal("AccessDenied"), |file| (StatusCode::OK, file.clone()))
    }
}

async fn covers_backups_and_erasure_work_in_a_bucket_that_may_not_be_listed(world: &mut World) {
    let bucket = MockBucket::default().start(world).await;
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let section = jishi.new_section("美食").await;
    let image = member.upload(picture(2400, 750, image::ImageFormat::Png)).await.is(201);
    let clip = member.upload(video(10)).await.is(201);
    let centred = member.publish(&section, json!({"media_ids": [image["id"], clip["id"]]})).await.is(201);
    let moved = json!({"media_ids": [image["id"]], "cover_focus": {"x": 100}});
    let moved = member.publish(&section, moved).await.is(201);
    assert_eq!(describe_image(&jishi, &centred["cover"]["url"]).await, "640x480 red green blue");
    assert_eq!(describe_image(&jishi, &moved["cover"]["url"]).await, "640x480 green blue blue");
    assert_eq!(describe_image(&jishi, &image["medium_url"]).await, "2304x720 red green blue");

    // As when the command runs before a server of this release has started.
    bucket.lock().files.remove("/uploads/jishi-check");
    let backup = world.run(&["backup", "backup.zip"]).await;
    assert!(backup.code == 0 && backup.stderr.contains("2 uploads"), "{backup:?}");

    bucket.lock().denied.push(Method::GET);
    jishi.get(&format!("/v1/media/{}", id(&clip))).await.refused(503, "unavailable");
    assert_eq!(world.run(&["backup", "backup.zip"]).await.code, 2);

    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    assert_eq!(Vec::from_iter(bucket.lock().files.keys()), ["/uploads/jishi-check"]);
    assert_eq!(world.count("media_upload").await, 0);
}

async fn the_start_names_what_the_bucket_lacks_and_what_mends_it(world: &mut World) {
    let denying = |denied| MockBucket { denied, ..MockBucket::default() };
    for (bucket, remedies) in [
        (denying(vec![Method::PUT]), vec!["grant s3:PutObject"]),
        (denying(vec![Method::GET, Method::DELETE]), vec!["grant s3:GetObject", "grant s3:DeleteObject"]),
        (MockBucket { is_public: true, ..MockBucket::default() }, vec!["make it private"]),
        (MockBucket { has_another_secret: true, ..MockBucket::default() }, vec!["s3_secret_key"]),
    ] {
        bucket.start(world).await;
        let server = world.serve(&[]).await;
        eventually(true, async || remedies.iter().all(|remedy| server.output().contains(remedy))).await;
        assert_eq!(server.output().matches("needs attention").count(), remedies.len());
        server.new_section("美食").await;
    }
}

stacks! {
    both:
        covers_backups_and_erasure_work_in_a_bucket_that_may_not_be_listed;
    sqlite:
        the_start_names_what_the_bucket_lacks_and_what_mends_it;
}
