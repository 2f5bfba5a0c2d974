//! An operator, and the requests that make and change one.

use jishi_kernel::input::{Choice, Field, Invalid, Problems, Request, Required, Unknown};
use jishi_kernel::{OperatorId, Result, Role, ShopId, Timestamp, field_type};
use jishi_platform::db::{Column, Table};
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::VariantArray;
use utoipa::ToSchema;

use super::password::NewPassword;
use crate::errors;

const MAX_USERNAME_CHARS: usize = 64;

#[serde_with::skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, ToSchema, Table)]
#[table("accounts_operator")]
pub struct Operator {
    pub id: OperatorId,
    pub username: String,
    #[column(name = "role_code")]
    pub role: Role,
    /// For `shop_staff`.
    pub shop_id: Option<ShopId>,
    pub status: OperatorStatus,
    pub version: i64,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    #[serde(skip)]
    pub(super) password_hash: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema, VariantArray, Choice, Column)]
#[serde(rename_all = "snake_case")]
pub enum OperatorStatus {
    Active = 1,
    Disabled = 2,
}

#[derive(Request)]
pub struct NewOperator {
    /// Letters, digits and `._@-`. Case does not matter.
    #[request(example = "support1")]
    username: Required<Username>,
    password: Required<NewPassword>,
    role: Required<Role>,
    /// For `shop_staff`, and for no other role.
    pub shop_id: Field<ShopId>,
    unknown: Unknown,
}

impl NewOperator {
    /// The operator, as yet without a hash, and the password.
    pub(super) fn check(self, id: OperatorId, now: Timestamp) -> Result<(Operator, String)> {
        let mut problems = Problems::new(&self.unknown);
        let username = problems.required("username", self.username);
        let password = problems.required("password", self.password);
        let role = problems.required("role", self.role);
        let shop_id = role.and_then(|role| shop_for(role, self.shop_id, &mut problems));
        let (username, password, role) = problems.finish_with(|| Some((username?, password?, role?)))?;
        let operator = Operator {
            id,
            username,
            role,
            shop_id,
            status: OperatorStatus::Active,
            version: 1,
            created_at: now,
            updated_at: now,
            password_hash: String::new(),
        };
        Ok((operator, password))
    }
}

#[derive(Clone, Default, Request)]
pub struct OperatorPatch {
    /// Setting it ends the operator's sessions.
    #[request(not_null)]
    pub(super) password: Field<NewPassword>,
    #[request(not_null)]
    role: Field<Role>,
    pub shop_id: Field<ShopId>,
    #[request(not_null)]
    pub(super) status: Field<OperatorStatus>,
    unknown: Unknown,
}

impl OperatorPatch {
    /// Checks the password, but leaves its hash as it is.
    pub(super) fn merge(self, old: &Operator) -> Result<Operator> {
        let mut problems = Problems::new(&self.unknown);
        problems.replacement("password", self.password);
        let role = problems.replacement("role", self.role).unwrap_or(old.role);
        let shop_id = match (self.shop_id, old.shop_id) {
            (Field::Absent, Some(kept)) if role == Role::ShopStaff => Some(kept),
            (given, _) => shop_for(role, given, &mut problems),
        };
        let status = problems.replacement("status", self.status).unwrap_or(old.status);
        problems.finish().map(|()| Operator { role, shop_id, status, ..old.clone() })
    }
}

fn shop_for(role: Role, shop_id: Field<ShopId>, problems: &mut Problems) -> Option<ShopId> {
    match role {
        Role::ShopStaff => problems.required("shop_id", shop_id.required()),
        _ => problems.optional_with("shop_id", shop_id, |_| Err(errors::only_for_shop_staff())),
    }
}

field_type! {
    struct Username: String,
    check = check_username,
    schema = json!({"type": "string", "minLength": 1, "maxLength": MAX_USERNAME_CHARS}),
}

/// Only ASCII is allowed, so that no two names in the audit record look alike.
pub(super) fn check_username(text: String) -> Result<String, Invalid> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._@-".contains(&byte);
    match (1..=MAX_USERNAME_CHARS).contains(&text.len()) && text.bytes().all(is_allowed) {
        true => Ok(text.to_ascii_lowercase()),
        false => Err(errors::not_a_username(MAX_USERNAME_CHARS)),
    }
}
