//! Who is asking, and what they may do.

use std::net::IpAddr;

use crate::{Error, MemberId, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Caller {
    Member(MemberId),
    /// The holder of the admin token.
    Admin,
    /// Someone who runs a `jishi` command, and so holds the database's credentials.
    CommandLine,
}

/// What a caller may do beyond their own affairs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    CreateMembers,
    ReadMembers,
    EditMembers,
    MintTokens,
    ManageSales,
    ReadOrders,
    ReadAudit,
    ReadEvents,
    ReadMetrics,
}

impl Caller {
    pub fn may(&self, _permission: Permission) -> bool {
        !matches!(self, Self::Member(_))
    }

    pub fn require(&self, permission: Permission) -> Result<()> {
        self.may(permission).then_some(()).ok_or(Error::Forbidden("this token may not do that"))
    }

    pub fn member(&self) -> Result<MemberId> {
        match self {
            Self::Member(id) => Ok(*id),
            _ => Err(Error::Forbidden("this needs a member's token")),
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
            Self::Admin => formatter.write_str("admin_token"),
            Self::CommandLine => formatter.write_str("command_line"),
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
}
