//! The secret `key` in the URLs that an upload's owner is given. Ids can be guessed, and an `<img>` sends no token.
//!
//! A key is computed from the id, and is never stored: not in a draft, and above all not in what is published.

use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Error, Id, MediaId, Result};
use jishi_platform::db::Transaction;
use jishi_platform::{Platform, secrets};
use sha2::Sha256;

use crate::urls::ROUTE;
use crate::uses::Holding;
use crate::{Media, Upload, UploadView};

const PARAMETER: &str = "key=";
/// 128 bits.
const KEY_DIGITS: usize = 32;

pub struct Keys(Hmac<Sha256>);

impl Keys {
    pub async fn open(platform: &Platform) -> Result<Self> {
        let candidate = format!("{:032x}{:032x}", rand::random::<u128>(), rand::random::<u128>());
        let secret = secrets::keep_first(platform, "media_url_secret", &candidate).await?;
        Hmac::new_from_slice(secret.as_bytes()).map(Self).map_err(Error::internal)
    }

    fn mac_of(&self, id: MediaId) -> Hmac<Sha256> {
        self.0.clone().chain_update(id.get().to_be_bytes())
    }

    /// Such as `key=0f3a…`.
    fn parameter_of(&self, id: MediaId) -> String {
        let mac = self.mac_of(id).finalize().into_bytes();
        let key = mac[..KEY_DIGITS / 2].iter().fold(0, |key, byte| key << 8 | u128::from(*byte));
        format!("{PARAMETER}{key:032x}")
    }

    pub fn opens(&self, id: MediaId, key: &str) -> bool {
        u128::from_str_radix(key, 16)
            .is_ok_and(|key| self.mac_of(id).verify_truncated_left(&key.to_be_bytes()).is_ok())
    }
}

/// An upload's URL inside a text.
struct Mention {
    id: MediaId,
    /// Where its path ends.
    end: usize,
}

fn mentions(text: &str) -> impl Iterator<Item = Mention> {
    text.match_indices(ROUTE).filter_map(|(start, _)| {
        let rest = &text[start + ROUTE.len()..];
        let after_id = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let id = MediaId::parse(&rest[..rest.len() - after_id.len()])?;
        // The name of a size, such as `/thumbnail`.
        let after_path = match after_id.strip_prefix('/') {
            Some(size) => size.trim_start_matches(|c: char| c.is_ascii_lowercase()),
            None => after_id,
        };
        Some(Mention { id, end: text.len() - after_path.len() })
    })
}

/// For a URL or HTML that is to be stored.
pub fn without_keys(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut copied = 0;
    for Mention { end, .. } in mentions(text) {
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

impl Media {
    /// Its URLs work without a token, also while nothing public uses the upload.
    pub fn view_for_owner(&self, upload: &Upload) -> UploadView {
        let parameter = self.keys.parameter_of(upload.id);
        upload.view_with(|variant| format!("{}?{parameter}", self.urls.of(upload.id, variant)))
    }

    /// Gives a key to each URL in stored, sanitised `html` that names an upload in `holding`, and so one of its owner.
    pub async fn html_for_owner(
        &self,
        transaction: &mut Transaction,
        holding: Holding,
        html: &str,
    ) -> Result<String> {
        let held = if html.contains(ROUTE) { holding.ids(transaction).await? } else { Vec::new() };
        // An attribute's value ends with a quote. A URL in the text is left as it was typed.
        let links = mentions(html).filter(|link| html[link.end..].starts_with(['"', '?', '#']));
        let mut keyed = String::with_capacity(html.len());
        let mut copied = 0;
        for link in links.filter(|link| held.contains(&link.id)) {
            keyed.push_str(&html[copied..link.end]);
            keyed.push('?');
            keyed.push_str(&self.keys.parameter_of(link.id));
            copied = link.end;
            if html[link.end..].starts_with('?') {
                keyed.push_str("&amp;");
                copied += 1;
            }
        }
        Ok(keyed + &html[copied..])
    }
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
