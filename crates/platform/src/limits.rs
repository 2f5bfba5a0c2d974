//! Rate limits that must hold exactly, across instances and without Redis, and so are counted in the database.
//! A window begins with its first use.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{Clock, Error, Result, Timestamp, boxed};
use sha2::{Digest, Sha256};

use crate::db::{Database, Sql, Table, Transaction, retrying};
use crate::fair::FairSemaphore;

pub(crate) const TABLE: &str = WindowRow::TABLE;
const MAX_CONCURRENT_LOOKUPS: usize = 3;

#[derive(Clone, Copy)]
pub struct RateLimit {
    /// Part of its rows' keys.
    pub name: &'static str,
    /// Completes "too many …".
    pub what: &'static str,
    pub max_uses: i64,
    pub window: Duration,
}

impl RateLimit {
    /// A window with more than its length to go was opened by a clock that was ahead, and counts as ended.
    fn is_open(self, expires_at: Timestamp, now: Timestamp) -> bool {
        now < expires_at && expires_at <= now + self.window + Clock::MAX_SKEW
    }

    /// `subject` is hashed, since it may be a phone number, or of any length.
    pub fn for_subject(self, subject: impl std::fmt::Display) -> RateLimitKey {
        let hash = URL_SAFE_NO_PAD.encode(&Sha256::digest(subject.to_string())[..16]);
        RateLimitKey { limit: self, name: format!("{}:{hash}", self.name) }
    }
}

/// The subject that an address counts as. For IPv6 it is the /64 network, which one customer holds whole.
pub fn network(address: Option<IpAddr>) -> String {
    match address.map(|address| address.to_canonical()) {
        Some(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        other => other.map(|address| address.to_string()).unwrap_or_default(),
    }
}

/// A [`RateLimit`] for one subject, such as a member or an address.
#[derive(Clone)]
pub struct RateLimitKey {
    limit: RateLimit,
    name: String,
}

/// The uses of one key in its current window.
#[derive(Table)]
#[table("platform_limit")]
struct WindowRow {
    #[column(key)]
    name: String,
    used: i64,
    expires_at: Timestamp,
    created_at: Timestamp,
    updated_at: Timestamp,
}

pub struct RateLimiter {
    /// A flood of refused requests would otherwise take every connection to the database.
    lookups: FairSemaphore,
    db: Database,
    clock: Clock,
    pub is_enabled: bool,
}

#[boxed]
impl RateLimiter {
    pub(crate) fn new(db: Database, clock: Clock, is_enabled: bool, max_wait: Duration) -> Self {
        Self {
            lookups: FairSemaphore::new("checks of limits", MAX_CONCURRENT_LOOKUPS, max_wait),
            db,
            clock,
            is_enabled,
        }
    }

    /// Counts one use of each key, or refuses and counts none.
    pub async fn acquire(&self, keys: &[RateLimitKey]) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        // Without a lock first, so that a flood of refusals holds up no writer.
        let permit = self.lookups.acquire().await?;
        let windows = self.db.all(select(keys)).await?;
        permit.release_paced().await;
        refuse_if_used_up(keys, &windows, self.clock.now())?;
        retrying(|| async {
            let mut transaction = self.db.begin().await?;
            self.acquire_in(&mut transaction, keys).await?;
            transaction.commit().await
        })
        .await
    }

    /// Like [`Self::acquire`], but the uses count only if `transaction` commits.
    pub async fn acquire_in(&self, transaction: &mut Transaction, keys: &[RateLimitKey]) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        let windows: Vec<WindowRow> = transaction.all(select(keys).for_update()).await?;
        let now = self.clock.now();
        refuse_if_used_up(keys, &windows, now)?;
        for RateLimitKey { limit, name } in keys {
            let stored = windows.iter().find(|window| window.name == *name);
            let mut window = WindowRow {
                name: name.clone(),
                used: 1,
                expires_at: now + limit.window,
                created_at: stored.map_or(now, |stored| stored.created_at),
                updated_at: now,
            };
            if let Some(open) = stored.filter(|stored| limit.is_open(stored.expires_at, now)) {
                window.used = open.used + 1;
                window.expires_at = open.expires_at;
            }
            if stored.is_some() {
                transaction.update_row(&window).await?;
            } else {
                transaction.insert_row(&window).await.map_err(Error::retry_if_duplicate)?;
            }
        }
        Ok(())
    }

    /// Forgets the uses of every subject.
    pub async fn reset(&self, limit: RateLimit) -> Result<()> {
        let name = limit.name;
        let delete = WindowRow::delete().and_compare(WindowRow::NAME, ">", format!("{name}:")).and_compare(
            WindowRow::NAME,
            "<",
            format!("{name};"),
        );
        self.db.execute(delete).await.map(drop)
    }

    /// Takes back one use of each key.
    pub async fn release(&self, keys: &[RateLimitKey]) -> Result<()> {
        let sql = Sql::new("UPDATE platform_limit SET used = used - 1 WHERE used > 0 AND name IN");
        self.db.execute(sql.push_list(names(keys))).await.map(drop)
    }
}

fn names(keys: &[RateLimitKey]) -> impl Iterator<Item = &str> {
    keys.iter().map(|key| key.name.as_str())
}

fn select(keys: &[RateLimitKey]) -> Sql {
    WindowRow::select().and("name IN").push_list(names(keys))
}

/// Of the limits that are used up, the error names the one whose window ends last.
fn refuse_if_used_up(keys: &[RateLimitKey], windows: &[WindowRow], now: Timestamp) -> Result<()> {
    let used_up = keys.iter().filter_map(|RateLimitKey { limit, name }| {
        let window = windows.iter().find(|window| window.name == *name)?;
        let is_used_up = window.used >= limit.max_uses && limit.is_open(window.expires_at, now);
        is_used_up.then_some((window.expires_at, limit.what))
    });
    let Some((expires_at, what)) = used_up.max() else { return Ok(()) };
    let retry_after_seconds = (expires_at.as_millis() - now.as_millis() + 999) / 1000;
    Err(Error::RateLimited { what, retry_after_seconds })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ipv6_subscriber_is_one_network_and_a_mapped_ipv4_address_is_itself() {
        let of = |text: &str| network(text.parse().ok());
        assert_eq!(of("2001:db8:1:2:3:4:5:6"), "2001:db8:1:2::");
        assert_eq!(of("::ffff:192.0.2.1"), "192.0.2.1");
    }
}
