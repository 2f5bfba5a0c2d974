use jishi_kernel::input::{Field, FromJson, Invalid, Problems, Unknown, choice};
use jishi_kernel::{OperatorId, Result, Role, ShopId, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::password;

#[serde_with::skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, ToSchema)]
pub struct Operator {
    pub id: OperatorId,
    pub username: String,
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

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum OperatorStatus {
    Active = 1,
    Disabled = 2,
}

impl FromJson for OperatorStatus {
    fn from_json(value: serde_json::Value) -> Result<Self, Invalid> {
        choice(value, "active or disabled")
    }
}

#[derive(Deserialize, ToSchema)]
pub struct NewOperator {
    /// Letters, digits and `._@-`. Case does not matter.
    #[serde(default)]
    #[schema(value_type = String, required, min_length = 1, max_length = 64, example = "support1")]
    username: Field<String>,
    #[serde(default)]
    #[schema(value_type = String, required, format = Password, min_length = 12, max_length = 128)]
    password: Field<String>,
    #[serde(default)]
    #[schema(value_type = Role, required)]
    role: Field<Role>,
    /// For `shop_staff`, and for no other role.
    #[serde(default)]
    #[schema(value_type = Option<ShopId>)]
    pub shop_id: Field<ShopId>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl NewOperator {
    /// The operator, as yet without a hash, and the password.
    pub(super) fn check(self, id: OperatorId, now: Timestamp) -> Result<(Operator, String)> {
        let mut problems = Problems::new(&self.unknown);
        let username = problems.required_with("username", self.username, username);
        let password = problems.required_with("password", self.password, password::rule);
        let role = problems.required_with("role", self.role, Ok);
        let shop_id = role.and_then(|role| shop_for(role, self.shop_id, &mut problems));
        let (username, password, role) = problems.finish_with(|| Some((username?, password?, role?)))?;
        let (status, password_hash) = (OperatorStatus::Active, String::new());
        let operator = Operator {
            id,
            username,
            role,
            shop_id,
            status,
            version: 1,
            created_at: now,
            updated_at: now,
            password_hash,
        };
        Ok((operator, password))
    }
}

#[derive(Clone, Default, Deserialize, ToSchema)]
pub struct OperatorPatch {
    /// Setting it ends the operator's sessions.
    #[serde(default)]
    #[schema(value_type = String, required = false, format = Password, min_length = 12, max_length = 128)]
    pub(super) password: Field<String>,
    #[serde(default)]
    #[schema(value_type = Role, required = false)]
    role: Field<Role>,
    #[serde(default)]
    #[schema(value_type = Option<ShopId>)]
    pub shop_id: Field<ShopId>,
    #[serde(default)]
    #[schema(value_type = OperatorStatus, required = false)]
    pub(super) status: Field<OperatorStatus>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

impl OperatorPatch {
    /// Checks the password, but leaves its hash as it is.
    pub(super) fn merge(self, old: &Operator) -> Result<Operator> {
        let mut problems = Problems::new(&self.unknown);
        problems.replacement_with("password", self.password, password::rule);
        let role = problems.replacement_with("role", self.role, Ok).unwrap_or(old.role);
        let shop_id = match (self.shop_id, old.shop_id) {
            (Field::Absent, Some(kept)) if role == Role::ShopStaff => Some(kept),
            (given, _) => shop_for(role, given, &mut problems),
        };
        let status = problems.replacement_with("status", self.status, Ok).unwrap_or(old.status);
        problems.finish().map(|()| Operator { role, shop_id, status, ..old.clone() })
    }
}

fn shop_for(role: Role, shop_id: Field<ShopId>, problems: &mut Problems) -> Option<ShopId> {
    match role {
        Role::ShopStaff => problems.required_with("shop_id", shop_id, Ok),
        _ => problems
            .optional_with("shop_id", shop_id, |_| Err(Invalid::new("excluded", "is only for shop_staff"))),
    }
}

/// ASCII, so that no two names in the audit record look alike.
pub(super) fn username(text: String) -> Result<String, Invalid> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._@-".contains(&byte);
    match (1..=64).contains(&text.len()) && text.bytes().all(is_allowed) {
        true => Ok(text.to_ascii_lowercase()),
        false => Err(Invalid::new("not_a_username", "must be 1 to 64 ASCII letters, digits or ._@-")),
    }
}
