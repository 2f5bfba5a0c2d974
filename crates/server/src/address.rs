//! Where a request came from.

use std::net::{IpAddr, SocketAddr};

use axum::http::{HeaderMap, HeaderName};
use ipnet::IpNet;

static FORWARDED_FOR: HeaderName = HeaderName::from_static("x-forwarded-for");

/// Each proxy appends its own peer to `X-Forwarded-For`, so the header is trusted from the right, and only
/// for as long as the address at hand is a trusted proxy. The rest is whatever the client wrote.
pub fn of_client(peer: IpAddr, headers: &HeaderMap, trusted_proxies: &[IpNet]) -> IpAddr {
    let lines = headers.get_all(&FORWARDED_FOR).into_iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
    let mut address = peer.to_canonical();
    while trusted_proxies.iter().any(|proxy| proxy.contains(&address))
        && let Some(earlier) = hops.next().and_then(parse)
    {
        address = earlier.to_canonical();
    }
    address
}

/// Some load balancers add the port.
fn parse(hop: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(hop).ok()?.trim();
    text.parse().ok().or_else(|| Some(text.parse::<SocketAddr>().ok()?.ip()))
}
