//! `Idempotency-Key`: a request that is sent again makes nothing new.
//!
//! The key is a row that commits with what the request made. Its primary key lets only one copy commit.

use std::sync::Arc;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use jishi_kernel::{Caller, Error, Id, MemberId, Result, Timestamp, boxed};
use sha2::{Digest, Sha256};

use crate::Platform;
use crate::db::{Database, Table, Transaction};
use crate::jobs::Job;

pub const HEADER: &str = "Idempotency-Key";
pub const MAX_KEY_CHARS: usize = 128;
const RETENTION: Duration = Duration::from_secs(24 * 3600);
/// 192 bits.
const SECRET_CHARS: usize = 48;

/// A request that came with a key.
pub struct KeyedRequest<'a> {
    pub caller: &'a Caller,
    /// The caller's bearer token.
    pub token: &'a str,
    /// Each route has keys of its own.
    pub route: &'a str,
    pub key: &'a str,
    /// What must be the same in a repeat.
    pub content: &'a [u8],
}

/// The key of a request, if it has one. A use case wraps its work in [`Self::once`], and calls [`Self::record`] in
/// its transaction.
#[derive(Clone, Default)]
pub struct Idempotency(Option<Arc<Key>>);

#[derive(Clone)]
struct Key {
    db: Database,
    caller: String,
    hash: String,
    fingerprint: String,
    seed: String,
    signer: Hmac<Sha256>,
    received_at: Timestamp,
}

#[derive(Table)]
#[table("platform_idempotency_key")]
struct KeyRow {
    #[column(key)]
    caller: String,
    #[column(key)]
    key_hash: String,
    fingerprint: String,
    created_id: i64,
    seed: String,
    expires_at: Timestamp,
    created_at: Timestamp,
}

/// What the first copy of a request created.
pub struct EarlierResult {
    pub id: i64,
    /// What [`Idempotency::secret`] gave that copy.
    pub secret: String,
}

impl EarlierResult {
    pub fn id<T: Id>(&self) -> T {
        T::new(self.id)
    }
}

#[boxed]
impl Idempotency {
    pub const NONE: Self = Self(None);

    pub fn new(platform: &Platform, request: KeyedRequest) -> Result<Self> {
        // Staff send passwords and get secrets. The database has only a hash of their token, so it gives away neither.
        // A member's token is left out, since it may be refreshed between two tries.
        let signing_key = if request.caller.member().is_ok() { request.key } else { request.token };
        let signer = Hmac::<Sha256>::new_from_slice(signing_key.as_bytes()).map_err(Error::internal)?;
        let key = Key {
            db: platform.db.clone(),
            caller: request.caller.to_string(),
            hash: hex::encode(Sha256::digest(format!("{} {}", request.route, request.key))),
            fingerprint: sign(&signer, "request", request.content),
            seed: hex::encode(rand::random::<[u8; 16]>()),
            signer,
            received_at: platform.clock.now(),
        };
        Ok(Self(Some(Arc::new(key))))
    }

    pub fn is_given(&self) -> bool {
        self.0.is_some()
    }

    /// Adds content that must be the same in a repeat, and that arrived after the headers, such as a file.
    pub fn with_content(&self, content: &[u8]) -> Self {
        let extend = |key: &Arc<Key>| {
            let fingerprint = sign(&key.signer, "request", &[key.fingerprint.as_bytes(), content].concat());
            Arc::new(Key { fingerprint, ..Key::clone(key) })
        };
        Self(self.0.as_ref().map(extend))
    }

    /// Runs `create`, unless a copy of the request has done so. Then `find` reads what that copy made.
    pub async fn once<T, F: Future<Output = Result<T>>>(
        &self,
        create: impl Future<Output = Result<T>>,
        find: impl FnOnce(EarlierResult) -> F,
    ) -> Result<T> {
        // This comes before the rules of the use case, which may refuse the request by now.
        if let Some(created) = self.earlier().await? {
            return find(created).await;
        }
        match create.await {
            Ok(made) => Ok(made),
            // A copy that ran at the same time may be the cause.
            Err(error) => find(self.earlier().await?.ok_or(error)?).await,
        }
    }

    /// Notes that the request makes the thing with `id`. Fails if a copy has committed meanwhile.
    pub async fn record(&self, transaction: &mut Transaction, id: i64) -> Result<()> {
        let Some(key) = &self.0 else { return Ok(()) };
        let row = KeyRow {
            caller: key.caller.clone(),
            key_hash: key.hash.clone(),
            fingerprint: key.fingerprint.clone(),
            created_id: id,
            seed: key.seed.clone(),
            expires_at: key.received_at + RETENTION,
            created_at: key.received_at,
        };
        transaction.insert_row(&row).await
    }

    /// A random secret that a repeat with the same token gets again. For a secret that is stored only as a hash.
    pub fn secret(&self) -> Option<String> {
        self.0.as_ref().map(|key| key.secret(&key.seed))
    }

    /// The key as a number, for a use case that is too busy for a second row and stores the key in its own row.
    pub fn digest(&self) -> Option<i64> {
        i64::from_str_radix(&self.0.as_ref()?.hash[..15], 16).ok()
    }

    /// What an earlier copy of the request made.
    async fn earlier(&self) -> Result<Option<EarlierResult>> {
        let Some(key) = &self.0 else { return Ok(None) };
        let select = KeyRow::select().and_eq(KeyRow::CALLER, &key.caller).and_eq(KeyRow::KEY_HASH, &key.hash);
        match key.db.one::<KeyRow>(select).await? {
            None => Ok(None),
            Some(row) if row.fingerprint != key.fingerprint => Err(jishi_kernel::errors::key_reused(HEADER)),
            Some(row) => Ok(Some(EarlierResult { id: row.created_id, secret: key.secret(&row.seed) })),
        }
    }
}

impl Key {
    fn secret(&self, seed: &str) -> String {
        sign(&self.signer, "secret", seed.as_bytes())[..SECRET_CHARS].to_owned()
    }
}

/// `purpose` keeps a stored fingerprint from ever being a secret.
fn sign(signer: &Hmac<Sha256>, purpose: &str, message: &[u8]) -> String {
    hex::encode(signer.clone().chain_update(purpose).chain_update(message).finalize().into_bytes())
}

/// Deletes the member's keys, since a fingerprint can confirm a guess at what the member wrote.
#[boxed]
pub async fn erase(transaction: &mut Transaction, member_id: MemberId) -> Result<()> {
    let delete = KeyRow::delete().and_eq(KeyRow::CALLER, Caller::Member(member_id).to_string());
    transaction.execute(delete).await.map(drop)
}

pub(crate) fn pruning() -> Job {
    Job::deleting_expired("platform.prune_idempotency_keys", KeyRow::TABLE)
}
