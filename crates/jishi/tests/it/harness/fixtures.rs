//! The things that most tests start from, made through the API.

use std::ops::RangeInclusive;

use jsonwebtoken::{EncodingKey, Header};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Client, JWT_SECRET, Reply, eventually};

pub const PASSWORD: &str = "正确的马 battery staple";

/// An operator's edit.
pub fn because(changes: Value) -> Value {
    json!({"reason": "工单 42", "changes": changes})
}

pub fn id(resource: &Value) -> String {
    resource["id"].as_str().unwrap().to_owned()
}

pub fn sign(claims: &Value, secret: &str) -> String {
    jsonwebtoken::encode(&Header::default(), claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap())
        .unwrap()
}

impl Client {
    /// With a token as a team's own account system would sign it.
    pub fn as_member(&self, id: i64) -> Self {
        self.bearer(&sign(&json!({"sub": id.to_string(), "exp": 4_000_000_000_u64}), JWT_SECRET))
    }

    pub async fn new_member(&self, id: i64) -> Self {
        self.post("/v1/admin/members", json!({"id": id.to_string(), "nickname": "阿木"})).await.is(201);
        self.as_member(id)
    }

    pub async fn new_members(&self, ids: RangeInclusive<i64>) -> Vec<Self> {
        let mut members = Vec::new();
        for id in ids {
            members.push(self.new_member(id).await);
        }
        members
    }

    /// With the access token in a reply.
    pub fn holding(&self, tokens: &Value) -> Self {
        self.bearer(tokens["access_token"].as_str().unwrap())
    }

    pub async fn new_service(&self, scopes: &[&str]) -> Self {
        let key =
            self.post("/v1/admin/service-keys", json!({"name": "search", "scopes": scopes})).await.is(201);
        self.bearer(key["token"].as_str().unwrap())
    }

    /// Named after the role, and signed in.
    pub async fn new_operator(&self, role: &str, shop_id: Option<&str>) -> Self {
        let username = [role, shop_id.unwrap_or_default()].concat();
        let new = json!({"username": username, "password": PASSWORD, "role": role, "shop_id": shop_id});
        self.post("/v1/admin/operators", new).await.is(201);
        self.holding(&self.sign_in(&username, PASSWORD).await.is(201))
    }

    pub async fn sign_in(&self, username: &str, password: &str) -> Reply {
        self.anonymous()
            .post("/v1/auth/operator-session", json!({"username": username, "password": password}))
            .await
    }

    /// Newest first.
    pub async fn audited(&self, action: &str) -> Vec<Value> {
        self.list("/v1/admin/audit?limit=1000")
            .await
            .into_iter()
            .filter(|record| record["action"] == action)
            .collect()
    }

    pub async fn edit_member(&self, id: i64, changes: Value) -> Reply {
        self.patch(&format!("/v1/admin/members/{id}"), because(changes)).await
    }

    pub async fn edit_schema(&self, changes: Value) -> Reply {
        self.patch("/v1/admin/profile-schema", because(changes)).await
    }

    pub async fn profile(&self, id: i64) -> Value {
        self.get(&format!("/v1/members/{id}")).await.is(200)
    }

    /// Reads it so often that the instance keeps this caller's reply ready.
    pub async fn hot_profile(&self, id: i64) -> Value {
        for _ in 0..8 {
            self.profile(id).await;
        }
        self.profile(id).await
    }

    /// The ids that a filter finds, through pages so small that cursors matter.
    pub async fn filtered(&self, query: &str) -> Vec<i64> {
        self.list(&format!("/v1/admin/members?limit=3&{query}"))
            .await
            .iter()
            .map(|item| id(item).parse().unwrap())
            .collect()
    }

    pub async fn nickname_of(&self, id: i64) -> Value {
        self.get(&format!("/v1/members/{id}")).await.json()["nickname"].clone()
    }

    /// A running sale, unless `terms` say otherwise. Returns its id.
    pub async fn new_sale(&self, terms: Value) -> String {
        let shop = self.post("/v1/admin/shops", json!({"name": "护国寺小吃"})).await.is(201);
        let mut sale = json!({
            "shop_id": shop["id"], "title": "100 元代金券", "price_cents": 990, "stock": 10,
            "starts_at": "2020-01-01T00:00:00Z", "ends_at": "2090-01-01T00:00:00Z",
        });
        sale.as_object_mut().unwrap().extend(terms.as_object().unwrap().clone());
        id(&self.post("/v1/admin/sales", sale).await.is(201))
    }

    pub async fn order(&self, sale: &str) -> Reply {
        self.send(Method::POST, &format!("/v1/sales/{sale}/orders"), "").await
    }

    /// Orders directly or through the queue, and waits until the order is stored. Returns its id.
    pub async fn win(&self, sale: &str) -> String {
        let reply = self.order(sale).await;
        assert!(matches!(reply.status, 201 | 202), "{}", reply.text);
        let order = id(&reply.json());
        eventually("pending_payment", async || self.status_of(&order).await).await;
        order
    }

    /// As [`Self::win`], for a unit that was just freed: other instances and the gate hear a moment later.
    pub async fn win_once_free(&self, sale: &str) -> String {
        let mut order = Value::Null;
        eventually(true, async || {
            let reply = self.order(sale).await;
            order = reply.json();
            matches!(reply.status, 201 | 202)
        })
        .await;
        eventually("pending_payment", async || self.status_of(&id(&order)).await).await;
        id(&order)
    }

    pub async fn pay(&self, order: &str, reference: &str, amount_cents: i64) -> Reply {
        let payment = json!({"reference": reference, "amount_cents": amount_cents});
        self.post(&format!("/v1/orders/{order}/payments"), payment).await
    }

    pub async fn cancel(&self, order: &str) -> Reply {
        self.send(Method::POST, &format!("/v1/orders/{order}/cancel"), "").await
    }

    pub async fn refund(&self, order: &str) -> Reply {
        self.post(&format!("/v1/admin/orders/{order}/refund"), json!({"reason": "工单 42"})).await
    }

    pub async fn redeem(&self, voucher_code: &Value) -> Reply {
        self.post("/v1/redemptions", json!({"voucher_code": voucher_code})).await
    }

    pub async fn edit_sale(&self, sale: &str, changes: Value) -> Reply {
        self.patch(&format!("/v1/admin/sales/{sale}"), because(changes)).await
    }

    pub async fn status_of(&self, order: &str) -> Value {
        self.get(&format!("/v1/orders/{order}")).await.json()["status"].clone()
    }

    pub async fn orders_of(&self, sale: &str) -> Vec<Value> {
        self.list(&format!("/v1/admin/sales/{sale}/orders?limit=1000")).await
    }

    pub async fn remaining_in(&self, sale: &str) -> i64 {
        self.get(&format!("/v1/admin/sales/{sale}")).await.is(200)["remaining"].as_i64().unwrap()
    }

    pub async fn post_points(&self, member: i64, key: &str, amount: i64) -> Reply {
        let path = format!("/v1/members/{member}/points/entries");
        self.header("idempotency-key", key).post(&path, json!({"amount": amount, "reason": "春季活动"})).await
    }

    pub async fn reverse_points(&self, member: i64, entry: &Value) -> Reply {
        let path = format!("/v1/members/{member}/points/entries/{}/reversal", id(entry));
        self.post(&path, json!({"reason": "工单 42"})).await
    }

    pub async fn points_of(&self, member: i64) -> Value {
        self.get(&format!("/v1/members/{member}/points")).await.is(200)
    }

    /// The balance, the lifetime earnings and the tier's level.
    pub async fn standing_of(&self, member: i64) -> [i64; 3] {
        let points = self.points_of(member).await;
        [&points["balance"], &points["lifetime_earned"], &points["tier"]["level"]]
            .map(|n| n.as_i64().unwrap())
    }

    /// Oldest first.
    pub async fn statement_of(&self, member: i64) -> Vec<Value> {
        self.list(&format!("/v1/members/{member}/points/entries?limit=100")).await.into_iter().rev().collect()
    }

    pub async fn entry_of(&self, member: i64, entry: &Value) -> Reply {
        self.get(&format!("/v1/members/{member}/points/entries/{}", id(entry))).await
    }

    pub async fn edit_points_rules(&self, changes: Value) -> Reply {
        self.patch("/v1/admin/points-rules", because(changes)).await
    }

    pub async fn events(&self, kind: &str) -> Vec<Value> {
        self.list("/v1/events?limit=1000").await.into_iter().filter(|event| event["type"] == kind).collect()
    }

    pub async fn wait_for_redis(&self, is_up: bool) {
        eventually(f64::from(u8::from(is_up)), async || self.metric("jishi_redis_up").await).await;
    }
}
