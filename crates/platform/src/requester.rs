//! Who asks for a share of a bounded resource.

use std::net::{IpAddr, Ipv6Addr};

use jishi_kernel::{Caller, KeyId, MemberId, OperatorId};

/// One customer gets a whole /64 network of IPv6 addresses.
const IPV6_NETWORK_MASK: u128 = u128::MAX << 64;

/// Whose share something counts against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Member(MemberId),
    Service(KeyId),
    Operator(OperatorId),
    Admin,
    /// A caller without a valid token.
    Address(IpAddr),
    /// Background work, or a gateway's connections. It stands for many callers, so it has no share to exceed.
    Everyone,
}

/// How far into a budget's reserve a caller may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Normal,
    /// Placing or paying an order.
    Order,
    /// Services and operators. They come before orders, so that a flash sale cannot shut out its own payments.
    Staff,
}

/// Who asks for a part of something bounded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Requester {
    pub owner: Owner,
    pub priority: Priority,
}

impl Requester {
    pub const EVERYONE: Self = Self { owner: Owner::Everyone, priority: Priority::Staff };

    pub fn anonymous(address: IpAddr) -> Self {
        let network = match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() & IPV6_NETWORK_MASK).into(),
            address => address,
        };
        Self { owner: Owner::Address(network), priority: Priority::Normal }
    }

    pub fn member(id: MemberId) -> Self {
        Self { owner: Owner::Member(id), priority: Priority::Normal }
    }

    pub fn at_least(self, priority: Priority) -> Self {
        Self { priority: self.priority.max(priority), ..self }
    }
}

impl From<&Caller> for Requester {
    fn from(caller: &Caller) -> Self {
        let owner = match caller {
            Caller::Member(id) => return Self::member(*id),
            Caller::Service(service) => Owner::Service(service.key_id),
            Caller::Operator(operator) => Owner::Operator(operator.id),
            Caller::Admin => Owner::Admin,
            Caller::CommandLine | Caller::Job(_) => Owner::Everyone,
        };
        Self { owner, priority: Priority::Staff }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_addresses_of_one_ipv6_network_are_one_owner() {
        let owner = |address: &str| Requester::anonymous(address.parse().unwrap()).owner;
        assert_eq!(owner("2001:db8:0:1::1"), owner("2001:db8:0:1:ffff::2"));
        assert_ne!(owner("2001:db8:0:1::1"), owner("2001:db8:0:2::1"));
        assert_eq!(owner("::ffff:192.0.2.1"), owner("192.0.2.1"));
        assert_ne!(owner("::ffff:192.0.2.1"), owner("::ffff:192.0.2.2"));
    }
}
