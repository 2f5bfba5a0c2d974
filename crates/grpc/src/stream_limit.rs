//! Bounds how many streams of events one service key has open, because each of them polls the database.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use jishi_kernel::{Caller, Error, KeyId, Result};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const MAX_STREAMS_PER_KEY: usize = 32;

/// Callers without a key share one allowance.
#[derive(Clone, Default)]
pub struct StreamLimit(Arc<Mutex<HashMap<Option<KeyId>, Arc<Semaphore>>>>);

impl StreamLimit {
    pub fn acquire(&self, caller: &Caller) -> Result<OwnedSemaphorePermit> {
        let key = if let Caller::Service(service) = caller { Some(service.key_id) } else { None };
        let mut by_key = self.0.lock().expect("nothing panics while it is held");
        let permits = by_key.entry(key).or_insert_with(|| Semaphore::new(MAX_STREAMS_PER_KEY).into()).clone();
        permits
            .try_acquire_owned()
            .map_err(|_| Error::Unavailable("this key has too many streams open".into()))
    }
}
