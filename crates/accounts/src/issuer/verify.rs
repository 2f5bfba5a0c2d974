//! Checks a token's signature and claims, and finds its member.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Id, MemberId, Result, boxed};
use jishi_platform::Platform;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use super::key_set::{KeySet, PublicKeys};
use crate::account::{IdentityKind, rules};
use crate::errors;
use crate::tokens::{Claims, Credential};

/// Checking an RSA signature costs several cached reads, so the result is cached.
const MAX_CACHED_TOKENS: usize = 250_000;
/// Also how long a token can go on naming a member whose `subject` was changed.
const TOKEN_CACHE_TTL: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Settings {
    pub jwks_url: Url,
    pub issuer: String,
    pub audience: String,
}

pub enum VerifiedToken {
    Member(Credential),
    /// A subject that no member has yet.
    UnknownSubject(String),
}

pub struct Issuer {
    platform: Platform,
    settings: Settings,
    key_set: Arc<KeySet>,
    /// By the token's hash.
    verified: quick_cache::sync::Cache<[u8; 32], CachedToken>,
}

#[derive(Clone)]
struct CachedToken {
    claims: Claims<MemberId>,
    /// Of the keys that it was checked against.
    epoch: u64,
    /// By the clock's uptime.
    kept_until: Duration,
}

#[boxed]
impl Issuer {
    pub fn start(platform: &Platform, settings: Settings) -> Result<Self> {
        let key_set = KeySet::start(platform, settings.jwks_url.clone())?;
        let verified = quick_cache::sync::Cache::new(MAX_CACHED_TOKENS);
        Ok(Self { platform: platform.clone(), settings, key_set, verified })
    }

    /// Costs no I/O, and no signature check. `None` if the token has to go through [`Self::verify_token`].
    pub fn cached_credential(&self, token: &str) -> Option<Result<Credential>> {
        let clock = &self.platform.clock;
        let cached = self.verified.get(&fingerprint(token))?;
        let is_current = cached.epoch == self.key_set.epoch() && clock.uptime() < cached.kept_until;
        is_current.then(|| cached.claims.credential(clock))
    }

    /// `None` if it is no JWT with a public-key signature.
    pub async fn verify_token(&self, token: &str) -> Result<Option<VerifiedToken>> {
        let header = jsonwebtoken::decode_header(token).ok();
        let Some(header) = header.filter(|header| header.alg.family() != AlgorithmFamily::Hmac) else {
            return Ok(None);
        };
        let mut keys = self.key_set.current();
        let mut claims = self.decode(token, &header, &keys)?;
        if claims.is_none() {
            // Not only for an unknown `kid`: some issuers rotate a key under the same one, or name none.
            keys = self.key_set.fresh().await?;
            claims = self.decode(token, &header, &keys)?;
        }
        let claims = claims.ok_or_else(errors::wrong_issuer_signature)?;
        let subject = subject(claims.current_subject(&self.platform.clock)?)?;
        let member_id = match rules::member_named_by(&subject) {
            Some(member_id) => member_id,
            None => match self.platform.db.one(IdentityKind::Subject.of(&subject).select_holder()).await? {
                Some(holder) => holder,
                None => return Ok(Some(VerifiedToken::UnknownSubject(subject))),
            },
        };
        let claims =
            Claims { sub: member_id, exp: claims.exp, nbf: claims.nbf, iat: claims.iat, jishi_sid: None };
        let kept_until = self.platform.clock.uptime() + TOKEN_CACHE_TTL;
        self.verified.insert(fingerprint(token), CachedToken { claims, epoch: keys.epoch, kept_until });
        Ok(Some(VerifiedToken::Member(claims.credential(&self.platform.clock)?)))
    }

    /// `None` if none of `keys` made the signature.
    fn decode(&self, token: &str, header: &Header, keys: &PublicKeys) -> Result<Option<Claims<Value>>> {
        let mut validation = Validation::new(header.alg);
        // The times are left to `Claims::current_subject` and our own clock.
        validation.validate_exp = false;
        // The library checks only the claims that a token has, unless they are required.
        validation.set_required_spec_claims(&["iss", "aud"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        for key in keys.matching(header) {
            let refusal =
                match jsonwebtoken::decode(token, key, &validation).map_err(|error| error.into_kind()) {
                    Ok(decoded) => return Ok(Some(decoded.claims)),
                    Err(ErrorKind::InvalidIssuer) => errors::wrong_issuer(),
                    Err(ErrorKind::InvalidAudience) => errors::wrong_audience(),
                    Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_)) => {
                        errors::missing_issuer_claims()
                    }
                    Err(_) => continue,
                };
            return Err(refusal);
        }
        Ok(None)
    }
}

fn fingerprint(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

fn subject(claim: &Value) -> Result<String> {
    let subject = match claim {
        Value::String(text) => rules::subject_form(text.clone()),
        number => MemberId::read_json(number).map(|id| id.to_string()),
    };
    subject.map_err(|_| errors::bad_subject_claim(rules::MAX_SUBJECT_BYTES))
}
