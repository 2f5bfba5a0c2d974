//! RateLimiter that must hold exactly, across instances and without Redis, and so are counted in the database.
//! A window begins with its first use.

use std::net::{IpAddr, Ipv6Addr};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{Clock, Error, Result, Timestamp};
use sha2::{Digest, Sha256};

use crate::db::{Database, Sql, Transaction, retrying};
use crate::jobs::Job;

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
        RateLimitKey { limit: self, key: format!("{}:{hash}", self.name) }
    }
}

/// What to count an address as: one subscriber holds a whole IPv6 /64.
pub fn network(address: Option<IpAddr>) -> String {
    match address.map(|address| address.to_canonical()) {
        Some(IpAddr::V6(address)) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).to_string(),
        other => other.map(|address| address.to_string()).unwrap_or_default(),
    }
}

/// One subject's share of a [`RateLimit`].
#[derive(Clone)]
pub struct RateLimitKey {
    limit: RateLimit,
    key: String,
}

/// Its key, its uses and its end.
type Window = (String, i64, Timestamp);

pub struct RateLimiter {
    pub(crate) db: Database,
    pub(crate) clock: Clock,
    pub is_enabled: bool,
    // SHIM: use is_enabled
    pub are_on: bool,
}

impl RateLimiter {
    /// Counts one use of each allowance, or refuses and counts none.
    pub async fn acquire(&self, allowances: &[RateLimitKey]) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        // Without a lock first, so that a flood of refusals holds up no writer.
        refuse_if_spent(allowances, &self.db.all(select(allowances)).await?, self.clock.now())?;
        retrying(|| async {
            let mut transaction = self.db.begin().await?;
            self.acquire_in(&mut transaction, allowances).await?;
            transaction.commit().await
        })
        .await
    }

    /// Like [`Self::acquire`], but the uses count only if `transaction` commits.
    pub async fn acquire_in(&self, transaction: &mut Transaction, allowances: &[RateLimitKey]) -> Result<()> {
        if !self.is_enabled {
            return Ok(());
        }
        let windows: Vec<Window> = transaction.all(select(allowances).for_update()).await?;
        let now = self.clock.now();
        refuse_if_spent(allowances, &windows, now)?;
        for RateLimitKey { limit, key } in allowances {
            let window = windows.iter().find(|window| window.0 == *key);
            let (used, expires_at) = match window {
                Some(&(_, used, expires_at)) if limit.is_open(expires_at, now) => (used + 1, expires_at),
                _ => (1, now + limit.window),
            };
            let sql = match window {
                Some(_) => {
                    Sql::new("UPDATE platform_limit SET used = ?, expires_at = ?, updated_at = ? WHERE name = ?")
                }
                None => Sql::new(
                    "INSERT INTO platform_limit (created_at, used, expires_at, updated_at, name) VALUES (?, ?, ?, ?, ?)",
                )
                .bind(now),
            };
            let sql = sql.bind(used).bind(expires_at).bind(now).bind(key.as_str());
            transaction.execute(sql).await.map_err(Error::retry_if_duplicate)?;
        }
        Ok(())
    }

    /// Gives every subject its whole allowance again.
    // SHIM: `limit` becomes a RateLimit
    pub async fn reset(&self, limit: impl Into<RateLimit>) -> Result<()> {
        let name = limit.into().name;
        let sql = Sql::new("DELETE FROM platform_limit WHERE name > ? AND name < ?");
        self.db.execute(sql.bind(format!("{name}:")).bind(format!("{name};"))).await.map(drop)
    }

    /// Uncounts one use of each allowance.
    pub async fn release(&self, allowances: &[RateLimitKey]) -> Result<()> {
        let sql = Sql::new("UPDATE platform_limit SET used = used - 1 WHERE used > 0 AND name IN");
        self.db.execute(sql.push_list(keys(allowances))).await.map(drop)
    }
}

fn keys(allowances: &[RateLimitKey]) -> impl Iterator<Item = &str> {
    allowances.iter().map(|allowance| allowance.key.as_str())
}

fn select(allowances: &[RateLimitKey]) -> Sql {
    Sql::new("SELECT name, used, expires_at FROM platform_limit WHERE name IN").push_list(keys(allowances))
}

/// Names the spent allowance that comes back last.
fn refuse_if_spent(allowances: &[RateLimitKey], windows: &[Window], now: Timestamp) -> Result<()> {
    let spent = allowances.iter().filter_map(|RateLimitKey { limit, key }| {
        let (_, used, expires_at) = windows.iter().find(|window| window.0 == *key)?;
        (*used >= limit.max_uses && limit.is_open(*expires_at, now)).then_some((*expires_at, limit.what))
    });
    spent.max().map_or(Ok(()), |(expires_at, what)| {
        let retry_after_seconds = (expires_at.as_millis() - now.as_millis() + 999) / 1000;
        Err(Error::RateLimited { what, retry_after_seconds })
    })
}

pub(crate) fn pruning() -> Job {
    Job::deleting_expired("platform.prune_limits", "platform_limit")
}

// SHIM: use RateLimitKey
pub use self::RateLimitKey as Allowance;
// SHIM: use RateLimiter
pub use self::RateLimiter as Limits;

// SHIM: use RateLimit
#[derive(Clone, Copy)]
pub struct Limit {
    pub name: &'static str,
    pub what: &'static str,
    pub most: i64,
    pub window: Duration,
}

// SHIM
impl From<Limit> for RateLimit {
    fn from(Limit { name, what, most, window }: Limit) -> Self {
        Self { name, what, max_uses: most, window }
    }
}

impl Limit {
    // SHIM: use RateLimit::for_subject
    pub fn of(self, subject: impl std::fmt::Display) -> RateLimitKey {
        RateLimit::from(self).for_subject(subject)
    }
}

impl RateLimiter {
    // SHIM: use acquire
    pub async fn take(&self, keys: &[RateLimitKey]) -> Result<()> {
        self.acquire(keys).await
    }

    // SHIM: use acquire_in
    pub async fn take_within(&self, transaction: &mut Transaction, keys: &[RateLimitKey]) -> Result<()> {
        self.acquire_in(transaction, keys).await
    }

    // SHIM: use release
    pub async fn give_back(&self, keys: &[RateLimitKey]) -> Result<()> {
        self.release(keys).await
    }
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
