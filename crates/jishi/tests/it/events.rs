//! The outbox, as `GET /v1/events` shows it.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use crate::harness::{Client, World, eventually};

/// The subjects after `cursor`, which moves on.
async fn poll(jishi: &Client, cursor: &mut String) -> Vec<String> {
    let page = jishi.get(&format!("/v1/events?cursor={cursor}")).await.is(200);
    *cursor = page["next_cursor"].as_str().unwrap().to_owned();
    page["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["subject"].as_str().unwrap().to_owned())
        .collect()
}

async fn an_event_is_a_cloudevent_that_names_fields_and_no_values(world: &World) {
    let jishi = world.start().await;
    let profile =
        jishi.new_member(1).await.patch("/v1/members/me", json!({"birthday": "1990-01-01"})).await.is(200);
    let event = &jishi.events("jishi.profile.changed").await[0];
    let expected = json!({
        "specversion": "1.0", "id": event["id"].as_str().unwrap(), "source": "/jishi", "type": "jishi.profile.changed",
        "subject": "members/1", "time": profile["updated_at"], "datacontenttype": "application/json",
        "data": {"member_id": "1", "version": 2, "fields": ["birthday"]},
    });
    assert_eq!(event, &expected);
}

async fn a_cursor_polls_on_from_an_empty_feed(world: &World) {
    let (jishi, mut cursor) = (world.start().await, String::new());
    assert!(poll(&jishi, &mut cursor).await.is_empty());
    jishi.new_members(1..=2).await;
    assert_eq!(poll(&jishi, &mut cursor).await, ["members/1", "members/2"]);
    assert!(poll(&jishi, &mut cursor).await.is_empty());
    jishi.new_member(3).await;
    assert_eq!(poll(&jishi, &mut cursor).await, ["members/3"]);
}

async fn a_cursor_does_not_skip_a_late_commit(world: &World) {
    let (jishi, mut cursor) = (world.start().await, String::new());
    let mut slow = world.db.begin().await.unwrap();
    slow.execute(world.insert_event("a", "late", "{}")).await.unwrap();
    jishi.new_member(1).await;
    assert_eq!(poll(&jishi, &mut cursor).await, ["members/1"]);
    slow.commit().await.unwrap();
    assert_eq!(poll(&jishi, &mut cursor).await, ["late"]);
}

async fn one_subjects_events_come_in_order_from_any_instance(world: &mut World) {
    let ahead = world.start().await;
    world.clock = Default::default();
    world.clock.shift(jiff::SignedDuration::from_secs(-5));
    let behind = world.start().await;
    ahead.new_member(1).await;
    let edits = [&ahead, &behind].into_iter().cycle().zip(0..20).map(async |(jishi, number)| {
        let edit = json!({"reason": "test", "changes": {"signature": number.to_string()}});
        jishi.patch("/v1/admin/members/1", edit).await.is(200)
    });
    join_all(edits).await;
    let events = behind.list("/v1/events?limit=7").await;
    assert_eq!(
        Vec::from_iter(events.iter().map(|event| event["data"]["version"].clone())),
        Vec::from_iter(1..=21)
    );
}

async fn events_are_kept_seven_days_and_an_older_cursor_is_told(world: &World) {
    let (jishi, mut cursor) = (world.start().await, String::new());
    poll(&jishi, &mut cursor).await;
    jishi.new_member(1).await;
    world.advance(Duration::from_secs(2 * 3600));
    jishi.new_member(2).await;
    world.advance(Duration::from_secs((7 * 24 - 1) * 3600));
    eventually(1, async || world.count("platform_outbox").await).await;
    jishi.get(&format!("/v1/events?cursor={cursor}")).await.refused(410, "cursor_expired");
    assert_eq!(poll(&jishi, &mut String::new()).await, ["members/2"]);
}

stacks! {
    both: an_event_is_a_cloudevent_that_names_fields_and_no_values, a_cursor_polls_on_from_an_empty_feed,
        one_subjects_events_come_in_order_from_any_instance, events_are_kept_seven_days_and_an_older_cursor_is_told;
    mysql: a_cursor_does_not_skip_a_late_commit;
}
