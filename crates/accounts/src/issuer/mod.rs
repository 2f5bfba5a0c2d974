//! Tokens of the team's own account system, checked against the keys that it publishes.

mod key_set;

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Id, MemberId, Result};
use jishi_platform::Platform;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use self::key_set::{KeySet, Keys};
use crate::account::{self, Handle};
use crate::tokens::{Claims, Credential};

/// Checking an RSA signature costs several cached reads, so the verdict is kept.
const MAX_VERIFIED: u64 = 250_000;
/// Also how long a token can go on naming a member whose `subject` was changed.
const VERIFIED_FOR: Duration = Duration::from_secs(5 * 60);

#[derive(Clone)]
pub struct Settings {
    pub jwks_url: Url,
    pub issuer: String,
    pub audience: String,
}

pub enum Bearer {
    Member(Credential),
    /// A subject that no member has yet.
    Stranger(String),
}

pub struct Issuer {
    platform: Platform,
    settings: Settings,
    key_set: Arc<KeySet>,
    /// By the token's hash, with the epoch of the keys that it was checked against.
    verified: moka::sync::Cache<[u8; 32], (Claims<MemberId>, u64)>,
}

impl Issuer {
    pub fn start(platform: &Platform, settings: Settings) -> Result<Self> {
        let key_set = KeySet::start(platform, settings.jwks_url.clone())?;
        let verified =
            moka::sync::Cache::builder().max_capacity(MAX_VERIFIED).time_to_live(VERIFIED_FOR).build();
        Ok(Self { platform: platform.clone(), settings, key_set, verified })
    }

    /// Costs no I/O, and no signature check. `None` if the token has to go through [`Self::verify`].
    pub fn recall(&self, token: &str) -> Option<Result<Credential>> {
        let (claims, epoch) = self.verified.get(&fingerprint(token))?;
        (epoch == self.key_set.epoch()).then(|| claims.credential(&self.platform.clock))
    }

    /// `None` if it is no JWT with a public-key signature.
    pub async fn verify(&self, token: &str) -> Result<Option<Bearer>> {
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
        let claims =
            claims.ok_or(Error::Unauthenticated("the token is not signed with a key at jwks_url".into()))?;
        let subject = subject(claims.current_subject(&self.platform.clock)?)?;
        let member_id = match account::member_named_by(&subject) {
            Some(member_id) => member_id,
            None => match self.platform.db.one(Handle::Subject(subject.clone()).select_holder()).await? {
                Some(id) => MemberId::new(id),
                None => return Ok(Some(Bearer::Stranger(subject))),
            },
        };
        let claims =
            Claims { sub: member_id, exp: claims.exp, nbf: claims.nbf, iat: claims.iat, jishi_sid: None };
        self.verified.insert(fingerprint(token), (claims, keys.epoch));
        Ok(Some(Bearer::Member(claims.credential(&self.platform.clock)?)))
    }

    /// `None` if none of `keys` made the signature.
    fn decode(&self, token: &str, header: &Header, keys: &Keys) -> Result<Option<Claims<Value>>> {
        let mut validation = Claims::<Value>::validation(Validation::new(header.alg));
        // The library checks only the claims that a token has, unless they are required.
        validation.set_required_spec_claims(&["iss", "aud"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.audience]);
        for key in keys.matching(header) {
            let refusal =
                match jsonwebtoken::decode(token, key, &validation).map_err(|error| error.into_kind()) {
                    Ok(decoded) => return Ok(Some(decoded.claims)),
                    Err(ErrorKind::InvalidIssuer) => "the token's iss is not the setting jwt_issuer",
                    Err(ErrorKind::InvalidAudience) => "the token's aud lacks the setting jwt_audience",
                    Err(ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_)) => {
                        "the token needs iss, aud, sub and exp"
                    }
                    Err(_) => continue,
                };
            return Err(Error::Unauthenticated(refusal.into()));
        }
        Ok(None)
    }
}

fn fingerprint(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}

fn subject(claim: &Value) -> Result<String> {
    let subject = match claim {
        Value::String(text) => account::rules::subject_form(text.clone()),
        number => MemberId::read_json(number).map(|id| id.to_string()),
    };
    subject.map_err(|_| {
        Error::Unauthenticated("the token's sub must be a member's id, or text of up to 255 bytes".into())
    })
}
