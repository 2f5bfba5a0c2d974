//! Taking in many members at once, under the same rules as any other write.

use std::collections::HashMap;

use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Clock, Error, MemberId, Result};
use jishi_platform::Write;
use jishi_platform::db::{Database, Sql};

use crate::change::{self, Change};
use crate::model::Fields;
use crate::{Profile, ProfilePatch, Profiles, Rules, store};

/// One member to take in. No id may occur twice in a batch.
pub type Incoming = (MemberId, ProfilePatch);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum IfExists {
    Skip,
    Update,
}

#[derive(Debug)]
pub enum Verdict {
    Created,
    Updated,
    /// The member exists, and is either not to be updated or already as given.
    Skipped,
    Refused(Error),
}

impl Profiles {
    /// One verdict for each of `batch`, in order.
    pub async fn import(
        &self,
        write: &mut Write,
        batch: &[Incoming],
        if_exists: IfExists,
    ) -> Result<Vec<Verdict>> {
        let existing = write.all(select(batch).for_update()).await?;
        let (verdicts, changes) = judge(batch, existing, if_exists, &self.rules, &self.platform.clock);
        match change::save(write, &changes, &Actor::COMMAND_LINE, Some("import")).await {
            // The next attempt will find that member.
            Err(Error::Duplicate) => Err(Error::Contended("a member was created during the import".into())),
            outcome => outcome.map(|()| verdicts),
        }
    }
}

/// What [`Profiles::import`] would answer. Writes nothing.
pub async fn preview(
    db: Option<&Database>,
    batch: &[Incoming],
    if_exists: IfExists,
    rules: &Rules,
) -> Result<Vec<Verdict>> {
    let existing = match db {
        Some(db) => db.all(select(batch)).await?,
        None => Vec::new(),
    };
    Ok(judge(batch, existing, if_exists, rules, &Clock::default()).0)
}

fn select(batch: &[Incoming]) -> Sql {
    store::select(batch.iter().map(|(id, _)| *id))
}

fn judge(
    batch: &[Incoming],
    existing: Vec<Profile>,
    if_exists: IfExists,
    rules: &Rules,
    clock: &Clock,
) -> (Vec<Verdict>, Vec<Change>) {
    let existing: HashMap<_, _> = existing.into_iter().map(|profile| (profile.id, profile)).collect();
    let (now, blank) = (clock.now(), Fields::default());
    let mut changes = Vec::new();
    let verdicts = batch.iter().map(|(id, patch)| {
        let old = existing.get(id);
        if old.is_some() && if_exists == IfExists::Skip {
            return Verdict::Skipped;
        }
        let mut problems = Problems::default();
        let fields = patch.clone().merge(old.map_or(&blank, |old| &old.fields), rules, now, &mut problems);
        let (verdict, change) = match (problems.finish(), old) {
            (Err(error), _) => (Verdict::Refused(error), None),
            (Ok(()), None) => (Verdict::Created, Some(Change::creation(*id, fields, now))),
            (Ok(()), Some(old)) => match Change::edit(old, fields, clock) {
                None => (Verdict::Skipped, None),
                change => (Verdict::Updated, change),
            },
        };
        changes.extend(change);
        verdict
    });
    (verdicts.collect(), changes)
}
