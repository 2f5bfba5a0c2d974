//! What all forms have in common.

use serde_json::json;

use super::tab::Tab;
use crate::harness::{World, because, eventually, id};

async fn an_edit_never_undoes_what_someone_else_changed_meanwhile(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1").await;
    jishi.edit_member(1, json!({"signature": "theirs"})).await.is(200);
    assert_eq!(tab.submit("edit", &[("nickname", "李"), ("reason", "r")]).await, 412);
    assert_eq!([&tab.fields("edit")["nickname"], &tab.fields("edit")["signature"]], ["李", "theirs"]);
    assert_eq!(tab.submit("edit", &[]).await, 200);
    let record = &jishi.audited("profile.changed").await[0];
    assert_eq!((&record["after"], &record["reason"]), (&json!({"nickname": "李"}), &json!("r")));
}

async fn a_form_that_was_refused_still_warns_before_it_replaces_a_colleagues_work(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1").await;
    assert_eq!(tab.submit("edit", &[("signature", "mine")]).await, 422);
    jishi.edit_member(1, json!({"signature": "theirs"})).await.is(200);
    assert_eq!(tab.submit("edit", &[]).await, 422);
    assert_eq!(tab.submit("edit", &[("reason", "r")]).await, 412);
    assert_eq!(tab.texts(".error"), ["Someone else changed this too. Sending it again replaces: theirs"]);
}

async fn two_operators_edit_the_word_lists_and_both_keep_their_work(world: &World) {
    let jishi = world.start().await;
    jishi.put("/v1/admin/words", because(json!({"blocked": ["代购", "替考", "刷单"]}))).await.is(200);
    let mut mine = Tab::of(&jishi, "operator", None).await;
    let mut theirs = Tab::of(&jishi, "administrator", None).await;
    mine.open("/words").await;
    theirs.open("/words").await;
    let many = Vec::from_iter((0..300).map(|number| format!("广告{number}号")));
    let typed = format!("代购\r\n替考\r\n{}", many.join("\r\n"));
    assert_eq!(
        theirs.submit("lists", &[("blocked", &typed), ("allowed", "现代购物"), ("reason", "r")]).await,
        200
    );

    let too_long = format!("替考\n刷单\n{}", "长".repeat(65));
    assert_eq!(mine.submit("lists", &[("blocked", &too_long), ("reason", "r")]).await, 422);
    assert_eq!(mine.attributes("[aria-invalid]", "name"), ["blocked"]);
    assert_eq!(mine.submit("lists", &[("blocked", "替考\n刷单\n代开发票")]).await, 200);
    let lists = jishi.get("/v1/admin/words").await.is(200);
    assert_eq!(lists["blocked"], json!([vec!["替考".into()], many, vec!["代开发票".into()]].concat()));
    assert_eq!(lists["allowed"], json!(["现代购物"]));
}

async fn a_word_that_another_instance_has_just_stored_can_be_removed(world: &World) {
    let (first, second) = (world.start().await, world.start().await);
    let mut tab = Tab::of(&second, "operator", None).await;
    for word in ["代购", "替考", "刷单"] {
        first.put("/v1/admin/words", because(json!({"blocked": ["赌博", word]}))).await.is(200);
        tab.open("/words").await;
        assert_eq!(tab.submit("lists", &[("blocked", "赌博"), ("reason", "r")]).await, 200);
        assert_eq!(tab.texts("main > .notice"), ["Saved. Words added: 0. Words removed: 1."]);
        assert_eq!(first.get("/v1/admin/words").await.is(200)["blocked"], json!(["赌博"]));
    }
}

async fn operators_who_save_words_at_the_same_moment_are_each_told_of_their_own(world: &World) {
    let jishi = world.start().await;
    let mut mine = Tab::of(&jishi, "operator", None).await;
    let mut theirs = Tab::of(&jishi, "administrator", None).await;
    mine.open("/words").await;
    theirs.open("/words").await;
    let add = async |tab: &mut Tab, word| {
        assert_eq!(tab.submit("lists", &[("blocked", word), ("reason", "r")]).await, 200);
        assert_eq!(tab.texts("main > .notice"), ["Saved. Words added: 1. Words removed: 0."]);
    };
    tokio::join!(add(&mut mine, "赌博"), add(&mut theirs, "代购"));
}

async fn a_list_splits_at_what_people_type_and_a_stored_item_stays_whole(world: &World) {
    let jishi = world.start().await;
    jishi.put("/v1/admin/words", because(json!({"blocked": ["一口价，包过"]}))).await.is(200);
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/words").await;
    let typed = "一口价，包过\r\n赌博,色情， 代考、刷单；套现;\r\nfree money";
    assert_eq!(tab.submit("lists", &[("blocked", typed), ("reason", "r")]).await, 200);
    let blocked = json!(["一口价，包过", "赌博", "色情", "代考", "刷单", "套现", "free money"]);
    assert_eq!(jishi.get("/v1/admin/words").await.is(200)["blocked"], blocked);
}

async fn a_long_form_that_is_sent_after_the_session_ended_asks_to_sign_in(world: &World) {
    let jishi = world.start().await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/words").await;
    tab.cookies.clear();
    assert_eq!(tab.submit("lists", &[("blocked", &"广告\n".repeat(10_000))]).await, 401);
    assert!(tab.texts(".notice")[0].starts_with("The session had ended"));
    assert_eq!((tab.sign_in("operator").await, tab.path.as_str()), (200, "/console/words"));
}

async fn a_refusal_in_chinese_names_the_blocked_word(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    jishi.put("/v1/admin/words", because(json!({"blocked": ["代购"]}))).await.is(200);
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1?lang=zh").await;
    assert_eq!(tab.submit("edit", &[("signature", "找代*购"), ("reason", "r")]).await, 422);
    assert_eq!(tab.texts(".error"), ["含有不允许使用的词“代购”。"]);
}

async fn after_a_warning_a_list_holds_the_changes_of_both(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let interests = |list| json!({"extra": {"interest_tags": list}});
    jishi.edit_member(1, interests(json!(["茶", "猫", "书"]))).await.is(200);
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1").await;
    jishi.edit_member(1, interests(json!(["茶", "书", "琴"]))).await.is(200);
    assert_eq!(tab.submit("extra", &[("extra.interest_tags", "棋\n猫\n书"), ("reason", "r")]).await, 412);
    assert_eq!(tab.submit("extra", &[]).await, 200);
    assert_eq!(jishi.profile(1).await["extra"]["interest_tags"], json!(["棋", "书", "琴"]));
}

async fn an_edit_of_a_tier_never_lands_on_another_that_took_its_row(world: &World) {
    let jishi = world.start().await;
    let [low, middle, top] =
        [("铜", 0), ("银", 500), ("金", 2000)].map(|(name, from)| json!({"name": name, "from": from}));
    jishi.edit_points_rules(json!({"tiers": [low, middle, top]})).await.is(200);
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/tiers").await;
    let theirs = jishi.edit_points_rules(json!({"tiers": [low, top]})).await.is(200);
    assert_eq!(tab.submit("tiers", &[("tiers.1.from", "600"), ("reason", "r")]).await, 412);
    assert_eq!(
        tab.texts(".error"),
        ["Someone else changed these rows. Make your change again, where it belongs: 600"]
    );
    assert_eq!(tab.submit("tiers", &[]).await, 200);
    assert_eq!(jishi.get("/v1/points-rules").await.is(200)["tiers"], theirs["tiers"]);
}

async fn a_tag_is_internal_unless_its_box_is_ticked_and_can_be_hidden_later(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1").await;
    assert_eq!(tab.submit("tags", &[("add_operator_tags", "难缠"), ("reason", "r")]).await, 200);
    let shown = [("add_operator_tags", "老客"), ("tags_are_shown", "true"), ("reason", "r")];
    assert_eq!(tab.submit("tags", &shown).await, 200);
    assert_eq!(member.profile(1).await["operator_tags"], json!(["老客"]));

    tab.open("/tags").await;
    assert_eq!(tab.texts("td:not(.end)"), ["老客", "1", "0", "难缠", "0", "1"]);
    let bulk_edit = tab.attributes("td.end a", "href").remove(0);
    tab.open(&bulk_edit["/console".len()..]).await;
    assert_eq!(tab.submit("order", &[("hide_operator_tags", "老客"), ("reason", "r")]).await, 200);
    eventually(json!(null), async || member.profile(1).await["operator_tags"].clone()).await;
}

async fn what_only_looks_right_is_refused(world: &World) {
    let jishi = world.start().await;
    jishi.post("/v1/admin/members", json!({"id": "1", "nickname": "阿木"})).await.is(201);
    let shop = id(&jishi.post("/v1/admin/shops", json!({"name": "护国寺小吃"})).await.is(201));
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/members/1").await;
    assert_eq!(tab.submit("contact", &[("email", "a****@example.com"), ("reason", "r")]).await, 422);
    assert_eq!(tab.attributes("[aria-invalid]", "name"), ["email"]);

    assert_eq!(tab.submit("disable", &[("reason", "r")]).await, 200);
    tab.open("/members/1/history").await;
    assert_eq!(tab.attributes("form.entry", "name"), [""; 0], "a rollback would leave them disabled");

    tab.open("/sales").await;
    assert_eq!(tab.submit("launch", &[("shop_id", &format!("咖啡 {shop}"))]).await, 422);
    assert_eq!(tab.attributes("[aria-invalid]", "name"), ["shop_id"]);
}

async fn a_row_that_newer_ones_pushed_off_the_page_is_still_acted_on(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let entry = id(&jishi.post_points(1, "first", 100).await.is(201));
    let post = member.new_post(&jishi.new_section("美食").await, "豆汁").await;
    let comment = id(&member.comment(&post, "广告", None).await.is(201));
    let mut ledger = Tab::of(&jishi, "operator", None).await;
    let mut comments = Tab::of(&jishi, "administrator", None).await;
    ledger.open("/members/1").await;
    comments.open("/comments").await;
    for writer in jishi.new_members(2..=51).await {
        let newer = id(&writer.comment(&post, "广告", None).await.is(201));
        jishi.post_points(1, &newer, 1).await.is(201);
    }
    assert_eq!(ledger.submit(&format!("reverse-{entry}"), &[("reason", "r")]).await, 200);
    assert_eq!(jishi.get("/v1/members/1/points").await.is(200)["balance"], 50);
    assert_eq!(comments.submit(&format!("hide-{comment}"), &[("reason", "r")]).await, 200);
    assert_eq!(jishi.get(&format!("/v1/posts/{post}")).await.is(200)["comment_count"], 50);
}

async fn yuan_minutes_and_local_times_become_the_units_of_the_api(world: &World) {
    let jishi = world.start().await;
    let shop = id(&jishi.post("/v1/admin/shops", json!({"name": "护国寺小吃"})).await.is(201));
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/sales?lang=zh").await;
    let typed = [
        ("shop_id", "护国寺"),
        ("title", "券"),
        ("price_cents", "1.005"),
        ("stock", "十"),
        ("ends_at", "2090-01-01T08:00"),
    ];
    assert_eq!(tab.submit("launch", &typed).await, 422);
    assert_eq!(tab.attributes("[aria-invalid]", "name"), ["price_cents", "stock"]);
    assert_eq!(tab.submit("launch", &[("price_cents", "１９．９９"), ("stock", "0")]).await, 422);
    assert_eq!(tab.texts(".error"), ["必须在 1 到 100000000 之间。"]);
    assert_eq!(tab.submit("launch", &[("stock", "10"), ("voucher_valid_seconds", "9999")]).await, 422);
    assert_eq!(tab.texts(".error"), ["必须在 1 秒 到 3,650 天 之间。"]);
    assert_eq!(
        tab.submit("launch", &[("voucher_valid_seconds", "30"), ("pay_within_seconds", "1.5")]).await,
        200
    );
    let sale = &jishi.list("/v1/admin/sales?limit=5").await[0];
    let terms = ["shop_id", "price_cents", "pay_within_seconds", "ends_at"].map(|name| sale[name].clone());
    assert_eq!(terms, [json!(shop), json!(1999), json!(90), json!("2090-01-01T00:00:00.000Z")]);
}

async fn a_form_that_is_sent_twice_moves_points_once(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/members/1").await;
    let mut fields = tab.fields("adjust");
    fields.extend([("amount".into(), "70".into()), ("reason".into(), "补偿".into())]);
    assert_eq!([tab.send(tab.posting(&fields)).await, tab.send(tab.posting(&fields)).await], [200, 200]);
    assert_eq!(jishi.standing_of(1).await[0], 70);
}

async fn a_wrong_search_points_at_its_field_and_lists_nothing(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let mut tab = Tab::of(&jishi, "operator", None).await;
    for (path, field) in [
        ("/members?min_completeness=101", "min_completeness"),
        ("/bulk-edits/new?value=x", "field"),
        ("/members?city=nowhere", "city"),
        ("/orders?member_id=x", "member_id"),
    ] {
        assert_eq!(tab.open(path).await, 422, "{path}");
        assert_eq!((tab.attributes("[aria-invalid]", "name"), tab.texts("td")), (vec![field.into()], vec![]));
    }
    for (path, status) in
        [("/members?cursor=x", 422), ("/jobs/x", 404), ("/members/x", 404), ("/members/2", 404)]
    {
        assert_eq!((tab.open(path).await, tab.texts("[role=alert]").len()), (status, 1), "{path}");
    }
}

async fn maintenance_refuses_every_form_but_its_own(world: &World) {
    let jishi = world.start().await;
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    jishi.patch("/v1/admin/maintenance", because(json!({"read_only": true}))).await.is(200);
    tab.open("/shops").await;
    assert_eq!(
        (tab.submit("new", &[("name", "护国寺小吃")]).await, world.count("sales_shop").await),
        (503, 0)
    );
    assert_eq!(tab.fields("new")["name"], "护国寺小吃");
    tab.open("/maintenance").await;
    assert_eq!(tab.submit("off", &[("reason", "r")]).await, 200);
    jishi.new_member(1).await;
}

stacks! {
    sqlite: an_edit_never_undoes_what_someone_else_changed_meanwhile, yuan_minutes_and_local_times_become_the_units_of_the_api,
        a_form_that_is_sent_twice_moves_points_once, a_wrong_search_points_at_its_field_and_lists_nothing,
        maintenance_refuses_every_form_but_its_own, what_only_looks_right_is_refused,
        a_form_that_was_refused_still_warns_before_it_replaces_a_colleagues_work,
        two_operators_edit_the_word_lists_and_both_keep_their_work, after_a_warning_a_list_holds_the_changes_of_both,
        an_edit_of_a_tier_never_lands_on_another_that_took_its_row, a_refusal_in_chinese_names_the_blocked_word,
        a_tag_is_internal_unless_its_box_is_ticked_and_can_be_hidden_later,
        a_list_splits_at_what_people_type_and_a_stored_item_stays_whole,
        a_long_form_that_is_sent_after_the_session_ended_asks_to_sign_in,
        a_row_that_newer_ones_pushed_off_the_page_is_still_acted_on;
    mysql: a_word_that_another_instance_has_just_stored_can_be_removed,
        operators_who_save_words_at_the_same_moment_are_each_told_of_their_own;
}
