//! Refusals are in the language that the caller asks for.

use jishi_grpc::v1::SearchProfilesRequest;
use jishi_grpc::v1::profile_service_client::ProfileServiceClient;
use jishi_kernel::Language;
use jishi_server::language::preferred;
use reqwest::Method;
use serde_json::{Value, json};
use tonic_types::StatusExt;

use crate::grpc::{by, channel};
use crate::harness::World;

fn is_chinese(text: &Value) -> bool {
    text.as_str().unwrap().chars().any(|character| ('一'..='鿿').contains(&character))
}

#[test]
fn the_known_language_with_the_highest_weight_is_preferred() {
    for (header, expected) in [
        ("zh", Some(Language::Chinese)),
        ("ZH-Hans-cn", Some(Language::Chinese)),
        ("zh-CN,zh;q=0.9,en;q=0.8", Some(Language::Chinese)),
        ("en;q=0.5, zh ; q=0.6", Some(Language::Chinese)),
        ("fr, zh;q=0.1", Some(Language::Chinese)),
        ("en-US,zh", Some(Language::English)),
        ("zh;q=0.5, *", Some(Language::English)),
        ("zh;q=0", None),
        ("zh;q=high", None),
        ("zh;q=NaN", None),
        ("fr", None),
        ("", None),
    ] {
        assert_eq!(preferred(header), expected, "{header}");
    }
}

async fn a_refused_value_has_the_same_code_and_limits_in_both_languages(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(7).await.header("accept-language", "zh");
    let refusal = member.patch("/v1/members/me", json!({"extra": {"about": "木".repeat(501)}})).await.is(422);
    assert_eq!(refusal["detail"], "个人简介：不能超过 500 个字");
    let too_long = json!({"nickname": "木".repeat(65)});
    let error = |message| json!([{"field": "nickname", "code": "too_long", "message": message, "params": {"max": 64}}]);

    let reply = jishi.post("/v1/admin/members", too_long.clone()).await;
    let problem = reply.refused(422, "invalid");
    assert_eq!(problem["detail"], "nickname: must be at most 64 characters");
    assert_eq!(problem["errors"], error("must be at most 64 characters"));
    assert_eq!(reply.header("content-language"), "en");

    let reply = jishi.header("accept-language", "zh-CN").post("/v1/admin/members", too_long).await;
    let problem = reply.refused(422, "invalid");
    assert_eq!(problem["detail"], "昵称：不能超过 64 个字");
    assert_eq!(problem["errors"], error("不能超过 64 个字"));
    assert_eq!(reply.header("content-language"), "zh-CN");
    assert_eq!(reply.header("vary"), "accept-language");
}

async fn every_kind_of_refusal_is_in_chinese(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await.header("accept-language", "zh");
    let admin = jishi.header("accept-language", "zh");
    let anonymous = jishi.anonymous().header("accept-language", "zh");
    let oversized = json!({"nickname": "a".repeat(128 * 1024)});
    let mut problems = vec![
        admin.send(Method::POST, "/v1/admin/members", "{").await.refused(400, "malformed"),
        anonymous.get("/v1/members/1").await.refused(401, "unauthenticated"),
        member.get("/v1/admin/members").await.refused(403, "forbidden"),
        admin.get("/v1/nothing").await.refused(404, "not_found"),
        admin.get("/v1/shops/1").await.refused(404, "not_found"),
        admin.delete("/v1/shops/1").await.refused(405, "method_not_allowed"),
        admin
            .post("/v1/admin/members", json!({"id": "1", "nickname": "a"}))
            .await
            .refused(409, "already_exists"),
        admin.post("/v1/admin/members", oversized).await.refused(413, "too_large"),
    ];
    admin
        .patch("/v1/admin/maintenance", json!({"reason": "迁移", "changes": {"read_only": true}}))
        .await
        .is(200);
    problems.push(member.patch("/v1/members/me", json!({"nickname": "b"})).await.refused(503, "unavailable"));
    for problem in problems {
        assert!(is_chinese(&problem["detail"]), "{problem}");
    }
}

async fn a_reply_that_succeeds_does_not_vary_by_language(world: &World) {
    let jishi = world.start().await;
    let reply = jishi.header("accept-language", "zh").get("/v1/shops").await;
    reply.is(200);
    assert!(!reply.headers.contains_key("vary"));
    assert!(!reply.headers.contains_key("content-language"));
}

async fn grpc_takes_the_language_from_its_metadata(world: &World) {
    let jishi = world.start().await;
    let mut request = by(&jishi, SearchProfilesRequest::default());
    request.metadata_mut().insert("accept-language", "zh-CN".parse().unwrap());
    let status = ProfileServiceClient::new(channel(&jishi)).search_profiles(request).await.unwrap_err();
    assert!(status.message().ends_with("：不能为空"), "{status}");
    assert_eq!(status.get_details_error_info().unwrap().reason, "invalid");
    let violation = &status.get_details_bad_request().unwrap().field_violations[0];
    assert_eq!(violation.reason, "required");
    assert_eq!(violation.description, "不能为空");
}

stacks! {
    sqlite: a_refused_value_has_the_same_code_and_limits_in_both_languages, every_kind_of_refusal_is_in_chinese,
        a_reply_that_succeeds_does_not_vary_by_language, grpc_takes_the_language_from_its_metadata;
}
