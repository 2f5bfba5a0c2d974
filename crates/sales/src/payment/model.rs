use jishi_kernel::input::{FromJson, Invalid, choice};
use jishi_kernel::{Cents, OrderId, PaymentId, Timestamp};
use jishi_platform::outbox::NewEvent;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Payment {
    pub id: PaymentId,
    pub order_id: OrderId,
    pub reference: String,
    pub amount_cents: Cents,
    pub status: PaymentStatus,
    /// Unless the status is `applied`.
    pub owed_because: Option<OwedBecause>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStatus {
    Applied = 1,
    OwedBack = 2,
    Returned = 3,
}

impl FromJson for PaymentStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "applied, owed_back or returned")
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OwedBecause {
    TooLate = 1,
    AlreadyPaid = 2,
    WrongAmount = 3,
    Refunded = 4,
}

/// What became of a payment when it was first reported. A later refund does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PaymentOutcome {
    Applied,
    OwedBack,
}

impl Payment {
    pub(crate) fn outcome(&self) -> PaymentOutcome {
        match self.owed_because {
            None | Some(OwedBecause::Refunded) => PaymentOutcome::Applied,
            Some(_) => PaymentOutcome::OwedBack,
        }
    }

    pub(crate) fn event(&self, kind: &'static str) -> NewEvent {
        let Self { id, order_id, reference, amount_cents, owed_because, .. } = self;
        let data = json!({
            "payment_id": id, "order_id": order_id, "reference": reference, "amount_cents": amount_cents,
            "owed_because": owed_because,
        });
        NewEvent::new(kind, format!("payments/{id}"), self.updated_at, data)
    }
}
