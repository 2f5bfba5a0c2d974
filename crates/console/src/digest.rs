//! Short digests and random tokens, as hexadecimal text.

use sha2::{Digest, Sha256};

pub fn digest(text: &str) -> String {
    hex::encode(&Sha256::digest(text)[..16])
}

pub fn nonce() -> String {
    format!("{:032x}", rand::random::<u128>())
}
