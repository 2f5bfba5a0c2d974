//! The sessions that have ended while their access tokens are still good.
//!
//! Every instance holds them all in memory, so checking a token costs no I/O. The rows are numbered under a lock,
//! so an instance that reads on from the last number misses none.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{Error, Id, MemberId, Result, Timestamp};
use jishi_platform::Platform;
use jishi_platform::counters::Counter;
use jishi_platform::db::{FromRow, Row, Sql, Transaction};
use jishi_platform::tasks::Chore;
use parking_lot::RwLock;

use crate::tokens::Credential;

pub fn session_ended() -> Error {
    Error::Unauthenticated("the session has ended; sign in again".into())
}
const LAST_NUMBER: Counter = Counter("last_revocation");
const ROWS_PER_READ: i64 = 4096;
const PRUNE_EVERY: Duration = Duration::from_secs(600);

/// Tokens that are no longer accepted.
pub struct Revocation {
    pub member_id: MemberId,
    /// `None` stands for the tokens that the team's own system has signed for the member so far.
    pub session_id: Option<i64>,
    pub expires_at: Timestamp,
}

struct Stored {
    number: i64,
    revocation: Revocation,
    created_at: Timestamp,
}

impl FromRow for Stored {
    fn from_row(row: &Row) -> Result<Self> {
        let revocation = Revocation {
            member_id: row.id("member_id")?,
            session_id: row.optional("session_id")?,
            expires_at: row.get("expires_at")?,
        };
        Ok(Self { number: row.get("id")?, revocation, created_at: row.get("created_at")? })
    }
}

pub async fn insert(
    transaction: &mut Transaction,
    revocations: Vec<Revocation>,
    now: Timestamp,
) -> Result<()> {
    if revocations.is_empty() {
        return Ok(());
    }
    // From the clock, so that the numbers still rise after the database has gone back in time.
    let mut number = LAST_NUMBER.lock(transaction).await?.max(now.as_millis());
    let mut rows = Vec::new();
    for Revocation { member_id, session_id, expires_at } in revocations {
        number += 1;
        rows.push([number.into(), member_id.get().into(), session_id.into(), expires_at.into(), now.into()]);
    }
    transaction
        .insert("accounts_revocation (id, member_id, session_id, expires_at, created_at)", rows)
        .await?;
    transaction.execute(LAST_NUMBER.set(number, now)).await.map(drop)
}

#[derive(Default)]
struct Known {
    last_number: i64,
    /// Until when each must be remembered.
    sessions: HashMap<i64, Timestamp>,
    members: HashMap<MemberId, SignOut>,
}

struct SignOut {
    at: Timestamp,
    expires_at: Timestamp,
}

pub struct Revocations {
    platform: Platform,
    known: RwLock<Known>,
}

impl Revocations {
    pub async fn start(platform: &Platform) -> Result<Arc<Self>> {
        let revocations = Arc::new(Self { platform: platform.clone(), known: RwLock::default() });
        revocations.catch_up().await?;
        platform.tasks.repeat(Follower { revocations: revocations.clone(), pruned_at: platform.clock.now() });
        Ok(revocations)
    }

    pub fn check(&self, credential: &Credential) -> Result<()> {
        let known = self.known.read();
        let is_revoked = match (credential.session_id, credential.issued_at_seconds) {
            (Some(session_id), _) => known.sessions.contains_key(&session_id),
            // `iat` has whole seconds, and a token that is signed right after the sign-out must work.
            (None, Some(issued_at)) => known
                .members
                .get(&credential.member_id)
                .is_some_and(|out| issued_at < out.at.as_seconds() as f64),
            (None, None) => false,
        };
        if is_revoked { Err(session_ended()) } else { Ok(()) }
    }

    pub async fn catch_up(&self) -> Result<()> {
        loop {
            let last_number = self.known.read().last_number;
            let newer = Sql::new(
                "SELECT id, member_id, session_id, expires_at, created_at FROM accounts_revocation \
                 WHERE id > ? ORDER BY id LIMIT ?",
            );
            let rows: Vec<Stored> = self.platform.db.all(newer.bind(last_number).bind(ROWS_PER_READ)).await?;
            let is_last_page = (rows.len() as i64) < ROWS_PER_READ;
            rows.into_iter().for_each(|row| self.known.write().add(row));
            if is_last_page {
                return Ok(());
            }
        }
    }
}

impl Known {
    fn add(&mut self, Stored { number, revocation, created_at }: Stored) {
        // Two readers may bring the same rows.
        if number <= self.last_number {
            return;
        }
        self.last_number = number;
        let Revocation { member_id, session_id, expires_at } = revocation;
        match session_id {
            Some(session_id) => _ = self.sessions.insert(session_id, expires_at),
            None => _ = self.members.insert(member_id, SignOut { at: created_at, expires_at }),
        }
    }
}

struct Follower {
    revocations: Arc<Revocations>,
    pruned_at: Timestamp,
}

impl Chore for Follower {
    const NAME: &'static str = "following the ended sessions";
    const PAUSE: Duration = Duration::from_millis(500);

    async fn step(&mut self) -> Result<()> {
        let now = self.revocations.platform.clock.now();
        if self.pruned_at + PRUNE_EVERY < now {
            self.pruned_at = now;
            let mut known = self.revocations.known.write();
            known.sessions.retain(|_, expires_at| *expires_at > now);
            known.members.retain(|_, sign_out| sign_out.expires_at > now);
        }
        self.revocations.catch_up().await
    }
}
