//! Who is asking.

use std::net::IpAddr;

use crate::{KeyId, MemberId, OperatorId, Permission, Result, Role, Scope, ShopId, errors};

#[derive(Clone, Debug, PartialEq)]
pub enum Caller {
    Member(MemberId),
    Service(Service),
    Operator(Operator),
    /// The holder of the admin token.
    Admin,
    /// Someone who runs a `jishi` command, and so holds the database's credentials.
    CommandLine,
    /// A job, under the name of whoever was allowed to order its work.
    Job(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Service {
    pub key_id: KeyId,
    pub scopes: Vec<Scope>,
    /// The controlled profile fields that it may see.
    pub grants: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operator {
    pub id: OperatorId,
    pub session_id: i64,
    pub role: Role,
    /// Set for the staff of a shop, and for no one else.
    pub shop_id: Option<ShopId>,
}

impl Caller {
    pub fn may(&self, permission: Permission) -> bool {
        let holders = permission.holders();
        match self {
            Self::Member(_) => permission == Permission::ReadPublicProfiles,
            Self::Service(service) => holders.scope.is_some_and(|scope| service.scopes.contains(&scope)),
            Self::Operator(operator) => holders.roles.contains(&operator.role),
            Self::Admin | Self::CommandLine | Self::Job(_) => true,
        }
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        self.may(permission).then_some(()).ok_or_else(|| match (self, permission.holders().scope) {
            (Self::Service(_), Some(scope)) => errors::needs_scope(scope.to_string()),
            (Self::Service(_), None) => errors::not_for_services(),
            (Self::Operator(_), _) => errors::not_for_role(),
            _ => errors::not_for_members(),
        })
    }

    /// For a member's own affairs, which others need `permission` for.
    pub fn require_for(&self, member_id: MemberId, permission: Permission) -> Result<()> {
        if self.is(member_id) { Ok(()) } else { self.require(permission) }
    }

    /// For a shop's affairs: returns the one shop to which the caller is confined, if they are.
    pub fn require_in_shop(&self, permission: Permission) -> Result<Option<ShopId>> {
        match self.shop() {
            Some(shop_id) if permission.is_held_in_own_shop() => Ok(Some(shop_id)),
            _ => self.require(permission).map(|()| None),
        }
    }

    /// The shop whose staff the caller is.
    pub fn shop(&self) -> Option<ShopId> {
        self.operator().ok()?.shop_id
    }

    pub fn member(&self) -> Result<MemberId> {
        match self {
            Self::Member(id) => Ok(*id),
            _ => Err(errors::needs_member()),
        }
    }

    /// For what only the member in question may do.
    pub fn require_self(&self, member_id: MemberId) -> Result<()> {
        self.is(member_id).then_some(()).ok_or_else(errors::only_that_member)
    }

    pub fn operator(&self) -> Result<Operator> {
        match self {
            Self::Operator(operator) => Ok(*operator),
            _ => Err(errors::needs_operator()),
        }
    }

    pub fn is(&self, member_id: MemberId) -> bool {
        *self == Self::Member(member_id)
    }
}

/// As the audit record names the caller.
impl std::fmt::Display for Caller {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Member(id) => write!(formatter, "member:{id}"),
            Self::Service(service) => write!(formatter, "service:{}", service.key_id),
            Self::Operator(operator) => write!(formatter, "operator:{}", operator.id),
            Self::Admin => formatter.write_str("admin_token"),
            Self::CommandLine => formatter.write_str("command_line"),
            Self::Job(name) => formatter.write_str(name),
        }
    }
}

/// The caller of a write, with where the call came from.
#[derive(Clone, Debug)]
pub struct Actor {
    pub caller: Caller,
    pub address: Option<IpAddr>,
}

impl Actor {
    pub const COMMAND_LINE: Self = Self { caller: Caller::CommandLine, address: None };

    /// For what Jishi does by itself, when the time has come.
    pub fn system() -> Self {
        Self { caller: Caller::Job("system".into()), address: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;
    use crate::Id;

    #[test]
    fn the_staff_of_a_shop_hold_only_their_own_permissions_there() {
        let shop_id = Some(ShopId::new(7));
        let staff =
            Caller::Operator(Operator { id: Id::new(1), session_id: 1, role: Role::ShopStaff, shop_id });
        assert_eq!(staff.require_in_shop(Permission::RedeemVouchers).unwrap(), shop_id);
        assert!(matches!(staff.require_in_shop(Permission::RefundOrders), Err(Error::Forbidden(_))));
        assert_eq!(Caller::Admin.require_in_shop(Permission::RefundOrders).unwrap(), None);
    }
}
