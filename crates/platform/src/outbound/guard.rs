//! Keeps a URL that came through the API from reaching into the network that Jishi runs in.

use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, LazyLock};

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

const REFUSAL: &str = "its address is private or loopback, and not in the setting webhook_networks";

/// IANA's special-purpose blocks. Of IPv6 only 2000::/3 is public, less the blocks that wrap an IPv4 address.
static NOT_PUBLIC: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    let blocks = "0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24 \
        192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3 \
        ::/3 4000::/2 8000::/1 2001::/23 2001:db8::/32 2002::/16 3fff::/20";
    blocks.split(' ').map(|block| block.parse().expect("it is written above")).collect()
});

/// Lets through public addresses, and those in the networks that it holds.
#[derive(Clone, Default)]
pub struct AddressGuard(pub Arc<[IpNet]>);

impl AddressGuard {
    fn check(&self, address: IpAddr) -> Result<(), &'static str> {
        let is_in =
            |networks: &[IpNet]| networks.iter().any(|network| network.contains(&address.to_canonical()));
        (is_in(&self.0) || !is_in(&NOT_PUBLIC)).then_some(()).ok_or(REFUSAL)
    }

    /// Checks an IP address in the URL itself, which never reaches the resolver.
    pub fn check_literal(&self, url: &Url) -> Result<(), &'static str> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            _ => Ok(()),
        }
    }
}

/// A host name is checked at each connection, so a later change of its DNS record cannot get around the check.
impl Resolve for AddressGuard {
    fn resolve(&self, name: Name) -> Resolving {
        let guard = self.clone();
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await?;
            let allowed: Vec<SocketAddr> =
                found.filter(|address| guard.check(address.ip()).is_ok()).collect();
            if allowed.is_empty() { Err(REFUSAL.into()) } else { Ok(Box::new(allowed.into_iter()) as Addrs) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_judged_however_it_is_written() {
        let guard = AddressGuard(["10.1.0.0/16".parse().unwrap()].into());
        let passes = |host| guard.check_literal(&format!("http://{host}/").parse().unwrap()).is_ok();
        let inside = "127.1 2130706433 0x7f.0.0.1 0 10.2.0.1 172.31.0.1 100.100.0.1 169.254.0.1 [::1] [::] [::ffff:127.0.0.1] \
            [fd00::1] [fe80::1] [64:ff9b::7f00:1] [2002:7f00:1::]";
        assert_eq!(inside.split(' ').find(|host| passes(*host)), None);
        assert!(["10.1.2.3", "[::ffff:10.1.2.3]", "172.32.0.1", "[2400::1]"].into_iter().all(passes));
    }
}
