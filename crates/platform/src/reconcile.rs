//! One run of the checks on redundant values. Each domain has its own checks, and reports their findings here.
//!
//! A check runs beside traffic, so it reads one snapshot, or confirms a suspected difference under a lock. A repair
//! computes the value again, so two runs at once do no harm.

use std::collections::BTreeSet;

use jishi_kernel::{Actor, Message, Result};

use crate::Platform;
use crate::audit::Audit;
use crate::db::retrying;

/// One check of a redundant value.
///
/// ```ignore
/// const STOCK: Check = Check { name: "sales.stock", title: errors::stock_check };
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Check {
    /// `domain.value`, for metrics, logs and the command line.
    pub name: &'static str,
    /// Its name for people, from the domain's catalogue.
    pub title: fn() -> Message,
}

/// One difference that a check found.
#[derive(Clone, Debug)]
pub struct Discrepancy {
    pub check: Check,
    /// Such as `sales/100001`.
    pub subject: String,
    pub detail: Message,
}

impl Discrepancy {
    /// The audit record of its repair.
    pub fn audit(&self, actor: &Actor) -> Audit {
        let reason = Some(format!("{}: {}", self.check.name, self.detail));
        Audit { reason, ..Audit::new(actor, "reconcile.repaired", self.subject.clone()) }
    }

    /// Writes the audit record of a repair that was made in Redis, and so has no transaction of its own.
    pub async fn record_repair(&self, platform: &Platform, actor: &Actor) -> Result<()> {
        retrying(|| async {
            let mut write = platform.write().await?;
            write.audit(self.audit(actor));
            write.commit().await
        })
        .await
    }
}

/// Is called with each discrepancy, and whether it was repaired.
type Listener = dyn FnMut(&Discrepancy, bool) + Send + Sync;

pub struct Reconciliation {
    /// In whose name to repair. With `None`, the run only reports.
    pub repairer: Option<Actor>,
    listener: Box<Listener>,
    pub repaired: u64,
    pub unrepaired: u64,
    /// How many things of each kind were checked.
    pub checked_counts: Vec<(Message, usize)>,
    /// What could not be checked, and why.
    pub skipped_checks: Vec<Message>,
    // SHIM: use checked_counts
    pub checked: Vec<(String, usize)>,
    // SHIM: use skip and skipped_checks
    pub skipped: BTreeSet<String>,
}

impl Reconciliation {
    pub fn with_listener(
        repairer: Option<Actor>,
        listener: impl FnMut(&Discrepancy, bool) + Send + Sync + 'static,
    ) -> Self {
        Self {
            repairer,
            listener: Box::new(listener),
            repaired: 0,
            unrepaired: 0,
            checked_counts: Vec::new(),
            skipped_checks: Vec::new(),
            // SHIM
            checked: Vec::new(),
            // SHIM
            skipped: BTreeSet::new(),
        }
    }

    /// Runs `repair` if this run repairs, and returns whether the value was repaired.
    pub async fn try_repair<'a, F: Future<Output = Result<bool>>>(
        &'a self,
        repair: impl Fn(&'a Actor) -> F,
    ) -> Result<bool> {
        let Some(actor) = &self.repairer else { return Ok(false) };
        retrying(|| repair(actor)).await
    }

    // SHIM: `discrepancy` becomes a &Discrepancy
    pub fn report(&mut self, discrepancy: &(impl Clone + Into<Discrepancy>), is_repaired: bool) {
        if is_repaired {
            self.repaired += 1;
        } else {
            self.unrepaired += 1;
        }
        (self.listener)(&discrepancy.clone().into(), is_repaired);
    }

    /// Adds to the number of `things`, such as "orders", that were checked.
    // SHIM: `things` becomes a Message
    pub fn count(&mut self, things: impl Into<Message>, more: usize) {
        let things = things.into();
        match self.checked_counts.iter_mut().find(|(name, _)| *name == things) {
            Some((_, count)) => *count += more,
            None => self.checked_counts.push((things, more)),
        }
        // SHIM
        self.checked = self.checked_counts.iter().map(|(name, count)| (name.to_string(), *count)).collect();
    }

    /// Notes what could not be checked, and why. A repeat is noted once.
    pub fn skip(&mut self, what: Message) {
        // SHIM
        self.skipped.insert(what.to_string());
        if !self.skipped_checks.contains(&what) {
            self.skipped_checks.push(what);
        }
    }
}

// SHIM: everything from here to the end; use Discrepancy and Reconciliation::with_listener
#[derive(Clone)]
pub struct Drift {
    pub check: &'static str,
    pub subject: String,
    pub detail: String,
}

impl From<Drift> for Discrepancy {
    fn from(Drift { check, subject, detail }: Drift) -> Self {
        Self { check: Check { name: check, title: || "".into() }, subject, detail: detail.into() }
    }
}

impl Drift {
    pub fn audit(&self, actor: &Actor) -> Audit {
        Discrepancy::from(self.clone()).audit(actor)
    }

    pub async fn record_repair(&self, platform: &Platform, actor: &Actor) -> Result<()> {
        Discrepancy::from(self.clone()).record_repair(platform, actor).await
    }
}

impl Reconciliation {
    pub fn new(
        repairer: Option<Actor>,
        mut listener: impl FnMut(&Drift, bool) + Send + Sync + 'static,
    ) -> Self {
        Self::with_listener(repairer, move |Discrepancy { check, subject, detail }, is_repaired| {
            listener(
                &Drift { check: check.name, subject: subject.clone(), detail: detail.to_string() },
                is_repaired,
            );
        })
    }
}
