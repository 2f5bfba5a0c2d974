//! The sessions that have ended while their access tokens are still good.
//!
//! Every instance holds them all in memory, so checking a token costs no I/O. The rows are numbered under a lock,
//! so an instance that reads on from the last number misses none.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jishi_kernel::{MemberId, Result, SessionId, Timestamp};
use jishi_platform::Platform;
use jishi_platform::counters::SharedCounter;
use jishi_platform::db::{Columns, Table, Transaction};
use jishi_platform::read_mostly::ReadMostly;
use jishi_platform::tasks::PeriodicTask;

use crate::errors;
use crate::tokens::Credential;

const LAST_NUMBER: SharedCounter = SharedCounter("last_revocation");
const ROWS_PER_READ: i64 = 4096;
const PRUNE_INTERVAL: Duration = Duration::from_secs(600);

/// Tokens that are no longer accepted.
#[derive(Columns)]
pub struct Revocation {
    pub member_id: MemberId,
    /// `None` stands for the tokens that the team's own system has signed for the member so far.
    pub session_id: Option<SessionId>,
    pub expires_at: Timestamp,
}

#[derive(Table)]
#[table("accounts_revocation")]
struct RevocationRow {
    #[column(name = "id")]
    number: i64,
    #[column(flatten)]
    revocation: Revocation,
    created_at: Timestamp,
}

pub async fn insert(
    transaction: &mut Transaction,
    revocations: Vec<Revocation>,
    now: Timestamp,
) -> Result<()> {
    if revocations.is_empty() {
        return Ok(());
    }
    // The numbers start from the clock, so that they still rise after a restore from a backup.
    let mut number = LAST_NUMBER.lock(transaction).await?.max(now.as_millis());
    let mut rows = Vec::new();
    for revocation in revocations {
        number += 1;
        rows.push(RevocationRow { number, revocation, created_at: now });
    }
    transaction.insert_rows::<RevocationRow>(&rows).await?;
    transaction.execute(LAST_NUMBER.set(number, now)).await.map(drop)
}

#[derive(Default)]
struct RevokedTokens {
    last_number: i64,
    /// Each ended session, with the time until which it must be remembered.
    sessions: HashMap<SessionId, Timestamp>,
    members: HashMap<MemberId, SignOut>,
}

struct SignOut {
    at: Timestamp,
    expires_at: Timestamp,
}

pub struct Revocations {
    platform: Platform,
    revoked: ReadMostly<RevokedTokens>,
}

impl Revocations {
    pub async fn start(platform: &Platform) -> Result<Arc<Self>> {
        let revocations = Arc::new(Self { platform: platform.clone(), revoked: ReadMostly::default() });
        revocations.load_new().await?;
        platform.tasks.spawn_periodic(RevocationPoller {
            revocations: revocations.clone(),
            pruned_at: platform.clock.now(),
        });
        Ok(revocations)
    }

    pub fn check(&self, credential: &Credential) -> Result<()> {
        let revoked = self.revoked.read();
        let is_revoked = match (credential.session_id, credential.issued_at_seconds) {
            (Some(session_id), _) => revoked.sessions.contains_key(&session_id),
            // `iat` has whole seconds, and a token that is signed right after the sign-out must work.
            (None, Some(issued_at)) => revoked
                .members
                .get(&credential.member_id)
                .is_some_and(|out| issued_at < out.at.as_seconds() as f64),
            (None, None) => false,
        };
        if is_revoked { Err(errors::session_ended()) } else { Ok(()) }
    }

    pub async fn load_new(&self) -> Result<()> {
        loop {
            let last_number = self.revoked.read().last_number;
            let newer = RevocationRow::select()
                .and_compare(RevocationRow::NUMBER, ">", last_number)
                .push(" ORDER BY id LIMIT ?")
                .bind(ROWS_PER_READ);
            let rows: Vec<RevocationRow> = self.platform.db.all(newer).await?;
            let is_last_page = (rows.len() as i64) < ROWS_PER_READ;
            // Most polls find nothing, and must not hold up the readers.
            if !rows.is_empty() {
                let mut revoked = self.revoked.write();
                rows.into_iter().for_each(|row| revoked.add(row));
            }
            if is_last_page {
                return Ok(());
            }
        }
    }
}

impl RevokedTokens {
    fn add(&mut self, RevocationRow { number, revocation, created_at }: RevocationRow) {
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

struct RevocationPoller {
    revocations: Arc<Revocations>,
    pruned_at: Timestamp,
}

impl PeriodicTask for RevocationPoller {
    const NAME: &'static str = "following the ended sessions";
    const PAUSE: Duration = Duration::from_millis(500);

    async fn step(&mut self) -> Result<()> {
        let now = self.revocations.platform.clock.now();
        if self.pruned_at + PRUNE_INTERVAL < now {
            self.pruned_at = now;
            let mut revoked = self.revocations.revoked.write();
            revoked.sessions.retain(|_, expires_at| *expires_at > now);
            revoked.members.retain(|_, sign_out| sign_out.expires_at > now);
        }
        self.revocations.load_new().await
    }
}
