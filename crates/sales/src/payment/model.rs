//! A payment, as it is stored and shown.

use jishi_events::{OwedBecause, PaymentData};
use jishi_kernel::input::Choice;
use jishi_kernel::{Cents, OrderId, PaymentId, Timestamp};
use jishi_platform::db::{Column, Table};
use serde::{Deserialize, Serialize};
use strum::VariantArray;
use utoipa::ToSchema;

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize, ToSchema, Table)]
#[table("sales_payment")]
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, Choice, Column, VariantArray)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStatus {
    Applied = 1,
    OwedBack = 2,
    Returned = 3,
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

    pub(crate) fn event_data(&self) -> PaymentData {
        PaymentData {
            payment_id: self.id,
            order_id: self.order_id,
            reference: self.reference.clone(),
            amount_cents: self.amount_cents,
            owed_because: self.owed_because,
        }
    }
}
