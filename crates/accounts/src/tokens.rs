//! The two secrets of a deployment: the admin token, and the key of members' HS256 tokens.

use jishi_kernel::{Clock, Error, MemberId, Result, SessionId, Timestamp, boxed};
use jishi_platform::{Platform, secrets};
use jsonwebtoken::{EncodingKey, Header};
use serde::Deserialize;
use serde_json::json;

use crate::{errors, hs256, secret};

const ADMIN_TOKEN_HASH: &str = "admin_token_sha256";
/// An issuer whose clock runs ahead must not make tokens that are useless at first.
const NOT_BEFORE_LEEWAY_SECONDS: f64 = 60.0;

/// A secret that is not set is generated at the first start and kept in the database.
#[derive(Clone, Default)]
pub struct Secrets {
    pub admin_token: Option<String>,
    pub jwt_secret: Option<String>,
}

/// Times are seconds since 1970, which RFC 7519 allows to have a fraction.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Claims<Subject> {
    pub sub: Subject,
    pub exp: f64,
    pub nbf: Option<f64>,
    pub iat: Option<f64>,
    /// Not `sid`, which a team's own tokens may have.
    pub jishi_sid: Option<SessionId>,
}

/// What a member's token says, once its signature and times are checked.
#[derive(Clone, Copy)]
pub struct Credential {
    pub member_id: MemberId,
    /// Only in a token that Jishi issued.
    pub session_id: Option<SessionId>,
    pub issued_at_seconds: Option<f64>,
}

impl Claims<MemberId> {
    pub fn credential(&self, clock: &Clock) -> Result<Credential> {
        let member_id = *self.current_subject(clock)?;
        Ok(Credential { member_id, session_id: self.jishi_sid, issued_at_seconds: self.iat })
    }
}

impl<Subject> Claims<Subject> {
    pub fn current_subject(&self, clock: &Clock) -> Result<&Subject> {
        let now = clock.now().as_seconds() as f64;
        if self.exp <= now {
            return Err(errors::token_expired());
        }
        if self.nbf.is_some_and(|not_before| not_before > now + NOT_BEFORE_LEEWAY_SECONDS) {
            return Err(errors::token_not_yet_valid());
        }
        Ok(&self.sub)
    }
}

pub struct Tokens {
    clock: Clock,
    admin_token_hash: String,
    jwt_secret: String,
    verifier: hs256::Verifier,
}

#[boxed]
impl Tokens {
    /// Also returns the admin token if this call generated it: only its hash is kept.
    pub async fn open(platform: &Platform, secrets: Secrets) -> Result<(Self, Option<String>)> {
        let jwt_secret = match secrets.jwt_secret {
            Some(secret) => secret,
            None => secrets::insert_or_get(platform, "jwt_secret", &secret::generate()).await?,
        };
        let (admin_token_hash, generated) = match secrets.admin_token {
            Some(token) => {
                // A generated token that was replaced, perhaps because it leaked, must not come back.
                secrets::delete_unless_equal(platform, ADMIN_TOKEN_HASH, &secret::hash(&token)).await?;
                (secret::hash(&token), None)
            }
            None => {
                let candidate = format!("jsa_{}", secret::generate());
                let kept =
                    secrets::insert_or_get(platform, ADMIN_TOKEN_HASH, &secret::hash(&candidate)).await?;
                let generated = (kept == secret::hash(&candidate)).then_some(candidate);
                (kept, generated)
            }
        };
        let verifier = hs256::Verifier::new(&jwt_secret)?;
        let clock = platform.clock.clone();
        Ok((Self { clock, admin_token_hash, jwt_secret, verifier }, generated))
    }

    pub fn is_admin(&self, token: &str) -> bool {
        secret::hash(token) == self.admin_token_hash
    }

    /// `None` if it is no HS256 JWT. The caller must check that the member exists.
    pub fn member(&self, token: &str) -> Option<Result<Credential>> {
        let claims = self.verifier.claims::<Claims<MemberId>>(token)?;
        Some(claims.and_then(|claims| claims.credential(&self.clock)))
    }

    /// The session for which Jishi issued a member's token, if it did.
    pub fn session_of(&self, token: &str) -> Option<SessionId> {
        self.member(token)?.ok()?.session_id
    }

    pub(crate) fn sign(
        &self,
        member_id: MemberId,
        session_id: SessionId,
        expires_at: Timestamp,
    ) -> Result<String> {
        let claims = json!({"sub": member_id, "exp": expires_at.as_seconds(), "jishi_sid": session_id});
        let key = EncodingKey::from_secret(self.jwt_secret.as_bytes()).map_err(Error::internal)?;
        jsonwebtoken::encode(&Header::default(), &claims, &key).map_err(Error::internal)
    }

    pub(crate) fn hash_code(&self, phone: &str, code: &str) -> Result<String> {
        // The space keeps this from ever being the signature of a token.
        secret::keyed_hash(&self.jwt_secret, &format!("{phone} {code}"))
    }
}
