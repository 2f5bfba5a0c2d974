//! The subscribers of this process, with their types erased.

use std::slice;
use std::sync::{Arc, Weak};

use futures_util::future::BoxFuture;
use jishi_kernel::{Error, Result};
use parking_lot::Mutex;

use super::event::EventEnum;
use super::stored_event::StoredEvent;
use super::subscriber::{Delivery, Subscriber};
use crate::Write;
use crate::counters::SharedCounter;
use crate::tasks::catch_panic;

/// A [`Subscriber`] of any type.
pub(super) trait DynSubscriber: Send + Sync {
    fn cursor(&self) -> SharedCounter;

    fn deliver<'a>(&'a self, write: &'a mut Write, event: &'a StoredEvent) -> BoxFuture<'a, Result<()>>;
}

impl<S: Subscriber> DynSubscriber for S {
    fn cursor(&self) -> SharedCounter {
        SharedCounter(S::CURSOR)
    }

    fn deliver<'a>(&'a self, write: &'a mut Write, event: &'a StoredEvent) -> BoxFuture<'a, Result<()>> {
        Box::pin(catch_panic(async move {
            let deliveries = deliveries_of(slice::from_ref(event))?;
            self.react(write, deliveries).await
        }))
    }
}

pub(super) fn deliveries_of<E: EventEnum>(events: &[StoredEvent]) -> Result<Vec<Delivery<E>>> {
    let mut deliveries = Vec::with_capacity(events.len());
    for stored in events {
        // It was set aside by a release in which this subscriber still wanted its type.
        let Some(parsed) = E::parse(&stored.event_type, &stored.data_json) else { continue };
        let event = parsed.map_err(Error::internal)?;
        deliveries.push(Delivery { event, subject: stored.subject.clone(), at: stored.time });
    }
    Ok(deliveries)
}

/// A subscriber may hold the platform, so the platform holds its subscribers weakly.
#[derive(Default)]
pub(crate) struct Subscribers(Mutex<Vec<(SharedCounter, Weak<dyn DynSubscriber>)>>);

impl Subscribers {
    pub(super) fn add(&self, subscriber: Arc<dyn DynSubscriber>) {
        self.0.lock().push((subscriber.cursor(), Arc::downgrade(&subscriber)));
    }

    pub(super) fn all(&self) -> Vec<Arc<dyn DynSubscriber>> {
        self.0.lock().iter().filter_map(|(_, subscriber)| subscriber.upgrade()).collect()
    }

    pub(super) fn has_cursor(&self, name: &str) -> bool {
        self.0.lock().iter().any(|(cursor, _)| cursor.0 == name)
    }
}
