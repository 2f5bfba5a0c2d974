//! What holds for every route.

mod languages;
mod openapi;

use reqwest::Method;
use serde_json::json;

use crate::harness::{World, id};

async fn every_mistake_in_a_request_is_named_at_once(world: &World) {
    let jishi = world.start().await;
    let body = json!({"id": -1, "nickname": 7, "gender": "x", "birthday": "1990-02-30", "colour": "red"});
    assert_eq!(
        jishi.post("/v1/admin/members", body).await.invalid(),
        [
            "birthday:not_a_date",
            "colour:unknown_field",
            "gender:not_a_choice",
            "id:not_an_id",
            "nickname:wrong_type"
        ]
    );
    assert_eq!(world.count("profiles_profile").await, 0);
}

async fn an_unknown_field_is_refused_on_every_route(world: &mut World) {
    let jishi = world.set("JISHI_RATE_LIMITS", "off").start().await;
    let member = jishi.new_member(1).await;
    let sale = jishi.new_sale(json!({})).await;
    let orders = format!("/v1/sales/{sale}/orders");
    assert_eq!(member.post(&orders, json!({"quantity": 2})).await.invalid(), ["quantity:unknown_field"]);
    assert_eq!(
        member.post(&format!("{orders}?quantity=2"), json!({})).await.invalid(),
        ["quantity:unknown_field"]
    );
    member.send(Method::POST, &orders, "quantity=2").await.refused(400, "malformed");
    assert_eq!(world.count("sales_order").await, 0);
    member.post(&orders, json!({})).await.is(201);

    let document = jishi.get("/openapi.json").await.is(200);
    let routes = document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with("/v1/"));
    for (template, item) in routes {
        let segments =
            template.split('/').map(|segment| if segment.starts_with('{') { "1" } else { segment });
        let path = Vec::from_iter(segments).join("/");
        let operations =
            item.as_object().unwrap().iter().filter(|(_, operation)| operation["tags"][0] != "media");
        for (method, _) in operations {
            let method: Method = method.to_uppercase().parse().unwrap();
            for (query, body) in [("?colour=red", "{}"), ("", r#"{"colour": "red"}"#)] {
                for caller in [&*jishi, &member] {
                    let reply = caller.send(method.clone(), &format!("{path}{query}"), body).await;
                    let is_named = reply.status == 422 && reply.text.contains(r#""field":"colour""#);
                    // Who may call, and whether the thing exists, can come first.
                    let is_refused_first = matches!(reply.status, 403 | 404 | 409);
                    assert!(is_named || is_refused_first, "{method} {path}{query}: {}", reply.text);
                }
            }
        }
    }
}

async fn a_body_that_is_no_json_object_is_malformed(world: &World) {
    let jishi = world.start().await;
    let too_deep = format!(r#"{{"nickname": {}{}}}"#, "[".repeat(5_000), "]".repeat(5_000));
    for body in [
        "",
        "{",
        "[]",
        "null",
        "nickname=a",
        r#"{"nickname": "a"} x"#,
        r#"{"nickname": "\ud800"}"#,
        &too_deep,
    ] {
        jishi.send(Method::POST, "/v1/admin/members", body).await.refused(400, "malformed");
    }
    let repeated_name = r#"{"nickname": "a", "nickname": "b"}"#;
    jishi.send(Method::POST, "/v1/admin/members", repeated_name).await.refused(400, "malformed");
    let repeated_reason = r#"{"reason": "a", "reason": "b", "changes": {}}"#;
    jishi.send(Method::PATCH, "/v1/admin/points-rules", repeated_reason).await.refused(400, "malformed");
}

async fn a_body_past_the_limit_is_too_large(world: &World) {
    let jishi = world.start().await;
    jishi
        .post("/v1/admin/members", json!({"nickname": "a".repeat(128 * 1024)}))
        .await
        .refused(413, "too_large");
}

async fn unknown_routes_methods_and_ids_are_problems_too(world: &World) {
    let jishi = world.start().await;
    for path in
        ["/v1/nothing", "/v1/shops/1", "/v1/shops/abc", "/v1/shops/%FF", "/v1/sales/9223372036854775808"]
    {
        jishi.get(path).await.refused(404, "not_found");
    }
    let reply = jishi.send(Method::DELETE, "/v1/shops/1", "").await;
    reply.refused(405, "method_not_allowed");
    assert_eq!(reply.header("allow"), "GET,HEAD");
}

async fn an_id_past_2_to_the_53_is_exact_or_refused(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(9_007_199_254_740_993).await;
    assert_eq!(member.get("/v1/members/me").await.is(200)["id"], "9007199254740993");
    jishi.get("/v1/members/9007199254740992").await.refused(404, "not_found");
    let as_number = json!({"id": 9_007_199_254_740_995_i64, "nickname": "a"});
    assert_eq!(jishi.post("/v1/admin/members", as_number).await.invalid(), ["id:imprecise_id"]);
    assert_eq!(jishi.post("/v1/admin/members", json!({"id": 42, "nickname": "a"})).await.is(201)["id"], "42");
}

async fn a_list_pages_by_cursor_and_ends_with_null(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=4).await;
    let first = jishi.get("/v1/admin/audit?limit=2").await.is(200);
    let cursor = first["next_cursor"].as_str().unwrap();
    let second = jishi.get(&format!("/v1/admin/audit?limit=2&cursor={cursor}")).await.is(200);
    let members = [&first, &second].map(|page| [0, 1].map(|index| page["items"][index]["member_id"].clone()));
    assert_eq!(json!(members), json!([["4", "3"], ["2", "1"]]));
    assert_eq!(second.get("next_cursor"), Some(&json!(null)));
    assert_eq!(
        jishi.get("/v1/admin/audit?limit=1001&cursor=x&page=2").await.invalid(),
        ["cursor:not_a_cursor", "limit:out_of_range", "page:unknown_field"]
    );
}

async fn text_that_looks_like_code_stays_text(world: &World) {
    let jishi = world.start().await;
    let name = r#"'); DROP TABLE sales_shop; -- <b>\"?% 👨‍👩‍👧"#;
    let shop = id(&jishi.post("/v1/admin/shops", json!({"name": name})).await.is(201));
    assert_eq!(jishi.anonymous().get(&format!("/v1/shops/{shop}")).await.is(200)["name"], name);
}

async fn probes_are_open_and_metrics_are_labelled_by_route_template(world: &World) {
    let jishi = world.start().await;
    let anyone = jishi.anonymous();
    anyone.get("/healthz").await.is(200);
    anyone.get("/readyz").await.is(200);
    anyone.get("/metrics").await.refused(401, "unauthenticated");
    anyone.get("/v1/shops/1").await.is(404);
    anyone.get("/v1/shops/2").await.is(404);
    let series = r#"jishi_http_request_seconds_count{route="/v1/shops/{id}",method="GET",status="404",caller="anonymous"}"#;
    assert_eq!(jishi.metric(series).await, 2.0);
}

async fn the_docs_page_needs_nothing_from_outside(world: &World) {
    let anyone = world.start().await;
    let page = anyone.anonymous().get("/docs").await.text;
    let links = ["src=\"", "href=\""].iter().flat_map(|attribute| page.split(attribute).skip(1));
    let links: Vec<_> = links.map(|rest| rest.split('"').next().unwrap()).collect();
    assert!(links.iter().any(|link| link.contains("swagger-ui-bundle")), "{page}");
    for link in links {
        anyone.anonymous().get(&format!("/docs/{}", link.trim_start_matches("./"))).await.is(200);
    }
}

/// A change here is a change to what users' programs see. Taking something away needs a step in the changelog, and an edit of the snapshot.
async fn the_openapi_document_is_as_released(world: &World) {
    let jishi = world.start().await;
    let reply = jishi.anonymous().get("/openapi.json").await;
    let document = reply.is(200);
    for reference in reply.text.split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer} is not defined");
    }
    let released = include_str!("snapshots/it__conventions__openapi.snap").rsplit("---\n").next().unwrap();
    assert_eq!(openapi::losses(&serde_json::from_str(released).unwrap(), &document), [""; 0]);
    insta::assert_json_snapshot!("openapi", document, {".info.version" => "[version]"});
}

stacks! {
    both: every_mistake_in_a_request_is_named_at_once, an_unknown_field_is_refused_on_every_route,
        an_id_past_2_to_the_53_is_exact_or_refused,
        a_list_pages_by_cursor_and_ends_with_null, text_that_looks_like_code_stays_text,
        probes_are_open_and_metrics_are_labelled_by_route_template;
    sqlite: a_body_that_is_no_json_object_is_malformed, a_body_past_the_limit_is_too_large,
        unknown_routes_methods_and_ids_are_problems_too, the_docs_page_needs_nothing_from_outside,
        the_openapi_document_is_as_released;
}
