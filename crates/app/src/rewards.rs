//! Tells the earning rules what has happened in the other domains.

use std::sync::Arc;

use jishi_kernel::{Cents, Id, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::outbox::{Delivery, Subscriber};
use jishi_points::{EarningTrigger, Points};

const ORDER_PAID: &str = "jishi.order.paid";
const ORDER_REFUNDED: &str = "jishi.order.refunded";
const POST_PUBLISHED: &str = "jishi.post.published";
const POST_DELETED: &str = "jishi.post.deleted";
const POST_HIDDEN: &str = "jishi.post.hidden";
const POST_RESTORED: &str = "jishi.post.restored";
const PROFILE_CHANGED: &str = "jishi.profile.changed";

pub struct Rewards(pub Arc<Points>);

fn member_of(event: &Delivery) -> Option<MemberId> {
    MemberId::parse(event.data["member_id"].as_str()?)
}

impl Subscriber for Rewards {
    const CURSOR: &'static str = "subscriber:rewards";
    const KINDS: &'static [&'static str] = &[
        ORDER_PAID,
        ORDER_REFUNDED,
        POST_PUBLISHED,
        POST_DELETED,
        POST_HIDDEN,
        POST_RESTORED,
        PROFILE_CHANGED,
    ];

    async fn react(&self, write: &mut Write, events: Vec<Delivery>) -> Result<()> {
        let mut awards = self.0.begin_awards(write).await?;
        let edited =
            events.iter().filter(|event| event.kind == PROFILE_CHANGED && awards.rewards_profiles());
        let scores =
            jishi_profiles::stored_completeness(write, edited.filter_map(member_of).collect()).await?;
        for event in &events {
            let Some(member_id) = member_of(event) else { continue };
            let trigger = match event.kind.as_str() {
                ORDER_PAID => event.data["price_cents"].as_i64().map(|price| EarningTrigger::OrderPaid(Cents(price))),
                ORDER_REFUNDED => Some(EarningTrigger::OrderRefunded),
                POST_PUBLISHED => Some(EarningTrigger::PostPublished),
                POST_DELETED | POST_HIDDEN => Some(EarningTrigger::PostRemoved),
                POST_RESTORED => Some(EarningTrigger::PostRestored),
                _ => scores.get(&member_id).map(|&completeness| EarningTrigger::ProfileChanged { completeness }),
            };
            if let Some(trigger) = trigger {
                awards.add(member_id, &event.subject, trigger, event.at)?;
            }
        }
        awards.save(write).await
    }
}
