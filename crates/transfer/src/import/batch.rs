//! What becomes of a batch of members: judged the same way for an import and for its dry run.

use jishi_accounts::account::{AccountChanges, DetailsPatch};
use jishi_kernel::input::Problems;
use jishi_kernel::{Actor, Clock, Error, FieldError, MemberId, Result};
use jishi_platform::audit::difference;
use jishi_platform::db::{Reader, retrying};
use jishi_platform::{Platform, outbox};
use jishi_points::{Ledger, OpeningBalances};
use jishi_profiles::import::ExistingProfiles;
use jishi_profiles::{Change, ProfileContext, ProfilePatch, Profiles};

use super::rows::{IfExists, RowOutcome};
use crate::{AccountWriter, errors};

/// One member to take in. No id may occur twice in a batch.
pub struct Incoming {
    pub id: MemberId,
    pub profile: ProfilePatch,
    pub details: DetailsPatch,
    pub points: Option<i64>,
    /// From an export. A member who exists has those points already.
    pub are_points_a_balance: bool,
}

/// Stores what is not refused, in one transaction.
pub async fn store(
    platform: &Platform,
    profiles: &Profiles,
    ledger: &Ledger,
    account_writer: &dyn AccountWriter,
    actor: &Actor,
    batch: &[Incoming],
    if_exists: IfExists,
) -> Result<Vec<RowOutcome>> {
    let reason = Some("import");
    let outcomes = retrying(|| async {
        let mut write = platform.write().await?;
        let mut accounts = AccountChanges::default();
        let context = profiles.pinned_context(&mut write).await?;
        let CheckedBatch { outcomes, changes, openings } = judge(
            &mut Reader::Locking(&mut write),
            &context,
            Some(ledger),
            &mut accounts,
            actor,
            batch,
            if_exists,
        )
        .await?;
        context.save(&mut write, &changes, actor, reason).await.map_err(Error::retry_if_duplicate)?;
        account_writer.save(platform, &mut write, &accounts, actor, reason).await?;
        openings.save(&mut write).await?;
        write.commit().await.map(|()| outcomes)
    })
    .await?;
    // A backlog of unnumbered events would hold up the invalidations of running instances.
    outbox::number_committed(platform).await.map(|_| outcomes)
}

pub struct CheckedBatch {
    /// One for each member, in order.
    pub outcomes: Vec<RowOutcome>,
    changes: Vec<Change>,
    openings: OpeningBalances,
}

/// The changes to accounts are entered in `book`. A dry run has no `ledger`.
pub async fn judge(
    reader: &mut Reader<'_>,
    context: &ProfileContext,
    ledger: Option<&Ledger>,
    accounts: &mut AccountChanges,
    actor: &Actor,
    batch: &[Incoming],
    if_exists: IfExists,
) -> Result<CheckedBatch> {
    let existing = ExistingProfiles::load(reader, batch.iter().map(|member| member.id)).await?;
    accounts.load(reader, &Vec::from_iter(batch.iter().map(|member| (member.id, &member.details)))).await?;
    let is_skipped = |id| existing.has(id) && if_exists == IfExists::Skip;
    let amounts = batch
        .iter()
        .filter(|member| !is_skipped(member.id))
        .filter(|member| {
            !(member.are_points_a_balance && if_exists == IfExists::Update && existing.has(member.id))
        })
        .filter_map(|member| Some((member.id, member.points?)));
    let mut openings = match if_exists {
        IfExists::Mirror => OpeningBalances::load_to_match(reader, ledger, actor, amounts.collect()).await?,
        _ => {
            OpeningBalances::load(reader, ledger, actor, amounts.filter(|(_, points)| *points > 0).collect())
                .await?
        }
    };
    let mut changes = Vec::new();
    let clock = Clock::default();
    let outcomes = batch.iter().map(|&Incoming { id, ref profile, ref details, .. }| {
        if is_skipped(id) {
            return RowOutcome::Skipped;
        }
        let mut problems = Problems::default();
        let details = accounts.merge(id, details, &mut problems);
        accounts.refuse_erased_subject(id, &details, &mut problems);
        let (change, broken_rule) =
            existing.merge(id, profile.clone(), details.phone.is_some(), context, &mut problems);
        let kept_opening = openings.differing_opening(id);
        let entered =
            problems.finish().and_then(|()| openings.enter(id).map_err(|why| Error::invalid("points", why)));
        let has_opening = match entered {
            Ok(has_opening) => has_opening,
            Err(error) => return RowOutcome::Refused(error),
        };
        let mut outcome = if existing.has(id) {
            let mut fields = change.as_ref().map(Change::fields).unwrap_or_default();
            fields.extend(
                difference(&accounts.account(id).details, &details).1.into_iter().map(|(name, _)| name),
            );
            fields.extend(has_opening.then(|| "points".to_owned()));
            if fields.is_empty() && change.is_none() {
                RowOutcome::Skipped
            } else {
                RowOutcome::Updated(fields)
            }
        } else {
            RowOutcome::Created
        };
        accounts.stage(id, details, &clock);
        changes.extend(change);
        if let Some(amount) = kept_opening {
            outcome = outcome.with_warning(errors::points_skipped(id, amount));
        }
        if let Some(rule) = broken_rule {
            outcome = outcome
                .with_warning(errors::kept_despite(FieldError::new("nickname", rule).with_field_name()));
        }
        outcome
    });
    Ok(CheckedBatch { outcomes: outcomes.collect(), changes, openings })
}
