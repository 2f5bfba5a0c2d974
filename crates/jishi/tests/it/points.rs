//! The ledger, as services, operators and members use it.

mod expiry;
mod plans;
mod screens;
mod spending;

use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::harness::{Client, Stack, World, eventually, id};

const CAP: i64 = 1_000_000_000_000_000;

async fn a_replay_answers_as_the_first_time_and_a_reused_key_is_refused(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=2).await;
    let service = jishi.new_service(&["points:write", "points:read"]).await;
    assert_eq!(service.standing_of(1).await, [0, 0, 1]);

    let first = service.post_points(1, "gift", 100).await;
    assert_eq!(first.is(201), json!({"id": id(&first.json()), "amount": 100, "balance": 100}));
    assert_eq!(service.get(first.header("location")).await.is(200)["status"], "settled");
    assert_eq!(service.post_points(1, "Gift", -30).await.is(201)["balance"], 70, "keys compare by bytes");
    service.post_points(1, "gift", 99).await.refused(422, "idempotency_key_reused");
    let other_reason = json!({"amount": 100, "reason": "另一个"});
    let keyed = service.header("idempotency-key", "gift");
    keyed.post("/v1/members/1/points/entries", other_reason).await.refused(422, "idempotency_key_reused");
    assert_ne!(
        id(&service.post_points(2, "gift", 5).await.is(201)),
        id(&first.json()),
        "and are the member's"
    );
    service.entry_of(2, &first.json()).await.refused(404, "not_found");

    // A refusal does not use up its key.
    service.post_points(1, "tea", -71).await.refused(409, "insufficient_points");
    service.post_points(1, &"长".repeat(128), 1).await.is(201);
    assert_eq!(service.post_points(1, "tea", -71).await.is(201)["balance"], 0);
    assert_eq!(service.standing_of(1).await, [0, 101, 1]);

    jishi.stop().await;
    let jishi = world.start().await;
    assert_eq!(jishi.post_points(1, "gift", 100).await.is(201), first.json());
    assert_eq!(jishi.events("jishi.points.changed").await.len(), 5);
}

async fn one_key_sent_many_times_at_once_makes_one_entry(world: &World) {
    let instances = [world.start().await, world.start().await];
    instances[0].new_member(1).await;
    let replies = join_all((0..40).map(|turn| instances[turn % 2].post_points(1, "once", 7))).await;
    assert!(replies.iter().all(|reply| reply.is(201) == replies[0].json()));
    assert_eq!(instances[0].statement_of(1).await.len(), 1);
}

async fn every_mistake_in_an_entry_is_named(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let path = "/v1/members/1/points/entries";
    assert_eq!(
        jishi.post(path, json!({"amount": 1.5, "note": ""})).await.invalid(),
        ["Idempotency-Key:required", "amount:wrong_type", "note:unknown_field", "reason:required"]
    );
    assert_eq!(
        jishi.post_points(1, &"k".repeat(129), 0).await.invalid(),
        ["Idempotency-Key:too_long", "amount:out_of_range"]
    );
    jishi.post_points(404, "k", 1).await.refused(404, "not_found");
    jishi.get("/v1/members/404/points").await.refused(404, "not_found");
    let query = jishi.get(&format!("{path}?kind=gift&status=queued&limit=101")).await;
    assert_eq!(query.invalid(), ["kind:not_a_choice", "limit:out_of_range", "status:not_a_choice"]);
    assert_eq!(world.count("points_account").await, 0);
}

async fn a_credit_past_the_cap_is_refused_and_never_rounded(world: &mut World) {
    for (member, is_behind) in
        [(1, false), (2, true)].into_iter().take(1 + usize::from(world.stack == Stack::Standard))
    {
        let jishi = world.set("JISHI_POINTS_WRITE_BEHIND", &is_behind.to_string()).start().await;
        let accepted = if is_behind { 202 } else { 201 };
        jishi.new_member(member).await;
        for amount in [(1 << 53) + 1, i64::MAX, i64::MIN] {
            assert_eq!(jishi.post_points(member, "huge", amount).await.invalid(), ["amount:out_of_range"]);
        }
        assert_eq!(jishi.post_points(member, "a", CAP - 1).await.is(accepted)["balance"], CAP - 1);
        jishi.post_points(member, "b", 2).await.refused(409, "points_cap_exceeded");
        assert_eq!(jishi.post_points(member, "c", 1).await.is(accepted)["balance"], CAP);
        eventually([CAP, CAP, 3], async || jishi.standing_of(member).await).await;
        jishi.stop().await;
    }
}

async fn the_statement_pages_without_gaps_while_it_grows(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let service = jishi.new_service(&["points:write"]).await;
    for (turn, amount) in [10, -1, 20, -2, 30].into_iter().enumerate() {
        service.post_points(1, &turn.to_string(), amount).await.is(201);
    }
    let amounts = |items: &[Value]| Vec::from_iter(items.iter().map(|entry| entry["amount"].clone()));
    let first = member.get("/v1/members/me/points/entries?limit=2").await.is(200);
    assert_eq!(amounts(first["items"].as_array().unwrap()), [30, -2]);
    service.post_points(1, "later", 40).await.is(201);
    let cursor = first["next_cursor"].as_str().unwrap();
    let rest = member.get(&format!("/v1/members/me/points/entries?cursor={cursor}")).await.is(200);
    assert_eq!(amounts(rest["items"].as_array().unwrap()), [20, -1, 10]);
    assert_eq!(rest["next_cursor"], Value::Null);
    assert_eq!(amounts(&member.list("/v1/members/me/points/entries?limit=1&kind=spend").await), [-2, -1]);
}

async fn an_entry_is_reversed_once_and_only_if_the_balance_allows(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let gift = jishi.post_points(1, "gift", 100).await.is(201);
    let tea = jishi.post_points(1, "tea", -30).await.is(201);
    jishi.reverse_points(1, &gift).await.refused(409, "insufficient_points");

    let replies = join_all((0..10).map(|_| jishi.reverse_points(1, &tea))).await;
    let reversal = replies[0].is(201);
    assert!(replies.iter().all(|reply| reply.is(201) == reversal));
    assert_eq!(jishi.entry_of(1, &reversal).await.is(200)["reverses"], tea["id"]);
    assert_eq!(jishi.standing_of(1).await, [100, 100, 1], "points that come back are not earned");
    jishi.reverse_points(1, &reversal).await.refused(409, "not_reversible");

    jishi.reverse_points(1, &gift).await.is(201);
    assert_eq!(jishi.standing_of(1).await, [0, 0, 1]);
    assert_eq!(jishi.post_points(1, "gift", 100).await.is(201), gift, "its key stays used");
    assert_eq!(jishi.statement_of(1).await.len(), 4);
}

async fn what_an_operator_does_is_audited_once(world: &World) {
    let jishi = world.start().await;
    jishi.new_member(1).await;
    let operator = jishi.new_operator("operator", None).await;
    let service = jishi.new_service(&["points:write"]).await;
    let gift = service.post_points(1, "gift", 100).await.is(201);
    for _ in 0..2 {
        operator.post_points(1, "amends", 20).await.is(201);
        operator.reverse_points(1, &gift).await.is(201);
    }
    let summary = |record: &Value| {
        assert!(record["actor"].as_str().unwrap().starts_with("operator:"));
        json!([
            record["member_id"],
            record["reason"],
            record["before"]["balance"],
            record["after"]["balance"]
        ])
    };
    let audited = async |action| Vec::from_iter(jishi.audited(action).await.iter().map(summary));
    assert_eq!(audited("points.adjusted").await, [json!(["1", "春季活动", 100, 120])]);
    assert_eq!(audited("points.reversed").await, [json!(["1", "工单 42", 120, 20])]);
    let kinds: Vec<_> = jishi.statement_of(1).await.iter().map(|entry| entry["kind"].clone()).collect();
    assert_eq!(kinds, ["earn", "adjustment", "reversal"]);
}

async fn spend_at_once(world: &World, instances: &[&Client], accepted: u16) {
    let service = instances[0].new_service(&["points:write"]).await;
    instances[0].new_member(1).await;
    service.post_points(1, "gift", 1_000).await.is(accepted);
    let spend = async |turn: usize| {
        let mut client = service.clone();
        client.base = instances[turn % instances.len()].base.clone();
        client.post_points(1, &turn.to_string(), -10).await
    };
    let (spent, refused): (Vec<_>, Vec<_>) =
        join_all((0..200).map(spend)).await.into_iter().partition(|reply| reply.status == accepted);
    refused.iter().for_each(|reply| drop(reply.refused(409, "insufficient_points")));
    let mut balances: Vec<_> = spent.iter().map(|reply| reply.json()["balance"].as_i64().unwrap()).collect();
    balances.sort_unstable();
    assert_eq!(balances, Vec::from_iter((0..1_000).step_by(10)));
    for instance in instances {
        eventually([0, 1_000, 1], async || instance.standing_of(1).await).await;
    }
    assert_eq!((world.count("points_entry").await, instances[0].statement_of(1).await.len()), (101, 101));
    assert_eq!(world.drifts().await, [""; 0]);
}

async fn of_200_spends_at_once_exactly_100_succeed(world: &World) {
    spend_at_once(world, &[&*world.serve(&[]).await], 201).await;
}

async fn of_200_spends_on_two_instances_exactly_100_succeed(world: &World) {
    spend_at_once(world, &[&*world.serve(&[]).await, &*world.serve(&[]).await], 201).await;
}

async fn of_200_spends_written_behind_on_two_instances_exactly_100_succeed(world: &mut World) {
    world.set("JISHI_POINTS_WRITE_BEHIND", "true");
    spend_at_once(world, &[&*world.serve(&[]).await, &*world.serve(&[]).await], 202).await;
}

async fn the_own_page_is_one_request(world: &World) {
    let jishi = world.start().await;
    let new = json!({"id": "1", "nickname": "阿木", "phone": "13812341234", "legal_name": "林木"});
    jishi.post("/v1/admin/members", new).await.is(201);
    jishi.post_points(1, "gift", 5_000).await.is(201);
    let member = jishi.as_member(1);
    assert_eq!(
        member.get("/v1/members/me/overview").await.is(200),
        json!({
            "profile": member.profile(1).await,
            "verification": {"phone": true, "email": false, "legal_identity": false},
            "points": {
                "balance": 5_000, "lifetime_earned": 5_000, "streak_days": 0, "has_checked_in_today": false,
                "tier": {"level": 2, "name": "silver", "title": "Silver", "from": 5_000},
                "next_tier": {"level": 3, "name": "gold", "title": "Gold", "from": 10_000},
            },
        })
    );
}

async fn a_download_has_the_ledger_and_an_erasure_leaves_only_its_amounts(world: &World) {
    let jishi = world.start().await;
    let member = jishi.new_member(1).await;
    let gift = jishi.post_points(1, "gift", 100).await.is(201);
    let data = member.get("/v1/members/me/export").await.is(200);
    assert_eq!(data["points"], jishi.points_of(1).await);
    let entry = jishi.entry_of(1, &gift).await.is(200);
    assert_eq!(data["points_entries"], json!([entry]));

    assert!(world.dump().await.contains("春季活动"));
    member.post("/v1/members/me/erasure", json!({"confirm": true})).await.is(204);
    assert!(!world.dump().await.contains("春季活动"));
    jishi.post_points(1, "more", 1).await.refused(409, "member_erased");
    jishi.reverse_points(1, &gift).await.refused(409, "member_erased");
    assert_eq!(jishi.standing_of(1).await, [100, 100, 1]);
    assert_eq!(world.drifts().await, [""; 0]);
}

stacks! {
    both: a_replay_answers_as_the_first_time_and_a_reused_key_is_refused, one_key_sent_many_times_at_once_makes_one_entry,
        every_mistake_in_an_entry_is_named, a_credit_past_the_cap_is_refused_and_never_rounded,
        the_statement_pages_without_gaps_while_it_grows, an_entry_is_reversed_once_and_only_if_the_balance_allows,
        what_an_operator_does_is_audited_once, the_own_page_is_one_request,
        a_download_has_the_ledger_and_an_erasure_leaves_only_its_amounts;
    sqlite: of_200_spends_at_once_exactly_100_succeed;
    mysql: of_200_spends_on_two_instances_exactly_100_succeed,
        of_200_spends_written_behind_on_two_instances_exactly_100_succeed;
}
