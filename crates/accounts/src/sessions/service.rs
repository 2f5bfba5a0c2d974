//! Beginning, refreshing and revoking sessions.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Error, Id, MemberId, Result, SessionId, boxed};
use jishi_platform::db::retrying;
use jishi_platform::idempotency::{EarlierResult, Idempotency};
use jishi_platform::{Platform, Write};

use super::end::{audit, end, end_all};
use super::model::{Lifetimes, MemberTokens, RefreshToken, VerifiedRefreshToken};
use super::revocations::{self, Revocation, Revocations};
use super::store::{self, SessionRow};
use crate::errors;
use crate::secret::{self, TokenFormat};
use crate::tokens::{Credential, Tokens};

const REFRESH_TOKEN: TokenFormat = TokenFormat("jsr");
/// A reply can be lost, and two tabs can refresh at once. For this long, asking again gives the same token.
const ROTATION_GRACE_PERIOD: Duration = Duration::from_secs(60);

pub struct Sessions {
    platform: Platform,
    tokens: Arc<Tokens>,
    lifetimes: Lifetimes,
    revocations: Arc<Revocations>,
}

#[boxed]
impl Sessions {
    pub async fn start(platform: &Platform, tokens: Arc<Tokens>, lifetimes: Lifetimes) -> Result<Self> {
        Ok(Self {
            platform: platform.clone(),
            tokens,
            lifetimes,
            revocations: Revocations::start(platform).await?,
        })
    }

    /// The member, unless the token's session has ended. Costs no I/O.
    pub fn authenticate(&self, credential: Credential) -> Result<MemberId> {
        self.revocations.check(&credential).map(|()| credential.member_id)
    }

    /// Commits a write that may have ended sessions. This instance refuses their tokens at once.
    pub async fn commit(&self, write: Write) -> Result<()> {
        write.commit().await?;
        // The write is done either way, and the next poll makes up for a failure.
        let _ = self.revocations.load_new().await;
        Ok(())
    }

    /// Ends every session, and with them the tokens that the team's own system has signed so far.
    pub async fn sign_out_everywhere(&self, actor: &Actor, member_id: MemberId) -> Result<()> {
        retrying(|| async {
            let mut write = self.platform.write().await?;
            end_all(&mut write, actor, member_id, None).await?;
            let now = write.now();
            let own_tokens =
                Revocation { member_id, session_id: None, expires_at: now + self.lifetimes.refresh };
            revocations::insert(&mut write, vec![own_tokens], now).await?;
            self.commit(write).await
        })
        .await
    }

    pub async fn begin(
        &self,
        write: &mut Write,
        actor: &Actor,
        key: &Idempotency,
        member_id: MemberId,
    ) -> Result<MemberTokens> {
        let session_id: SessionId = self.platform.ids.next()?;
        let now = self.platform.clock.now();
        key.record(write, session_id.get()).await?;
        let secret = key.secret().unwrap_or_else(secret::generate);
        let session = SessionRow {
            id: session_id,
            member_id,
            secret_hash: secret::hash(&secret),
            current_nonce: secret::generate(),
            previous_nonce: None,
            expires_at: now + self.lifetimes.refresh,
            created_at: now,
            updated_at: now,
        };
        write.insert_row(&session).await?;
        write.audit(audit(actor, "session.begun", member_id));
        self.issue(&session, &secret)
    }

    /// For a repeat of the request that began a session: new tokens of that session.
    pub async fn resume(&self, created: EarlierResult) -> Result<MemberTokens> {
        let session = self.platform.db.one(store::select(created.id())).await?;
        self.issue(&session.ok_or_else(errors::repeated_session_ended)?, &created.secret)
    }

    /// Takes no lock, so that made-up tokens hold up no writer.
    pub async fn verify_refresh_token(&self, request: RefreshToken) -> Result<VerifiedRefreshToken> {
        let mut problems = Problems::new(&request.unknown);
        let token = problems.required("refresh_token", request.refresh_token);
        let token = problems.finish_with(|| token)?;
        let (session_id, rest) = REFRESH_TOKEN.parse(&token).ok_or_else(errors::bad_refresh_token)?;
        let session_id = SessionId::new(session_id);
        let (secret, nonce) = rest.split_once('_').ok_or_else(errors::bad_refresh_token)?;
        let find = store::select_member(session_id, secret::hash(secret), self.platform.clock.now());
        let member_id = self.platform.db.one(find).await?.ok_or_else(errors::bad_refresh_token)?;
        Ok(VerifiedRefreshToken { session_id, member_id, secret: secret.to_owned(), nonce: nonce.to_owned() })
    }

    pub async fn rotate(&self, actor: &Actor, token: &VerifiedRefreshToken) -> Result<MemberTokens> {
        retrying(|| self.try_to_rotate(actor, token)).await
    }

    async fn try_to_rotate(&self, actor: &Actor, token: &VerifiedRefreshToken) -> Result<MemberTokens> {
        let mut write = self.platform.write().await?;
        let find = store::select(token.session_id).for_update();
        let session: SessionRow = write.one(find).await?.ok_or_else(errors::bad_refresh_token)?;
        let now = self.platform.clock.now();
        let is_repeat = session.previous_nonce.as_ref() == Some(&token.nonce);
        if is_repeat && now < session.updated_at + ROTATION_GRACE_PERIOD {
            return self.issue(&session, &token.secret);
        }
        if session.current_nonce != token.nonce {
            // Two parties hold this session. Either may be the member, so it ends for both.
            end(&mut write, token.member_id, &[token.session_id]).await?;
            write.audit(audit(actor, "session.reused", token.member_id));
            self.commit(write).await?;
            return Err(errors::bad_refresh_token());
        }
        let rotated = SessionRow {
            current_nonce: secret::generate(),
            previous_nonce: Some(session.current_nonce),
            expires_at: now + self.lifetimes.refresh,
            updated_at: now,
            ..session
        };
        write.update_row(&rotated).await?;
        write.commit().await?;
        self.issue(&rotated, &token.secret)
    }

    /// Also succeeds for a token whose session is unknown or has ended.
    pub async fn revoke(&self, request: RefreshToken) -> Result<()> {
        let token = match self.verify_refresh_token(request).await {
            Err(Error::Unauthenticated(_)) => return Ok(()),
            verified => verified?,
        };
        retrying(|| async {
            let mut write = self.platform.write().await?;
            end(&mut write, token.member_id, &[token.session_id]).await?;
            self.commit(write).await
        })
        .await
    }

    fn issue(&self, session: &SessionRow, secret: &str) -> Result<MemberTokens> {
        let expires_at = self.platform.clock.now() + self.lifetimes.access;
        let refresh_secret = format!("{secret}_{}", session.current_nonce);
        Ok(MemberTokens {
            member_id: session.member_id,
            access_token: self.tokens.sign(session.member_id, session.id, expires_at)?,
            token_type: "Bearer",
            expires_in: self.lifetimes.access.as_secs(),
            refresh_token: REFRESH_TOKEN.format(session.id.get(), &refresh_secret),
        })
    }
}
