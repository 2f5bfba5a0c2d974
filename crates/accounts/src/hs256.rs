//! Checks the signature of an HS256 JWT, which nearly every request does.
//!
//! `jsonwebtoken` derives the HMAC key and parses the claims twice for each token. That costs more than a cached read.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Error, Result};
use jsonwebtoken::Algorithm;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use sha2::Sha256;

use crate::errors;

#[derive(Deserialize)]
struct Header {
    alg: Algorithm,
    /// Extensions that a reader must understand (RFC 7515, 4.1.11). Jishi knows none.
    crit: Option<IgnoredAny>,
}

/// `{"alg":"HS256","typ":"JWT"}`, the same in the other order, and `{"alg":"HS256"}`. These need no parsing.
const USUAL_HEADERS: [&str; 3] =
    ["eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9", "eyJ0eXAiOiJKV1QiLCJhbGciOiJIUzI1NiJ9", "eyJhbGciOiJIUzI1NiJ9"];
const SIGNATURE_BYTES: usize = 32;

pub struct Verifier(Hmac<Sha256>);

impl Verifier {
    pub fn new(secret: &str) -> Result<Self> {
        Hmac::new_from_slice(secret.as_bytes()).map(Self).map_err(Error::internal)
    }

    /// `None` if it is no HS256 JWT. The times in the claims are not checked.
    pub fn claims<T: DeserializeOwned>(&self, token: &str) -> Option<Result<T>> {
        let (signed, signature) = token.rsplit_once('.')?;
        let (header, claims) = signed.split_once('.')?;
        let header = match USUAL_HEADERS.contains(&header) {
            true => Header { alg: Algorithm::HS256, crit: None },
            false => decode_json::<Header>(header).filter(|header| header.alg == Algorithm::HS256)?,
        };
        if !self.is_signature_of(signed, signature) {
            return Some(Err(errors::wrong_secret_signature()));
        }
        Some(decode_json(claims).filter(|_| header.crit.is_none()).ok_or_else(errors::missing_claims))
    }

    fn is_signature_of(&self, signed: &str, signature: &str) -> bool {
        let mac = self.0.clone().chain_update(signed);
        let mut decoded = [0; SIGNATURE_BYTES];
        URL_SAFE_NO_PAD.decode_slice(signature, &mut decoded) == Ok(SIGNATURE_BYTES)
            && mac.verify_slice(&decoded).is_ok()
    }
}

fn decode_json<T: DeserializeOwned>(part: &str) -> Option<T> {
    serde_json::from_slice(&URL_SAFE_NO_PAD.decode(part).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use jsonwebtoken::{EncodingKey, Header};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    const SECRET: &str = "the secret of this test, in 32 bytes or more";

    fn sign(header: &Header, claims: &Value, secret: &str) -> String {
        jsonwebtoken::encode(header, claims, &EncodingKey::from_secret(secret.as_bytes()).unwrap()).unwrap()
    }

    fn accepted(token: &str) -> Option<Value> {
        Verifier::new(SECRET).unwrap().claims(token)?.ok()
    }

    #[test]
    fn only_hs256_with_this_secret_and_no_critical_extension_is_accepted() {
        let claims = json!({"sub": "7"});
        let with_key_id = Header { kid: Some("first".into()), ..Header::default() };
        assert_eq!(accepted(&sign(&with_key_id, &claims, SECRET)), Some(claims.clone()));
        assert_eq!(accepted(&sign(&with_key_id, &claims, &SECRET.to_uppercase())), None);
        assert_eq!(accepted(&sign(&Header::new(Algorithm::HS512), &claims, SECRET)), None);

        for header in [r#"{"alg":"none"}"#, r#"{"alg":"RS256"}"#, r#"{"alg":"HS256","crit":["x"]}"#] {
            let signed = [header, r#"{"sub":"7"}"#].map(|part| URL_SAFE_NO_PAD.encode(part)).join(".");
            let signature = crate::secret::keyed_hash(SECRET, &signed).unwrap();
            assert_eq!(accepted(&format!("{signed}.{signature}")), None, "{header}");
            assert_eq!(accepted(&format!("{signed}.")), None, "{header}");
        }
    }

    #[test]
    fn the_headers_that_are_not_parsed_say_hs256_and_nothing_else() {
        let [typed, reordered, bare] = USUAL_HEADERS.map(|header| decode_json::<Value>(header).unwrap());
        assert_eq!(typed, json!({"alg": "HS256", "typ": "JWT"}));
        assert_eq!(reordered, typed);
        assert_eq!(bare, json!({"alg": "HS256"}));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(256), ..ProptestConfig::default() })]

        #[test]
        fn a_token_is_accepted_as_it_was_signed_and_never_changed_or_cut(
            subject in ".{0,40}",
            place: prop::sample::Index,
            other in "[A-Za-z0-9._=-]",
        ) {
            let claims = json!({"sub": subject});
            let token = sign(&Header::default(), &claims, SECRET);
            prop_assert_eq!(accepted(&token), Some(claims));

            let at = place.index(token.len());
            let mut changed = token.clone();
            changed.replace_range(at..=at, &other);
            prop_assert!(changed == token || accepted(&changed).is_none());
            prop_assert_eq!(accepted(&token[..at]), None);
        }
    }
}
