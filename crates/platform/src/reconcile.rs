//! One run of the checks on redundant values. Each domain has its own checks, and reports their findings here.
//!
//! A check runs beside traffic, so it reads one snapshot, or confirms a suspected difference under a lock. A repair
//! computes the value again, so two runs at once do no harm.

use jishi_kernel::message::StoredMessage;
use jishi_kernel::{Actor, Message, Result, boxed};
use serde_json::json;

use crate::Platform;
use crate::audit::Audit;
use crate::db::retrying;

const MAX_FINDING_CHARS: usize = 255;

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

#[boxed]
impl Discrepancy {
    /// The audit record of its repair.
    pub fn audit(&self, actor: &Actor) -> Audit {
        let reason = Some(format!("{}: {}", self.check.name, self.detail));
        let finding = Message::join(&[(self.check.title)(), self.detail.clone()], ": ", "：");
        let after = json!({"finding": StoredMessage::new(&finding, MAX_FINDING_CHARS)});
        Audit { reason, after, ..Audit::new(actor, "reconcile.repaired", self.subject.clone()) }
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

    pub fn report(&mut self, discrepancy: &Discrepancy, is_repaired: bool) {
        if is_repaired {
            self.repaired += 1;
        } else {
            self.unrepaired += 1;
        }
        (self.listener)(discrepancy, is_repaired);
    }

    /// Adds to the number of `things`, such as "orders", that were checked.
    pub fn count(&mut self, things: Message, more: usize) {
        match self.checked_counts.iter_mut().find(|(name, _)| *name == things) {
            Some((_, count)) => *count += more,
            None => self.checked_counts.push((things, more)),
        }
    }

    /// Notes what could not be checked, and why. A repeat is noted once.
    pub fn skip(&mut self, what: Message) {
        if !self.skipped_checks.contains(&what) {
            self.skipped_checks.push(what);
        }
    }
}
