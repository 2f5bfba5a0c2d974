//! The metrics registry. Each part asks once for its series and keeps the handle.

mod dependency;
mod process;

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

pub use self::dependency::Dependency;
pub(crate) use self::process::watch_process;

/// The buckets of whatever a caller waits for.
pub const SECONDS: [f64; 12] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0];

type Labels = Vec<(&'static str, String)>;

#[derive(Clone)]
pub struct Metrics(Arc<Mutex<Families>>);

struct Families {
    registry: Registry,
    by_name: HashMap<&'static str, Box<dyn Any + Send>>,
    samplers: Vec<Box<dyn FnMut() + Send>>,
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::with_prefix("jishi");
        Self(Arc::new(Mutex::new(Families { registry, by_name: HashMap::new(), samplers: Vec::new() })))
    }
}

impl Metrics {
    pub fn counter(&self, name: &'static str, help: &str, labels: &[(&'static str, &str)]) -> Counter {
        self.series(name, help, labels, Counter::default)
    }

    pub fn gauge(&self, name: &'static str, help: &str, labels: &[(&'static str, &str)]) -> Gauge {
        self.series(name, help, labels, Gauge::default)
    }

    /// A gauge that `read` sets at each scrape.
    pub fn sample(
        &self,
        name: &'static str,
        help: &str,
        labels: &[(&'static str, &str)],
        mut read: impl FnMut() -> i64 + Send + 'static,
    ) {
        let gauge = self.gauge(name, help, labels);
        self.0.lock().samplers.push(Box::new(move || _ = gauge.set(read())));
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
        let Families { registry, by_name, .. } = &mut *self.0.lock();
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
        let mut families = self.0.lock();
        for sample in &mut families.samplers {
            sample();
        }
        prometheus_client::encoding::text::encode(&mut text, &families.registry).map_err(Error::internal)?;
        Ok(text)
    }
}
