//! Seeded random histories of a sale, played against Jishi and against a simple model.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::prelude::*;
use serde_json::{Value, json};

use crate::harness::{Client, Reply, World, eventually, id};

const HISTORIES: u64 = 12;
const STEPS: usize = 70;
const MEMBERS: i64 = 5;
const MAX_UNPAID: usize = 2;
const PRICE: i64 = 990;
/// Time passes in ticks so long that the real time a test takes decides nothing.
const TICK: Duration = Duration::from_secs(3600);
const TICKS_TO_PAY: u32 = 2;

struct Order {
    id: String,
    member: i64,
    /// Every status that it has had.
    statuses: Vec<&'static str>,
    age: u32,
    voucher_code: Value,
}

impl Order {
    fn status(&self) -> &'static str {
        self.statuses[self.statuses.len() - 1]
    }

    fn is_unpaid(&self) -> bool {
        matches!(self.status(), "cancelled" | "expired")
    }

    fn is_live(&self) -> bool {
        matches!(self.status(), "pending_payment" | "paid" | "redeemed")
    }
}

struct Payment {
    order: usize,
    amount: i64,
    outcome: &'static str,
}

struct History<'a> {
    world: &'a World,
    jishi: &'a Client,
    random: StdRng,
    sale: String,
    stock: usize,
    orders: Vec<Order>,
    payments: Vec<Payment>,
    barred_attempts: u32,
}

/// The order's status, or the code of the refusal.
fn answer(reply: &Reply) -> Value {
    reply.json()[if reply.status < 300 { "status" } else { "code" }].clone()
}

impl History<'_> {
    fn remaining(&self) -> usize {
        self.stock - self.orders.iter().filter(|order| order.is_live()).count()
    }

    async fn step(&mut self) {
        let Some(last) = self.orders.len().checked_sub(1) else { return self.order().await };
        // Mostly a recent order, which is more often live.
        let order = last - self.random.random_range(0..=last).min(self.random.random_range(0..=5).min(last));
        match self.random.random_range(0..20) {
            0..6 => self.order().await,
            6..10 => self.pay(order).await,
            10..12 => self.cancel(order).await,
            12..14 => self.refund(order).await,
            14..16 => self.redeem(order).await,
            16..18 => self.replay().await,
            18 => self.tick().await,
            _ => self.add_stock().await,
        }
    }

    async fn order(&mut self) {
        let member = self.random.random_range(1..=MEMBERS);
        let client = self.jishi.as_member(member);
        if let Some(held) = self.orders.iter().find(|order| order.member == member && order.is_live()) {
            assert_eq!(client.order(&self.sale).await.refused(409, "already_ordered")["order_id"], held.id);
        } else if self.remaining() == 0 {
            eventually("sold_out", async || answer(&client.order(&self.sale).await)).await;
        } else if self.orders.iter().filter(|order| order.member == member && order.is_unpaid()).count()
            >= MAX_UNPAID
        {
            // A gate that gets the expired unit before the marker of the limit may answer 202, and the order is rejected.
            eventually("too_many_unpaid", async || answer(&client.order(&self.sale).await)).await;
            self.barred_attempts += 1;
        } else {
            let id = client.win_once_free(&self.sale).await;
            self.orders.push(Order {
                id,
                member,
                statuses: vec!["pending_payment"],
                age: 0,
                voucher_code: Value::Null,
            });
        }
    }

    async fn pay(&mut self, order: usize) {
        let amount = PRICE + i64::from(self.random.random_ratio(1, 6));
        let is_applied = amount == PRICE && self.orders[order].status() == "pending_payment";
        self.orders[order].statuses.extend(is_applied.then_some("paid"));
        self.payments.push(Payment {
            order,
            amount,
            outcome: if is_applied { "applied" } else { "owed_back" },
        });
        let receipt = self.report(self.payments.len() - 1).await;
        if is_applied {
            self.orders[order].voucher_code = receipt["order"]["voucher_code"].clone();
        }
    }

    async fn replay(&mut self) {
        if let Some(payment) = (0..self.payments.len()).choose(&mut self.random) {
            self.report(payment).await;
        }
    }

    async fn report(&self, number: usize) -> Value {
        let payment = &self.payments[number];
        let reference = format!("{}-{number}", self.sale);
        let order = &self.orders[payment.order];
        let receipt = self.jishi.pay(&order.id, &reference, payment.amount).await.is(200);
        assert_eq!(
            (&receipt["outcome"], &receipt["order"]["status"]),
            (&json!(payment.outcome), &json!(order.status()))
        );
        receipt
    }

    async fn cancel(&mut self, order: usize) {
        let order = &mut self.orders[order];
        order.statuses.extend((order.status() == "pending_payment").then_some("cancelled"));
        let expected = if order.status() == "cancelled" { "cancelled" } else { "order_closed" };
        assert_eq!(answer(&self.jishi.as_member(order.member).cancel(&order.id).await), expected);
    }

    async fn refund(&mut self, order: usize) {
        let order = &mut self.orders[order];
        order.statuses.extend((order.status() == "paid").then_some("refunded"));
        let expected = match order.status() {
            "refunded" => "refunded",
            "redeemed" => "already_redeemed",
            "pending_payment" => "not_paid",
            _ => "order_closed",
        };
        assert_eq!(answer(&self.jishi.refund(&order.id).await), expected);
    }

    async fn redeem(&mut self, order: usize) {
        let order = &mut self.orders[order];
        let expected = match order.status() {
            "paid" => "redeemed",
            "redeemed" => "already_redeemed",
            "refunded" => "order_closed",
            _ => return,
        };
        order.statuses.extend((order.status() == "paid").then_some("redeemed"));
        assert_eq!(answer(&self.jishi.redeem(&order.voucher_code).await), expected);
    }

    async fn tick(&mut self) {
        self.world.advance(TICK);
        for order in self.orders.iter_mut().filter(|order| order.status() == "pending_payment") {
            order.age += 1;
            if order.age == TICKS_TO_PAY {
                order.statuses.push("expired");
                eventually("expired", async || self.jishi.status_of(&order.id).await).await;
            }
        }
    }

    async fn add_stock(&mut self) {
        self.stock += 1;
        let sale = self.jishi.edit_sale(&self.sale, json!({"stock": self.stock})).await.is(200);
        assert_eq!(sale["remaining"], self.remaining());
    }

    async fn check_consistency(&self) {
        let sale = &self.sale;
        assert_eq!(self.jishi.remaining_in(sale).await, self.remaining() as i64);
        let mut trails = BTreeMap::<_, Vec<_>>::new();
        for event in self.jishi.list("/v1/events?limit=1000").await {
            let data = &event["data"];
            let is_of_an_order = event["type"].as_str().unwrap().starts_with("jishi.order.");
            if data["sale_id"] == *sale && is_of_an_order && data["status"] != "rejected" {
                trails
                    .entry(data["order_id"].as_str().unwrap().to_owned())
                    .or_default()
                    .push(data["status"].clone());
            }
        }
        assert_eq!(
            json!(trails),
            json!(BTreeMap::from_iter(self.orders.iter().map(|order| (&order.id, &order.statuses))))
        );

        let total = async |status: i64| {
            let sql = format!(
                "SELECT p.amount_cents FROM sales_payment AS p JOIN sales_order AS o ON o.id = p.order_id \
                 WHERE o.sale_id = {sale} AND p.status = {status}"
            );
            self.world.query::<i64>(sql).await.iter().sum::<i64>()
        };
        let earned = PRICE
            * self.orders.iter().filter(|order| matches!(order.status(), "paid" | "redeemed")).count() as i64;
        let received: i64 = self.payments.iter().map(|payment| payment.amount).sum();
        assert_eq!((total(1).await, total(2).await), (earned, received - earned), "applied, and owed back");
        assert_eq!(self.world.drifts().await, [""; 0]);
    }
}

async fn stock_orders_and_payments_agree_after_every_history(world: &World) {
    let jishi = world.start().await;
    jishi.new_members(1..=MEMBERS).await;
    let mut endings = BTreeMap::<_, u32>::new();
    let mut barred_attempts = 0;
    for seed in 0..HISTORIES {
        println!("history {seed}");
        let stock = 1 + seed as usize % 3;
        let pay_within = (TICK * TICKS_TO_PAY).as_secs();
        let sale = jishi
            .new_sale(json!({
                "stock": stock, "queued": seed % 2 == 1, "pay_within_seconds": pay_within,
                "max_unpaid_per_member": MAX_UNPAID,
            }))
            .await;
        let random = StdRng::seed_from_u64(seed);
        let mut history = History {
            world,
            jishi: &jishi,
            random,
            sale,
            stock,
            orders: Vec::new(),
            payments: Vec::new(),
            barred_attempts: 0,
        };
        for _ in 0..STEPS {
            history.step().await;
        }
        history.check_consistency().await;
        barred_attempts += history.barred_attempts;
        let listed = jishi.orders_of(&history.sale).await;
        let live = history.orders.iter().filter(|order| order.is_live());
        assert!(
            live.into_iter()
                .all(|order| listed.iter().any(|one| id(one) == order.id && one["status"] == order.status()))
        );
        history.orders.iter().for_each(|order| *endings.entry(order.status()).or_default() += 1);
    }
    assert!(barred_attempts >= 3, "only {barred_attempts} orders met the limit");
    assert!(
        endings.len() == 6 && endings.values().all(|count| *count >= 5),
        "too little was tried: {endings:?}"
    );
}

stacks! {
    both: stock_orders_and_payments_agree_after_every_history;
}
