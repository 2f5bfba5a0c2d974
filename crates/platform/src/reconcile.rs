//! One run of the checks on redundant values. Each domain brings its own, and reports here.
//!
//! A check runs beside traffic, so it reads one snapshot or confirms under a lock what it suspects. A repair
//! works the value out again, so that two runs at once do no harm.

use std::collections::BTreeSet;

use jishi_kernel::{Actor, Result};

use crate::Platform;
use crate::audit::Audit;
use crate::db::retrying;

/// One difference.
pub struct Drift {
    /// As `domain.value`.
    pub check: &'static str,
    /// Such as `sales/100001`.
    pub subject: String,
    pub detail: String,
}

impl Drift {
    /// The record of its repair.
    pub fn audit(&self, actor: &Actor) -> Audit {
        let reason = Some(format!("{}: {}", self.check, self.detail));
        Audit { reason, ..Audit::new(actor, "reconcile.repaired", self.subject.clone()) }
    }

    /// For a repair that was made in Redis, and so has no transaction of its own.
    pub async fn record_repair(&self, platform: &Platform, actor: &Actor) -> Result<()> {
        retrying(|| async {
            let mut write = platform.write().await?;
            write.audit(self.audit(actor));
            write.commit().await
        })
        .await
    }
}

/// Hears of each difference, and whether it was repaired.
type Listener = dyn FnMut(&Drift, bool) + Send + Sync;

pub struct Reconciliation {
    /// In whose name to repair. `None` only reports.
    pub repairer: Option<Actor>,
    listener: Box<Listener>,
    pub repaired: u64,
    pub unrepaired: u64,
    /// How many of each kind of thing were looked at.
    pub checked: Vec<(&'static str, usize)>,
    /// What could not be looked at, and why.
    pub skipped: BTreeSet<String>,
}

impl Reconciliation {
    pub fn new(repairer: Option<Actor>, listener: impl FnMut(&Drift, bool) + Send + Sync + 'static) -> Self {
        Self {
            repairer,
            listener: Box::new(listener),
            repaired: 0,
            unrepaired: 0,
            checked: Vec::new(),
            skipped: BTreeSet::new(),
        }
    }

    /// Runs `repair` if this run repairs, and returns whether it put things right.
    pub async fn try_repair<'a, F: Future<Output = Result<bool>>>(
        &'a self,
        repair: impl Fn(&'a Actor) -> F,
    ) -> Result<bool> {
        let Some(actor) = &self.repairer else { return Ok(false) };
        retrying(|| repair(actor)).await
    }

    pub fn report(&mut self, drift: &Drift, is_repaired: bool) {
        *(if is_repaired { &mut self.repaired } else { &mut self.unrepaired }) += 1;
        (self.listener)(drift, is_repaired);
    }

    pub fn count(&mut self, things: &'static str, more: usize) {
        match self.checked.iter_mut().find(|(name, _)| *name == things) {
            Some((_, count)) => *count += more,
            None => self.checked.push((things, more)),
        }
    }
}
