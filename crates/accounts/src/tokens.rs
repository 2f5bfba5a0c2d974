//! The admin token and members' JWTs.

use jishi_kernel::{Caller, Clock, Error, MemberId, Result};
use jishi_platform::{Platform, secrets};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::secret;

const LIFETIME_SECONDS: i64 = 2 * 3600;
/// An issuer whose clock runs ahead must not make tokens that are useless at first.
const NOT_BEFORE_LEEWAY_SECONDS: f64 = 60.0;

/// What is not set is generated at the first start and kept in the database.
#[derive(Clone, Default)]
pub struct Secrets {
    pub admin_token: Option<String>,
    pub jwt_secret: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct AccessToken {
    access_token: String,
    #[schema(example = "Bearer")]
    token_type: &'static str,
    /// Seconds.
    expires_in: i64,
}

/// Times are seconds since 1970, which RFC 7519 allows to have a fraction.
#[derive(Deserialize)]
struct Claims {
    sub: MemberId,
    exp: f64,
    nbf: Option<f64>,
}

pub struct Tokens {
    clock: Clock,
    admin_token_hash: String,
    signing_key: EncodingKey,
    checking_key: DecodingKey,
    validation: Validation,
}

impl Tokens {
    /// Also returns the admin token if this call generated it: only its hash is kept.
    pub async fn open(platform: &Platform, secrets: Secrets) -> Result<(Self, Option<String>)> {
        let (admin_token_hash, generated) = match secrets.admin_token {
            Some(token) => (secret::hash(&token), None),
            None => {
                let candidate = secret::generate("jsa_");
                let kept =
                    secrets::keep_first(platform, "admin_token_sha256", &secret::hash(&candidate)).await?;
                let generated = (kept == secret::hash(&candidate)).then_some(candidate);
                (kept, generated)
            }
        };
        let jwt_secret = match secrets.jwt_secret {
            Some(secret) => secret,
            None => secrets::keep_first(platform, "jwt_secret", &secret::generate("")).await?,
        };
        let mut validation = Validation::new(Algorithm::HS256);
        // `Claims` demands `exp`, and it is checked against our own clock.
        validation.required_spec_claims.clear();
        validation.validate_exp = false;
        validation.validate_aud = false;
        let tokens = Self {
            clock: platform.clock.clone(),
            admin_token_hash,
            signing_key: EncodingKey::from_secret(jwt_secret.as_bytes()).map_err(Error::internal)?,
            checking_key: DecodingKey::from_secret(jwt_secret.as_bytes()).map_err(Error::internal)?,
            validation,
        };
        Ok((tokens, generated))
    }

    /// Whether the member exists is not known here.
    pub fn identify(&self, token: &str) -> Result<Caller> {
        let claims = match jsonwebtoken::decode::<Claims>(token, &self.checking_key, &self.validation) {
            Ok(decoded) => decoded.claims,
            Err(_) if secret::hash(token) == self.admin_token_hash => return Ok(Caller::Admin),
            Err(_) => {
                return Err(Error::Unauthenticated(
                    "the token is neither the admin token nor a well-signed HS256 JWT with a member id in sub, and exp",
                ));
            }
        };
        let now = self.clock.now().as_seconds() as f64;
        if claims.exp <= now {
            return Err(Error::Unauthenticated("the token has expired"));
        }
        if claims.nbf.is_some_and(|not_before| not_before > now + NOT_BEFORE_LEEWAY_SECONDS) {
            return Err(Error::Unauthenticated("the token is not valid yet"));
        }
        Ok(Caller::Member(claims.sub))
    }

    pub fn mint(&self, member_id: MemberId) -> Result<AccessToken> {
        let claims =
            serde_json::json!({"sub": member_id, "exp": self.clock.now().as_seconds() + LIFETIME_SECONDS});
        let access_token =
            jsonwebtoken::encode(&Header::default(), &claims, &self.signing_key).map_err(Error::internal)?;
        Ok(AccessToken { access_token, token_type: "Bearer", expires_in: LIFETIME_SECONDS })
    }
}
