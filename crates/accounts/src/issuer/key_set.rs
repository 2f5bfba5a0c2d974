//! The issuer's public keys, kept current.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jishi_kernel::{Clock, Error, Result};
use jishi_platform::Platform;
use jishi_platform::outbound::Endpoint;
use jishi_platform::tasks::PeriodicTask;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use url::Url;

/// How long a withdrawn key can go on working.
const FETCH_INTERVAL: Duration = Duration::from_secs(5 * 60);
const RETRY_DELAY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct PublicKeys {
    list: Vec<(Jwk, DecodingKey)>,
    /// Rises whenever a key is withdrawn.
    pub epoch: u64,
}

impl PublicKeys {
    pub fn matching(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        let fits = |(jwk, key): &&(Jwk, DecodingKey)| {
            let id = &jwk.common.key_id;
            let algorithm = jwk.common.key_algorithm;
            key.family() == header.alg.family()
                && algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
                && (id.is_none() || header.kid.is_none() || *id == header.kid)
        };
        self.list.iter().filter(fits).map(|(_, key)| key)
    }
}

pub struct KeySet {
    keys: RwLock<Arc<PublicKeys>>,
    /// A copy of the epoch of `keys`, so that a request can read it without a lock.
    epoch: AtomicU64,
    fetch_requested: Notify,
    /// When the last finished fetch began, and how it went.
    fetched: watch::Sender<Option<(Instant, Result<()>)>>,
}

impl KeySet {
    /// The first fetch is in the background: an issuer that is down does not stop the start.
    pub fn start(platform: &Platform, url: Url) -> Result<Arc<Self>> {
        let set = Arc::new(Self {
            keys: RwLock::default(),
            epoch: AtomicU64::default(),
            fetch_requested: Notify::new(),
            fetched: watch::Sender::default(),
        });
        let clock = platform.clock.clone();
        let due_at = clock.uptime();
        platform.tasks.spawn_periodic(KeyFetcher {
            set: set.clone(),
            endpoint: Endpoint::new(platform, "jwks", url)?,
            clock,
            due_at,
        });
        Ok(set)
    }

    pub fn current(&self) -> Arc<PublicKeys> {
        self.keys.read().clone()
    }

    pub fn epoch(&self) -> u64 {
        self.epoch.load(Ordering::Acquire)
    }

    /// The keys from a fetch that begins after this call. Concurrent callers share one fetch.
    pub async fn fresh(&self) -> Result<Arc<PublicKeys>> {
        let asked_at = Instant::now();
        let mut fetched = self.fetched.subscribe();
        self.fetch_requested.notify_one();
        let is_new_enough =
            |fetch: &Option<(Instant, _)>| fetch.as_ref().is_some_and(|fetch| fetch.0 >= asked_at);
        let fetch = fetched.wait_for(is_new_enough).await.map_err(Error::internal)?.clone();
        fetch.map_or(Ok(()), |(_, outcome)| outcome).map(|()| self.current())
    }

    fn replace(&self, list: Vec<(Jwk, DecodingKey)>) {
        let mut keys = self.keys.write();
        let is_any_withdrawn = keys.list.iter().any(|(old, _)| list.iter().all(|(new, _)| new != old));
        *keys = Arc::new(PublicKeys { list, epoch: keys.epoch + u64::from(is_any_withdrawn) });
        self.epoch.store(keys.epoch, Ordering::Release);
    }
}

struct KeyFetcher {
    set: Arc<KeySet>,
    endpoint: Endpoint,
    clock: Clock,
    /// An uptime, so that setting the clock delays no fetch.
    due_at: Duration,
}

impl PeriodicTask for KeyFetcher {
    const NAME: &'static str = "fetching the keys at jwks_url";
    /// The shortest time between two fetches, however many tokens fit no key.
    const PAUSE: Duration = Duration::from_secs(1);

    async fn step(&mut self) -> Result<()> {
        while self.clock.uptime() < self.due_at
            && tokio::time::timeout(Self::PAUSE, self.set.fetch_requested.notified()).await.is_err()
        {}
        let began = Instant::now();
        let list = self.endpoint.get().await.map_err(|error| error.to_string()).and_then(|json| parse(&json));
        // After a failure the old keys stay.
        let outcome = list
            .map(|list| self.set.replace(list))
            .map_err(|cause| Error::Unavailable(format!("jwks_url gave no keys: {cause}")));
        self.due_at = self.clock.uptime() + if outcome.is_ok() { FETCH_INTERVAL } else { RETRY_DELAY };
        self.set.fetched.send_replace(Some((began, outcome.clone())));
        outcome
    }
}

/// Skips a key that is not for public-key signatures, or is not understood, as RFC 7517 asks.
fn parse(json: &[u8]) -> Result<Vec<(Jwk, DecodingKey)>, String> {
    #[derive(Deserialize)]
    struct Document {
        keys: Vec<Value>,
    }
    let document: Document = serde_json::from_slice(json).map_err(|_| "its reply is not a JWK Set")?;
    let usable = |jwk| {
        let jwk: Jwk = serde_json::from_value(in_canonical_form(jwk)).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok().filter(|key| key.family() != AlgorithmFamily::Hmac)?;
        matches!(jwk.common.public_key_use, None | Some(PublicKeyUse::Signature)).then_some((jwk, key))
    };
    let keys: Vec<_> = document.keys.into_iter().filter_map(usable).collect();
    if keys.is_empty() {
        tracing::warn!(
            "jwks_url lists no RSA, EC or Ed25519 key for signatures, so none of its tokens can work"
        );
    }
    Ok(keys)
}

/// Java's encoder pads by default, and its `BigInteger` puts a zero byte before an RSA modulus.
fn in_canonical_form(mut jwk: Value) -> Value {
    for name in ["n", "e", "x", "y"] {
        let decoded =
            jwk[name].as_str().and_then(|text| URL_SAFE_NO_PAD.decode(text.trim_end_matches('=')).ok());
        if let Some(bytes) = decoded {
            let sign_byte = usize::from(name == "n" && bytes.starts_with(&[0]));
            jwk[name] = URL_SAFE_NO_PAD.encode(&bytes[sign_byte..]).into();
        }
    }
    jwk
}
