//! Checks each account against its ledger, and the gates in Redis against both.

use std::collections::{BTreeMap, BTreeSet};

use jishi_events::{Event, PointsCorrected};
use jishi_kernel::{Actor, Id, MemberId, Message, Result, boxed};
use jishi_platform::Platform;
use jishi_platform::audit::difference;
use jishi_platform::cache::Invalidation;
use jishi_platform::db::{Reader, Transaction};
use jishi_platform::documents::Versioned;
use jishi_platform::reconcile::{Check, Discrepancy, Reconciliation};

use crate::account::{self, Account};
use crate::rules::model::Rules;
use crate::totals::Totals;
use crate::write_behind::gate::Gate;
use crate::{errors, store};

const ACCOUNT: Check = Check { name: "points.account", title: errors::account_check };
const LEDGER: Check = Check { name: "points.ledger", title: errors::ledger_check };

const ACCOUNTS_PER_CHECK: usize = 1024;
const ENTRIES_PER_READ: i64 = 4096;

/// What one member's ledger adds up to.
#[derive(Default)]
struct LedgerSum {
    totals: Totals,
    /// The first place where the ledger contradicts itself.
    flaw: Option<Message>,
    entries: usize,
}

/// For the members from `first` to `through`.
async fn add_up(
    transaction: &mut Transaction,
    first: i64,
    through: i64,
) -> Result<BTreeMap<MemberId, LedgerSum>> {
    let mut reader = Reader::Locking(transaction);
    let mut sums = BTreeMap::<_, LedgerSum>::new();
    let mut last = Some((first, 0));
    while let Some(after) = last {
        let entries = store::entries_after(&mut reader, after, through, ENTRIES_PER_READ).await?;
        for entry in &entries {
            let sum = sums.entry(entry.member_id).or_default();
            let is_next = entry.number == sum.totals.last_number + 1;
            sum.totals.apply(entry);
            sum.entries += 1;
            if !is_next {
                sum.flaw.get_or_insert_with(|| errors::entry_missing(entry.id));
            } else if entry.balance != sum.totals.balance {
                let total = sum.totals.balance;
                sum.flaw.get_or_insert_with(|| errors::wrong_entry_balance(entry.id, entry.balance, total));
            }
        }
        last = entries.get(ENTRIES_PER_READ as usize - 1).map(|entry| (entry.member_id.get(), entry.number));
    }
    Ok(sums)
}

fn compare(
    member_id: MemberId,
    stored: &Totals,
    LedgerSum { totals, flaw, .. }: &LedgerSum,
) -> Option<Discrepancy> {
    let (check, detail) = match flaw {
        Some(flaw) => (LEDGER, flaw.clone()),
        None if stored.last_number > totals.last_number => (LEDGER, errors::newest_entries_missing()),
        None if stored == totals => return None,
        None => {
            let (stored, actual) = difference(stored, totals);
            (ACCOUNT, errors::wrong_totals(stored.into(), actual.into()))
        }
    };
    Some(Discrepancy { check, subject: account::subject(member_id), detail })
}

#[boxed]
pub async fn reconcile(platform: &Platform, run: &mut Reconciliation) -> Result<()> {
    let gate = Gate::if_ever_used(platform).await?;
    let mut after = 0;
    while after < i64::MAX {
        let mut snapshot = platform.db.snapshot().await?;
        let accounts: Vec<Account> =
            snapshot.all(store::select_accounts_after(after, ACCOUNTS_PER_CHECK)).await?;
        let through = accounts.get(ACCOUNTS_PER_CHECK - 1).map_or(i64::MAX, |last| last.member_id.get());
        let sums = add_up(&mut snapshot, after + 1, through).await?;
        drop(snapshot);
        run.count(errors::accounts(), accounts.len());
        run.count(errors::entries(), sums.values().map(|sum| sum.entries).sum());
        let stored: BTreeMap<_, _> =
            accounts.iter().map(|account| (account.member_id, &account.totals)).collect();
        let no_account = Totals::default();
        let no_ledger = LedgerSum::default();
        for &id in BTreeSet::from_iter(stored.keys().chain(sums.keys())) {
            let Some(discrepancy) =
                compare(id, stored.get(&id).unwrap_or(&&no_account), sums.get(&id).unwrap_or(&no_ledger))
            else {
                continue;
            };
            let is_repaired = run.try_repair(|actor| repair(platform, id, actor)).await?;
            run.report(&discrepancy, is_repaired);
        }
        if let Some(gate) = &gate {
            gate.reconcile(&accounts, run).await?;
        }
        after = through;
    }
    Ok(())
}

/// Returns whether the account is correct afterwards. It is repaired only from a ledger that has no flaw.
async fn repair(platform: &Platform, id: MemberId, actor: &Actor) -> Result<bool> {
    let rules = Versioned::<Rules>::load_or_default(Some(&platform.db)).await?;
    let mut write = platform.write().await?;
    let now = platform.clock.now();
    let stored: Option<Account> = write.one(store::select_accounts([id]).for_update()).await?;
    let sum = add_up(&mut write, id.get(), id.get()).await?.remove(&id).unwrap_or_default();
    // A lost row's version is unknown, and the new one must be higher than any that is cached.
    let mut account =
        stored.clone().unwrap_or(Account { version: now.as_millis(), ..Account::empty(id, now) });
    let discrepancy = match compare(id, &account.totals, &sum) {
        Some(discrepancy) if discrepancy.check.name != LEDGER.name => discrepancy,
        discrepancy => return Ok(discrepancy.is_none()),
    };
    account.totals = sum.totals;
    account.increment_version(now);
    write.emit(PointsCorrected { member_id: id, balance: account.totals.balance }.at(account.updated_at));
    write.invalidate(Invalidation::of(&account));
    let tier_change = account.move_to(rules.level_for(&account.totals), &rules);
    // A lost row's level was announced before it was lost.
    if let Some(event) = tier_change.filter(|_| stored.is_some()) {
        write.emit(event.at(account.updated_at));
    }
    write.audit(discrepancy.audit(actor));
    store::save_account(&mut write, &account, stored.is_some()).await?;
    write.commit().await.map(|()| true)
}
