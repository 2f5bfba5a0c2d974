//! Signs a call as Standard Webhooks specifies.

use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::Timestamp;
use sha2::Sha256;

/// The least that Standard Webhooks allows.
const MIN_SECRET_BYTES: usize = 24;

#[derive(Clone)]
pub struct SigningSecret(Hmac<Sha256>);

impl SigningSecret {
    /// The value of the header `webhook-signature`.
    pub(super) fn sign(&self, id: i64, at: Timestamp, json: &str) -> String {
        let signature = self.0.clone().chain_update(format!("{id}.{}.{json}", at.as_seconds())).finalize();
        format!("v1,{}", STANDARD.encode(signature.into_bytes()))
    }

    /// The text of a new secret.
    pub fn generate() -> String {
        format!("whsec_{}", STANDARD.encode(rand::random::<[u8; 32]>()))
    }
}

impl FromStr for SigningSecret {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let key = text.strip_prefix("whsec_").and_then(|key| STANDARD.decode(key).ok());
        let mac =
            key.filter(|key| key.len() >= MIN_SECRET_BYTES).and_then(|key| Hmac::new_from_slice(&key).ok());
        mac.map(Self).ok_or_else(|| {
            format!(
                "must be whsec_ and then {MIN_SECRET_BYTES} or more random bytes in base64; \
                 make one with: echo whsec_$(openssl rand -base64 32)"
            )
        })
    }
}
