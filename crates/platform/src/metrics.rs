//! The metrics registry. Each part asks once for its series and keeps the handle.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use jishi_kernel::{Error, Result};
use parking_lot::Mutex;
pub use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
pub use prometheus_client::metrics::gauge::Gauge;
pub use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Metric, Registry};

type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct Metrics(Arc<Mutex<Families>>);

struct Families {
    registry: Registry,
    by_name: HashMap<&'static str, Box<dyn Any + Send>>,
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::with_prefix("jishi");
        Self(Arc::new(Mutex::new(Families { registry, by_name: HashMap::new() })))
    }
}

impl Metrics {
    pub fn counter(&self, name: &'static str, help: &str, labels: &[(&'static str, &str)]) -> Counter {
        self.series(name, help, labels, Counter::default)
    }

    pub fn gauge(&self, name: &'static str, help: &str, labels: &[(&'static str, &str)]) -> Gauge {
        self.series(name, help, labels, Gauge::default)
    }

    pub fn histogram(
        &self,
        name: &'static str,
        help: &str,
        labels: &[(&'static str, &str)],
        empty: fn() -> Histogram,
    ) -> Histogram {
        self.series(name, help, labels, empty)
    }

    fn series<M>(
        &self,
        name: &'static str,
        help: &str,
        labels: &[(&'static str, &str)],
        empty: fn() -> M,
    ) -> M
    where
        M: Clone + Send + Sync + 'static,
        Family<Labels, M>: Metric,
    {
        let Families { registry, by_name } = &mut *self.0.lock();
        let family = by_name.entry(name).or_insert_with(|| {
            let family = Family::<Labels, M>::new_with_constructor(empty);
            registry.register(name, help, family.clone());
            Box::new(family)
        });
        let family: &Family<Labels, M> = family.downcast_ref().expect("a metric's name has one type");
        family.get_or_create_owned(&labels.iter().map(|(key, value)| (*key, (*value).to_owned())).collect())
    }

    /// Everything, in the OpenMetrics text format.
    pub fn render(&self) -> Result<String> {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.0.lock().registry)
            .map_err(Error::internal)?;
        Ok(text)
    }
}
