//! Short digests and random tokens, as hexadecimal text.

use sha2::{Digest, Sha256};

pub fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn nonce() -> String {
    format!("{:032x}", rand::random::<u128>())
}
