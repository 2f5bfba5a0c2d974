//! Whose address a request is counted under.

use jishi_server::address::of_client;

fn client(peer: &str, lines: &[&str]) -> String {
    let header = |line: &&str| ("x-forwarded-for".parse().unwrap(), line.parse().unwrap());
    of_client(peer.parse().unwrap(), &lines.iter().map(header).collect(), &["10.0.0.0/8".parse().unwrap()])
        .to_string()
}

#[test]
fn only_what_trusted_proxies_appended_is_believed() {
    assert_eq!(client("192.0.2.1", &["198.51.100.1"]), "192.0.2.1");
    assert_eq!(client("10.0.0.1", &["198.51.100.1, 192.0.2.1, 10.0.0.2"]), "192.0.2.1");
    assert_eq!(client("::ffff:10.0.0.1", &["198.51.100.1", "[2001:db8::1]:443"]), "2001:db8::1");
    assert_eq!(client("10.0.0.1", &["198.51.100.1, unknown"]), "10.0.0.1");
    assert_eq!(client("10.0.0.1", &[]), "10.0.0.1");
}
