//! `jishi export members` and `audit`, and `jishi contract check`.

use serde_json::{Value, json};

use crate::harness::{Stack, World, each};

async fn an_export_of_members_is_safe_in_excel_and_imports_again(world: &World) {
    let jishi = world.start().await;
    let member = json!({
        "id": "9007199254740993", "nickname": "=cmd|阿木", "city": "440300", "birthday": "1990-01-31", "phone": "13877770001",
        "signature": "一,\"二\"\n三", "extra": {"interest_tags": ["茶", "酒"]},
    });
    jishi.post("/v1/admin/members", member).await.is(201);
    jishi.post_points(9_007_199_254_740_993, "k", 70).await.is(201);
    let csv = world.run(&["export", "members"]).await.stdout;
    assert!(
        csv.starts_with("\u{FEFF}user_id,nickname,")
            && csv.contains("\r\n9007199254740993,'=cmd|阿木,")
            && !csv.contains("7777"),
        "{csv}"
    );

    let export = async |world: &World| {
        let line = world.run(&["export", "members", "--format", "jsonl", "--contact-details"]).await.stdout;
        let mut member: Value = serde_json::from_str(&line).unwrap();
        (member["created_at"], member["updated_at"]) = Default::default();
        (line, member)
    };
    let (line, member) = export(world).await;
    let elsewhere = World::new(Stack::Embedded).await;
    assert_eq!(
        json!([member["points"], member["phone"], member["interest_tags"]]),
        json!([70, "+8613877770001", ["茶", "酒"]])
    );
    elsewhere.file("members.jsonl", line);
    assert_eq!(elsewhere.run(&["import", "members", "members.jsonl"]).await.code, 0);
    assert_eq!(export(&elsewhere).await.1, member);
    let by_csv = World::new(Stack::Embedded).await;
    by_csv.file("members.csv", world.run(&["export", "members", "--contact-details"]).await.stdout);
    assert_eq!(by_csv.run(&["import", "members", "members.csv"]).await.code, 0);
    assert_eq!(export(&by_csv).await.1, member);
    assert_eq!(world.run(&["export", "audit"]).await.stdout.matches(",admin_token,").count(), 3);
}

async fn an_export_that_is_imported_where_it_came_from_adds_no_points(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.post_points(1, "k", 75).await.is(201);
    for format in ["csv", "jsonl"] {
        let name = format!("members.{format}");
        world.file(&name, world.run(&["export", "members", "--format", format]).await.stdout);
        let outcome = world.run(&["import", "members", &name, "--update"]).await;
        assert_eq!(outcome.stdout.trim(), "0 created, 0 updated, 1 skipped, 0 refused");
    }
    assert_eq!(jishi.statement_of(1).await.len(), 1);
}

async fn an_export_is_one_moment_and_its_cursor_leads_to_all_that_came_after(world: &World) {
    world.import_members(2).await;
    let jishi = world.start().await;
    let (snapshot, cursor) = jishi_transfer::export::snapshot(&world.db).await.unwrap();
    assert_eq!(world.run(&["export", "members", "--cursor-file", "cursor"]).await.code, 0);
    jishi.edit_member(2, json!({"nickname": "李"})).await.is(200);

    let page =
        jishi_profiles::import::page_of_all(&snapshot, jishi_kernel::page::PageRequest::after(None, 9))
            .await
            .unwrap();
    assert_eq!(page.items[1].fields.nickname.as_deref(), Some("会员2"));
    let written = world.read("cursor");
    assert_eq!(json!(cursor), written.trim());
    let later = jishi.get(&format!("/v1/events?cursor={}", written.trim())).await.is(200);
    assert_eq!(each(later["items"].as_array().unwrap(), "type"), json!(["jishi.profile.changed"]));
}

async fn a_consumers_contract_is_checked_against_a_running_server(world: &mut World) {
    let jishi = world.start().await;
    jishi.new_members(1..=2).await;
    jishi.new_members(100_001..=100_002).await;
    let key = jishi.new_service(&["members:read"]).await;
    let world =
        &*world.set("JISHI_CONTRACT_TOKEN", key.authorization().unwrap().trim_start_matches("Bearer "));
    let check = async |contract: &str| {
        world.file("contract.toml", contract);
        world.run(&["contract", "check", "contract.toml", "--url", &jishi.base]).await
    };
    let documented = include_str!("../../../../docs/contracts.md")
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let kept = check(documented).await;
    assert!(kept.code == 0 && kept.stdout.contains("note: avatar_url had no value to check"), "{kept:?}");

    let broken = check(
        r#"
        [[call]]
        request = "POST /v1/members/batch-get"
        body = { ids = ["1", "2"] }
        [call.fields]
        "items.*.id" = { type = "integer" }
        "items.*.city" = { type = "string" }
        "items.*.gender" = { type = "string", one_of = ["male", "female"] }
        "items.1.nickname" = { type = "string", max_length = 1 }
        "items.*.version" = { type = "integer", min = 2 }
        [[call]]
        request = "GET /v1/events"
    "#,
    )
    .await;
    let expected = [
        "BROKEN POST /v1/members/batch-get",
        "items.0.city is missing",
        "items.0.gender is none of one_of",
        "items.0.id is not of the type integer",
        "items.0.version is 1, below 2",
        "items.1.nickname has the length 2, above 1",
        "BROKEN GET /v1/events",
        "answered 403 instead of 200: this needs the scope events:read",
        "2 calls, 2 broken",
    ];
    assert_eq!((broken.code, Vec::from_iter(broken.stdout.lines().map(str::trim))), (1, expected.into()));
    for (mistake, cause) in [
        ("type = 'string', max = 1", "min and max are for numbers"),
        ("type = 'id', maxlength = 1", "maxlength"),
    ] {
        let outcome =
            check(&format!("[[call]]\nrequest = 'GET /v1/members/1'\nfields.id = {{ {mistake} }}")).await;
        assert!(outcome.code == 2 && outcome.stderr.contains(cause), "{outcome:?}");
    }
}

stacks! {
    both:
        an_export_of_members_is_safe_in_excel_and_imports_again,
        an_export_that_is_imported_where_it_came_from_adds_no_points,
        an_export_is_one_moment_and_its_cursor_leads_to_all_that_came_after;
    sqlite:
        a_consumers_contract_is_checked_against_a_running_server;
}
