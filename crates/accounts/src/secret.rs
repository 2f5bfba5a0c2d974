//! Random secrets, and the hashes by which they are kept.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Error, Result, parse_id};
use rand::distr::{Alphanumeric, SampleString};
use sha2::{Digest, Sha256};

/// 190 random bits, as text that is safe in a header, a URL or a shell.
pub fn generate() -> String {
    Alphanumeric.sample_string(&mut rand::rng(), 32)
}

/// Hashes can be compared with `==`: the time that it takes tells nothing about the token.
pub fn hash(token: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(token))
}

/// For a secret so short that a plain hash of it could be reversed by trying them all.
pub fn keyed_hash(key: &str, text: &str) -> Result<String> {
    let mac = Hmac::<Sha256>::new_from_slice(key.as_bytes()).map_err(Error::internal)?;
    Ok(URL_SAFE_NO_PAD.encode(mac.chain_update(text).finalize().into_bytes()))
}

/// The format of a token that names its own row: `PREFIX_ID_SECRET`. The prefix tells people and secret
/// scanners what it is.
pub struct TokenFormat(pub &'static str);

impl TokenFormat {
    pub fn format(&self, id: i64, secret: &str) -> String {
        format!("{}_{id}_{secret}", self.0)
    }

    pub fn parse<'a>(&self, token: &'a str) -> Option<(i64, &'a str)> {
        let (id, secret) = token.strip_prefix(self.0)?.strip_prefix('_')?.split_once('_')?;
        Some((parse_id(id)?, secret))
    }
}
