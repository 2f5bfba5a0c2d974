// SHIM: this whole file

use std::marker::PhantomData;

use jishi_kernel::{Result, Timestamp};
use serde_json::Value;

use super::{EventEnum, NewEvent, subscriber};
use crate::Write;
use crate::cache::Invalidation;

impl NewEvent {
    pub fn new(event_type: &'static str, subject: String, at: Timestamp, data: Value) -> Self {
        Self { event_type, subject, data_json: data.to_string(), time: Some(at), invalidations: Vec::new() }
    }

    pub fn invalidating(mut self, invalidation: Invalidation) -> Self {
        self.invalidations.push(invalidation);
        self
    }
}

pub struct Delivery {
    pub kind: String,
    pub subject: String,
    pub at: Timestamp,
    pub data: Value,
}

pub trait Subscriber: Send + Sync + 'static {
    const CURSOR: &'static str;
    const KINDS: &'static [&'static str];

    fn react(&self, write: &mut Write, events: Vec<Delivery>) -> impl Future<Output = Result<()>> + Send;
}

pub struct Untyped<S>(String, Value, PhantomData<S>);

impl<S: Subscriber> EventEnum for Untyped<S> {
    const TYPES: &'static [&'static str] = S::KINDS;

    fn parse(event_type: &str, data_json: &str) -> Option<serde_json::Result<Self>> {
        Some(serde_json::from_str(data_json).map(|data| Self(event_type.into(), data, PhantomData)))
    }
}

impl<S: Subscriber> subscriber::Subscriber for S {
    type Event = Untyped<S>;
    const CURSOR: &'static str = <S as Subscriber>::CURSOR;

    async fn react(&self, write: &mut Write, all: Vec<subscriber::Delivery<Untyped<S>>>) -> Result<()> {
        let untyped = |subscriber::Delivery::<Untyped<S>> { event, subject, at }| Delivery {
            kind: event.0,
            subject,
            at,
            data: event.1,
        };
        Subscriber::react(self, write, all.into_iter().map(untyped).collect()).await
    }
}
