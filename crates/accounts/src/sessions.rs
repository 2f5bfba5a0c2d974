//! A member's sign-in on one device: short-lived access tokens, and a refresh token that rotates.
//!
//! A refresh token is the session's secret and a turn. Only the secret's hash is stored, so the database
//! yields no token; and any token with the right secret but an old turn is known to be a copy.

use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::input::{Field, Problems, Unknown};
use jishi_kernel::{Actor, Error, Id, MemberId, Result, Timestamp};
use jishi_platform::audit::Audit;
use jishi_platform::db::{FromRow, Row, Sql, retrying};
use jishi_platform::idempotency::{Created, Idempotency};
use jishi_platform::{Platform, Write};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::revocations::{self, Revocation, Revocations, session_ended};
use crate::secret::{self, TokenForm};
use crate::tokens::{Credential, Tokens};

const REFRESH_TOKEN: TokenForm = TokenForm("jsr");
/// A reply can be lost, and two tabs can refresh at once. For this long, asking again gives the same token.
const GRACE: Duration = Duration::from_secs(60);
fn ended() -> Error {
    Error::Unauthenticated("the refresh token is unknown, expired or revoked; sign in again".into())
}

#[derive(Clone, Copy)]
pub struct Lifetimes {
    pub access: Duration,
    /// Counted from the last refresh.
    pub refresh: Duration,
}

impl Lifetimes {
    /// An ended session is remembered for this long, so no setting lets one of its tokens come back.
    pub const MAX_ACCESS_MINUTES: u32 = 24 * 60;
}

#[derive(Serialize, ToSchema)]
pub struct MemberTokens {
    pub member_id: MemberId,
    pub access_token: String,
    #[schema(example = "Bearer")]
    pub token_type: &'static str,
    /// Seconds for which the access token works.
    pub expires_in: u64,
    /// Good for one refresh, which gives the next.
    pub refresh_token: String,
}

#[derive(Deserialize, ToSchema)]
pub struct RefreshToken {
    #[serde(default)]
    #[schema(value_type = String, required)]
    refresh_token: Field<String>,
    #[serde(flatten)]
    #[schema(ignore, value_type = Object)]
    unknown: Unknown,
}

/// A refresh token whose secret is that of a live session.
pub struct Presented {
    session_id: i64,
    pub member_id: MemberId,
    secret: String,
    turn: String,
}

struct Turns {
    current: String,
    previous: Option<String>,
    rotated_at: Timestamp,
}

impl FromRow for Turns {
    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self { current: row.get(0)?, previous: row.optional(1)?, rotated_at: row.get(2)? })
    }
}

pub struct Sessions {
    platform: Platform,
    tokens: Arc<Tokens>,
    lifetimes: Lifetimes,
    revocations: Arc<Revocations>,
}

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
    pub fn admit(&self, credential: Credential) -> Result<MemberId> {
        self.revocations.check(&credential).map(|()| credential.member_id)
    }

    /// Commits a write that may have ended sessions. This instance refuses their tokens at once.
    pub async fn commit(&self, write: Write) -> Result<()> {
        write.commit().await?;
        // The write is done either way, and the next poll makes up for a failure.
        let _ = self.revocations.catch_up().await;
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
        let session_id = self.platform.ids.next_raw()?;
        let now = self.platform.clock.now();
        key.record(write, session_id).await?;
        let secret = key.secret().unwrap_or_else(secret::generate);
        let token = Presented { session_id, member_id, secret, turn: secret::generate() };
        let sql = Sql::new(
            "INSERT INTO accounts_session (id, member_id, secret_hash, current_turn, expires_at, created_at, updated_at) \
             VALUES (?, ?, ?, ?, ?, ?, ?)",
        );
        let sql = sql
            .bind(session_id)
            .bind(member_id.get())
            .bind(secret::hash(&token.secret))
            .bind(token.turn.as_str());
        write.execute(sql.bind(now + self.lifetimes.refresh).bind(now).bind(now)).await?;
        write.audit(audit(actor, "session.begun", member_id));
        self.issue(&token, &token.turn)
    }

    /// For a repeat of the request that began a session: new tokens of that session.
    pub async fn resume(&self, created: Created) -> Result<MemberTokens> {
        let find =
            Sql::new("SELECT member_id, current_turn FROM accounts_session WHERE id = ?").bind(created.id);
        let ended =
            Error::conflict("session_ended", "the session that this key began has ended; use a new key");
        let (member_id, turn): (i64, String) = self.platform.db.one(find).await?.ok_or(ended)?;
        let token = Presented {
            session_id: created.id,
            member_id: MemberId::new(member_id),
            secret: created.secret,
            turn,
        };
        self.issue(&token, &token.turn)
    }

    /// Takes no lock, so that made-up tokens hold up no writer.
    pub async fn recognise(&self, request: RefreshToken) -> Result<Presented> {
        let mut problems = Problems::new(&request.unknown);
        let token = problems.required_with("refresh_token", request.refresh_token, Ok);
        let token = problems.finish_with(|| token)?;
        let (session_id, rest) = REFRESH_TOKEN.read(&token).ok_or_else(ended)?;
        let (secret, turn) = rest.split_once('_').ok_or_else(ended)?;
        let sql = Sql::new(
            "SELECT member_id FROM accounts_session WHERE id = ? AND secret_hash = ? AND expires_at > ?",
        );
        let sql = sql.bind(session_id).bind(secret::hash(secret)).bind(self.platform.clock.now());
        let member_id = self.platform.db.one(sql).await?.map(MemberId::new).ok_or_else(ended)?;
        Ok(Presented { session_id, member_id, secret: secret.to_owned(), turn: turn.to_owned() })
    }

    pub async fn rotate(&self, actor: &Actor, token: &Presented) -> Result<MemberTokens> {
        retrying(|| self.try_to_rotate(actor, token)).await
    }

    async fn try_to_rotate(&self, actor: &Actor, token: &Presented) -> Result<MemberTokens> {
        let mut write = self.platform.write().await?;
        let find =
            Sql::new("SELECT current_turn, previous_turn, updated_at FROM accounts_session WHERE id = ?");
        let turns: Turns = write.one(find.bind(token.session_id).for_update()).await?.ok_or_else(ended)?;
        let now = self.platform.clock.now();
        if turns.previous.as_ref() == Some(&token.turn) && now < turns.rotated_at + GRACE {
            return self.issue(token, &turns.current);
        }
        if turns.current != token.turn {
            // Two parties hold this session, and there is no telling which is the member.
            end(&mut write, token.member_id, &[token.session_id]).await?;
            write.audit(audit(actor, "session.reused", token.member_id));
            return self.commit(write).await.and(Err(ended()));
        }
        let next = secret::generate();
        let sql = Sql::new(
            "UPDATE accounts_session SET current_turn = ?, previous_turn = ?, expires_at = ?, updated_at = ? WHERE id = ?",
        );
        let sql = sql.bind(next.as_str()).bind(turns.current).bind(now + self.lifetimes.refresh).bind(now);
        write.execute(sql.bind(token.session_id)).await?;
        write.commit().await?;
        self.issue(token, &next)
    }

    /// A token that is of no live session is no error: it is as revoked as it can be.
    pub async fn revoke(&self, request: RefreshToken) -> Result<()> {
        let token = match self.recognise(request).await {
            Err(Error::Unauthenticated(_)) => return Ok(()),
            recognised => recognised?,
        };
        retrying(|| async {
            let mut write = self.platform.write().await?;
            end(&mut write, token.member_id, &[token.session_id]).await?;
            self.commit(write).await
        })
        .await
    }

    fn issue(&self, token: &Presented, turn: &str) -> Result<MemberTokens> {
        let Presented { session_id, member_id, secret, .. } = token;
        Ok(MemberTokens {
            member_id: *member_id,
            access_token: self.tokens.sign(
                *member_id,
                *session_id,
                self.platform.clock.now() + self.lifetimes.access,
            )?,
            token_type: "Bearer",
            expires_in: self.lifetimes.access.as_secs(),
            refresh_token: REFRESH_TOKEN.write(*session_id, &format!("{secret}_{turn}")),
        })
    }
}

/// For a change that must not slip in before this instance hears that the session has ended.
pub async fn require_live(write: &mut Write, session_id: i64) -> Result<()> {
    let find = Sql::new("SELECT id FROM accounts_session WHERE id = ?").bind(session_id).for_update();
    write.one::<i64>(find).await?.map(drop).ok_or_else(session_ended)
}

pub async fn end_all(
    write: &mut Write,
    actor: &Actor,
    member_id: MemberId,
    except: Option<i64>,
) -> Result<()> {
    let others = Sql::new("SELECT id FROM accounts_session WHERE member_id = ? AND id <> ?");
    let ids: Vec<i64> =
        write.all(others.bind(member_id.get()).bind(except.unwrap_or(0)).for_update()).await?;
    if !ids.is_empty() {
        end(write, member_id, &ids).await?;
        write.audit(audit(actor, "sessions.ended", member_id));
    }
    Ok(())
}

pub(crate) fn delete_all(member_id: MemberId, except: Option<i64>) -> Sql {
    let sql = Sql::new("DELETE FROM accounts_session WHERE member_id = ? AND id <> ?");
    sql.bind(member_id.get()).bind(except.unwrap_or(0))
}

async fn end(write: &mut Write, member_id: MemberId, session_ids: &[i64]) -> Result<()> {
    for ids in session_ids.chunks(1024) {
        write
            .execute(Sql::new("DELETE FROM accounts_session WHERE id IN").push_list(ids.iter().copied()))
            .await?;
    }
    let now = write.now();
    let expires_at = now + Duration::from_secs(60) * Lifetimes::MAX_ACCESS_MINUTES;
    let revocation = |id: &i64| Revocation { member_id, session_id: Some(*id), expires_at };
    revocations::insert(write, session_ids.iter().map(revocation).collect(), now).await
}

fn audit(actor: &Actor, action: &str, member_id: MemberId) -> Audit {
    Audit { member_id: Some(member_id), ..Audit::new(actor, action, format!("accounts/{member_id}")) }
}
