//! Forms that act on the selected rows of a table.

use serde_json::json;

use super::tab::Tab;
use crate::harness::{World, because, eventually, id};

async fn each_selected_row_is_done_or_already_so_or_refused_by_name(world: &World) {
    let jishi = world.start().await;
    let mut shops = Vec::new();
    for name in ["甲", "乙", "丙"] {
        shops.push(id(&jishi.post("/v1/admin/shops", json!({"name": name})).await.is(201)));
    }
    jishi.patch(&format!("/v1/admin/shops/{}", shops[0]), because(json!({"status": "hidden"}))).await.is(200);
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/shops").await;
    let rows = tab.attributes("[data-selects]", "value").join("\r\n");
    let selected = format!("998 <b>丁</b>\r\n{rows}\r\n999 戊");

    assert_eq!(tab.submit("hide-many", &[("selected", &rows)]).await, 422);
    assert_eq!(tab.attributes("[data-refused] [aria-invalid]", "name"), ["reason"]);
    assert_eq!(tab.fields("hide-many")["selected"].lines().count(), 3);

    assert_eq!(tab.submit("hide-many", &[("selected", &selected), ("reason", "停业")]).await, 200);
    assert_eq!(tab.texts(".notice.warn p"), ["Hidden: 2. Already so: 1. Refused: 2."]);
    assert_eq!(tab.texts(".notice.warn li"), ["<b>丁</b>, 戊: No such shop."]);
    for shop in &shops {
        assert_eq!(jishi.get(&format!("/v1/admin/shops/{shop}")).await.is(200)["status"], "hidden");
    }

    tab.submit("hide-many", &[("selected", &rows), ("reason", "停业")]).await;
    assert_eq!(tab.texts("main > .notice.warn"), ["Already so: 3."]);

    tab.submit("show-many", &[("selected", &shops[1]), ("reason", "复业")]).await;
    assert_eq!(jishi.get(&format!("/v1/admin/shops/{}", shops[1])).await.is(200)["status"], "visible");
}

/// Submits `form` for the rows `selected`, and returns what the page then says.
async fn act_on(tab: &mut Tab, form: &str, selected: &str, typed: &[(&str, &str)]) -> String {
    assert_eq!(tab.submit(form, &[typed, &[("selected", selected), ("reason", "r")]].concat()).await, 200);
    tab.texts("main > .notice").concat()
}

async fn only_the_selected_members_are_tagged_disabled_and_credited(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=3).await;
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/members").await;

    assert_eq!(act_on(&mut tab, "tag-many", "1\n2", &[("add_operator_tags", "老客")]).await, "Tagged: 2.");
    let notice = act_on(&mut tab, "untag-many", "2\n3", &[("remove_operator_tags", "老客")]).await;
    assert_eq!(notice, "Tags removed: 1. Already so: 1.");
    assert_eq!(jishi.filtered("tag=老客").await, [1]);

    assert_eq!(act_on(&mut tab, "disable-many", "1\n2", &[]).await, "Disabled: 2.");
    assert_eq!(act_on(&mut tab, "enable-many", "1\n3", &[]).await, "Enabled: 1. Already so: 1.");
    assert_eq!(jishi.filtered("status=disabled").await, [2]);

    assert_eq!(act_on(&mut tab, "points-many", "1\n3", &[("amount", "50")]).await, "Points adjusted: 2.");
    for (member, balance) in [(1, 50), (2, 0), (3, 50)] {
        assert_eq!(jishi.points_of(member).await["balance"], balance);
    }
}

async fn selected_orders_return_their_points_once(world: &World) {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"price_cents": 0, "price_points": 30})).await;
    let mut orders = Vec::new();
    for (member_id, member) in (1..).zip(jishi.new_members(1..=3).await) {
        jishi.post_points(member_id, "gift", 100).await.is(201);
        orders.push(id(&member.order(&sale).await.is(201)));
    }
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/orders").await;

    assert_eq!(act_on(&mut tab, "refund-many", &orders[0], &[]).await, "Refunded: 1.");
    let notice = act_on(&mut tab, "refund-many", &orders[..2].join("\n"), &[]).await;
    assert_eq!(notice, "Refunded: 1. Already so: 1.");
    for (member, balance) in [(1, 100), (2, 100), (3, 70)] {
        assert_eq!(jishi.points_of(member).await["balance"], balance);
    }
}

async fn selected_sales_take_no_orders_until_they_are_resumed(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let sales = [jishi.new_sale(json!({})).await, jishi.new_sale(json!({})).await];
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/sales").await;

    assert_eq!(act_on(&mut tab, "pause-many", &sales.join("\n"), &[]).await, "Paused: 2.");
    assert_eq!(act_on(&mut tab, "resume-many", &sales[1], &[]).await, "Resumed: 1.");
    assert_eq!(member.order(&sales[0]).await.is(409)["code"], "sale_paused");
    member.order(&sales[1]).await.is(201);
}

async fn selected_payments_are_marked_as_returned_only_if_they_are_owed_back(world: &World) {
    let jishi = world.start().await;
    let sale = jishi.new_sale(json!({"price_cents": 990})).await;
    let order = jishi.new_member(1).await.win(&sale).await;
    for reference in ["applied", "second", "third"] {
        jishi.pay(&order, reference, 990).await.is(200);
    }
    let payments = async |status: &str| {
        Vec::from_iter(jishi.list(&format!("/v1/admin/payments?status={status}")).await.iter().map(id))
    };
    let [applied, owed] = [payments("applied").await, payments("owed_back").await];
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/payments").await;

    assert_eq!(act_on(&mut tab, "mark-many", &owed[0], &[]).await, "Marked as returned: 1.");
    let notice = act_on(&mut tab, "mark-many", &format!("{}\n{}", owed[0], applied[0]), &[]).await;
    assert!(notice.starts_with("Already so: 1. Refused: 1."), "{notice}");
    assert_eq!(payments("returned").await, owed[..1]);
    assert_eq!(payments("owed_back").await, owed[1..]);
    assert_eq!(payments("applied").await, applied);
}

async fn selected_reports_are_dismissed_and_their_posts_stay(world: &World) {
    let jishi = world.start().await;
    let members = jishi.new_members(1..=2).await;
    let section = jishi.new_section("美食").await;
    let mut posts = Vec::new();
    let mut reports = Vec::new();
    for title in ["甲", "乙", "丙"] {
        let post = members[0].new_post(&section, title).await;
        let report = members[1].post("/v1/reports", json!({"post_id": post, "category": "spam"})).await;
        reports.push(id(&report.is(201)));
        posts.push(post);
    }
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/reports").await;

    assert_eq!(act_on(&mut tab, "dismiss-many", &reports[0], &[]).await, "Dismissed: 1.");
    let notice = act_on(&mut tab, "dismiss-many", &reports[..2].join("\n"), &[]).await;
    assert_eq!(notice, "Dismissed: 1. Already so: 1.");
    let open = jishi.list("/v1/admin/reports?status=open").await;
    assert_eq!(Vec::from_iter(open.iter().map(id)), reports[2..]);
    for post in &posts {
        members[1].read_post(post).await.is(200);
    }
}

async fn only_the_selected_failed_events_are_discarded(world: &World) {
    let jishi = world.start().await;
    world.db.execute(world.insert_event("jishi.post.published", "posts/7", "no json")).await.unwrap();
    // Each subscriber that wants the event sets it aside for itself.
    let failures = async || world.query::<i64>("SELECT id FROM platform_failed_event").await;
    eventually(true, async || failures().await.len() >= 3).await;
    let ids = failures().await;
    let mut tab = Tab::of(&jishi, "administrator", None).await;
    tab.open("/jobs").await;

    let selected = format!("{}\n{}", ids[0], ids[1]);
    assert_eq!(act_on(&mut tab, "discard-many", &selected, &[]).await, "Discarded: 2.");
    let left = failures().await;
    assert_eq!([0, 1, 2].map(|index| left.contains(&ids[index])), [false, false, true]);
    assert_eq!(jishi.audited("event.discarded").await.len(), 2);
}

async fn a_selection_is_bounded_and_needs_the_right(world: &World) {
    let jishi = world.start().await;
    let shop = id(&jishi.post("/v1/admin/shops", json!({"name": "甲"})).await.is(201));
    let mut tab = Tab::of(&jishi, "operator", None).await;
    tab.open("/shops").await;
    let too_many = format!("{shop}\n").repeat(101);
    for (selected, status) in [(String::new(), 409), (too_many, 409), (format!("{shop}\n{shop}@x"), 404)] {
        assert_eq!(tab.submit("hide-many", &[("selected", &selected), ("reason", "r")]).await, status);
    }

    let mut support = Tab::of(&jishi, "support", None).await;
    support.open("/shops").await;
    assert_eq!(support.texts("[data-selects], .bulk"), [""; 0]);
    let mut fields = tab.fields("hide-many");
    fields.insert("selected".into(), shop.clone());
    fields.insert("_token".into(), support.attributes(".account [name=_token]", "value").remove(0));
    assert_eq!(support.send(support.posting(&fields)).await, 403);
    assert_eq!(jishi.get(&format!("/v1/admin/shops/{shop}")).await.is(200)["status"], "visible");
}

stacks! {
    both: each_selected_row_is_done_or_already_so_or_refused_by_name;
    sqlite: a_selection_is_bounded_and_needs_the_right, only_the_selected_members_are_tagged_disabled_and_credited,
        selected_orders_return_their_points_once, selected_sales_take_no_orders_until_they_are_resumed,
        selected_payments_are_marked_as_returned_only_if_they_are_owed_back,
        selected_reports_are_dismissed_and_their_posts_stay, only_the_selected_failed_events_are_discarded;
}
