//! The secret `key` in the URLs that an upload's owner is given. Ids can be guessed, and an `<img>` sends no token.
//!
//! A key is computed from the id, and is never stored: not in a draft, and above all not in what is published.

use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Error, Id, MediaId, Result};
use jishi_platform::{Platform, secrets};
use sha2::Sha256;

use crate::urls::ROUTE;

const PARAMETER: &str = "key=";
/// 128 bits.
const KEY_DIGITS: usize = 32;

pub struct UrlKeys(Hmac<Sha256>);

impl UrlKeys {
    pub async fn open(platform: &Platform) -> Result<Self> {
        let candidate = format!("{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>());
        let secret = secrets::insert_or_get(platform, "media_url_secret", &candidate).await?;
        Hmac::new_from_slice(secret.as_bytes()).map(Self).map_err(Error::internal)
    }

    fn mac_of(&self, id: MediaId) -> Hmac<Sha256> {
        self.0.clone().chain_update(id.get().to_be_bytes())
    }

    /// Such as `key=0f3a…`.
    pub fn parameter_of(&self, id: MediaId) -> String {
        let mac = self.mac_of(id).finalize().into_bytes();
        let key = mac[..KEY_DIGITS / 2].iter().fold(0, |key, byte| key << 8 | u128::from(*byte));
        format!("{PARAMETER}{key:032x}")
    }

    pub fn verify(&self, id: MediaId, key: &str) -> bool {
        u128::from_str_radix(key, 16)
            .is_ok_and(|key| self.mac_of(id).verify_truncated_left(&key.to_be_bytes()).is_ok())
    }
}

/// An upload's URL inside a text.
pub struct UrlMatch {
    pub id: MediaId,
    /// Where its path ends.
    pub end: usize,
}

pub fn find_urls(text: &str) -> impl Iterator<Item = UrlMatch> {
    text.match_indices(ROUTE).filter_map(|(start, _)| {
        let rest = &text[start + ROUTE.len()..];
        let after_id = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let id = MediaId::parse(&rest[..rest.len() - after_id.len()])?;
        // The name of a size, such as `/thumbnail`.
        let after_path = match after_id.strip_prefix('/') {
            Some(size) => size.trim_start_matches(|c: char| c.is_ascii_lowercase()),
            None => after_id,
        };
        Some(UrlMatch { id, end: text.len() - after_path.len() })
    })
}

/// For a URL or HTML that is to be stored.
pub fn without_keys(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut copied = 0;
    for UrlMatch { end, .. } in find_urls(text) {
        let query = text[end..].strip_prefix('?');
        let Some(key) = query.and_then(|query| query.strip_prefix(PARAMETER)) else { continue };
        let after_key = key.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        let more_parameters = after_key.strip_prefix("&amp;").or_else(|| after_key.strip_prefix('&'));
        kept.push_str(&text[copied..end]);
        if more_parameters.is_some() {
            kept.push('?');
        }
        copied = text.len() - more_parameters.unwrap_or(after_key).len();
    }
    kept + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_keys_of_uploads_are_removed() {
        for (text, expected) in [
            ("/v1/media/12?key=0af3", "/v1/media/12"),
            ("https://a.cn/v1/media/12/thumbnail?key=0af3#x", "https://a.cn/v1/media/12/thumbnail#x"),
            ("图/v1/media/1?key=a&amp;w=9 /v1/media/2?key=b&w=9", "图/v1/media/1?w=9 /v1/media/2?w=9"),
            ("/v1/media/x?key=a /maps/1?key=a /v1/media/", "/v1/media/x?key=a /maps/1?key=a /v1/media/"),
        ] {
            assert_eq!(without_keys(text), expected);
        }
    }
}
